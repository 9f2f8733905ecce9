//! The two limits on a context: JavaScript's string length and the model's window.

use std::ops::{Add, Sub};

/// Code and logs run to about three ASCII characters a token; prose, at four, then fits with room to spare.
const WEIGHT_PER_TOKEN: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    /// UTF-16 code units.
    pub chars: usize,
    weight: usize,
}

impl Size {
    pub fn of(text: &str) -> Self {
        if text.is_ascii() {
            return Self { chars: text.len(), weight: text.len() };
        }
        text.bytes().fold(Self::default(), |size, byte| match byte {
            0x00..=0x7f => size + Self { chars: 1, weight: 1 },
            0x80..=0xbf => size,
            0xc0..=0xdf => size + Self { chars: 1, weight: 2 },
            // A CJK character is a token or more on its own.
            0xe0..=0xef => size + Self { chars: 1, weight: 4 },
            _ => size + Self { chars: 2, weight: 6 },
        })
    }

    pub fn limit(chars: usize, tokens: usize) -> Self {
        Self { chars, weight: tokens.saturating_mul(WEIGHT_PER_TOKEN).min(chars.saturating_mul(4)) }
    }

    pub fn tokens(self) -> usize {
        self.weight.div_ceil(WEIGHT_PER_TOKEN)
    }

    pub fn fits(self, limit: Self) -> bool {
        self.chars <= limit.chars && self.weight <= limit.weight
    }

    pub fn share(self, part: f32) -> Self {
        let scale = |n: usize| (n as f64 * f64::from(part)) as usize;
        Self { chars: scale(self.chars), weight: scale(self.weight) }
    }
}

impl Add for Size {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { chars: self.chars + other.chars, weight: self.weight + other.weight }
    }
}

impl Sub for Size {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { chars: self.chars.saturating_sub(other.chars), weight: self.weight.saturating_sub(other.weight) }
    }
}

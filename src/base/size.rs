//! The two limits on a context: JavaScript's string length and the model's window.

use std::iter::Sum;
use std::ops::{Add, Sub};

/// Code and logs run to about three ASCII characters a token; prose, at four, then fits with room to spare.
const WEIGHT_PER_TOKEN: usize = 3;
/// Accented letters, Greek and Cyrillic: two bytes in UTF-8.
const NARROW_WEIGHT: usize = 2;
/// A CJK character, of three bytes, is a token or more on its own. Nothing weighs more for each code unit.
const WIDE_WEIGHT: usize = 4;
/// An emoji, of four bytes, is about two tokens.
const ASTRAL_WEIGHT: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    /// UTF-16 code units.
    pub chars: usize,
    /// An estimate of tokens, in ASCII characters.
    weight: usize,
}

impl Size {
    pub fn of(text: &str) -> Self {
        if text.is_ascii() {
            return Self::of_ascii(text.len());
        }
        // A character's first byte tells its length. Short runs are counted in bytes, which is vectorised.
        let count = |from: u8| -> usize {
            let in_run = |run: &[u8]| run.iter().map(|&byte| u8::from(byte >= from)).sum::<u8>();
            text.as_bytes().chunks(128).map(|run| usize::from(in_run(run))).sum()
        };
        let ascii = text.len() - count(0x80);
        let astral = count(0xf0);
        let wide = count(0xe0) - astral;
        let narrow = count(0xc0) - wide - astral;
        Self {
            chars: ascii + narrow + wide + 2 * astral,
            weight: ascii + NARROW_WEIGHT * narrow + WIDE_WEIGHT * wide + ASTRAL_WEIGHT * astral,
        }
    }

    pub fn of_ascii(chars: usize) -> Self {
        Self { chars, weight: chars }
    }

    pub fn limit(chars: usize, tokens: usize) -> Self {
        Self { chars, weight: tokens.saturating_mul(WEIGHT_PER_TOKEN).min(chars.saturating_mul(WIDE_WEIGHT)) }
    }

    pub fn tokens(self) -> usize {
        self.weight.div_ceil(WEIGHT_PER_TOKEN)
    }

    /// What prose comes to, where counting too many would flatter a price.
    pub fn fewest_tokens(self) -> usize {
        self.weight / (WEIGHT_PER_TOKEN + 1)
    }

    pub fn fits(self, limit: Self) -> bool {
        self.chars <= limit.chars && self.weight <= limit.weight
    }

    /// As much of `text` as fits in this size.
    pub fn start_of(self, text: &str) -> &str {
        let mut size = Self::default();
        let overflow = text.char_indices().find(|&(at, c)| {
            size = size + Self::of(&text[at..at + c.len_utf8()]);
            !size.fits(self)
        });
        &text[..overflow.map_or(text.len(), |(at, _)| at)]
    }

    pub fn at_most(self, chars: usize) -> Self {
        Self { chars: self.chars.min(chars), ..self }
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

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_are_counted_as_javascript_does_and_tokens_by_script() {
        for (unit, chars, tokens) in [("a", 300, 100), ("é", 300, 200), ("汉", 300, 400), ("😀", 600, 600)] {
            let size = Size::of(&unit.repeat(300));
            assert_eq!((size.chars, size.tokens()), (chars, tokens), "{unit}");
        }
    }
}

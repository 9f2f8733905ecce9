//! Joins the halves of a character. A server that counts in UTF-16 can end one delta with `\ud83d` and start the
//! next with `\ude00`.

use std::ops::Range;

const FIRST_HALVES: Range<u16> = 0xd800..0xdc00;

#[derive(Default)]
pub struct Halves {
    first: Option<u16>,
}

impl Halves {
    /// `piece` is UTF-8 that may also encode lone halves. A half that finds no partner becomes U+FFFD.
    pub fn join(&mut self, piece: &[u8]) -> String {
        if !self.is_waiting()
            && let Ok(text) = str::from_utf8(piece)
        {
            return text.into();
        }
        let mut units = Vec::from_iter(self.first);
        let mut rest = piece;
        while let Some(chunk) = rest.utf8_chunks().next() {
            units.extend(chunk.valid().encode_utf16());
            let [_, high, low, after @ ..] = &rest[chunk.valid().len()..] else { break };
            // A half takes three bytes, like any other unit of its size.
            units.push(0xd000 | (u16::from(high & 0x3f) << 6) | u16::from(low & 0x3f));
            rest = after;
        }
        self.first = units.pop_if(|unit| FIRST_HALVES.contains(unit));
        String::from_utf16_lossy(&units)
    }

    pub fn is_waiting(&self) -> bool {
        self.first.is_some()
    }

    /// The text has ended. Gives what stands for a half that is still waiting, which is mostly nothing.
    pub fn end(&mut self) -> &'static str {
        if self.first.take().is_some() { "\u{fffd}" } else { "" }
    }
}

//! Makes text from users, tools and models harmless to a terminal.

use std::borrow::Cow;

/// Shows each control character as a visible sign and drops carriage returns; tabs and newlines stay.
///
/// It works a character at a time, so no split of a sequence across deltas gets past it, and an
/// unterminated sequence cannot swallow the text after it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() && c != '\n' && c != '\t';
    // Control characters are single bytes below a space, DEL, or start with 0xc2.
    let may_be_unsafe = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\t') | (byte == 0x7f) | (byte == 0xc2);
    if !text.bytes().fold(false, |found, byte| found | may_be_unsafe(byte)) {
        return Cow::Borrowed(text);
    }
    let sign = |c: char| match c {
        '\r' => None,
        c if !is_unsafe(c) => Some(c),
        '\0'..='\x1f' => char::from_u32('␀' as u32 + c as u32),
        _ => Some(char::REPLACEMENT_CHARACTER),
    };
    Cow::Owned(text.chars().filter_map(sign).collect())
}

/// `text` on one line of at most `max` characters, with an ellipsis where it was cut.
pub fn one_line(text: &str, max: usize) -> String {
    let mut chars = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(max).collect();
    if chars.next().is_some() {
        line.push('…');
    }
    printable(&line).into_owned()
}

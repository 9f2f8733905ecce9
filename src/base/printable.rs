//! Makes text from users, tools and models harmless to a terminal.

use std::borrow::Cow;

/// Shows each control character as a visible sign and drops carriage returns; tabs and newlines stay.
///
/// It works a character at a time, so no split of a sequence across deltas gets past it, and an
/// unterminated sequence cannot swallow the text after it.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !may_have_controls(text) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().filter_map(shown).collect())
}

/// Control characters are single bytes below a space, DEL, or start with 0xc2. With no early exit and no `||`, the
/// compiler checks many bytes at a time.
fn may_have_controls(text: &str) -> bool {
    let is_suspect = |byte: u8| ((byte < b' ') & (byte != b'\n') & (byte != b'\t')) | (byte == 0x7f) | (byte == 0xc2);
    text.bytes().fold(false, |found, byte| found | is_suspect(byte))
}

fn shown(c: char) -> Option<char> {
    match c {
        '\r' => None,
        '\n' | '\t' => Some(c),
        // Unicode has a picture of each of these, in the same order.
        '\0'..='\x1f' => char::from_u32(u32::from('␀') + u32::from(c)),
        _ if c.is_control() => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(c),
    }
}

/// `text` on one line of at most `max` characters, with an ellipsis where it was cut.
pub fn one_line(text: &str, max: usize) -> String {
    let spaced_words = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars()));
    let mut chars = spaced_words.skip(1);
    let mut line: String = chars.by_ref().take(max).collect();
    if chars.next().is_some() {
        line.push('…');
    }
    printable(&line).into_owned()
}

/// Where pi puts the terminal's cursor, and so an input method's window.
pub const CURSOR_MARKER: &str = "\x1b_pi:c\x07";

/// The text of a line that pi has drawn, without the frame around it. None for a blank line or a rule.
pub fn words_on_screen(line: &str) -> Option<String> {
    let is_frame = |c: char| c.is_whitespace() || ('\u{2500}'..='\u{257f}').contains(&c);
    let plain = anstream::adapter::strip_str(line).to_string();
    let words = plain.trim_matches(is_frame);
    (!words.is_empty()).then(|| words.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_control_character_reaches_the_terminal() {
        for (text, expected) in [
            ("a\tb\r\n汉 £", "a\tb\n汉 £"),
            ("\x1b]52;c;x\x07", "␛]52;c;x␇"),
            ("a\x7f", "a\u{fffd}"),
            ("\u{9b}2J", "\u{fffd}2J"),
        ] {
            assert_eq!(printable(text), expected);
        }
    }

    #[test]
    fn a_line_gets_an_ellipsis_only_where_it_was_cut() {
        for (text, expected) in [(" 一 \n\t二三 ", "一 二三"), ("一 二三四", "一 二三…"), ("\x1b", "␛")]
        {
            assert_eq!(one_line(text, 4), expected);
        }
    }
}

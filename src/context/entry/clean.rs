//! Takes out of a text what only a terminal would act on. A colour code otherwise fuses with the word after it,
//! which no search then finds.

use anstream::adapter::strip_str;

const ESCAPE: u8 = 0x1b;
const BACKSPACE: u8 = 0x08;
/// Spinners go back to the first column with these, where progress bars use a carriage return.
const TO_FIRST_COLUMN: [&str; 3] = ["\x1b[G", "\x1b[0G", "\x1b[1G"];

/// What a person or a model wrote. A carriage return in it ends a line.
pub fn writing(text: String) -> String {
    by_line(text, |line| line.split('\r').map(without_codes).collect::<Vec<_>>().join("\n"))
}

/// What a program printed. Of a line that was drawn over and over, only the last frame is kept.
pub fn output(text: String) -> String {
    by_line(text, last_frame)
}

/// Each line is cleaned alone, so that an unterminated escape sequence cannot swallow the rest of the text.
fn by_line(text: String, clean: impl Fn(&str) -> String) -> String {
    if is_plain(&text) {
        return text;
    }
    let mut cleaned = String::new();
    for line in text.lines() {
        if is_plain(line) {
            cleaned.push_str(line);
        } else {
            cleaned.push_str(&clean(line));
        }
        cleaned.push('\n');
    }
    if !text.ends_with('\n') {
        cleaned.pop();
    }
    cleaned
}

fn is_plain(text: &str) -> bool {
    memchr::memchr3(ESCAPE, BACKSPACE, b'\r', text.as_bytes()).is_none()
}

fn last_frame(line: &str) -> String {
    let line = TO_FIRST_COLUMN.iter().fold(line.to_owned(), |line, code| line.replace(code, "\r"));
    line.rsplit('\r').map(without_codes).find(|frame| !frame.trim().is_empty()).unwrap_or_default()
}

fn without_codes(line: &str) -> String {
    let mut kept = String::new();
    for piece in line.split(char::from(BACKSPACE)) {
        // Each piece after the first follows a backspace.
        kept.pop();
        kept.extend(strip_str(piece));
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_is_what_a_terminal_would_be_left_showing() {
        for (printed, shown) in [
            ("\x1b[1;31msegfault\x1b[0m\tat 0x0 错误", "segfault\tat 0x0 错误"),
            ("\x1b]8;;https://a.test\x07link\x1b]8;;\x1b\\", "link"),
            ("\x1b]0;never ended\nnext line", "\nnext line"),
            ("one\r\ntwo\r\r\n", "one\ntwo\n"),
            ("fetching\n 1%\r 50%\r100%\r\x1b[K\ndone", "fetching\n100%\ndone"),
            ("\x1b[2K\x1b[1G- wait\x1b[2K\x1b[1G+ built", "+ built"),
            ("got 10%\x08\x08\x0899%", "got 99%"),
        ] {
            assert_eq!(output(printed.into()), shown);
        }
    }

    #[test]
    fn writing_loses_no_line() {
        assert_eq!(writing("one\rtwo\r\n\x1b[31mthree".into()), "one\ntwo\nthree");
    }
}

//! Where a formula starts and ends, and when a dollar sign is only money or a shell variable.

use std::ops::Range;

use memchr::{memchr2, memchr2_iter, memmem};

use super::prose::{Prose, Within, is_escaped};

/// Within a window's lookahead, so that a formula in a line is never cut.
const MAX_INLINE_BYTES: usize = 1000;
/// Several screens of LaTeX. It bounds the search for the end of a formula that has none.
const MAX_DISPLAY_BYTES: usize = 8192;
/// Indentation, quote marks and list markers before a display formula are no longer than this.
const MAX_PREFIX_BYTES: usize = 64;

struct Delimiters {
    open: &'static str,
    close: &'static str,
    can_display: bool,
}

/// `$$` is before `$`, which would match it too.
const DELIMITERS: [Delimiters; 4] = [
    Delimiters { open: "$$", close: "$$", can_display: true },
    Delimiters { open: "$", close: "$", can_display: false },
    Delimiters { open: "\\[", close: "\\]", can_display: true },
    Delimiters { open: "\\(", close: "\\)", can_display: false },
];

impl Delimiters {
    fn opening(text: &str) -> Option<&'static Self> {
        DELIMITERS.iter().find(|delimiters| text.starts_with(delimiters.open))
    }

    /// Where the closing delimiter starts in `text`, which starts with the opening one.
    fn closing_in(&self, text: &str) -> Option<usize> {
        let mut from = self.open.len();
        loop {
            let at = from + memmem::find(text.as_bytes().get(from..)?, self.close.as_bytes())?;
            if !is_escaped(text, at) {
                return Some(at);
            }
            from = at + 1;
        }
    }
}

/// A formula with its delimiters. One that is not closed is shown as written.
pub struct Formula {
    pub range: Range<usize>,
    /// It has its lines to itself.
    pub is_display: bool,
}

/// The places where a formula may start.
pub fn starts(text: &str) -> impl Iterator<Item = usize> {
    memchr2_iter(b'$', b'\\', text.as_bytes()).filter(|&at| Delimiters::opening(&text[at..]).is_some())
}

pub fn formula(text: &str, start: usize, prose: &Prose) -> Option<Formula> {
    let delimiters = Delimiters::opening(&text[start..]).filter(|_| !is_escaped(text, start))?;
    // The parser leaves a backslash out of the prose, so a delimiter is placed by its last byte.
    let enclosure = prose.enclosure_at(start + delimiters.open.len() - 1)?;
    // A link's text has to escape its brackets, as in `[\[1\]](…)`.
    if enclosure.within == Within::Link && delimiters.open == "\\[" {
        return None;
    }
    let up_to = |end: usize| &text[start..text.floor_char_boundary(end.min(enclosure.end))];

    if delimiters.can_display && enclosure.within == Within::Block && starts_line(text, start) {
        let next_block = prose.next_table_or_fence(start).unwrap_or(usize::MAX);
        if let Some(length) = display_length(up_to(next_block.min(start + MAX_DISPLAY_BYTES)), delimiters) {
            return Some(Formula { range: start..start + length, is_display: true });
        }
    }
    // A formula is never empty: `string\[\]` is a pair of escapes.
    if text[start + delimiters.open.len()..].starts_with(delimiters.close) {
        return None;
    }
    let length = match inline_length(up_to(start + MAX_INLINE_BYTES), delimiters) {
        Some(length) if prose.contains(start + length - 1) => length,
        // Markdown would take this backslash for an escape, and drop it.
        _ if delimiters.open.starts_with('\\') => delimiters.open.len(),
        _ => return None,
    };
    Some(Formula { range: start..start + length, is_display: false })
}

/// What stands between the delimiters of a formula. None if it is not closed.
pub fn latex(formula: &str) -> Option<&str> {
    let delimiters = Delimiters::opening(formula)?;
    formula[delimiters.open.len()..].strip_suffix(delimiters.close)
}

/// A display formula, without the indentation and quote marks that its later lines have from the blocks around it.
pub fn unindented(text: &str, formula: Range<usize>) -> String {
    let prefix = line_prefix(text, formula.start).unwrap_or_default();
    let quotes = prefix.matches('>').count();
    let lines: Vec<&str> = text[formula].lines().map(|line| unquoted(line, quotes)).collect();
    lines.join("\n")
}

fn unquoted(mut line: &str, quotes: usize) -> &str {
    for _ in 0..quotes {
        line = line.trim_start().strip_prefix('>').unwrap_or(line);
    }
    line.trim_start()
}

/// The text of a line before `at`, if that is short.
fn line_prefix(text: &str, at: usize) -> Option<&str> {
    let from = text.ceil_char_boundary(at.saturating_sub(MAX_PREFIX_BYTES));
    match text[from..at].rsplit_once('\n') {
        Some((_, prefix)) => Some(prefix),
        None if from == 0 => Some(&text[..at]),
        None => None,
    }
}

/// Only indentation, quote marks and list markers come before `at`.
fn starts_line(text: &str, at: usize) -> bool {
    let Some(prefix) = line_prefix(text, at) else { return false };
    let is_marker = |word: &str| match word.strip_suffix(['.', ')']) {
        Some(number) => number.parse::<u32>().is_ok(),
        None => matches!(word, "" | "-" | "+" | "*"),
    };
    let mut words = prefix.rsplit([' ', '\t', '>']);
    words.next() == Some("") && words.all(is_marker)
}

fn display_length(text: &str, delimiters: &Delimiters) -> Option<usize> {
    let is_line_over =
        |at: usize| matches!(text[at..].trim_start_matches([' ', '\t']).chars().next(), None | Some('\n'));
    if let Some(closing) = delimiters.closing_in(text) {
        let end = closing + delimiters.close.len();
        if closing > delimiters.open.len() && is_line_over(end) {
            return Some(end);
        }
    }
    if !is_line_over(delimiters.open.len()) {
        return None;
    }
    // The formula is still arriving, or was cut off. Its lines are not Markdown either way.
    let has_content = |line: &&str| !line.trim_matches([' ', '\t', '\n', '>']).is_empty();
    let length = text.split_inclusive('\n').take_while(has_content).map(str::len).sum();
    // A delimiter with nothing after it is ordinary text.
    Some(text[..length].trim_end().len()).filter(|&length| length > delimiters.open.len())
}

fn inline_length(text: &str, delimiters: &Delimiters) -> Option<usize> {
    let line = &text[..memchr2(b'\n', b'`', text.as_bytes()).unwrap_or(text.len())];
    let closing = delimiters.closing_in(line)?;
    let end = closing + delimiters.close.len();
    let content = &text[delimiters.open.len()..closing];
    if delimiters.open == "$" && !is_between_math_dollars(content, &text[end..]) {
        return None;
    }
    Some(end)
}

fn is_between_math_dollars(content: &str, after: &str) -> bool {
    // "from $5 to $ 6"
    if content.starts_with(char::is_whitespace) || content.ends_with(char::is_whitespace) {
        return false;
    }
    // "$5-$10"
    if after.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    // The second dollar could instead open a variable, or a formula that starts with a command.
    let could_open = after.starts_with(|c: char| c.is_ascii_alphabetic() || "_{(@#\\".contains(c));
    if !could_open {
        return true;
    }
    // "the $n$th" is a formula. "$HOME$PATH" and "$src/$name" are not.
    !is_variable_name(content) && ends_like_a_term(content)
}

/// `HOME` or `{home}`, with at most one sign after it.
fn is_variable_name(content: &str) -> bool {
    let is_name_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
    if let Some(braced) = content.strip_prefix('{') {
        return braced.strip_suffix('}').is_some_and(|name| name.chars().all(is_name_part));
    }
    let name = content.strip_suffix(|c| !is_name_part(c)).unwrap_or(content);
    name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && name.chars().all(|c| is_name_part(c) && !c.is_ascii_lowercase())
}

/// A formula does not end in an operator, a separator or an opening bracket.
fn ends_like_a_term(content: &str) -> bool {
    content.ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, ')' | ']' | '}' | '|' | '\'' | '!' | '*'))
}

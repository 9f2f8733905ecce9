//! Breaks a line to a width. No character is lost: only the spaces at a break are dropped.

use unicode_linebreak::linebreaks;

use super::line::{Joint, Line, Span, Style, Tone};
use super::ruler::Ruler;
use crate::base::printable::printable;

const TAB: &str = "    ";
/// Most rows can break within a long word of their edge, so that much is searched before the whole row.
const NEAR_EDGE_BYTES: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Breaks {
    /// Where Unicode allows: between words, and between CJK characters except before closing punctuation.
    Prose,
    /// After a space or a sign near the edge, keeping every space.
    Code,
}

/// Always at least one line.
pub fn wrap(line: Line, width: usize, breaks: Breaks, ruler: &Ruler) -> Vec<Line> {
    let mut rows = Vec::new();
    wrap_into(&mut rows, &line, width, breaks, ruler);
    rows
}

pub fn wrap_into(rows: &mut Vec<Line>, line: &Line, width: usize, breaks: Breaks, ruler: &Ruler) {
    let width = width.max(1);
    let mut start = 0;
    loop {
        let rest = &line.text[start..];
        let mut length = row_length(rest, width, breaks, ruler);
        let mut joint = Joint::Nothing;
        if length == 0
            && let Some((_, too_wide, _)) = ruler.cells(rest).next()
        {
            length = too_wide.len();
            wrap_into(rows, &spelled_out(&line.slice(start..start + length)), width, Breaks::Code, ruler);
        } else {
            let kept = match breaks {
                Breaks::Prose => rest[..length].trim_end_matches(' ').len(),
                Breaks::Code => length,
            };
            if kept < length {
                joint = Joint::Space;
            }
            rows.push(line.slice(start..start + kept));
        }
        start += length;
        if start == line.text.len() {
            return;
        }
        if let Some(row) = rows.last_mut() {
            row.joint = joint;
        }
    }
}

/// The bytes of `text` that its first row uses up, with the spaces at the break.
fn row_length(text: &str, width: usize, breaks: Breaks, ruler: &Ruler) -> usize {
    let fitting = ruler.fit(text, width);
    if fitting == 0 || fitting == text.len() {
        return fitting;
    }
    if breaks == Breaks::Code {
        // An ASCII sign before an ASCII character is the end of a grapheme.
        let bytes = text.as_bytes();
        let last_after = |signs: &[u8]| {
            (fitting / 2 + 1..=fitting).rfind(|&at| signs.contains(&bytes[at - 1]) && bytes[at].is_ascii())
        };
        return last_after(b" ").or_else(|| last_after(b",;([{/.=&|")).unwrap_or(fitting);
    }
    let edge = text.len() - text[fitting..].trim_start_matches(' ').len();
    if edge == text.len() {
        return edge;
    }
    let near_edge = text.floor_char_boundary(fitting.saturating_sub(NEAR_EDGE_BYTES));
    last_break(text, near_edge, edge).or_else(|| last_break(text, 0, edge)).unwrap_or(edge)
}

/// The last place after `from`, up to and including `edge`, where Unicode allows a break.
fn last_break(text: &str, from: usize, edge: usize) -> Option<usize> {
    // Whether a row may end at the edge depends on the character after it.
    let searched = &text[from..text.ceil_char_boundary(edge + 1)];
    linebreaks(searched).map(|(at, _)| from + at).take_while(|&at| at <= edge).last()
}

/// Text from anywhere, as it is, on lines of this width.
pub fn wrap_plain(text: &str, style: impl Into<Style>, width: usize, ruler: &Ruler) -> Vec<Line> {
    let style = style.into();
    let mut rows = Vec::new();
    for line in printable(text).lines() {
        wrap_into(&mut rows, &Line::of(&untabbed(line), style), width, Breaks::Prose, ruler);
    }
    rows
}

/// One line of a file, as it is, on lines of this width.
pub fn wrap_code(line: &str, width: usize, ruler: &Ruler) -> Vec<Line> {
    wrap(Line::of(&untabbed(&printable(line)), Tone::Text), width, Breaks::Code, ruler)
}

pub fn untabbed(text: &str) -> String {
    text.replace('\t', TAB)
}

/// A grapheme wider than the whole line can only be shown by its numbers.
fn spelled_out(grapheme: &Line) -> Line {
    let mut out = Line::default();
    for span in grapheme.spans(0..grapheme.text.len()) {
        let numbers: String = span.text.chars().map(|c| format!("U+{:X};", u32::from(c))).collect();
        out.push_span(Span { text: &numbers, ..span });
    }
    out
}

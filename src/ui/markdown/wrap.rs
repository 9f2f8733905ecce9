//! Breaks a line to a width. No character is lost: only the spaces at a break are dropped.

use unicode_linebreak::linebreaks;

use super::line::{Joint, Line, Style};
use super::ruler::Ruler;
use crate::printable::printable;

const TAB: &str = "    ";

#[derive(Clone, Copy, PartialEq)]
pub enum Breaks {
    /// Where Unicode allows: between words, and between CJK characters except before closing punctuation.
    Prose,
    /// At the edge, keeping every space.
    Code,
}

/// Always at least one line.
pub fn wrap(line: Line, width: usize, breaks: Breaks, ruler: &Ruler) -> Vec<Line> {
    let (text, width) = (line.text.as_str(), width.max(1));
    if text.is_ascii() && text.len() <= width {
        return vec![line];
    }
    let is_prose = breaks == Breaks::Prose;
    let mut chances = linebreaks(if is_prose { text } else { "" }).map(|(at, _)| at).peekable();
    let mut rows = Vec::new();
    let (mut start, mut column, mut chance) = (0, 0, None);
    let mut cut = |start: usize, end: usize, last: bool| {
        let kept = if is_prose { text[start..end].trim_end_matches(' ').len() } else { end - start };
        let mut row = line.slice(start..start + kept);
        row.joint = if last {
            Joint::Newline
        } else if start + kept < end {
            Joint::Space
        } else {
            Joint::Nothing
        };
        rows.push(row);
    };
    for (at, cell, columns) in ruler.cells(text) {
        if columns > width {
            return wrap(spelled_out(&line, width, ruler), width, breaks, ruler);
        }
        while let Some(next) = chances.next_if(|&next| next <= at) {
            chance = if next == at { Some((at, column)) } else { chance };
        }
        while column + columns > width && !(is_prose && cell == " ") {
            let (end, used) = chance.take().filter(|&(end, _)| end > start).unwrap_or((at, column));
            cut(start, end, false);
            (start, column) = (end, column - used);
        }
        column += columns;
    }
    cut(start, text.len(), true);
    rows
}

/// Text from anywhere, as it is, on lines of this width.
pub fn wrap_plain(text: &str, style: impl Into<Style>, width: usize, ruler: &Ruler) -> Vec<Line> {
    let style = style.into();
    printable(text)
        .lines()
        .flat_map(|line| wrap(Line::of(&untabbed(line), style), width, Breaks::Prose, ruler))
        .collect()
}

pub fn untabbed(text: &str) -> String {
    text.replace('\t', TAB)
}

/// A character wider than the whole line can only be shown by its number.
fn spelled_out(line: &Line, width: usize, ruler: &Ruler) -> Line {
    let mut out = Line::default();
    for (at, cell, columns) in ruler.cells(&line.text) {
        for (text, style) in line.spans(at..at + cell.len()) {
            match columns > width {
                true => text.chars().for_each(|c| out.push(&format!("U+{:X};", c as u32), style)),
                false => out.push(text, style),
            }
        }
    }
    out
}

//! The fixed lines around the body. Each gives up its least important parts first as the terminal narrows.

use std::ops::Range;

use crate::ui::markdown::{Line, Ruler, Tone};

const SEPARATOR: &str = " · ";

pub struct Chrome<'a> {
    pub width: usize,
    pub ruler: &'a Ruler<'a>,
}

impl Chrome<'_> {
    pub fn header(&self, title: Line, detail: &str, main: &str) -> Line {
        let name = title.text.as_str();
        let choices = [joined([name, detail, main]), joined([name, main]), joined([name, detail]), name.into()];
        let Some(text) = choices.iter().find(|text| self.ruler.width(text) + 6 <= self.width) else {
            return self.ruled(Line::default(), "");
        };
        let mut line = Line::of("── ", Tone::Border);
        line.append(&title);
        self.ruled(line.and(&text[name.len()..], Tone::Muted).and(" ", Tone::Text), "")
    }

    /// The last of `hints` says how to leave, and starts with its key.
    pub fn footer(&self, hints: &[&str], shown: &Range<usize>, total: usize) -> Line {
        let percent = (shown.end * 100).checked_div(total).map(|percent| format!("{percent}%")).unwrap_or_default();
        let place = if shown.len() < total {
            format!("{percent} {}-{}/{total}", shown.start + 1, shown.end)
        } else {
            percent.clone()
        };
        let tails = (0..hints.len()).map(|dropped| joined(hints[dropped..].iter().copied()));
        let mut choices = tails.flat_map(|left| [(left.clone(), &place), (left, &percent)]);
        match choices.find(|(left, right)| self.ruler.width(left) + right.len() + 9 <= self.width) {
            Some((left, right)) => {
                self.ruled(Line::of("── ", Tone::Border).and(&left, Tone::Muted).and(" ", Tone::Text), right)
            }
            None => {
                let key = hints.last().and_then(|hint| hint.split(' ').next()).unwrap_or_default();
                self.clipped(Line::of(&format!("{key} {percent}"), Tone::Muted))
            }
        }
    }

    /// As many of `parts` as fit, from the first.
    pub fn parts(&self, parts: &[String], tone: Tone) -> Line {
        let mut choices = (1..=parts.len()).rev().map(|count| joined(parts[..count].iter().map(String::as_str)));
        let text = choices.find(|text| self.ruler.width(text) <= self.width).or(parts.first().cloned());
        self.clipped(Line::of(&text.unwrap_or_default(), tone))
    }

    pub fn clipped(&self, line: Line) -> Line {
        if self.ruler.width(&line.text) <= self.width {
            return line;
        }
        let mut used = 0;
        let overflow = self.ruler.cells(&line.text).find(|&(_, _, columns)| {
            used += columns;
            used >= self.width.max(2)
        });
        let kept = line.slice(0..overflow.map_or(0, |(at, _, _)| at));
        if self.width > 1 { kept.and("…", Tone::Dim) } else { kept }
    }

    /// Keeps the end of a line that is too wide.
    pub fn clipped_at_start(&self, line: Line) -> Line {
        let mut excess = self.ruler.width(&line.text).saturating_sub(self.width);
        if excess == 0 {
            return line;
        }
        excess += 1;
        let mut start = 0;
        for (at, cell, columns) in self.ruler.cells(&line.text) {
            if excess == 0 {
                break;
            }
            excess = excess.saturating_sub(columns);
            start = at + cell.len();
        }
        let mut kept = Line::of("…", Tone::Dim);
        kept.append(&line.slice(start..line.text.len()));
        kept
    }

    /// `right` at the right edge, unless that would leave `left` too little room.
    pub fn columns(&self, left: &Line, right: &Line) -> Line {
        let right_width = self.ruler.width(&right.text);
        if right_width == 0 || right_width + 2 > self.width * 3 / 5 {
            return self.clipped(left.clone());
        }
        let left = Chrome { width: self.width - right_width - 2, ruler: self.ruler }.clipped(left.clone());
        let gap = self.width.saturating_sub(self.ruler.width(&left.text) + right_width);
        let mut line = left.and(&" ".repeat(gap), Tone::Text);
        line.append(right);
        line
    }

    fn ruled(&self, left: Line, right: &str) -> Line {
        let right = if right.is_empty() {
            Line::default()
        } else {
            Line::of(&format!(" {right} "), Tone::Muted).and("──", Tone::Border)
        };
        let fill = self.width.saturating_sub(self.ruler.width(&left.text) + self.ruler.width(&right.text));
        let mut line = left.and(&"─".repeat(fill), Tone::Border);
        line.append(&right);
        line
    }
}

fn joined<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(SEPARATOR)
}

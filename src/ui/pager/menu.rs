//! A list to choose from, which the line filters: models, threads, sources.

use super::protocol::Intent;
use crate::printable::one_line;
use crate::ui::markdown::{Line, Tone};

/// More than any terminal is wide.
const MAX_ROW_CHARS: usize = 300;
/// Of each text that a row can be found by. Few answers are longer, and a list of huge ones still opens at once.
const MAX_SEARCHED_BYTES: usize = 64 << 10;

pub struct Row {
    label: String,
    detail: String,
    /// In lower case: the label, and whatever else the row can be found by.
    words: String,
    pub is_current: bool,
    choice: Intent,
}

impl Row {
    pub fn new(label: &str, detail: &str, choice: Intent) -> Self {
        let words = label.to_lowercase();
        Self {
            label: one_line(label, MAX_ROW_CHARS),
            detail: one_line(detail, MAX_ROW_CHARS),
            words,
            is_current: false,
            choice,
        }
    }

    pub fn also_found_by(&mut self, text: &str) {
        self.words.extend(["\n", &text[..text.floor_char_boundary(MAX_SEARCHED_BYTES)].to_lowercase()]);
    }
}

pub struct Menu {
    pub title: String,
    rows: Vec<Row>,
    filter: String,
    /// The rows that have every word of the filter.
    matching: Vec<usize>,
    pub selected: usize,
}

impl Menu {
    pub fn new(title: impl Into<String>, rows: Vec<Row>) -> Self {
        let selected = rows.iter().position(|row| row.is_current).unwrap_or(0);
        Self { title: title.into(), matching: (0..rows.len()).collect(), rows, filter: String::new(), selected }
    }

    pub fn filter(&mut self, text: &str) {
        if self.filter == text {
            return;
        }
        self.filter = text.into();
        let words = text.to_lowercase();
        let matches = |&index: &usize| words.split_whitespace().all(|word| self.rows[index].words.contains(word));
        self.matching = (0..self.rows.len()).filter(matches).collect();
        self.selected = 0;
    }

    pub fn step(&mut self, by: isize) {
        self.selected = self.selected.saturating_add_signed(by).min(self.matching.len().saturating_sub(1));
    }

    pub fn choice(&self) -> Option<Intent> {
        Some(self.rows[*self.matching.get(self.selected)?].choice.clone())
    }

    /// Each row's label, and the detail that goes to its right.
    pub fn lines(&self) -> Vec<(Line, Line)> {
        if self.matching.is_empty() {
            return vec![(Line::of("Nothing matches.", Tone::Dim), Line::default())];
        }
        let line = |(position, &index): (usize, &usize)| {
            let row = &self.rows[index];
            let (mark, tone) = if position == self.selected { ("→ ", Tone::Accent) } else { ("  ", Tone::Text) };
            let tick = if row.is_current { " ✓" } else { "" };
            (Line::of(mark, tone).and(&row.label, tone).and(tick, Tone::Success), Line::of(&row.detail, Tone::Dim))
        };
        self.matching.iter().enumerate().map(line).collect()
    }
}

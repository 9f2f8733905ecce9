//! Finds text in the body, ignoring case, also where a line was wrapped in the middle of it.

use std::ops::Range;

use crossterm::style::Attribute;

use super::reader::Body;
use crate::ui::markdown::{Line, Style, Tone};

#[derive(Default)]
pub struct Finder {
    query: String,
    /// Where each line's content starts in the text that was searched.
    line_starts: Vec<usize>,
    matches: Vec<Range<usize>>,
    current: Option<usize>,
    /// How many matches to move by at the next layout.
    steps: Option<isize>,
}

impl Finder {
    /// Starts at the first match from the top of the view.
    pub fn new(query: String) -> Self {
        Self { query, steps: Some(0), ..Self::default() }
    }

    pub fn step(&mut self, by: isize) {
        *self.steps.get_or_insert(0) += by;
    }

    /// Searches again, and gives the line to show if a step was due.
    pub fn run(&mut self, body: &Body, top: usize) -> Option<usize> {
        let steps = self.steps.take();
        self.line_starts.clear();
        let mut text = String::new();
        for line in body.lines_from(0).take_while(|_| !self.query.is_empty()) {
            self.line_starts.push(text.len());
            text.push_str(line.content());
            text.push_str(line.joint.text());
        }
        let query = folded(&self.query);
        self.matches = folded(&text)
            .match_indices(&query)
            .filter(|_| !query.is_empty())
            .map(|(at, _)| at..at + query.len())
            .collect();

        let from = self.current.unwrap_or_else(|| self.matches.partition_point(|found| self.line_of(found) < top));
        self.current = (from as isize + steps.unwrap_or(0))
            .checked_rem_euclid(self.matches.len() as isize)
            .map(|index| index as usize);
        steps.and(self.current).map(|index| self.line_of(&self.matches[index]))
    }

    fn line_of(&self, found: &Range<usize>) -> usize {
        self.line_starts.partition_point(|&start| start <= found.start) - 1
    }

    pub fn mark(&self, number: usize, line: &mut Line) {
        let Some(&start) = self.line_starts.get(number) else { return };
        let end = start + line.content().len();
        let first = self.matches.partition_point(|found| found.end <= start);
        for (index, found) in self.matches.iter().enumerate().skip(first).take_while(|(_, found)| found.start < end) {
            let within = |at: usize| line.gutter + at.clamp(start, end) - start;
            let tone = if Some(index) == self.current { Tone::Warning } else { Tone::Muted };
            line.restyle(within(found.start)..within(found.end), |_| Style::from(tone).with(Attribute::Reverse));
        }
    }

    pub fn summary(&self) -> Option<String> {
        let found = self.current.map(|current| format!("match {} of {}", current + 1, self.matches.len()));
        (!self.query.is_empty()).then(|| found.unwrap_or_else(|| "no match".into()))
    }
}

/// Lower case at the same byte offsets.
fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .map(|c| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c))
        .collect()
}

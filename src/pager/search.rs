//! Finds text in the body, ignoring case, also where a line was wrapped in the middle of it.

use std::ops::Range;

use crossterm::style::Attribute;

use super::body::Body;
use crate::markdown::{Line, Style, Tone};

#[derive(Default)]
pub struct Search {
    pub query: String,
    /// Where each line's content starts in the text that was searched.
    line_starts: Vec<usize>,
    matches: Vec<Range<usize>>,
    current: Option<usize>,
    /// A move that waits for the next layout.
    pub step: Option<Step>,
}

#[derive(Clone, Copy)]
pub enum Step {
    /// The first match from the top of the view.
    Nearest,
    Next,
    Previous,
}

impl Search {
    /// Searches again, and gives the line to show if a step was due.
    pub fn run(&mut self, body: &Body, top: usize) -> Option<usize> {
        let step = self.step.take();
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

        let count = self.matches.len();
        let nearest = || self.matches.partition_point(|found| self.line_of(found) < top);
        let index = match (step, self.current) {
            (None, current) => current,
            (Some(Step::Next), Some(current)) => Some(current + 1),
            (Some(Step::Previous), current) => Some((current.unwrap_or_else(nearest) + count).saturating_sub(1)),
            _ => Some(nearest()),
        };
        self.current = index.and_then(|index| index.checked_rem(count));
        step.and(self.current).map(|index| self.line_of(&self.matches[index]))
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

    pub fn summary(&self) -> String {
        match (self.current, self.matches.len()) {
            (_, 0) => "no match".into(),
            (current, count) => format!("match {} of {count}", current.unwrap_or(0) + 1),
        }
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

//! The list that `/btw model` shows.

use crate::printable::one_line;
use crate::ui::markdown::{Line, Tone};

const RESET: &str = "reset";

pub struct Picker {
    models: Vec<String>,
    current: String,
    query: String,
    pub selected: usize,
}

impl Picker {
    /// `current` is empty when the session's model is used.
    pub fn new(mut models: Vec<String>, current: String) -> Self {
        models.insert(0, RESET.into());
        let selected = models.iter().position(|model| *model == current).unwrap_or(0);
        Self { current: models[selected].clone(), models, query: String::new(), selected }
    }

    pub fn filter(&mut self, query: &str) {
        if self.query != query.to_lowercase() {
            self.query = query.to_lowercase();
            self.selected = 0;
        }
    }

    pub fn step(&mut self, by: isize) {
        self.selected = self.selected.saturating_add_signed(by).min(self.matching().count().saturating_sub(1));
    }

    pub fn choice(&self) -> Option<String> {
        self.matching().nth(self.selected).cloned()
    }

    pub fn lines(&self) -> Vec<Line> {
        let line = |(index, model): (usize, &String)| {
            let (mark, tone) = if index == self.selected { ("→ ", Tone::Accent) } else { ("  ", Tone::Text) };
            let note = if model == RESET { " (use the session's model)" } else { "" };
            let tick = if *model == self.current { " ✓" } else { "" };
            Line::of(mark, tone).and(&one_line(model, usize::MAX), tone).and(note, Tone::Dim).and(tick, Tone::Success)
        };
        let lines: Vec<Line> = self.matching().enumerate().map(line).collect();
        if lines.is_empty() { vec![Line::of("No model matches.", Tone::Dim)] } else { lines }
    }

    fn matching(&self) -> impl Iterator<Item = &String> {
        self.models.iter().filter(|model| self.query.split_whitespace().all(|word| model.to_lowercase().contains(word)))
    }
}

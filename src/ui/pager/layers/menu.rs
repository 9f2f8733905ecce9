//! A list to choose from, which the line filters: models, threads, sources.

use super::{Canvas, Layer, LineUse, Response};
use crate::base::printable::one_line;
use crate::thread::Threads;
use crate::ui::markdown::{Line, Tone};
use crate::ui::pager::keys::{Binding, RawKey, Scroll};
use crate::ui::pager::protocol::Intent;
use crate::ui::pager::reader::{Visible, around};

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
    /// None for a row that only closes the menu.
    choice: Option<Intent>,
}

impl Row {
    pub fn new(label: &str, detail: &str, choice: impl Into<Option<Intent>>) -> Self {
        let words = label.to_lowercase();
        Self {
            label: one_line(label, MAX_ROW_CHARS),
            detail: one_line(detail, MAX_ROW_CHARS),
            words,
            is_current: false,
            choice: choice.into(),
        }
    }

    pub fn also_found_by(&mut self, text: &str) {
        self.words.extend(["\n", &text[..text.floor_char_boundary(MAX_SEARCHED_BYTES)].to_lowercase()]);
    }
}

pub struct Menu {
    title: String,
    rows: Vec<Row>,
    filter: String,
    /// The rows that have every word of the filter.
    matching: Vec<usize>,
    selected: usize,
}

impl Menu {
    pub fn new(title: impl Into<String>, rows: Vec<Row>) -> Self {
        let selected = rows.iter().position(|row| row.is_current).unwrap_or(0);
        Self { title: title.into(), matching: (0..rows.len()).collect(), rows, filter: String::new(), selected }
    }

    fn filter(&mut self, text: &str) {
        if self.filter == text {
            return;
        }
        self.filter = text.into();
        let words = text.to_lowercase();
        let matches = |&index: &usize| words.split_whitespace().all(|word| self.rows[index].words.contains(word));
        self.matching = (0..self.rows.len()).filter(matches).collect();
        self.selected = 0;
    }
}

impl Layer for Menu {
    fn title(&self, _: &Threads) -> (String, String) {
        (format!("btw: {}", self.title), String::new())
    }

    fn draw(&mut self, Canvas { chrome, height, line, .. }: &mut Canvas) -> Visible {
        self.filter(line);
        if self.matching.is_empty() {
            return Visible::of(vec![Line::of("Nothing matches.", Tone::Dim)], 0..1, 1);
        }
        let draw_row = |position: usize| {
            let row = &self.rows[self.matching[position]];
            let (mark, tone) = if position == self.selected { ("→ ", Tone::Accent) } else { ("  ", Tone::Text) };
            let tick = if row.is_current { " ✓" } else { "" };
            let label = Line::of(mark, tone).and(&row.label, tone).and(tick, Tone::Success);
            chrome.columns(&label, &Line::of(&row.detail, Tone::Dim))
        };
        let shown = around(self.selected, *height, self.matching.len());
        Visible::of(shown.clone().map(draw_row).collect(), shown, self.matching.len())
    }

    fn hints(&self, _: &Threads) -> &'static [&'static str] {
        &["type to filter", "enter choose", "esc back"]
    }

    fn key(&mut self, key: &RawKey, line: &str, _: &Threads) -> Response {
        self.filter(line);
        if key.binding == Some(Binding::Submit) {
            let Some(&row) = self.matching.get(self.selected) else { return Response::Handled };
            return match self.rows[row].choice.clone() {
                // Esc leads from a source back to the list.
                Some(open @ Intent::OpenSource(_)) => Response::Do(open),
                choice => Response::Leave(choice),
            };
        }
        if key.is_escape() || key.name == "ctrl+c" {
            return Response::Leave(None);
        }
        let Some(scroll) = key.list_scroll() else { return Response::Ignored };
        self.scroll(scroll);
        Response::Handled
    }

    fn line_use(&mut self) -> LineUse<'_> {
        LineUse::Own(&self.filter)
    }

    fn scroll(&mut self, scroll: Scroll) {
        self.selected = scroll.in_list(self.selected, self.matching.len());
    }
}

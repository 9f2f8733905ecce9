//! A file or an entry that the model looked at or cited, opened at the place that it meant.

use super::{Canvas, Layer, LineUse, Response};
use crate::base::printable::one_line;
use crate::thread::Threads;
use crate::ui::markdown::{Line, Tone, wrap_plain};
use crate::ui::pager::keys::RawKey;
use crate::ui::pager::reader::{Body, Position, Reader, Visible};

pub struct SourceView {
    title: String,
    text: String,
    /// The line of `text` to open at and to mark, counted from 0.
    marked: Option<usize>,
    /// The width that `lines` are wrapped to. It is zero until the text is first drawn.
    width: usize,
    lines: Vec<Line>,
    reader: Reader,
}

impl SourceView {
    pub fn new(title: &str, text: String, marked: Option<usize>) -> Self {
        let reader = Reader::at(Position::Line(0));
        Self { title: one_line(title, 80), text, marked, width: 0, lines: Vec::new(), reader }
    }

    fn lay_out(&mut self, Canvas { chrome, height, .. }: &Canvas) {
        self.width = chrome.width;
        self.lines.clear();
        for (number, line) in self.text.split_inclusive('\n').enumerate() {
            let is_marked = self.marked == Some(number);
            if is_marked {
                self.reader.jump(self.lines.len().saturating_sub(height / 3), chrome.width);
            }
            let tone = if is_marked { Tone::Accent } else { Tone::Text };
            self.lines.extend(wrap_plain(line, tone, chrome.width, chrome.ruler));
        }
    }
}

impl Layer for SourceView {
    fn title(&self, _: &Threads) -> (String, String) {
        (format!("btw: {}", self.title), String::new())
    }

    fn draw(&mut self, canvas: &mut Canvas) -> Visible {
        if self.width != canvas.chrome.width {
            self.lay_out(canvas);
        }
        let mut visible = self.reader.view(&Body::of_lines(&self.lines), self.width, canvas.height);
        self.reader.mark_matches(&mut visible);
        visible
    }

    fn hints(&self, _: &Threads) -> &'static [&'static str] {
        &["j/k scroll", "/find text", "esc back"]
    }

    fn key(&mut self, key: &RawKey, _: &str, _: &Threads) -> Response {
        if key.is_escape() { Response::Leave(None) } else { Response::Ignored }
    }

    fn line_use(&mut self) -> LineUse<'_> {
        LineUse::Asking(&mut self.reader)
    }
}

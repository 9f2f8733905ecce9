//! Plain text in the thread's place, such as the help or a request as it was sent.

use super::{Canvas, Layer, LineUse, Response};
use crate::base::printable::one_line;
use crate::thread::Threads;
use crate::ui::markdown::{Line, Tone, wrap_plain};
use crate::ui::pager::keys::{Binding, RawKey};
use crate::ui::pager::protocol::Intent;
use crate::ui::pager::reader::{Body, Position, Reader, Visible};

pub struct Sheet {
    title: String,
    text: String,
    /// The width that `lines` are wrapped to. It is zero until the text is first drawn.
    width: usize,
    lines: Vec<Line>,
    reader: Reader,
}

impl Sheet {
    pub fn new(title: &str, text: String) -> Self {
        Self { title: one_line(title, 80), text, width: 0, lines: Vec::new(), reader: Reader::at(Position::Line(0)) }
    }

    /// Puts newer text in place of that of a sheet with this title. The view stays where it is.
    pub fn update(&mut self, title: &str, text: String) {
        if self.title == title {
            self.text = text;
            self.width = 0;
        }
    }
}

impl Layer for Sheet {
    fn title(&self, _: &Threads) -> (String, String) {
        (format!("btw: {}", self.title), String::new())
    }

    fn draw(&mut self, Canvas { chrome, height, .. }: &mut Canvas) -> Visible {
        if self.width != chrome.width {
            self.width = chrome.width;
            self.lines = wrap_plain(&self.text, Tone::Text, chrome.width, chrome.ruler);
        }
        let mut visible = self.reader.view(&Body::of_lines(&self.lines), chrome.width, *height);
        self.reader.mark_matches(&mut visible);
        visible
    }

    fn hints(&self, _: &Threads) -> &'static [&'static str] {
        &["j/k scroll", "/find text", "esc back"]
    }

    fn key(&mut self, key: &RawKey, _: &str, _: &Threads) -> Response {
        match key.binding {
            _ if key.is_escape() => Response::Leave(None),
            Some(Binding::Copy) => Response::Do(Intent::Run("/copy".into())),
            _ => Response::Ignored,
        }
    }

    fn text(&self) -> Option<(&str, &'static str)> {
        Some((&self.text, "this text"))
    }

    fn line_use(&mut self) -> LineUse<'_> {
        LineUse::Asking(&mut self.reader)
    }
}

//! A file or an entry that the model looked at or cited, opened at the place that it meant.

use std::ops::Range;
use std::path::PathBuf;

use super::{Canvas, Layer, LineUse, Response};
use crate::base::printable::one_line;
use crate::thread::Threads;
use crate::ui::markdown::{CodeBlock, CodeRow, Line, Tone, wrap_code, wrap_plain};
use crate::ui::pager::highlight::CodeText;
use crate::ui::pager::keys::{Binding, RawKey};
use crate::ui::pager::protocol::{Intent, PanelEffect};
use crate::ui::pager::reader::{Body, Position, Reader, Visible};

const MARK: &str = "▌";

pub struct SourceView {
    title: String,
    /// The whole text. For a file, its language is its name, by which pi chooses the colours.
    block: [CodeBlock; 1],
    /// None for an entry.
    file: Option<PathBuf>,
    /// The lines to open at and to mark, counted from 0.
    marked: Range<usize>,
    /// The width that `lines` are wrapped to. It is zero until the text is first drawn.
    width: usize,
    lines: Vec<Line>,
    reader: Reader,
}

impl SourceView {
    pub fn new(title: &str, text: String, file: Option<PathBuf>, marked: Range<usize>) -> Self {
        let name = file.as_ref().and_then(|path| path.file_name()).unwrap_or_default();
        let block = [CodeBlock { language: name.to_string_lossy().into(), text }];
        let reader = Reader::at(Position::Line(0));
        Self { title: one_line(title, 80), block, file, marked, width: 0, lines: Vec::new(), reader }
    }

    fn lay_out(&mut self, Canvas { chrome, height, .. }: &Canvas) {
        let [CodeBlock { text, .. }] = &self.block;
        let digits = if self.file.is_some() { text.lines().count().to_string().len() } else { 0 };
        let room = chrome.width.saturating_sub(digits + 2);
        self.width = chrome.width;
        self.lines.clear();
        for (index, line) in text.split_inclusive('\n').enumerate() {
            let is_marked = self.marked.contains(&index);
            if is_marked && index == self.marked.start {
                self.reader.jump(self.lines.len().saturating_sub(height / 4), chrome.width);
            }
            let rows = match self.file {
                Some(_) => wrap_code(line.trim_end_matches(['\n', '\r']), room, chrome.ruler),
                None => wrap_plain(line, Tone::Text, room, chrome.ruler),
            };
            for (count, row) in rows.into_iter().enumerate() {
                let number = if count == 0 && digits > 0 { (index + 1).to_string() } else { String::new() };
                let (mark, tone) = if is_marked { (MARK, Tone::Accent) } else { (" ", Tone::Dim) };
                let mut line = row.behind(Line::of(&format!("{mark}{number:>digits$} "), tone));
                line.code = Some(CodeRow { block: 0, row: self.lines.len() });
                self.lines.push(line);
            }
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
        let text = CodeText { turn: 0, settled: &self.lines, blocks: &self.block };
        canvas.highlighter.color(text, visible.shown.start, &mut visible.lines);
        self.reader.mark_matches(&mut visible);
        visible
    }

    fn hints(&self, _: &Threads) -> &'static [&'static str] {
        &["j/k scroll", "/find text", "/copy", "esc back"]
    }

    fn key(&mut self, key: &RawKey, _: &str, _: &Threads) -> Response {
        match (key.binding, self.file.clone()) {
            _ if key.is_escape() => Response::Leave(None),
            (Some(Binding::Copy), _) => Response::Do(Intent::Run("/copy".into())),
            (Some(Binding::ExternalEditor), Some(path)) => {
                Response::Do(Intent::Perform(PanelEffect::EditFile { path, line: self.marked.start + 1 }))
            }
            _ => Response::Ignored,
        }
    }

    fn text(&self) -> Option<(&str, &'static str)> {
        Some((&self.block[0].text, if self.file.is_some() { "the file" } else { "the entry" }))
    }

    fn line_use(&mut self) -> LineUse<'_> {
        LineUse::Asking(&mut self.reader)
    }
}

//! pulldown-cmark's events to styled, wrapped lines. The state between two events is small and can be cloned,
//! which is what lets a layout resume. It tolerates an end without its start, as a resumed parse may bring one.

use std::ops::Range;

use crossterm::style::Attribute;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Tag, TagEnd};

use super::gutter::Gutter;
use super::line::{CodeRow, Line, Style, Tone};
use super::parse::blank_line_before;
use super::ruler::Ruler;
use super::table::Table;
use super::wrap::{Breaks, untabbed, wrap};
use crate::printable::{one_line, printable};

#[derive(Debug, Default, PartialEq)]
pub struct CodeBlock {
    pub language: String,
    pub text: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct Output {
    pub lines: Vec<Line>,
    pub code: Vec<CodeBlock>,
}

#[derive(Clone, Default)]
pub struct State {
    gutter: Gutter,
    /// The next number of each open list; none for bullets.
    lists: Vec<Option<u64>>,
    styles: Vec<Style>,
    /// The address of each open link, and where its text began.
    links: Vec<(String, usize)>,
    /// Text that is not yet wrapped.
    pending: Line,
    /// Something was written since the last blank line.
    wants_gap: bool,
    code: Option<CodeRow>,
    table: Option<Table>,
    last_cell_end: usize,
}

pub struct Layout<'a> {
    pub state: &'a mut State,
    pub out: &'a mut Output,
    pub width: usize,
    pub ruler: &'a Ruler<'a>,
    /// The text that the events' ranges refer to.
    pub source: &'a str,
}

impl Layout<'_> {
    pub fn event(&mut self, event: &Event, range: &Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, range.start),
            Event::End(tag) => self.end(*tag, range.end),
            Event::Text(text) if self.state.code.is_some() => {
                self.out.code.last_mut().into_iter().for_each(|block| block.text.push_str(text));
                self.verbatim(text, Tone::MdCodeBlock.into());
            }
            Event::Html(text) => self.verbatim(text, self.style()),
            Event::InlineHtml(tag) if self.state.table.is_some() && tag.starts_with("<br") => {
                self.inline(" ", self.style())
            }
            Event::Code(text) => self.inline(text, self.style().toned(Tone::MdCode)),
            Event::Text(text) | Event::InlineHtml(text) => self.inline(text, self.style()),
            // Models use a single newline to mean one, as people do in chat.
            Event::SoftBreak | Event::HardBreak => self.flush(),
            Event::TaskListMarker(done) => self.inline(if *done { "[x] " } else { "[ ] " }, Tone::MdListBullet.into()),
            Event::Rule => {
                self.block(range.start);
                self.emit(Line::of(&"─".repeat(self.room()), Tone::MdHr));
            }
            _ => {}
        }
    }

    /// Writes out all of the pending text but its last row, which more text may still fill.
    pub fn pause(&mut self) {
        // Wrapping drops the spaces at the end, which the next word needs.
        let pending = &self.state.pending;
        let spaces = pending.slice(pending.text.trim_end_matches(' ').len()..pending.text.len());
        let mut rows = self.wrapped();
        self.state.pending = rows.pop().unwrap_or_default();
        if !self.state.pending.text.ends_with(' ') {
            self.state.pending.append(&spaces);
        }
        rows.into_iter().for_each(|row| self.emit(row));
    }

    pub fn flush(&mut self) {
        if !self.state.pending.text.is_empty() {
            self.end_line();
        }
    }

    fn start(&mut self, tag: &Tag, at: usize) {
        let style = self.style();
        match tag {
            Tag::Paragraph | Tag::HtmlBlock => self.block(at),
            Tag::Heading { level, .. } => {
                self.block(at);
                let style = style.toned(Tone::MdHeading).with(Attribute::Bold);
                self.state.styles.push(if *level == HeadingLevel::H1 {
                    style.with(Attribute::Underlined)
                } else {
                    style
                });
            }
            Tag::BlockQuote(_) => {
                self.block(at);
                self.state.gutter.open_quote(self.width);
                self.state.styles.push(style.toned(Tone::MdQuote));
            }
            Tag::CodeBlock(kind) => self.start_code(kind, at),
            Tag::List(first) => {
                self.block(at);
                self.state.lists.push(*first);
            }
            Tag::Item => self.start_item(at),
            Tag::Table(alignments) => {
                self.block(at);
                self.state.table = Some(Table::new(alignments.clone(), self.room()));
            }
            Tag::TableHead | Tag::Strong => self.state.styles.push(style.with(Attribute::Bold)),
            Tag::Emphasis => self.state.styles.push(style.with(Attribute::Italic)),
            Tag::Strikethrough => self.state.styles.push(style.with(Attribute::CrossedOut)),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.state.links.push((dest_url.to_string(), self.state.pending.text.len()));
                self.state.styles.push(style.toned(Tone::MdLink).with(Attribute::Underlined));
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, end: usize) {
        use TagEnd::*;
        if matches!(tag, Heading(_) | BlockQuote(_) | TableHead | Strong | Emphasis | Strikethrough | Link | Image) {
            self.state.styles.pop();
        }
        match tag {
            Paragraph | HtmlBlock | Heading(_) => self.flush(),
            CodeBlock => {
                self.flush();
                self.state.code = None;
            }
            BlockQuote(_) | Item => {
                self.flush();
                if self.state.gutter.has_unused_marker() {
                    self.end_line();
                }
                self.state.gutter.close();
            }
            List(_) => drop(self.state.lists.pop()),
            Link | Image => {
                let (address, start) = self.state.links.pop().unwrap_or_default();
                if !address.is_empty() && self.state.pending.text.get(start..) != Some(&address) {
                    self.inline(&format!(" ({address})"), Tone::MdLinkUrl.into());
                }
            }
            TableCell => {
                let cell = std::mem::take(&mut self.state.pending);
                self.state.table.iter_mut().zip([cell]).for_each(|(table, cell)| table.cells.push(cell));
                self.state.last_cell_end = end;
            }
            TableHead | TableRow => self.end_row(end),
            Table => {
                let lines = self.state.table.take().map(|mut table| table.finish(self.ruler));
                lines.into_iter().flatten().for_each(|line| self.emit(line));
            }
            _ => {}
        }
    }

    fn start_code(&mut self, kind: &CodeBlockKind, at: usize) {
        self.block(at);
        let info = if let CodeBlockKind::Fenced(info) = kind { one_line(info, usize::MAX) } else { String::new() };
        let block = self.out.code.len();
        self.state.pending = Line::of(format!("[{}] {info}", block + 1).trim_end(), Tone::MdCodeBlockBorder);
        self.end_line();
        let language = info.split([' ', ',', ':']).next().unwrap_or_default().to_lowercase();
        self.out.code.push(CodeBlock { language, text: String::new() });
        self.state.code = Some(CodeRow { block, row: 0 });
    }

    fn start_item(&mut self, at: usize) {
        self.separate(blank_line_before(self.source, at).is_some());
        let marker = match self.state.lists.last_mut() {
            Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
            _ => "• ".into(),
        };
        if !self.state.gutter.open_item(&marker, self.width) {
            self.state.pending.push(&marker, Tone::MdListBullet);
        }
    }

    fn end_row(&mut self, end: usize) {
        let Some(table) = &mut self.state.table else { return };
        // The parser drops cells beyond the header's, which an unescaped `|` in a cell makes.
        let excess =
            self.source.get(self.state.last_cell_end..end).unwrap_or_default().trim_end().trim_end_matches('|');
        if let Some(cell) = table.cells.last_mut().filter(|_| !excess.trim().is_empty()) {
            cell.push(&untabbed(excess), Tone::Text);
        }
        table.end_row(self.ruler).into_iter().for_each(|line| self.emit(line));
    }

    /// Top-level blocks stand apart. Nested ones do where their source does, which, unlike a list's
    /// looseness, no later text can change.
    fn block(&mut self, at: usize) {
        self.separate(self.state.gutter.is_empty() || blank_line_before(self.source, at).is_some());
    }

    fn separate(&mut self, with_gap: bool) {
        self.flush();
        if with_gap && self.state.wants_gap && !self.state.gutter.has_unused_marker() {
            self.emit(Line::default());
            self.state.wants_gap = false;
        }
    }

    /// An entity such as `&#27;` becomes a control character only here, so text is made printable again.
    fn inline(&mut self, text: &str, style: Style) {
        let text = printable(text);
        match text.bytes().any(|byte| byte == b'\t' || byte == b'\n') {
            true => self.state.pending.push(&untabbed(&text).replace('\n', " "), style),
            false => self.state.pending.push(&text, style),
        }
    }

    fn verbatim(&mut self, text: &str, style: Style) {
        for line in text.split_inclusive('\n') {
            self.inline(line.trim_end_matches('\n'), style);
            if line.ends_with('\n') {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        self.wrapped().into_iter().for_each(|row| self.emit(row));
    }

    fn wrapped(&mut self) -> Vec<Line> {
        let breaks = if self.state.code.is_some() { Breaks::Code } else { Breaks::Prose };
        wrap(std::mem::take(&mut self.state.pending), self.room(), breaks, self.ruler)
    }

    fn emit(&mut self, mut line: Line) {
        line.code = self.state.code;
        self.state.code.iter_mut().for_each(|code| code.row += 1);
        self.out.lines.push(self.state.gutter.before(line));
        self.state.wants_gap = true;
    }

    fn room(&self) -> usize {
        self.width - self.state.gutter.width()
    }

    fn style(&self) -> Style {
        self.state.styles.last().copied().unwrap_or_default()
    }
}

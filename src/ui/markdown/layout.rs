//! pulldown-cmark's events to styled, wrapped lines. The state between two events is small and can be cloned,
//! which is what lets a layout resume. It tolerates an end without its start, as a resumed parse may bring one.

use std::borrow::Cow;
use std::ops::Range;

use crossterm::style::Attribute;
use memchr::memchr2;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Tag, TagEnd};

use super::code::{CodeBlock, label};
use super::dialect::latex;
use super::gutter::Gutter;
use super::laid_out::LaidOut;
use super::line::{CodeRow, Line, Span, Style, Tone};
use super::link::Address;
use super::parse::blank_line_before;
use super::ruler::Ruler;
use super::table::Table;
use super::wrap::{Breaks, untabbed, wrap_into};
use crate::base::printable::printable;

/// Only spaces and invisible characters make a row this long. It is not carried on from window to window.
const MAX_PENDING_BYTES: usize = 4096;
const FENCE: &str = "```";

#[derive(Clone)]
struct OpenLink {
    /// Shown after the link's text. Empty where that text is the address.
    destination: String,
    address: Option<Address>,
    /// Where the link's text began in the pending line.
    start: usize,
}

#[derive(Clone, Default)]
pub struct State {
    gutter: Gutter,
    /// The next number of each open list; none for bullets.
    lists: Vec<Option<u64>>,
    styles: Vec<Style>,
    links: Vec<OpenLink>,
    /// Text that is not yet wrapped.
    pending: Line,
    /// Something was written since the last blank line.
    wants_gap: bool,
    code: Option<CodeRow>,
    is_fenced: bool,
    table: Option<Table>,
    last_cell_end: usize,
}

pub struct Layout<'a> {
    pub state: &'a mut State,
    pub out: &'a mut LaidOut,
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
            Event::Text(text) if self.state.code.is_some() => self.code(text),
            Event::Html(text) => self.verbatim(text, self.style()),
            Event::InlineHtml(tag) if self.state.table.is_some() && is_line_break(tag) => {
                self.inline(" ", self.style())
            }
            Event::Text(text) | Event::InlineHtml(text) => self.inline(text, self.style()),
            Event::Code(text) => self.inline(text, self.style().toned(Tone::MdCode)),
            Event::InlineMath(written) => self.inline_formula(written),
            Event::DisplayMath(written) => self.display_formula(written, range.start),
            // Models use a single newline to mean one, as people do in chat.
            Event::SoftBreak | Event::HardBreak => self.flush(),
            Event::TaskListMarker(true) => self.inline("[x] ", Tone::MdListBullet.into()),
            Event::TaskListMarker(false) => self.inline("[ ] ", Tone::MdListBullet.into()),
            Event::Rule => {
                self.block(range.start);
                self.emit(Line::of(&"─".repeat(self.room()), Tone::MdHr));
            }
            Event::FootnoteReference(_) => {}
        }
    }

    /// Writes out all of the pending text but its last row, which more text may still fill.
    pub fn pause(&mut self) {
        let first = self.out.lines.len();
        let pending = std::mem::take(&mut self.state.pending);
        let room = self.room();
        let breaks = self.breaks();
        wrap_into(&mut self.out.lines, &pending, room, breaks, self.ruler);
        if let Some(mut last_row) = self.out.lines.pop_if(|row| row.text.len() <= MAX_PENDING_BYTES) {
            // Wrapping prose drops the spaces at its end, which the next word needs. A row of them is enough.
            if breaks == Breaks::Prose {
                let end_of_words = pending.text.trim_end_matches(' ').len();
                last_row.append(&pending.slice(end_of_words..pending.text.len().min(end_of_words + room)));
            }
            self.state.pending = last_row;
        }
        self.place_lines_from(first);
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
                self.state.styles.push(heading_style(style, *level));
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
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                self.start_link(*link_type, dest_url);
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
            CodeBlock => self.end_code(end),
            BlockQuote(_) | Item => {
                self.flush();
                if self.state.gutter.has_unused_marker() {
                    self.end_line();
                }
                self.state.gutter.close();
            }
            List(_) => {
                self.state.lists.pop();
            }
            Link | Image => self.end_link(),
            TableCell => self.end_cell(end),
            TableHead | TableRow => self.end_row(end),
            Table => self.end_table(),
            _ => {}
        }
    }

    fn start_code(&mut self, kind: &CodeBlockKind, at: usize) {
        self.block(at);
        let block = self.out.code.len();
        self.inline(&format!("{FENCE}{}", label(kind)), Tone::MdCodeBlockBorder.into());
        self.inline(&format!("  /copy {}", block + 1), Tone::Dim.into());
        self.end_line();
        self.state.gutter.open_code(self.width);
        self.state.is_fenced = kind.is_fenced();
        self.out.code.push(CodeBlock::opened_by(kind));
        self.state.code = Some(CodeRow { block, row: 0 });
    }

    fn end_code(&mut self, end: usize) {
        self.flush();
        if self.state.code.take().is_none() {
            return;
        }
        self.state.gutter.close();
        // A block that is still arriving, or was cut off, is not shown as closed.
        let written = self.source[..end].trim_end();
        if !self.state.is_fenced || written.ends_with(FENCE) || written.ends_with("~~~") {
            self.inline(FENCE, Tone::MdCodeBlockBorder.into());
            self.end_line();
        }
    }

    fn code(&mut self, text: &str) {
        if let Some(block) = self.out.code.last_mut() {
            block.text.push_str(text);
        }
        self.verbatim(text, Tone::MdCodeBlock.into());
    }

    fn start_item(&mut self, at: usize) {
        self.separate(blank_line_before(self.source, at).is_some());
        let mut marker = Cow::Borrowed("• ");
        if let Some(Some(number)) = self.state.lists.last_mut() {
            marker = format!("{number}. ").into();
            *number += 1;
        }
        if !self.state.gutter.open_item(marker.clone(), self.width) {
            self.state.pending.push(&marker, Tone::MdListBullet);
        }
    }

    fn start_link(&mut self, link_type: LinkType, destination: &str) {
        let address = Address::new(destination);
        // Only what can be opened looks like a link.
        let style = match address {
            Some(_) => self.style().toned(Tone::MdLink).with(Attribute::Underlined),
            None => self.style(),
        };
        let destination = match link_type {
            LinkType::Autolink | LinkType::Email => String::new(),
            // The parser decodes entities here, which can make control characters.
            _ => printable(destination).into_owned(),
        };
        self.state.styles.push(style);
        self.state.links.push(OpenLink { destination, address, start: self.state.pending.text.len() });
    }

    /// The address is always shown, so that a link's text cannot mislead about where it leads.
    fn end_link(&mut self) {
        let Some(link) = self.state.links.last() else { return };
        let text = self.state.pending.text.get(link.start..).unwrap_or_default();
        let is_shown = link.destination == text || link.destination.strip_prefix("mailto:") == Some(text);
        if !link.destination.is_empty() && !is_shown {
            self.inline(&format!(" ({})", link.destination), Tone::MdLinkUrl.into());
        }
        self.state.links.pop();
    }

    fn inline_formula(&mut self, written: &str) {
        let style = self.style();
        if self.state.table.is_none() {
            self.verbatim(self.typeset(written, false).as_deref().unwrap_or(written), style);
            return;
        }
        // In a cell a bar has to be escaped, and a formula of several rows, such as a matrix, has no room.
        let written = written.replace("\\|", "|");
        let typeset = self.typeset(&written, false).filter(|typeset| !typeset.contains('\n'));
        self.inline(&typeset.unwrap_or(written), style);
    }

    fn display_formula(&mut self, written: &str, at: usize) {
        self.block(at);
        // Wrapping would scramble the rows of a fraction or a matrix.
        let fits = |typeset: &String| typeset.lines().all(|row| self.ruler.width(row) <= self.room());
        let typeset = self.typeset(written, true).filter(fits);
        self.verbatim(typeset.as_deref().unwrap_or(written), self.style());
        self.flush();
    }

    fn typeset(&self, written: &str, is_display: bool) -> Option<String> {
        let typeset = self.ruler.typeset(latex(written)?.trim(), is_display)?;
        Some(printable(&typeset).into_owned())
    }

    fn end_cell(&mut self, end: usize) {
        if let Some(table) = &mut self.state.table {
            table.cells.push(self.state.pending.slice(0..self.state.pending.text.len()));
            self.state.pending.clear();
        }
        self.state.last_cell_end = end;
    }

    fn end_row(&mut self, end: usize) {
        let Some(table) = &mut self.state.table else { return };
        // The parser drops cells beyond the header's, which an unescaped `|` in a cell makes.
        let rest_of_row = self.source.get(self.state.last_cell_end..end).unwrap_or_default();
        let excess = rest_of_row.trim_end().trim_end_matches('|');
        if !excess.trim().is_empty()
            && let Some(cell) = table.cells.last_mut()
        {
            cell.push(&untabbed(excess), Tone::Text);
        }
        let first = self.out.lines.len();
        table.end_row(&mut self.out.lines, self.ruler);
        self.place_lines_from(first);
    }

    fn end_table(&mut self) {
        let Some(table) = self.state.table.take() else { return };
        let first = self.out.lines.len();
        table.finish(&mut self.out.lines, self.ruler);
        self.place_lines_from(first);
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

    fn inline(&mut self, text: &str, style: Style) {
        let text = match memchr2(b'\t', b'\n', text.as_bytes()) {
            Some(_) => Cow::Owned(untabbed(text).replace('\n', " ")),
            None => Cow::Borrowed(text),
        };
        let link = self.state.links.last().and_then(|link| link.address.as_ref());
        self.state.pending.push_span(Span { text: &text, style, link });
    }

    fn verbatim(&mut self, mut text: &str, style: Style) {
        while let Some((line, rest)) = text.split_once('\n') {
            self.inline(line, style);
            self.end_line();
            text = rest;
        }
        self.inline(text, style);
    }

    fn end_line(&mut self) {
        let first = self.out.lines.len();
        let room = self.room();
        let breaks = self.breaks();
        wrap_into(&mut self.out.lines, &self.state.pending, room, breaks, self.ruler);
        self.state.pending.clear();
        self.place_lines_from(first);
    }

    fn emit(&mut self, line: Line) {
        self.out.lines.push(line);
        self.place_lines_from(self.out.lines.len() - 1);
    }

    /// Gives new lines their gutter, and their row in the open code block.
    fn place_lines_from(&mut self, first: usize) {
        for line in &mut self.out.lines[first..] {
            line.code = self.state.code;
            if let Some(code) = &mut self.state.code {
                code.row += 1;
            }
            self.state.gutter.put_before(line);
            self.state.wants_gap = true;
        }
    }

    fn breaks(&self) -> Breaks {
        if self.state.code.is_some() { Breaks::Code } else { Breaks::Prose }
    }

    fn room(&self) -> usize {
        self.width - self.state.gutter.width()
    }

    fn style(&self) -> Style {
        self.state.styles.last().copied().unwrap_or_default()
    }
}

fn heading_style(around: Style, level: HeadingLevel) -> Style {
    let style = around.toned(Tone::MdHeading).with(Attribute::Bold);
    if level == HeadingLevel::H1 { style.with(Attribute::Underlined) } else { style }
}

/// A table's cell has no other way to break a line.
fn is_line_break(tag: &str) -> bool {
    matches!(tag, "<br>" | "<br/>" | "<br />")
}

//! Draws the panel: any dialog that waits, a title, the top layer, a status line, the line to type in, and the keys.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crossterm::style::Attribute;

use super::chrome::Chrome;
use super::dialog;
use super::highlight::Highlighter;
use super::layers::{Canvas, Layer, LineUse};
use super::paint::Palette;
use super::prompt::Prompt;
use super::protocol::{Frame, PanelEffect, Viewport};
use super::reader::{Visible, around};
use super::rows::{self, Rows, WantedRows};
use crate::base::printable::{CURSOR_MARKER, one_line};
use crate::command::action::Listing;
use crate::thread::{Threads, Turn};
use crate::ui::markdown::{Line, Ruler, Style, Tone, wrap_plain};

/// Below this width there are no margins and no prompt sign.
const MIN_ROOMY_WIDTH: usize = 12;
/// While text streams in below the view only the line count changes, and each redraw costs pi a whole frame.
const COUNT_INTERVAL: Duration = Duration::from_secs(1);
/// Fits the longest action with its arguments.
const ACTION_COLUMN: usize = 29;
/// A few wrapped lines.
const MAX_NOTICE_CHARS: usize = 400;

/// All that a frame is drawn from, besides the pager's own state.
pub struct Scene<'a> {
    pub threads: &'a Threads,
    /// What the main agent is doing.
    pub main: &'a str,
    pub viewport: &'a Viewport,
    pub ruler: &'a Ruler<'a>,
    pub now: Instant,
}

#[derive(Default)]
pub struct Screen {
    palette: Palette,
    pub highlighter: Highlighter,
    is_expanded: bool,
    notice: Option<Notice>,
    last_frame: LastFrame,
}

/// A message in the status line's place.
struct Notice {
    text: String,
    tone: Tone,
    until: Option<Instant>,
}

#[derive(Default)]
struct LastFrame {
    lines: Vec<String>,
    at: Option<Instant>,
}

impl LastFrame {
    fn differs_from(&self, lines: &[String], ignored_rows: &[usize]) -> bool {
        let differs = |row: usize| self.lines[row] != lines[row] && !ignored_rows.contains(&row);
        self.lines.len() != lines.len() || (0..lines.len()).any(differs)
    }
}

/// The width at which the host is to draw the line.
pub fn input_width(width: usize) -> usize {
    if width >= MIN_ROOMY_WIDTH { width - " >  ".len() } else { width }
}

impl Screen {
    pub fn set_theme(&mut self, colors: &HashMap<Tone, String>, has_hyperlinks: bool) {
        self.palette = Palette::new(colors, has_hyperlinks);
        self.highlighter = Highlighter::default();
    }

    /// Keeps only the theme.
    pub fn reset(&mut self) {
        *self = Self { palette: std::mem::take(&mut self.palette), ..Self::default() };
    }

    pub fn forget_last_frame(&mut self) {
        self.last_frame = LastFrame::default();
    }

    pub fn toggle_height(&mut self) {
        self.is_expanded = !self.is_expanded;
    }

    /// Without `until`, it stays until it is cleared.
    pub fn notify(&mut self, text: &str, tone: Tone, until: Option<Instant>) {
        self.notice = Some(Notice { text: one_line(text, MAX_NOTICE_CHARS), tone, until });
    }

    pub fn clear_notice(&mut self) {
        self.notice = None;
    }

    pub fn render(&mut self, layer: &mut dyn Layer, prompt: &Prompt, scene: &Scene) -> Frame {
        let &Scene { threads, viewport, ruler, now, .. } = scene;
        let is_roomy = viewport.width >= MIN_ROOMY_WIDTH;
        let margin = if is_roomy { " " } else { "" };
        let edge = Chrome { width: viewport.width.max(1), ruler };
        let inner = Chrome { width: edge.width - 2 * margin.len(), ruler };
        let line = viewport.line.text.as_str();
        self.notice.take_if(|notice| notice.until.is_some_and(|until| until <= now));

        let available = rows::available(viewport.rows, viewport.host_rows);
        let mut lines = dialog::compact(&viewport.dialog, rows::for_dialog(available), &edge, &self.palette);
        let status = self.status_lines(layer, scene, &inner);
        let actions = prompt.listed_for(line);
        let listed = actions.as_ref().map_or(viewport.drawn_completions.len(), |(actions, _)| actions.len());
        let wanted = WantedRows { status: status.len(), input: viewport.drawn_line.len(), list: listed };
        let rows = Rows::new(viewport.rows, available - lines.len(), self.is_expanded, wanted);
        let mut body = layer.draw(&mut Canvas {
            threads,
            chrome: &inner,
            height: rows.body,
            is_expanded: self.is_expanded,
            line,
            highlighter: &mut self.highlighter,
        });
        if self.is_expanded {
            body.lines.resize(rows.body, Line::default());
        }

        if rows.header {
            let (title, detail) = layer.title(threads);
            let title = Line::of(&title, Style::from(Tone::Border).with(Attribute::Bold));
            lines.push(self.palette.paint(&edge.header(title, &detail, &format!("main: {}", scene.main))));
        }
        let inside = |line: &Line| [margin, &self.palette.paint(line)].concat();
        lines.extend(body.lines.iter().map(inside));
        let mut counting_rows = Vec::new();
        if rows.gap && !body.lines.is_empty() {
            counting_rows.push(lines.len());
            lines.push(inside(&inner.clipped(more_below(&body))));
        }
        lines.extend(status[..rows.status].iter().map(inside));
        let mut typed = Vec::new();
        if !matches!(layer.line_use(), LineUse::Unused) {
            typed = self.input_lines(&viewport.drawn_line, rows.input, is_roomy);
        }
        typed.extend(match &actions {
            Some((actions, selected)) => self.action_rows(actions, *selected, rows.list, &inner),
            None => completion_rows(&viewport.drawn_completions, rows.list).into(),
        });
        lines.extend(typed.into_iter().map(|line| [margin, &line].concat()));
        let mut hints = hints(layer, threads, line, actions.is_some()).to_vec();
        if let Some(last) = hints.last_mut().filter(|last| **last == "esc close" && !viewport.dialog.is_empty()) {
            *last = "esc back to the dialog";
        }
        counting_rows.push(lines.len());
        lines.push(self.palette.paint(&edge.footer(&hints, &body.shown, body.total)));

        let is_running = threads.turns().iter().any(Turn::is_running);
        let mut effects = Vec::from_iter(self.highlighter.take_request());
        if is_running || body.is_counting || self.notice.as_ref().is_some_and(|notice| notice.until.is_some()) {
            effects.push(PanelEffect::DrawSoon);
        }
        let can_wait = is_running && self.last_frame.at.is_some_and(|at| now - at < COUNT_INTERVAL);
        let has_changed = self.last_frame.differs_from(&lines, if can_wait { &counting_rows } else { &[] });
        if has_changed {
            self.last_frame = LastFrame { lines: lines.clone(), at: (!body.is_counting).then_some(now) };
        }
        Frame { lines: has_changed.then_some(lines), effects }
    }

    fn status_lines(&self, layer: &mut dyn Layer, scene: &Scene, inner: &Chrome) -> Vec<Line> {
        if let Some(notice) = &self.notice {
            return wrap_plain(&notice.text, notice.tone, inner.width, inner.ruler);
        }
        let (mut parts, tone) = layer.status(scene.threads, scene.now).unwrap_or((Vec::new(), Tone::Dim));
        if let LineUse::Asking(reader) = layer.line_use() {
            parts.splice(..0, reader.finder.summary());
        }
        if parts.is_empty() { Vec::new() } else { vec![inner.parts(&parts, tone)] }
    }

    /// Where they do not all fit in `rows`, the last row counts them.
    fn action_rows(&self, actions: &[Listing], selected: usize, rows: usize, inner: &Chrome) -> Vec<String> {
        let row = |(index, Listing { name, arguments, purpose }): (usize, &Listing)| {
            let (mark, tone) = if index == selected { ("→ ", Tone::Accent) } else { ("  ", Tone::Text) };
            let rest = format!(" {arguments:<width$}{purpose}", width = ACTION_COLUMN - name.len() - 1);
            self.palette.paint(&inner.clipped(Line::of(&format!("{mark}/{name}"), tone).and(&rest, Tone::Muted)))
        };
        let has_count = (2..actions.len()).contains(&rows);
        let shown = around(selected, rows - usize::from(has_count), actions.len());
        let count = Line::of(&format!("  {} of {} · ↑↓ for more", selected + 1, actions.len()), Tone::Dim);
        let count = has_count.then(|| self.palette.paint(&inner.clipped(count)));
        shown.map(|index| row((index, &actions[index]))).chain(count).collect()
    }

    /// The host's editor behind a prompt sign, cut to the rows around its cursor.
    fn input_lines(&self, drawn: &[String], rows: usize, is_roomy: bool) -> Vec<String> {
        let sign = |index| match index {
            _ if !is_roomy => String::new(),
            0 => self.palette.paint(&Line::of("> ", Tone::Accent)),
            _ => "  ".into(),
        };
        let cursor = drawn.iter().position(|line| line.contains(CURSOR_MARKER)).unwrap_or(0);
        let first = (cursor + 1).saturating_sub(rows);
        (first..first + rows).map(|index| sign(index) + drawn.get(index).map_or("", String::as_str)).collect()
    }
}

/// Empty at the end of the text.
fn more_below(body: &Visible) -> Line {
    match body.total.saturating_sub(body.shown.end) {
        _ if body.is_counting => Line::of("↓ more", Tone::Warning),
        0 => Line::default(),
        1 => Line::of("↓ 1 more line", Tone::Warning),
        count => Line::of(&format!("↓ {count} more lines"), Tone::Warning),
    }
}

/// The rows of pi's own list around the one that it has marked.
fn completion_rows(drawn: &[String], rows: usize) -> &[String] {
    let selected = drawn.iter().position(|line| line.contains('→')).unwrap_or(0);
    &drawn[around(selected, rows, drawn.len())]
}

/// The keys that do something now. The last of them says how to leave.
fn hints(layer: &mut dyn Layer, threads: &Threads, line: &str, lists_actions: bool) -> &'static [&'static str] {
    match layer.line_use() {
        LineUse::Asking(_) if lists_actions => &["tab complete", "enter run", "esc back"],
        LineUse::Asking(_) if !line.is_empty() => &["enter send", "ctrl+c clear"],
        LineUse::Asking(reader) if reader.finder.summary().is_some() => &["enter next match", "esc back"],
        _ => layer.hints(threads),
    }
}

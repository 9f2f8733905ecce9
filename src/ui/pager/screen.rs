//! Draws the panel: a title, the top layer, a status line, the line to type in, and the keys.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::chrome::Chrome;
use super::highlight::Highlighter;
use super::layers::{Canvas, Layer, LineUse};
use super::paint::Palette;
use super::prompt::Prompt;
use super::protocol::{Frame, PanelEffect, Viewport};
use super::reader::around;
use super::rows::{Rows, WantedRows};
use crate::base::printable::one_line;
use crate::command::action::Listing;
use crate::thread::{Threads, Turn};
use crate::ui::markdown::{Line, Ruler, Tone, wrap_plain};

/// Where pi puts the terminal's cursor, and so an input method's window.
const CURSOR_MARKER: &str = "\x1b_pi:c\x07";
/// Below this width there are no margins and no prompt sign.
const MIN_ROOMY_WIDTH: usize = 12;
/// While text streams in below the view only the line count changes, and each redraw costs pi a whole frame.
const COUNT_INTERVAL: Duration = Duration::from_secs(1);
/// Fits the longest action with its arguments.
const ACTION_COLUMN: usize = 29;
/// Long enough to read. A problem stays until the next key.
const NOTICE_TIME: Duration = Duration::from_secs(2);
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

    pub fn confirm(&mut self, text: &str, now: Instant) {
        let text = one_line(text, MAX_NOTICE_CHARS);
        self.notice = Some(Notice { text, tone: Tone::Success, until: Some(now + NOTICE_TIME) });
    }

    pub fn complain(&mut self, text: &str) {
        self.notice = Some(Notice { text: one_line(text, MAX_NOTICE_CHARS), tone: Tone::Warning, until: None });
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

        let status = self.status_lines(layer, scene, &inner);
        let actions = prompt.listed_for(line);
        let (list, selected) = match &actions {
            Some((actions, selected)) => (self.action_rows(actions, *selected, &inner), *selected),
            None => (viewport.drawn_completions.clone(), 0),
        };
        let wanted = WantedRows { status: status.len(), input: viewport.drawn_line.len(), list: list.len() };
        let rows = Rows::new(viewport.rows, self.is_expanded, wanted);
        let mut body = layer.draw(&mut Canvas {
            threads,
            chrome: &inner,
            height: rows.body,
            is_expanded: self.is_expanded,
            line,
            highlighter: &mut self.highlighter,
        });
        let height = rows.body + usize::from(rows.gap);
        if self.is_expanded {
            body.lines.resize(height, Line::default());
        } else if (1..height).contains(&body.lines.len()) {
            body.lines.push(Line::default());
        }

        let mut inside: Vec<String> =
            body.lines.iter().chain(&status[..rows.status]).map(|line| self.palette.paint(line)).collect();
        if !matches!(layer.line_use(), LineUse::Unused) {
            inside.extend(self.input_lines(&viewport.drawn_line, rows.input, is_roomy));
        }
        inside.extend_from_slice(&list[around(selected, rows.list, list.len())]);
        let mut lines = Vec::with_capacity(inside.len() + 2);
        if rows.header {
            let (title, detail) = layer.title(threads);
            lines.push(self.palette.paint(&edge.header(&title, &detail, &format!("main: {}", scene.main))));
        }
        lines.extend(inside.into_iter().map(|line| [margin, &line].concat()));
        let hints = hints(layer, threads, line, actions.is_some());
        lines.push(self.palette.paint(&edge.footer(hints, &body.shown, body.total)));

        let is_running = threads.turns().iter().any(Turn::is_running);
        let mut effects = Vec::from_iter(self.highlighter.take_request());
        if is_running || body.is_counting || self.notice.as_ref().is_some_and(|notice| notice.until.is_some()) {
            effects.push(PanelEffect::DrawSoon);
        }
        Frame { lines: self.if_changed(lines, is_running, body.is_counting, now), effects }
    }

    fn if_changed(
        &mut self,
        lines: Vec<String>,
        is_running: bool,
        is_counting: bool,
        now: Instant,
    ) -> Option<Vec<String>> {
        let last = &self.last_frame;
        let footer_can_wait = is_running && last.at.is_some_and(|at| now - at < COUNT_INTERVAL);
        let compared = lines.len() - usize::from(footer_can_wait);
        if last.lines.len() == lines.len() && last.lines[..compared] == lines[..compared] {
            return None;
        }
        self.last_frame = LastFrame { lines: lines.clone(), at: (!is_counting).then_some(now) };
        Some(lines)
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

    fn action_rows(&self, actions: &[Listing], selected: usize, inner: &Chrome) -> Vec<String> {
        let row = |(index, Listing { name, arguments, purpose }): (usize, &Listing)| {
            let (mark, tone) = if index == selected { ("→ ", Tone::Accent) } else { ("  ", Tone::Text) };
            let rest = format!(" {arguments:<width$}{purpose}", width = ACTION_COLUMN - name.len() - 1);
            self.palette.paint(&inner.clipped(Line::of(&format!("{mark}/{name}"), tone).and(&rest, Tone::Muted)))
        };
        actions.iter().enumerate().map(row).collect()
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

/// The keys that do something now. The last of them says how to leave.
fn hints(layer: &mut dyn Layer, threads: &Threads, line: &str, lists_actions: bool) -> &'static [&'static str] {
    match layer.line_use() {
        LineUse::Asking(_) if lists_actions => &["tab complete", "enter run", "esc back"],
        LineUse::Asking(_) if !line.is_empty() => &["enter send", "ctrl+c clear"],
        LineUse::Asking(reader) if reader.finder.summary().is_some() => &["enter next match", "esc back"],
        _ => layer.hints(threads),
    }
}

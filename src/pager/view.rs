//! Draws the panel.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::body::{Body, Position, Window};
use super::chrome::Chrome;
use super::keys::Scroll;
use super::turn::Turn;
use super::{Focus, Frame, Pager, Viewport};
use crate::markdown::{Line, Ruler, Tone, wrap_plain};

/// Where pi puts the terminal's cursor, and so an input method's window.
const CURSOR_MARKER: &str = "\x1b_pi:c\x07";
/// Lines of pi's own footer, under the panel.
const HOST_ROWS: usize = 2;
const MAX_INPUT_ROWS: usize = 5;
/// Below this width there are no margins and no prompt sign.
const MIN_ROOMY_WIDTH: usize = 12;
/// While text streams in below the view only the line count changes, and each redraw costs pi a whole frame.
const COUNT_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Drawn {
    lines: Vec<String>,
    at: Option<Instant>,
}

/// How the panel's rows are shared out. The least needed go first as the terminal shortens.
struct Rows {
    header: bool,
    body: usize,
    /// A blank line under the body.
    gap: bool,
    status: bool,
    input: usize,
}

impl Rows {
    fn new(terminal: usize, input_lines: usize, is_editing: bool) -> Self {
        let height = (terminal * 3 / 5).max(5).min(terminal.saturating_sub(HOST_ROWS)).max(3);
        let input = if is_editing || height >= 8 { input_lines.clamp(1, MAX_INPUT_ROWS.min(height / 3)) } else { 0 };
        let status = height - input >= 3;
        let header = height - input >= 4;
        let gap = height >= 16;
        Self {
            header,
            gap,
            status,
            input,
            body: height - 1 - input - [header, gap, status].map(usize::from).iter().sum::<usize>(),
        }
    }
}

/// The width at which the host is to draw its line editors.
pub fn input_width(width: usize) -> usize {
    if width >= MIN_ROOMY_WIDTH { width - " >  ".len() } else { width }
}

impl Pager {
    /// Whether the follow-up line has the cursor.
    pub fn is_typing(&self) -> bool {
        matches!(self.focus, Focus::Typing)
    }

    pub fn render(&mut self, viewport: &Viewport, ruler: &Ruler, now: Instant) -> Frame {
        let is_roomy = viewport.width >= MIN_ROOMY_WIDTH;
        let margin = if is_roomy { " " } else { "" };
        let edge = Chrome { width: viewport.width.max(1), ruler };
        let inner = Chrome { width: edge.width - 2 * margin.len(), ruler };
        let input = match self.focus {
            Focus::Searching | Focus::Picking(_) => std::slice::from_ref(&viewport.query),
            _ => &viewport.draft,
        };
        let rows = Rows::new(viewport.rows, input.len(), !matches!(self.focus, Focus::Reading));
        self.notice.take_if(|(_, _, until)| *until <= now);

        let (mut body, shown, total) = self.body(&inner, rows.body);
        if !body.is_empty() && (rows.gap || body.len() < rows.body) {
            body.push(Line::default());
        }
        // "100%" under a question with no answer yet would say that it is done.
        let is_waiting = self.threads.active().is_some_and(|turn| turn.is_running() && !turn.has_text());
        let is_counting = self.sheet.is_none()
            && self.threads.turns().iter().any(|turn| turn.has_text() && !turn.answer.is_laid_out());
        let total = if is_counting || is_waiting && shown.len() == total { 0 } else { total };
        let status = self.status_line(&inner, now).filter(|_| rows.status);
        let paint = |line: &Line| self.palette.paint(line);
        let mut lines: Vec<String> = rows.header.then(|| paint(&self.header(&edge))).into_iter().collect();
        lines.extend(body.iter().chain(&status).map(|line| format!("{margin}{}", paint(line))));
        lines.extend(
            self.input_lines(input, rows.input, &inner, is_roomy).into_iter().map(|line| format!("{margin}{line}")),
        );
        lines.push(paint(&edge.footer(self.hints(), &shown, total)));

        let is_running = self.threads.turns().iter().any(Turn::is_running);
        let is_recent = is_running && self.drawn.at.is_some_and(|at| now - at < COUNT_INTERVAL);
        let compared = lines.len() - usize::from(is_recent);
        let is_same = self.drawn.lines.len() == lines.len() && self.drawn.lines[..compared] == lines[..compared];
        if !is_same {
            self.drawn = Drawn { lines: lines.clone(), at: Some(now).filter(|_| !is_counting) };
        }
        Frame {
            lines: (!is_same).then_some(lines),
            live: is_running || is_counting || self.notice.is_some(),
            effects: std::mem::take(&mut self.effects),
        }
    }

    /// The visible lines, which they are, and how many there are in all.
    fn body(&mut self, inner: &Chrome, height: usize) -> (Vec<Line>, Range<usize>, usize) {
        let (width, ruler) = (inner.width, inner.ruler);
        if let Focus::Picking(picker) = &self.focus {
            let lines = picker.lines();
            let mut window = Window::at(Position::Line(0));
            window.place(&Body::of_lines(&lines), width, height);
            window.scroll(Scroll::Lines(picker.selected as isize - height as isize / 2));
            let visible = lines[window.shown.clone()].iter().map(|line| inner.clipped(line.clone()));
            return (visible.collect(), window.shown, lines.len());
        }

        let gap = [Line::default()];
        let body = match &mut self.sheet {
            Some(sheet) => {
                if std::mem::replace(&mut sheet.width, width) != width {
                    sheet.lines = wrap_plain(&sheet.text, Tone::Text, width, ruler);
                }
                Body::of_lines(&sheet.lines)
            }
            None => {
                let active = self.threads.active().map(|turn| turn.id);
                self.threads
                    .turns_mut()
                    .iter_mut()
                    .for_each(|turn| turn.lay_out(width, height, Some(turn.id) == active, ruler));
                Body::of_thread(self.threads.turns(), &gap, height)
            }
        };
        self.window.place(&body, width, height);
        if let Some(line) = self.search.run(&body, self.window.shown.start) {
            self.window.reveal(line);
            self.window.place(&body, width, height);
        }

        let shown = self.window.shown.clone();
        let mut visible: Vec<Line> = body.lines_from(shown.start).take(shown.len()).cloned().collect();
        if !body.turns.is_empty() {
            self.turns_shown = body.turns_in(shown.clone());
        }
        for (turn, (lines, _)) in self.threads.turns().iter().zip(&body.turns) {
            let answer = lines.start + turn.head.len()..lines.end - turn.foot.len();
            let (from, to) = (answer.start.max(shown.start), answer.end.min(shown.end));
            if from < to {
                let part = &mut visible[from - shown.start..to - shown.start];
                self.highlighter.color(turn, from - answer.start, part, &mut self.effects);
            }
        }
        shown.clone().zip(&mut visible).for_each(|(number, line)| self.search.mark(number, line));
        (visible, shown, body.len)
    }

    fn header(&self, edge: &Chrome) -> Line {
        let (position, count) = (self.threads.current + 1, self.threads.count());
        let title = match (&self.focus, &self.sheet) {
            (Focus::Picking(_), _) => return edge.header("btw: choose a model", "", ""),
            (_, Some(sheet)) => format!("btw: {}", sheet.title),
            _ if count > 1 => format!("btw {position}/{count}"),
            _ => "btw".into(),
        };
        let main = if self.main.is_empty() { String::new() } else { format!("main: {}", self.main) };
        edge.header(&title, self.threads.active().map_or("", |turn| &turn.model), &main)
    }

    fn status_line(&self, inner: &Chrome, now: Instant) -> Option<Line> {
        let (mut parts, tone) = match (&self.notice, self.threads.active()) {
            _ if matches!(self.focus, Focus::Picking(_)) => return None,
            (Some((text, tone, _)), _) => (vec![text.clone()], *tone),
            (None, Some(turn)) => turn.status(now),
            (None, None) => (vec!["Ask a side question".into(), "the agent will not see it".into()], Tone::Dim),
        };
        parts.splice(..0, self.search.summary().filter(|_| self.notice.is_none()));
        Some(inner.parts(&parts, tone))
    }

    /// The host's editor behind a prompt sign, cut to the rows around its cursor.
    fn input_lines(&self, input: &[String], rows: usize, inner: &Chrome, is_roomy: bool) -> Vec<String> {
        let (sign, tone) = match self.focus {
            Focus::Reading => ("> ", Tone::Dim),
            Focus::Searching => ("/ ", Tone::Accent),
            _ => ("> ", Tone::Accent),
        };
        if input.is_empty() {
            return vec![self.palette.paint(&inner.clipped(Line::of("> Enter to follow up", Tone::Dim))); rows.min(1)];
        }
        let cursor = input.iter().position(|line| line.contains(CURSOR_MARKER)).unwrap_or(0);
        let lines = input.iter().enumerate().skip((cursor + 1).saturating_sub(rows)).take(rows);
        let sign = |index| match index {
            _ if !is_roomy => String::new(),
            0 => self.palette.paint(&Line::of(sign, tone)),
            _ => "  ".into(),
        };
        lines.map(|(index, line)| sign(index) + line).collect()
    }

    fn hints(&self) -> &'static [&'static str] {
        let running = self.threads.active().filter(|turn| turn.is_running());
        match self.focus {
            Focus::Picking(_) => &["type to filter", "Enter choose", "Esc cancel"],
            Focus::Searching => &["Enter keep", "Esc cancel"],
            Focus::Typing if self.threads.count() == 0 => &["Enter send", "Esc close"],
            Focus::Typing => &["Enter send", "Esc back"],
            Focus::Reading if self.sheet.is_some() => &["j/k scroll", "/ search", "Esc back"],
            Focus::Reading if running.is_some_and(Turn::has_text) => &["j/k scroll", "G follow", "Esc stop", "q close"],
            Focus::Reading if running.is_some() => &["Esc cancel"],
            Focus::Reading => &["j/k scroll", "c copy", "? keys", "q close"],
        }
    }
}

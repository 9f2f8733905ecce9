//! Draws the panel.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::body::{Body, Position, Window};
use super::card::Card;
use super::chrome::Chrome;
use super::keys::Scroll;
use super::status::{model_of, status};
use super::{Focus, Frame, Pager, PanelEffect, Viewport};
use crate::engine::threads::Threads;
use crate::engine::turn::Turn;
use crate::ui::markdown::{Line, Ruler, Tone, wrap_plain};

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

    pub fn render(&mut self, threads: &Threads, main: &str, viewport: &Viewport, ruler: &Ruler, now: Instant) -> Frame {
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

        let (mut body, shown, total) = self.body(threads, &inner, rows.body);
        if !body.is_empty() && (rows.gap || body.len() < rows.body) {
            body.push(Line::default());
        }
        // "100%" under a question with no answer yet would say that it is done.
        let is_waiting = threads.active().is_some_and(|turn| turn.is_running() && !turn.has_text());
        let is_counting = self.sheet.is_none() && self.cards.iter().any(|card| !card.answer.is_laid_out());
        let total = if is_counting || is_waiting && shown.len() == total { 0 } else { total };
        let status = self.status_line(threads, &inner, now).filter(|_| rows.status);
        let paint = |line: &Line| self.palette.paint(line);
        let mut lines: Vec<String> =
            rows.header.then(|| paint(&self.header(threads, main, &edge))).into_iter().collect();
        lines.extend(body.iter().chain(&status).map(|line| format!("{margin}{}", paint(line))));
        lines.extend(
            self.input_lines(input, rows.input, &inner, is_roomy).into_iter().map(|line| format!("{margin}{line}")),
        );
        lines.push(paint(&edge.footer(self.hints(threads), &shown, total)));

        let is_running = threads.turns().iter().any(Turn::is_running);
        let is_recent = is_running && self.drawn.at.is_some_and(|at| now - at < COUNT_INTERVAL);
        let compared = lines.len() - usize::from(is_recent);
        let is_same = self.drawn.lines.len() == lines.len() && self.drawn.lines[..compared] == lines[..compared];
        if !is_same {
            self.drawn = Drawn { lines: lines.clone(), at: Some(now).filter(|_| !is_counting) };
        }
        if is_running || is_counting || self.notice.is_some() {
            self.effects.push(PanelEffect::DrawSoon);
        }
        Frame { lines: (!is_same).then_some(lines), effects: std::mem::take(&mut self.effects) }
    }

    /// The visible lines, which they are, and how many there are in all.
    fn body(&mut self, threads: &Threads, inner: &Chrome, height: usize) -> (Vec<Line>, Range<usize>, usize) {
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
                let active = threads.active().map(|turn| turn.id);
                Card::match_up(&mut self.cards, threads.turns());
                for (card, turn) in self.cards.iter_mut().zip(threads.turns()) {
                    card.lay_out(turn, Some(turn.id) == active, inner, height);
                }
                Body::of_thread(&self.cards, &gap, height)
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
        for ((turn, card), (lines, _)) in threads.turns().iter().zip(&self.cards).zip(&body.turns) {
            let answer = lines.start + card.head.len()..lines.end - card.foot.len();
            let (from, to) = (answer.start.max(shown.start), answer.end.min(shown.end));
            if from < to {
                let part = &mut visible[from - shown.start..to - shown.start];
                self.highlighter.color(card, turn.is_running(), from - answer.start, part, &mut self.effects);
            }
        }
        shown.clone().zip(&mut visible).for_each(|(number, line)| self.search.mark(number, line));
        (visible, shown, body.len)
    }

    fn header(&self, threads: &Threads, main: &str, edge: &Chrome) -> Line {
        let (position, count) = (threads.current_index() + 1, threads.count());
        let title = match (&self.focus, &self.sheet) {
            (Focus::Picking(_), _) => return edge.header("btw: choose a model", "", ""),
            (_, Some(sheet)) => format!("btw: {}", sheet.title),
            _ if count > 1 => format!("btw {position}/{count}"),
            _ => "btw".into(),
        };
        edge.header(&title, &threads.active().map(model_of).unwrap_or_default(), &format!("main: {main}"))
    }

    fn status_line(&self, threads: &Threads, inner: &Chrome, now: Instant) -> Option<Line> {
        let (mut parts, tone) = match (&self.notice, threads.active()) {
            _ if matches!(self.focus, Focus::Picking(_)) => return None,
            (Some((text, tone, _)), _) => (vec![text.clone()], *tone),
            (None, Some(turn)) => status(turn, now),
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

    fn hints(&self, threads: &Threads) -> &'static [&'static str] {
        let running = threads.active().filter(|turn| turn.is_running());
        match self.focus {
            Focus::Picking(_) => &["type to filter", "Enter choose", "Esc cancel"],
            Focus::Searching => &["Enter keep", "Esc cancel"],
            Focus::Typing if threads.count() == 0 => &["Enter send", "Esc close"],
            Focus::Typing => &["Enter send", "Esc back"],
            Focus::Reading if self.sheet.is_some() => &["j/k scroll", "/ search", "Esc back"],
            Focus::Reading if running.is_some_and(Turn::has_text) => &["j/k scroll", "G follow", "Esc stop", "q close"],
            Focus::Reading if running.is_some() => &["Esc cancel"],
            Focus::Reading => &["j/k scroll", "c copy", "? keys", "q close"],
        }
    }
}

//! Draws the panel.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::body::{Body, Position};
use super::card::Card;
use super::chrome::Chrome;
use super::menu::Menu;
use super::rows::{Rows, Wanted};
use super::status::{model_of, status};
use super::{Frame, Pager, PanelEffect, Sheet, Viewport};
use crate::engine::action::{self, Listing};
use crate::engine::threads::Threads;
use crate::engine::turn::Turn;
use crate::ui::markdown::{Line, Ruler, Tone, wrap_plain};

/// Where pi puts the terminal's cursor, and so an input method's window.
const CURSOR_MARKER: &str = "\x1b_pi:c\x07";
/// Below this width there are no margins and no prompt sign.
const MIN_ROOMY_WIDTH: usize = 12;
/// While text streams in below the view only the line count changes, and each redraw costs pi a whole frame.
const COUNT_INTERVAL: Duration = Duration::from_secs(1);
/// Fits the longest action with its arguments.
const ACTION_COLUMN: usize = 29;

#[derive(Default)]
pub struct Drawn {
    lines: Vec<String>,
    at: Option<Instant>,
}

/// The lines of the body that are on screen, which they are, and how many there are in all.
struct Visible {
    lines: Vec<Line>,
    shown: Range<usize>,
    total: usize,
}

/// The width at which the host is to draw the line.
pub fn input_width(width: usize) -> usize {
    if width >= MIN_ROOMY_WIDTH { width - " >  ".len() } else { width }
}

impl Pager {
    pub fn render(&mut self, threads: &Threads, main: &str, viewport: &Viewport, ruler: &Ruler, now: Instant) -> Frame {
        let is_roomy = viewport.width >= MIN_ROOMY_WIDTH;
        let margin = if is_roomy { " " } else { "" };
        let edge = Chrome { width: viewport.width.max(1), ruler };
        let inner = Chrome { width: edge.width - 2 * margin.len(), ruler };
        self.notice.take_if(|notice| notice.until.is_some_and(|until| until <= now));

        let status = self.status_lines(threads, &inner, now);
        let (list, selected) = self.completions(viewport, &inner);
        let wanted = Wanted { status: status.len(), input: viewport.drawn_line.len(), list: list.len() };
        let rows = Rows::new(viewport.rows, self.is_expanded, wanted);
        let mut body = match &mut self.menu {
            Some(menu) => visible_menu(menu, &viewport.line.text, &inner, rows.body),
            None => self.visible_body(threads, &inner, rows.body),
        };
        let height = rows.body + usize::from(rows.gap);
        if self.is_expanded {
            body.lines.resize(height, Line::default());
        } else if (1..height).contains(&body.lines.len()) {
            body.lines.push(Line::default());
        }

        let is_counting = self.sheet.is_none() && self.menu.is_none() && self.cards.iter().any(Card::is_counting);
        // "100%" under a question with no answer yet would say that it is done.
        let is_waiting = threads.active().is_some_and(|turn| turn.is_running() && !turn.has_text());
        let hides_total = is_counting || is_waiting && body.shown.len() == body.total;
        let hints = self.hints(threads, &viewport.line.text);
        let footer = edge.footer(hints, &body.shown, if hides_total { 0 } else { body.total });

        let mut inside: Vec<String> =
            body.lines.iter().chain(&status[..rows.status]).map(|line| self.palette.paint(line)).collect();
        inside.extend(self.input_lines(&viewport.drawn_line, rows.input, is_roomy));
        inside.extend_from_slice(&list[around(selected, rows.list, list.len())]);
        let mut lines = Vec::with_capacity(inside.len() + 2);
        if rows.header {
            lines.push(self.palette.paint(&self.header(threads, main, &edge)));
        }
        lines.extend(inside.into_iter().map(|line| [margin, &line].concat()));
        lines.push(self.palette.paint(&footer));

        let is_running = threads.turns().iter().any(Turn::is_running);
        if is_running || is_counting || self.notice.as_ref().is_some_and(|notice| notice.until.is_some()) {
            self.effects.push(PanelEffect::DrawSoon);
        }
        let lines = self.if_changed(lines, is_running, is_counting, now);
        Frame { lines, effects: std::mem::take(&mut self.effects) }
    }

    fn if_changed(
        &mut self,
        lines: Vec<String>,
        is_running: bool,
        is_counting: bool,
        now: Instant,
    ) -> Option<Vec<String>> {
        let footer_can_wait = is_running && self.drawn.at.is_some_and(|at| now - at < COUNT_INTERVAL);
        let compared = lines.len() - usize::from(footer_can_wait);
        if self.drawn.lines.len() == lines.len() && self.drawn.lines[..compared] == lines[..compared] {
            return None;
        }
        self.drawn = Drawn { lines: lines.clone(), at: (!is_counting).then_some(now) };
        Some(lines)
    }

    fn visible_body(&mut self, threads: &Threads, inner: &Chrome, height: usize) -> Visible {
        let gap = [Line::default()];
        let body = match &mut self.sheet {
            Some(sheet) => {
                if let Some(marked) = lay_out_sheet(sheet, inner) {
                    self.scroller.position = Position::Line(marked.saturating_sub(height / 3));
                    self.scroller.width = inner.width;
                }
                Body::of_lines(&sheet.lines)
            }
            None => {
                let active = threads.active().map(|turn| turn.id);
                Card::match_up(&mut self.cards, threads.turns());
                for (card, turn) in self.cards.iter_mut().zip(threads.turns()) {
                    card.lay_out_head(turn, self.is_expanded, inner);
                    card.lay_out_answer(turn, Some(turn.id) == active, inner, height);
                }
                Body::of_thread(&self.cards, &gap, height)
            }
        };
        self.scroller.place(&body, inner.width, height);
        if let Some(line) = self.search.run(&body, self.scroller.shown.start) {
            self.scroller.reveal(line);
            self.scroller.place(&body, inner.width, height);
        }

        let shown = self.scroller.shown.clone();
        let mut lines: Vec<Line> = body.lines_from(shown.start).take(shown.len()).cloned().collect();
        if !body.turns.is_empty() {
            self.turns_shown = body.turns_in(shown.clone());
        }
        for ((turn, card), (span, _)) in threads.turns().iter().zip(&self.cards).zip(&body.turns) {
            let answer = span.start + card.head.len()..span.end - card.foot.len();
            let from = answer.start.max(shown.start);
            let to = answer.end.min(shown.end);
            if from < to {
                let part = &mut lines[from - shown.start..to - shown.start];
                self.highlighter.color(card, turn.is_running(), from - answer.start, part, &mut self.effects);
            }
        }
        for (number, line) in shown.clone().zip(&mut lines) {
            self.search.mark(number, line);
        }
        Visible { lines, shown, total: body.len }
    }

    fn header(&self, threads: &Threads, main: &str, edge: &Chrome) -> Line {
        let main = format!("main: {main}");
        let title = match (&self.menu, &self.sheet) {
            (Some(menu), _) => return edge.header(&format!("btw: {}", menu.title), "", ""),
            (None, Some(sheet)) => return edge.header(&format!("btw: {}", sheet.title), "", &main),
            _ if threads.count() > 1 => format!("btw {}/{}", threads.current_index() + 1, threads.count()),
            _ => "btw".into(),
        };
        edge.header(&title, &model_of(threads), &main)
    }

    fn status_lines(&self, threads: &Threads, inner: &Chrome, now: Instant) -> Vec<Line> {
        if let Some(notice) = &self.notice {
            return wrap_plain(&notice.text, notice.tone, inner.width, inner.ruler);
        }
        if self.menu.is_some() {
            return Vec::new();
        }
        let (mut parts, tone) = match threads.active() {
            Some(turn) => status(turn, now),
            None => (vec!["Ask a side question".into(), "the agent will not see it".into()], Tone::Dim),
        };
        if let Some(summary) = self.search.summary() {
            parts.insert(0, summary);
        }
        vec![inner.parts(&parts, tone)]
    }

    /// The list under the line, and which of its rows is selected: the actions, or else the editor's own list.
    fn completions(&self, viewport: &Viewport, inner: &Chrome) -> (Vec<String>, usize) {
        let actions = action::starting_with(&viewport.line.text);
        if actions.is_empty() || self.menu.is_some() {
            return (viewport.drawn_completions.clone(), 0);
        }
        let row = |(index, Listing { name, arguments, purpose })| {
            let (mark, tone) = if index == self.selected_action { ("→ ", Tone::Accent) } else { ("  ", Tone::Text) };
            let rest = format!(" {arguments:<width$}{purpose}", width = ACTION_COLUMN - name.len() - 1);
            self.palette.paint(&inner.clipped(Line::of(&format!("{mark}/{name}"), tone).and(&rest, Tone::Muted)))
        };
        (actions.into_iter().enumerate().map(row).collect(), self.selected_action)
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

    /// The last of them says how to leave.
    fn hints(&self, threads: &Threads, line: &str) -> &'static [&'static str] {
        let running = threads.active().filter(|turn| turn.is_running());
        match running {
            _ if self.menu.is_some() => &["type to filter", "enter choose", "esc back"],
            _ if !action::starting_with(line).is_empty() => &["tab complete", "enter run", "esc back"],
            _ if !line.is_empty() => &["enter send", "ctrl+c clear"],
            _ if self.search.summary().is_some() => &["enter next match", "esc back"],
            _ if self.sheet.is_some() => &["j/k scroll", "/find text", "esc back"],
            Some(turn) if turn.has_text() => &["j/k scroll", "end follow", "esc stop"],
            Some(_) => &["esc cancel"],
            None if threads.turns().is_empty() => &["/ actions", "esc close"],
            None => &["type to follow up", "j/k scroll", "/ actions", "esc close"],
        }
    }
}

fn visible_menu(menu: &mut Menu, filter: &str, inner: &Chrome, height: usize) -> Visible {
    menu.filter(filter);
    let rows = menu.lines();
    let shown = around(menu.selected, height, rows.len());
    let lines = rows[shown.clone()].iter().map(|(label, detail)| inner.columns(label, detail)).collect();
    Visible { lines, shown, total: rows.len() }
}

/// Gives the marked line's place, when that has just changed.
fn lay_out_sheet(sheet: &mut Sheet, inner: &Chrome) -> Option<usize> {
    if sheet.width == inner.width {
        return None;
    }
    sheet.width = inner.width;
    sheet.lines.clear();
    let mut place = None;
    for (number, line) in sheet.text.split_inclusive('\n').enumerate() {
        let is_marked = sheet.marked == Some(number);
        if is_marked {
            place = Some(sheet.lines.len());
        }
        let tone = if is_marked { Tone::Accent } else { Tone::Text };
        sheet.lines.extend(wrap_plain(line, tone, inner.width, inner.ruler));
    }
    place
}

/// At most `height` of `total` rows, with `selected` near their middle.
fn around(selected: usize, height: usize, total: usize) -> Range<usize> {
    let top = selected.saturating_sub(height / 2).min(total.saturating_sub(height));
    top..(top + height).min(total)
}

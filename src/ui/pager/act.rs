//! What each key does.

use std::time::Instant;

use crossterm::event::KeyCode;

use super::body::{Position, Window};
use super::keys::{Action, HELP, RawKey, Scroll};
use super::search::Search;
use super::{Focus, Intent, Pager, PanelEffect, Sheet};
use crate::engine::threads::Threads;
use crate::engine::turn::Turn;
use crate::failure::INCOMPLETE;
use crate::ui::markdown::{Document, Ruler, Tone};

const PICKER_PAGE: isize = 10;
/// The list of keys is in two columns where its longest line fits.
const HELP_WIDTH: usize = 55;
const HELP_KEYS_WIDTH: usize = 15;

impl Pager {
    pub(super) fn key(&mut self, key: &RawKey, threads: &Threads, now: Instant) -> Option<Intent> {
        if !key.is_press() {
            return None;
        }
        self.guard.pressed(now);
        self.notice = None;
        match (&self.focus, key.event().code) {
            _ if key.toggles => self.hide(),
            (Focus::Picking(_), code) if code == KeyCode::Esc || key.is_ctrl_c() => self.hide(),
            _ if key.is_ctrl_c() => return self.act(Action::Quit, key, threads, now),
            (Focus::Reading, _) => return self.act(key.while_reading()?, key, threads, now),
            (_, KeyCode::PageUp) => self.scroll(Scroll::HalfPages(-2)),
            (_, KeyCode::PageDown) => self.scroll(Scroll::HalfPages(2)),
            (Focus::Typing, KeyCode::Esc) if threads.count() == 0 => self.hide(),
            (Focus::Typing, KeyCode::Tab) if threads.count() == 0 => {}
            (Focus::Typing, KeyCode::Esc | KeyCode::Tab) | (Focus::Searching, KeyCode::Enter) => {
                self.focus = Focus::Reading
            }
            (Focus::Typing, _) => self.effects.push(PanelEffect::Edit { data: key.for_editor() }),
            (Focus::Searching, KeyCode::Esc) => {
                self.focus = Focus::Reading;
                self.search = Search::default();
            }
            (Focus::Picking(_), KeyCode::Up) => self.scroll(Scroll::Lines(-1)),
            (Focus::Picking(_), KeyCode::Down) => self.scroll(Scroll::Lines(1)),
            (Focus::Picking(picker), KeyCode::Enter) => {
                let name = picker.choice()?;
                self.hide();
                return Some(Intent::ChooseModel(name));
            }
            _ => self.effects.push(PanelEffect::EditQuery { data: Some(key.for_editor()) }),
        }
        None
    }

    pub(super) fn stray_key(&mut self, key: &RawKey, threads: &Threads, now: Instant) {
        if !key.is_press() {
            return;
        }
        let is_held =
            if self.open { self.guard.holds_from_dialog(now) } else { self.guard.holds_after_close(key, now) };
        if !is_held {
            return;
        }
        self.effects.push(PanelEffect::Swallow);
        // Behind a dialog, text is kept for the follow-up line. Nothing is sent, copied or closed unseen.
        match (&self.focus, key.while_reading()) {
            _ if !self.open => {}
            (Focus::Typing, _) if key.is_text() || key.event().code == KeyCode::Backspace => {
                self.effects.push(PanelEffect::Edit { data: key.for_editor() });
            }
            (Focus::Reading, Some(action @ Action::Type { .. })) => drop(self.act(action, key, threads, now)),
            _ => {}
        }
    }

    pub(super) fn scroll(&mut self, scroll: Scroll) {
        match (&mut self.focus, scroll) {
            (Focus::Picking(picker), Scroll::Lines(lines)) => picker.step(lines),
            (Focus::Picking(picker), Scroll::HalfPages(halves)) => picker.step(halves.signum() * PICKER_PAGE),
            _ => self.window.scroll(scroll),
        }
    }

    fn act(&mut self, action: Action, key: &RawKey, threads: &Threads, now: Instant) -> Option<Intent> {
        match action {
            Action::Scroll(scroll) => self.scroll(scroll),
            Action::Search => {
                self.focus = Focus::Searching;
                self.search = Search::default();
                self.effects.push(PanelEffect::EditQuery { data: None });
            }
            Action::Match(by) => self.search.step(by),
            Action::Thread(by) => return threads.current_index().checked_add_signed(by).map(Intent::ShowThread),
            Action::CopyAnswer => {
                self.copy("the answer".into(), |turn| turn.has_text().then(|| turn.answer.clone()), threads, now);
            }
            Action::CopyCode(index) => {
                self.copy(format!("code block {}", index + 1), |turn| code_block(&turn.answer, index), threads, now);
            }
            Action::AppendToDraft => {
                let text = self.in_view(threads, |turn| turn.has_text().then(|| turn.marked_answer()))?;
                self.hide();
                self.effects.push(PanelEffect::AppendToDraft { text });
            }
            Action::AskAgain { full } => return Some(Intent::AskAgain { full }),
            Action::ShowSent => match self.in_view(threads, |turn| turn.sent.is_some().then_some(turn.id)) {
                Some(id) => return Some(Intent::ShowSent(id)),
                None => self.show_sent("Nothing was sent.".into()),
            },
            Action::ShowHelp => {
                let rows =
                    HELP.into_iter().chain([(self.shortcut.as_str(), "hide or show; the answer keeps arriving")]);
                let column = if self.window.width >= HELP_WIDTH { HELP_KEYS_WIDTH } else { 0 };
                self.toggle_sheet("keys", rows.map(|(keys, what)| format!("{keys:<column$}  {what}\n")).collect());
            }
            Action::Type { with_key } => {
                self.leave_sheet();
                self.focus = Focus::Typing;
                self.effects.extend(with_key.then(|| PanelEffect::Edit { data: key.for_editor() }));
            }
            Action::Escape if self.sheet.is_some() => self.leave_sheet(),
            Action::Escape if threads.active().is_some_and(|turn| turn.is_running() && turn.has_text()) => {
                return Some(Intent::Stop);
            }
            Action::Escape | Action::Quit => {
                self.leave_sheet();
                self.hide();
                return Some(Intent::Stop);
            }
        }
        None
    }

    /// From the lowest turn on screen that has it.
    fn in_view<T>(&self, threads: &Threads, pick: impl Fn(&Turn) -> Option<T>) -> Option<T> {
        let turns = threads.turns();
        turns
            .get(self.turns_shown.clone())
            .filter(|shown| !shown.is_empty())
            .unwrap_or(turns)
            .iter()
            .rev()
            .find_map(pick)
    }

    fn copy(&mut self, what: String, pick: impl Fn(&Turn) -> Option<String>, threads: &Threads, now: Instant) {
        match self.in_view(threads, |turn| Some((pick(turn)?, turn.is_complete()))) {
            Some((text, true)) => self.effects.push(PanelEffect::Copy { text, what }),
            Some((text, false)) => self.effects.push(PanelEffect::Copy { text, what: format!("{what} {INCOMPLETE}") }),
            None => self.notify("Nothing to copy", Tone::Warning, now),
        }
    }

    pub(super) fn toggle_sheet(&mut self, title: &'static str, text: String) {
        let was_shown = self.sheet.as_ref().is_some_and(|sheet| sheet.title == title);
        self.leave_sheet();
        if !was_shown {
            let behind = std::mem::replace(&mut self.window, Window::at(Position::Line(0)));
            self.sheet = Some(Sheet { title, text, lines: Vec::new(), width: 0, behind });
            self.search = Search::default();
        }
    }
}

fn code_block(answer: &str, index: usize) -> Option<String> {
    let mut document = Document::default();
    document.push(answer);
    document.lay_out(80, usize::MAX, &Ruler::new(&|_| 1));
    let code = &document.code_blocks().get(index)?.text;
    // Without its last newline, a command that is pasted into a shell does not run by itself.
    Some(code.strip_suffix('\n').unwrap_or(code).into())
}

//! What each key does.

use std::time::Instant;

use crossterm::event::KeyCode;

use super::body::{Position, Window};
use super::keys::{Action, HELP, RawKey, Scroll};
use super::search::Search;
use super::turn::Turn;
use super::{Effect, Focus, Pager, Sheet};
use crate::context::choice::Mode;
use crate::markdown::Tone;
use crate::report::INCOMPLETE;

const PICKER_PAGE: isize = 10;
/// The list of keys is in two columns where its longest line fits.
const HELP_WIDTH: usize = 55;
const HELP_KEYS_WIDTH: usize = 15;

impl Pager {
    pub(super) fn key(&mut self, key: &RawKey, now: Instant) {
        if !key.is_press() {
            return;
        }
        self.guard.pressed(now);
        self.notice = None;
        match (&self.focus, key.event().code) {
            _ if key.toggles => self.hide(),
            (Focus::Picking(_), code) if code == KeyCode::Esc || key.is_ctrl_c() => self.hide(),
            _ if key.is_ctrl_c() => self.act(Action::Quit, key, now),
            (Focus::Reading, _) => key.while_reading().into_iter().for_each(|action| self.act(action, key, now)),
            (_, KeyCode::PageUp) => self.scroll(Scroll::HalfPages(-2)),
            (_, KeyCode::PageDown) => self.scroll(Scroll::HalfPages(2)),
            (Focus::Typing, KeyCode::Esc) if self.threads.count() == 0 => self.hide(),
            (Focus::Typing, KeyCode::Tab) if self.threads.count() == 0 => {}
            (Focus::Typing, KeyCode::Esc | KeyCode::Tab) | (Focus::Searching, KeyCode::Enter) => {
                self.focus = Focus::Reading
            }
            (Focus::Typing, _) => self.effects.push(Effect::Edit { data: key.for_editor() }),
            (Focus::Searching, KeyCode::Esc) => (self.focus, self.search) = (Focus::Reading, Search::default()),
            (Focus::Picking(_), KeyCode::Up) => self.scroll(Scroll::Lines(-1)),
            (Focus::Picking(_), KeyCode::Down) => self.scroll(Scroll::Lines(1)),
            (Focus::Picking(picker), KeyCode::Enter) => {
                if let Some(value) = picker.choice() {
                    self.hide();
                    self.effects.push(Effect::ChooseModel { value });
                }
            }
            _ => self.effects.push(Effect::EditQuery { data: Some(key.for_editor()) }),
        }
    }

    pub(super) fn stray_key(&mut self, key: &RawKey, now: Instant) {
        if !key.is_press()
            || !if self.open { self.guard.holds_from_dialog(now) } else { self.guard.holds_after_close(key, now) }
        {
            return;
        }
        self.effects.push(Effect::Swallow);
        // Behind a dialog, text is kept for the follow-up line. Nothing is sent, copied or closed unseen.
        match (&self.focus, key.while_reading()) {
            _ if !self.open => {}
            (Focus::Typing, _) if key.is_text() || key.event().code == KeyCode::Backspace => {
                self.effects.push(Effect::Edit { data: key.for_editor() });
            }
            (Focus::Reading, Some(action @ Action::Type { .. })) => self.act(action, key, now),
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

    fn act(&mut self, action: Action, key: &RawKey, now: Instant) {
        match action {
            Action::Scroll(scroll) => self.scroll(scroll),
            Action::Search => {
                (self.focus, self.search) = (Focus::Searching, Search::default());
                self.effects.push(Effect::EditQuery { data: None });
            }
            Action::Match(by) => self.search.step(by),
            Action::Thread(by) => {
                if let Some(index) =
                    self.threads.current.checked_add_signed(by).filter(|&index| index < self.threads.count())
                {
                    self.threads.current = index;
                    self.show_latest_turn();
                }
            }
            Action::CopyAnswer => {
                self.copy("the answer".into(), |turn| turn.has_text().then(|| turn.answer.source().into()), now)
            }
            Action::CopyCode(index) => {
                // Without its last newline, a command that is pasted into a shell does not run by itself.
                let code = |turn: &Turn| {
                    turn.answer
                        .code_blocks()
                        .get(index)
                        .map(|code| code.text.strip_suffix('\n').unwrap_or(&code.text).into())
                };
                self.copy(format!("code block {}", index + 1), code, now);
            }
            Action::AppendToDraft => {
                if let Some(text) = self.in_view(|turn| turn.has_text().then(|| turn.marked_answer())) {
                    self.hide();
                    self.effects.push(Effect::AppendToDraft { text });
                }
            }
            Action::AskAgain { full } => {
                self.threads.ask_again(full.then_some(Mode::Full), now, &mut self.effects);
                self.show_latest_turn();
            }
            Action::ShowSent => {
                let sent = self.in_view(Turn::sent);
                self.toggle_sheet("sent to the model", sent.unwrap_or_else(|| "Nothing was sent.".into()));
            }
            Action::ShowHelp => {
                let rows =
                    HELP.into_iter().chain([(self.shortcut.as_str(), "hide or show; the answer keeps arriving")]);
                let column = if self.window.width >= HELP_WIDTH { HELP_KEYS_WIDTH } else { 0 };
                self.toggle_sheet("keys", rows.map(|(keys, what)| format!("{keys:<column$}  {what}\n")).collect());
            }
            Action::Type { with_key } => {
                self.leave_sheet();
                self.focus = Focus::Typing;
                self.effects.extend(with_key.then(|| Effect::Edit { data: key.for_editor() }));
            }
            Action::Escape if self.sheet.is_some() => self.leave_sheet(),
            Action::Escape if self.threads.active().is_some_and(|turn| turn.is_running() && turn.has_text()) => {
                self.threads.stop_current(&mut self.effects);
            }
            Action::Escape | Action::Quit => {
                self.threads.stop_current(&mut self.effects);
                self.leave_sheet();
                self.hide();
            }
        }
    }

    /// From the lowest turn on screen that has it.
    fn in_view<T>(&self, pick: impl Fn(&Turn) -> Option<T>) -> Option<T> {
        let turns = self.threads.turns();
        turns
            .get(self.turns_shown.clone())
            .filter(|shown| !shown.is_empty())
            .unwrap_or(turns)
            .iter()
            .rev()
            .find_map(pick)
    }

    fn copy(&mut self, what: String, pick: impl Fn(&Turn) -> Option<String>, now: Instant) {
        match self.in_view(|turn| Some((pick(turn)?, turn.is_complete()))) {
            Some((text, true)) => self.effects.push(Effect::Copy { text, what }),
            Some((text, false)) => self.effects.push(Effect::Copy { text, what: format!("{what} {INCOMPLETE}") }),
            None => self.notify("Nothing to copy", Tone::Warning, now),
        }
    }

    fn toggle_sheet(&mut self, title: &'static str, text: String) {
        let was_shown = self.sheet.as_ref().is_some_and(|sheet| sheet.title == title);
        self.leave_sheet();
        if !was_shown {
            let behind = std::mem::replace(&mut self.window, Window::at(Position::Line(0)));
            (self.sheet, self.search) =
                (Some(Sheet { title, text, lines: Vec::new(), width: 0, behind }), Search::default());
        }
    }
}

//! What each key does. The line is always live: a key that means nothing else here is typed into it.

use std::time::{Duration, Instant};

use super::keys::{Binding, RawKey, Scroll};
use super::lead::{TYPING_PACE, can_follow};
use super::protocol::{Intent, LineState, PanelEffect};
use super::search::Finder;
use super::{Closing, Pager};
use crate::engine::action::{self, Action, Copied, Listing};
use crate::engine::threads::Threads;

/// After q, the panel stays this long, so that the rest of a word has somewhere to go.
const CLOSING_TIME: Duration = Duration::from_millis(350);

impl Pager {
    pub(super) fn key(&mut self, key: &RawKey, line: &LineState, threads: &Threads, now: Instant) -> Option<Intent> {
        if !key.is_press() {
            return None;
        }
        self.guard.arm(now);
        self.notice = None;
        if self.closing.is_some() {
            return self.key_after_q(key, now);
        }
        if line.is_completing && !key.is_text() {
            self.edit(key);
            return None;
        }
        match key.binding {
            Some(Binding::Toggle) => self.hide(),
            Some(Binding::Expand) => self.is_expanded = !self.is_expanded,
            Some(Binding::ExternalEditor) => self.effects.push(PanelEffect::EditExternally),
            Some(Binding::PasteImage) => self.effects.push(PanelEffect::PasteFromClipboard),
            _ if self.menu.is_some() => return self.key_in_menu(key, line),
            Some(Binding::Copy) => return Some(Intent::Act(Action::Copy(Copied::Answer))),
            Some(Binding::SelectModel) => return Some(Intent::Act(Action::Model(None))),
            Some(Binding::CycleThinking) => return Some(Intent::CycleThinking),
            _ if !action::starting_with(&line.text).is_empty() => return self.key_in_actions(key, &line.text),
            _ if key.is_escape() => return self.escape(threads),
            _ if line.text.is_empty() => return self.key_on_empty_line(key, threads, now),
            _ => self.key_in_text(key, &line.text),
        }
        None
    }

    /// A key on its way to pi's editor, or to a dialog in the panel's place.
    pub(super) fn stray_key(&mut self, key: &RawKey, line: &LineState, now: Instant) {
        if !key.is_press() {
            return;
        }
        if self.closing.is_some() && key.character().is_some_and(|next| can_follow('q', next)) {
            self.show();
            self.type_on_empty_line(key, now);
            return self.effects.push(PanelEffect::Swallow);
        }
        if let Some(closing) = &mut self.closing {
            closing.stops_at = now;
        }
        let is_held =
            if self.open { self.guard.holds_from_dialog(now) } else { self.guard.holds_after_close(key, now) };
        if !is_held {
            return;
        }
        self.effects.push(PanelEffect::Swallow);
        // Behind a dialog, text is kept for the line. Nothing is sent, copied or closed unseen.
        match key.character() {
            _ if !self.open => {}
            Some(character) if line.text.is_empty() && "jkq ".contains(character) => {
                self.lead.push(character, now, self.scroller.position);
            }
            _ if key.is_text() || key.name == "backspace" => self.type_on_empty_line(key, now),
            _ => {}
        }
    }

    /// Carries out a q that no word has followed.
    pub(super) fn tick(&mut self, now: Instant) -> Option<Intent> {
        let Closing { hides_at, stops_at } = self.closing?;
        if now >= hides_at {
            self.leave_sheet();
            self.hide();
        }
        if now < stops_at {
            self.wake_at(if self.open { hides_at } else { stops_at }, now);
            return None;
        }
        self.closing = None;
        self.lead.clear();
        Some(Intent::Stop)
    }

    fn key_on_empty_line(&mut self, key: &RawKey, threads: &Threads, now: Instant) -> Option<Intent> {
        let character = key.character();
        let position = self.scroller.position;
        if let Some(scroll) = key.scroll() {
            match character {
                Some(character) => self.lead.push(character, now, position),
                None => self.lead.clear(),
            }
            self.scroller.scroll(scroll);
            return None;
        }
        match character {
            Some('q') => {
                self.lead.push('q', now, position);
                self.closing = Some(Closing { hides_at: now + CLOSING_TIME, stops_at: now + TYPING_PACE });
                self.wake_at(now + CLOSING_TIME, now);
                return None;
            }
            Some('?' | '？') => {}
            _ if key.is_text() => {
                self.type_on_empty_line(key, now);
                return None;
            }
            _ => {}
        }
        self.lead.clear();
        match (character, key.name.as_str()) {
            (Some(_), _) => return Some(Intent::Act(Action::Help)),
            (_, "left") => return threads.current_index().checked_sub(1).map(Intent::ShowThread),
            (_, "right") => return Some(Intent::ShowThread(threads.current_index() + 1)),
            (_, "ctrl+c") => return self.quit(),
            (_, "tab") => {}
            _ if key.binding == Some(Binding::Submit) => self.search.step(1),
            _ => self.edit(key),
        }
        None
    }

    fn key_after_q(&mut self, key: &RawKey, now: Instant) -> Option<Intent> {
        if key.character().is_some() {
            self.type_on_empty_line(key, now);
            return None;
        }
        let stop = self.quit();
        if key.is_paste() {
            self.effects.push(PanelEffect::PassOn { data: key.data.clone() });
            self.guard = Default::default();
        }
        stop
    }

    fn key_in_text(&mut self, key: &RawKey, line: &str) {
        match key.name.as_str() {
            "pageUp" => self.scroller.scroll(Scroll::HalfPages(-2)),
            "pageDown" => self.scroller.scroll(Scroll::HalfPages(2)),
            "ctrl+c" => self.set_line(""),
            _ => {
                let ends_a_word =
                    key.binding == Some(Binding::Submit) || matches!(key.character(), Some(' ' | '?' | ','));
                if ends_a_word && let Some(mended) = self.lead.mend(line) {
                    self.set_line(mended);
                }
                self.edit(key);
            }
        }
    }

    /// The line is a slash and the start of a name, and the actions that it could become are listed.
    fn key_in_actions(&mut self, key: &RawKey, line: &str) -> Option<Intent> {
        let actions = action::starting_with(line);
        let Listing { name, arguments, .. } = actions[self.selected_action.min(actions.len() - 1)];
        let needs_arguments = !arguments.is_empty() && !arguments.starts_with('[');
        let selected = std::mem::take(&mut self.selected_action);
        match key.name.as_str() {
            "up" => self.selected_action = (selected + actions.len() - 1) % actions.len(),
            "down" => self.selected_action = (selected + 1) % actions.len(),
            _ if key.is_escape() || key.name == "ctrl+c" => self.set_line(""),
            _ if key.binding == Some(Binding::Submit) && !needs_arguments => {
                self.set_line("");
                return Some(Intent::Submit(format!("/{name}")));
            }
            _ if key.binding == Some(Binding::Submit) || key.name == "tab" => self.set_line(&format!("/{name} ")),
            _ => {
                let is_action = |next| !action::starting_with(&format!("{line}{next}")).is_empty();
                // "k/v store" is no scroll followed by an action.
                if let Some(letter) = self.lead.take_before_slash()
                    && key.character().is_some_and(|next| !is_action(next) && !"bB".contains(next))
                {
                    self.set_line(&format!("{letter}{line}"));
                }
                self.edit(key);
            }
        }
        None
    }

    fn key_in_menu(&mut self, key: &RawKey, line: &LineState) -> Option<Intent> {
        let menu = self.menu.as_mut()?;
        menu.filter(&line.text);
        if key.binding == Some(Binding::Submit) {
            let choice = menu.choice()?;
            self.leave_menu();
            return Some(choice);
        }
        match key.name.as_str() {
            "up" => self.scroll(Scroll::Lines(-1)),
            "down" => self.scroll(Scroll::Lines(1)),
            "pageUp" => self.scroll(Scroll::HalfPages(-2)),
            "pageDown" => self.scroll(Scroll::HalfPages(2)),
            _ if key.is_escape() || key.name == "ctrl+c" => self.leave_menu(),
            _ => self.edit(key),
        }
        None
    }

    /// Undoes one thing: the search, the sheet, the stream, and then the panel.
    fn escape(&mut self, threads: &Threads) -> Option<Intent> {
        self.lead.clear();
        if self.search.summary().is_some() {
            self.search = Finder::default();
        } else if self.sheet.is_some() {
            self.leave_sheet();
        } else if threads.active().is_some_and(|turn| turn.is_running() && turn.has_text()) {
            return Some(Intent::Stop);
        } else {
            return self.quit();
        }
        None
    }

    fn quit(&mut self) -> Option<Intent> {
        self.closing = None;
        self.lead.clear();
        self.leave_sheet();
        self.hide();
        Some(Intent::Stop)
    }

    fn type_on_empty_line(&mut self, key: &RawKey, now: Instant) {
        self.closing = None;
        match key.character().and_then(|next| self.lead.take_back(next, now)) {
            Some((text, position)) => {
                self.scroller.position = position;
                self.set_line(&text);
            }
            None => self.lead.clear(),
        }
        self.edit(key);
    }

    fn edit(&mut self, key: &RawKey) {
        self.effects.push(PanelEffect::Edit { data: key.for_editor() });
    }

    fn wake_at(&mut self, at: Instant, now: Instant) {
        self.effects.push(PanelEffect::TickAfter { millis: (at - now).as_millis() as u32 + 1 });
    }
}

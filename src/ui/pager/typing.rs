//! Where each key goes: to the panel as a whole, to its top layer, or else to the line, which is always live.

use std::time::Instant;

use super::Pager;
use super::keys::{Binding, RawKey};
use super::layers::{LineUse, Response};
use super::presence::Presence;
use super::protocol::{Intent, LineState, PanelEffect};
use super::search::Finder;
use super::take_back::can_follow;
use crate::thread::Threads;

impl Pager {
    pub(super) fn key(&mut self, key: &RawKey, line: &LineState, threads: &Threads, now: Instant) -> Option<Intent> {
        self.prompt.holds(&line.text);
        self.guard.arm(now);
        if matches!(self.presence, Presence::Closing(_)) {
            return self.key_after_q(key, now);
        }
        self.effects.push(PanelEffect::Swallow);
        if self.prompt.is_hasty(key, now) {
            return None;
        }
        self.screen.clear_notice();
        // The editor's list of paths takes the keys that move and choose. It has no use for the panel's own.
        let is_panels_own = key.name == "ctrl+c" || key.binding.is_some_and(|binding| binding != Binding::Submit);
        if line.is_completing && !key.is_text() && !is_panels_own {
            self.prompt.edit(key);
            return None;
        }
        match key.binding {
            Some(Binding::Toggle) => self.hide(),
            Some(Binding::Expand) => self.screen.toggle_height(),
            Some(Binding::PasteImage) => self.effects.push(PanelEffect::PasteFromClipboard),
            _ => return self.key_in_layer(key, threads, now),
        }
        None
    }

    /// A key on its way to pi's editor, or to a dialog.
    pub(super) fn stray_key(&mut self, key: &RawKey, line: &LineState, now: Instant) -> Option<Intent> {
        let mut stop = None;
        if matches!(self.presence, Presence::JustClosed(_)) {
            if key.character().is_some_and(|next| can_follow('q', next)) {
                self.show();
                self.start_typing(key, now);
                self.effects.push(PanelEffect::Swallow);
                return None;
            }
            stop = self.quit();
        }
        let Some(held_for) =
            self.guard.hold(key, self.has_dialog, now).filter(|_| key.binding != Some(Binding::Toggle))
        else {
            return stop;
        };
        self.effects.extend([PanelEffect::Swallow, PanelEffect::TickAfter { millis: held_for.as_millis() as u32 + 1 }]);
        // The user was typing when the panel gave way. Their text is kept, but nothing is sent or closed unseen.
        match (key.character(), self.layers.top().line_use()) {
            _ if self.presence != Presence::Aside => {}
            (Some(character), LineUse::Asking(reader)) if line.text.is_empty() && "jkq ".contains(character) => {
                self.prompt.note(character, reader, now);
            }
            _ if key.is_text() || key.name == "backspace" => self.start_typing(key, now),
            _ => {}
        }
        stop
    }

    /// Carries out a q that no word has followed.
    pub(super) fn tick(&mut self, now: Instant) -> Option<Intent> {
        let deadline = self.presence.deadline()?;
        match self.presence {
            _ if now < deadline => {}
            Presence::Closing(pressed_at) => {
                self.back_to_thread();
                self.hide();
                self.presence = Presence::JustClosed(pressed_at);
            }
            _ => return self.quit(),
        }
        self.wake_for_deadline(now);
        None
    }

    fn key_in_layer(&mut self, key: &RawKey, threads: &Threads, now: Instant) -> Option<Intent> {
        if let Some((actions, selected)) = self.prompt.listed_for(self.prompt.text())
            && matches!(key.binding, None | Some(Binding::Submit))
        {
            return self.prompt.key_in_actions(key, &actions, selected);
        }
        let layer = self.layers.top();
        if let LineUse::Asking(reader) = layer.line_use()
            && key.is_escape()
            && reader.finder.summary().is_some()
        {
            reader.finder = Finder::default();
            return None;
        }
        let intent = match layer.key(key, self.prompt.text(), threads) {
            Response::Ignored => return self.key_in_line(key, now),
            Response::Handled => None,
            Response::Do(intent) => Some(intent),
            Response::Leave(intent) => {
                self.leave_layer();
                intent
            }
            Response::Quit => self.quit(),
        };
        self.prompt.forget_keys();
        intent
    }

    fn key_in_line(&mut self, key: &RawKey, now: Instant) -> Option<Intent> {
        match self.layers.top().line_use() {
            _ if key.binding == Some(Binding::ExternalEditor) => self.effects.push(PanelEffect::EditExternally),
            LineUse::Own(_) => self.prompt.edit(key),
            LineUse::Unused => {}
            LineUse::Asking(_) if self.prompt.text().is_empty() => return self.key_on_empty_line(key, now),
            LineUse::Asking(reader) => self.prompt.key_in_text(key, reader),
        }
        None
    }

    fn key_on_empty_line(&mut self, key: &RawKey, now: Instant) -> Option<Intent> {
        let LineUse::Asking(reader) = self.layers.top().line_use() else { return None };
        match (key.character(), key.scroll()) {
            (Some(character), Some(scroll)) => {
                self.prompt.note(character, reader, now);
                reader.scroll(scroll);
                return None;
            }
            (Some('q'), None) => {
                self.prompt.note('q', reader, now);
                self.presence = Presence::Closing(now);
                self.wake_for_deadline(now);
                return None;
            }
            (Some('?' | '？'), None) => {}
            _ if key.is_text() => {
                self.prompt.start_typing(key, reader, now);
                return None;
            }
            _ => {}
        }
        self.prompt.forget_keys();
        match (key.scroll(), key.name.as_str()) {
            (Some(scroll), _) => reader.scroll(scroll),
            _ if key.is_text() => return Some(Intent::Run("/help".into())),
            (_, "ctrl+c") => return self.quit(),
            (_, "tab") => {}
            _ if key.binding == Some(Binding::Submit) => reader.finder.step(1),
            _ => self.prompt.edit(key),
        }
        None
    }

    fn key_after_q(&mut self, key: &RawKey, now: Instant) -> Option<Intent> {
        // A paste is no part of a word, so it is meant for pi's editor.
        if key.is_paste() && !self.has_dialog {
            self.guard = Default::default();
        } else {
            self.effects.push(PanelEffect::Swallow);
        }
        if key.character().is_none() {
            return self.quit();
        }
        self.presence = Presence::Open;
        self.start_typing(key, now);
        None
    }

    fn start_typing(&mut self, key: &RawKey, now: Instant) {
        match self.layers.top().line_use() {
            LineUse::Asking(reader) => self.prompt.start_typing(key, reader, now),
            LineUse::Own(_) => self.prompt.edit(key),
            LineUse::Unused => {}
        }
    }

    fn quit(&mut self) -> Option<Intent> {
        self.prompt.forget_keys();
        self.back_to_thread();
        self.hide();
        Some(Intent::Stop)
    }

    fn wake_for_deadline(&mut self, now: Instant) {
        if let Some(deadline) = self.presence.deadline() {
            self.effects.push(PanelEffect::TickAfter { millis: (deadline - now).as_millis() as u32 + 1 });
        }
    }
}

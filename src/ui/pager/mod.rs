//! The panel as a state machine: inputs in, effects out, and lines on request.
//!
//! It never touches the terminal, the clipboard or the threads, and it is told the time. The host does what a
//! [`PanelEffect`] asks, and the engine what an [`Intent`] asks.

mod card;
mod chrome;
mod dialog;
mod highlight;
mod key_guard;
mod keys;
mod layers;
mod paint;
mod presence;
mod prompt;
mod protocol;
mod reader;
mod rows;
mod screen;
mod search;
pub mod status;
mod take_back;
mod typing;

use std::time::{Duration, Instant};

use key_guard::KeyGuard;
pub use keys::Binding;
use keys::Scroll;
pub use layers::{Checklist, Menu, Row, Sheet, SourceView};
use layers::{Layer, Layers, LineUse};
use presence::{Presence, StatusLine};
use prompt::Prompt;
pub use protocol::{Frame, Intent, PanelEffect, PanelInput, Viewport};
use screen::Screen;
pub use screen::{Scene, input_width};
use search::Finder;

use crate::command::action::Listing;
use crate::thread::{Threads, Turn};
use crate::ui::markdown::Tone;

/// Long enough to read. A problem stays until the next key.
const NOTICE_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Pager {
    presence: Presence,
    layers: Layers,
    prompt: Prompt,
    guard: KeyGuard,
    /// A dialog had the focus at the last key.
    has_dialog: bool,
    screen: Screen,
    status_line: StatusLine,
    effects: Vec<PanelEffect>,
}

impl Pager {
    /// `shortcut` names the key that shows and hides the panel.
    pub fn new(shortcut: String, actions: Vec<Listing>) -> Self {
        Self { status_line: StatusLine::new(shortcut), prompt: Prompt::new(actions), ..Self::default() }
    }

    pub fn handle(&mut self, input: PanelInput, threads: &Threads, now: Instant) -> Option<Intent> {
        self.changed();
        match input {
            PanelInput::Open {} => self.show(),
            PanelInput::Key { key, .. } if key.is_report() => {}
            PanelInput::Key { key, line, has_dialog } => {
                self.has_dialog = has_dialog || self.presence == Presence::Aside;
                return if self.is_open() {
                    self.key(&key, &line, threads, now)
                } else {
                    self.stray_key(&key, &line, now)
                };
            }
            PanelInput::OwnDialog { is_open: true } if self.is_open() => {
                self.guard.arm(now);
                self.presence = Presence::Aside;
                self.effects.push(PanelEffect::Hide);
            }
            PanelInput::OwnDialog { is_open: false } if self.presence == Presence::Aside => self.show(),
            PanelInput::OwnDialog { .. } => {}
            PanelInput::Tick {} => return self.tick(now),
            PanelInput::Wheel { lines } => self.layers.top().scroll(Scroll::Lines(lines)),
            PanelInput::Submit { text } => {
                self.prompt.holds("");
                return (!text.trim().is_empty()).then_some(Intent::Submit(text));
            }
            PanelInput::Notice { text, failed: true } => self.complain(&text),
            PanelInput::Notice { text, failed: false } => self.confirm(&text, now),
            PanelInput::Theme { colors, hyperlinks } => self.screen.set_theme(&colors, hyperlinks),
            PanelInput::Highlighted { page, code, lines } => self.screen.highlighter.store(page, &code, &lines),
        }
        None
    }

    pub fn render(&mut self, scene: &Scene) -> Frame {
        self.prompt.holds(&scene.viewport.line.text);
        self.screen.render(self.layers.top(), &self.prompt, scene)
    }

    pub fn take_effects(&mut self, threads: &Threads, now: Instant) -> Vec<PanelEffect> {
        let hint = self.guard.hint(now).filter(|_| !self.is_open());
        let status = self.status_line.update(self.presence, threads, hint).map(|text| PanelEffect::Status { text });
        // The line is edited once the panel is there.
        self.effects.drain(..).chain(self.prompt.take_effects()).chain(status).collect()
    }

    pub fn is_open(&self) -> bool {
        self.presence.is_on_screen()
    }

    pub fn has_dialog(&self) -> bool {
        self.has_dialog
    }

    /// The user has just sent a command, and their fingers are still on the keys.
    pub fn guard_keys(&mut self, now: Instant) {
        self.guard.arm(now);
    }

    pub fn show(&mut self) {
        self.status_line.unseen = None;
        self.screen.forget_last_frame();
        self.presence = Presence::Open;
        self.effects.push(PanelEffect::Show);
    }

    pub fn hide(&mut self) {
        if !matches!(self.layers.top().line_use(), LineUse::Asking(_)) {
            self.back_to_thread();
        }
        if self.is_open() {
            self.effects.push(PanelEffect::Hide);
        }
        self.presence = Presence::Hidden;
    }

    pub fn show_latest_turn(&mut self, threads: &Threads) {
        self.back_to_thread();
        self.layers.thread.go_to_turn(threads.turns().len().saturating_sub(1));
    }

    /// Shows a menu, a sheet or a source, and opens the panel for it if need be.
    pub fn show_layer(&mut self, layer: impl Layer) {
        self.layers.push(layer);
        let is_menu = self.give_line_to_top();
        if !self.is_open() {
            self.show();
            self.presence = if is_menu { Presence::OpenForMenu } else { Presence::Open };
        }
        self.changed();
    }

    /// The layer that is showing, if it is of this kind.
    pub fn showing<L: Layer>(&mut self) -> Option<&mut L> {
        self.changed();
        self.layers.top_as()
    }

    /// The text that is showing in the thread's place, and what it is.
    pub fn text_on_top(&mut self) -> Option<(String, &'static str)> {
        self.layers.top().text().map(|(text, what)| (text.into(), what))
    }

    pub fn find(&mut self, text: &str) {
        if let LineUse::Asking(reader) = self.layers.top().line_use() {
            reader.finder = Finder::new(text.into());
        }
    }

    /// The turns that an action is about, the likeliest first: those on screen, from the lowest up.
    pub fn turns_in_view<'a>(&self, threads: &'a Threads) -> impl Iterator<Item = &'a Turn> + use<'a> {
        self.layers.thread.turns_in_view(threads)
    }

    pub fn answer_ended(&mut self, is_complete: bool) {
        self.status_line.unseen = (!self.is_open()).then_some(is_complete);
        self.changed();
    }

    pub fn changed(&mut self) {
        if self.is_open() && !self.effects.contains(&PanelEffect::DrawSoon) {
            self.effects.push(PanelEffect::DrawSoon);
        }
    }

    pub fn perform(&mut self, effect: PanelEffect) {
        self.effects.push(effect);
    }

    pub fn set_line(&mut self, text: &str) {
        self.prompt.set(text);
    }

    /// Puts a model's words in the line, for the user to read and send. False if the line is in use.
    pub fn offer(&mut self, text: &str, now: Instant) -> bool {
        let is_free = self.prompt.text().is_empty() && matches!(self.layers.top().line_use(), LineUse::Asking(_));
        if is_free {
            self.prompt.offer(text, now);
        }
        is_free
    }

    pub fn confirm(&mut self, text: &str, now: Instant) {
        self.screen.notify(text, Tone::Success, Some(now + NOTICE_TIME));
        self.changed();
    }

    /// As [`Self::confirm`], but it stays until the next key.
    pub fn inform(&mut self, text: &str) {
        self.screen.notify(text, Tone::Success, None);
        self.changed();
    }

    pub fn complain(&mut self, text: &str) {
        self.screen.notify(text, Tone::Warning, None);
        self.changed();
    }

    /// The threads are gone.
    pub fn forget(&mut self) {
        self.hide();
        self.reset();
        self.effects.push(PanelEffect::Forget);
    }

    /// Starts afresh after a panic. It shows the error in place of the thread, whose layout may be the cause.
    pub fn restart(&mut self, error: &str) {
        self.reset();
        self.layers.push(Sheet::new("error", format!("Error: {error}")));
        self.show();
    }

    /// Keeps only what the host has said or been told, and the guard.
    fn reset(&mut self) {
        self.layers = Layers::default();
        self.prompt = Prompt::new(self.prompt.actions().into());
        self.screen.reset();
        self.status_line.unseen = None;
    }

    fn leave_layer(&mut self) {
        self.layers.pop();
        self.give_line_to_top();
        if self.presence == Presence::OpenForMenu {
            self.hide();
        }
    }

    fn back_to_thread(&mut self) {
        self.layers.back_to_thread();
        self.prompt.reclaim();
    }

    /// True if the top layer has the line to itself.
    fn give_line_to_top(&mut self) -> bool {
        match self.layers.top().line_use() {
            LineUse::Asking(_) => self.prompt.reclaim(),
            LineUse::Own(text) => self.prompt.lend(text),
            LineUse::Unused => self.prompt.lend(""),
        }
        !matches!(self.layers.top().line_use(), LineUse::Asking(_))
    }
}

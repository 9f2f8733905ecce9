//! The panel's line. pi's editor holds and draws its text; this knows what the text is for.

use std::time::{Duration, Instant};

use super::keys::{Binding, RawKey, Scroll};
use super::protocol::{Intent, PanelEffect};
use super::reader::Reader;
use super::take_back::RecentKeys;
use crate::command::action::{self, Listing};

/// An Enter that comes sooner than this after a text has appeared was not meant for it.
const MIN_READING_TIME: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Prompt {
    actions: Vec<Listing>,
    /// What the line held at the last key.
    text: String,
    /// What was being typed when a layer took the line for itself.
    set_aside: Option<String>,
    /// Which of the listed actions is selected.
    selected: usize,
    recent: RecentKeys,
    /// When a model's words were put in the line.
    offered_at: Option<Instant>,
    effects: Vec<PanelEffect>,
}

impl Prompt {
    pub fn new(actions: Vec<Listing>) -> Self {
        Self { actions, ..Self::default() }
    }

    pub fn actions(&self) -> &[Listing] {
        &self.actions
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The editor has said what it holds.
    pub fn holds(&mut self, text: &str) {
        self.text.replace_range(.., text);
    }

    pub fn set(&mut self, text: &str) {
        self.holds(text);
        self.effects.push(PanelEffect::SetLine { text: text.into() });
    }

    pub fn offer(&mut self, text: &str, now: Instant) {
        self.set(text);
        self.offered_at = Some(now);
    }

    /// Whether this key would send an offered text that nobody can have read yet. Any other key shows that they have.
    pub fn is_hasty(&mut self, key: &RawKey, now: Instant) -> bool {
        self.offered_at.take_if(|at| key.binding != Some(Binding::Submit) || now - *at >= MIN_READING_TIME);
        self.offered_at.is_some()
    }

    pub fn edit(&mut self, key: &RawKey) {
        self.effects.push(PanelEffect::Edit { data: key.for_editor() });
    }

    pub fn take_effects(&mut self) -> Vec<PanelEffect> {
        std::mem::take(&mut self.effects)
    }

    /// A layer takes the line for this text of its own.
    pub fn lend(&mut self, text: &str) {
        self.set_aside.get_or_insert_with(|| self.text.clone());
        self.set(text);
    }

    /// Puts back what was being typed, if the line was lent.
    pub fn reclaim(&mut self) {
        if let Some(text) = self.set_aside.take() {
            self.set(&text);
        }
    }

    /// The actions that `text` could still become, and which of them is selected.
    pub fn listed_for(&self, text: &str) -> Option<(Vec<Listing>, usize)> {
        let actions = action::starting_with(text, &self.actions);
        let last = actions.len().checked_sub(1).filter(|_| self.set_aside.is_none())?;
        Some((actions, self.selected.min(last)))
    }

    /// A key that has acted on the empty line, and may yet turn out to start a word.
    pub fn note(&mut self, character: char, reader: &Reader, now: Instant) {
        self.recent.push(character, now, reader.position);
    }

    pub fn forget_keys(&mut self) {
        self.recent.clear();
    }

    /// Types the first character, after any scrolling keys that it shows to have been letters.
    pub fn start_typing(&mut self, key: &RawKey, reader: &mut Reader, now: Instant) {
        match key.character().and_then(|next| self.recent.take_back(next, now)) {
            Some((text, position)) => {
                reader.position = position;
                self.set(&text);
            }
            None => self.recent.clear(),
        }
        self.edit(key);
    }

    pub fn key_in_text(&mut self, key: &RawKey, reader: &mut Reader) {
        match key.name.as_str() {
            "pageUp" => reader.scroll(Scroll::HalfPages(-2)),
            "pageDown" => reader.scroll(Scroll::HalfPages(2)),
            "ctrl+c" => self.set(""),
            _ => {
                let ends_a_word =
                    key.binding == Some(Binding::Submit) || matches!(key.character(), Some(' ' | '?' | ','));
                if ends_a_word && let Some(mended) = self.recent.mend(&self.text) {
                    self.set(&String::from(mended));
                }
                self.edit(key);
            }
        }
    }

    /// The line is a slash and the start of a name, and `actions` are those that it could become.
    pub fn key_in_actions(&mut self, key: &RawKey, actions: &[Listing], selected: usize) -> Option<Intent> {
        let listing = actions[selected];
        let name = listing.name;
        self.selected = 0;
        match key.name.as_str() {
            "up" => self.selected = (selected + actions.len() - 1) % actions.len(),
            "down" => self.selected = (selected + 1) % actions.len(),
            _ if key.is_escape() || key.name == "ctrl+c" => self.set(""),
            _ if key.binding == Some(Binding::Submit) && !listing.needs_arguments() => {
                self.set("");
                return Some(Intent::Submit(format!("/{name}")));
            }
            _ if key.binding == Some(Binding::Submit) || key.name == "tab" => self.set(&format!("/{name} ")),
            _ => {
                // "k/v store" is no scroll followed by an action.
                if let Some(letter) = self.recent.take_before_slash()
                    && let Some(next) = key.character().filter(|next| !"bB".contains(*next))
                    && self.listed_for(&format!("{}{next}", self.text)).is_none()
                {
                    self.set(&format!("{letter}{}", self.text));
                }
                self.edit(key);
            }
        }
        None
    }
}

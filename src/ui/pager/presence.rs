//! Whether the panel is on screen, and what pi's status line says while it is not.

use std::time::{Duration, Instant};

use super::take_back::TYPING_PACE;
use crate::thread::Threads;

/// After q, the panel stays this long, so that the rest of a word has somewhere to go.
const CLOSING_TIME: Duration = Duration::from_millis(350);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Presence {
    #[default]
    Hidden,
    Open,
    /// It was opened only for a menu, and closes with it.
    OpenForMenu,
    /// It has given way to a dialog that its own question has raised, and comes back after that.
    Aside,
    /// A q was pressed at this time, and may still turn out to start a word.
    Closing(Instant),
    /// The panel has gone, but the answer goes on until that is certain.
    JustClosed(Instant),
}

impl Presence {
    pub fn is_on_screen(self) -> bool {
        matches!(self, Self::Open | Self::OpenForMenu | Self::Closing(_))
    }

    /// When a q is to take its next step.
    pub fn deadline(self) -> Option<Instant> {
        match self {
            Self::Closing(at) => Some(at + CLOSING_TIME),
            Self::JustClosed(at) => Some(at + TYPING_PACE),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct StatusLine {
    /// The key that shows the panel.
    shortcut: String,
    /// An answer has ended unseen, and this says whether it is complete.
    pub unseen: Option<bool>,
    /// What pi was last told.
    told: String,
}

impl StatusLine {
    pub fn new(shortcut: String) -> Self {
        Self { shortcut, ..Self::default() }
    }

    /// The text for pi, if it has changed.
    pub fn update(&mut self, presence: Presence, threads: &Threads, hint: Option<&str>) -> Option<String> {
        let text = match self.unseen {
            _ if let Some(hint) = hint => hint.into(),
            _ if presence != Presence::Hidden => String::new(),
            _ if threads.any_running() => "btw: answering…".into(),
            Some(true) => format!("btw: answer ready ({})", self.shortcut),
            Some(false) => format!("btw: answer incomplete ({})", self.shortcut),
            None => String::new(),
        };
        (text != self.told).then(|| {
            self.told.clone_from(&text);
            text
        })
    }
}

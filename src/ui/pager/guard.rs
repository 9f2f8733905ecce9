//! Stops keys that were meant for the panel from reaching something else.

use std::time::{Duration, Instant};

use crossterm::event::KeyCode;

use super::keys::RawKey;

/// Longer than a keyboard's delay before a held key repeats, which is up to 660 ms by default.
const REPEAT_GAP: Duration = Duration::from_millis(700);
/// Long enough to notice that a dialog has taken the panel's place.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Guard {
    last_key: Option<Instant>,
}

impl Guard {
    pub fn pressed(&mut self, now: Instant) {
        self.last_key = Some(now);
    }

    /// With the panel closed: Esc would abort the agent, and Ctrl+C would clear the editor and then quit pi.
    pub fn holds_after_close(&mut self, key: &RawKey, now: Instant) -> bool {
        self.holds(REPEAT_GAP, key.event().code == KeyCode::Esc || key.is_ctrl_c(), now)
    }

    /// With a dialog in the panel's place: any key might answer it.
    pub fn holds_from_dialog(&mut self, now: Instant) -> bool {
        self.holds(PAUSE, true, now)
    }

    /// Each held key extends the hold, and the first that passes ends it.
    fn holds(&mut self, gap: Duration, is_risky: bool, now: Instant) -> bool {
        self.last_key = self.last_key.filter(|&last| is_risky && now - last < gap).map(|_| now);
        self.last_key.is_some()
    }
}

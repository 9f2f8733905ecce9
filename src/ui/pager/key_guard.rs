//! Stops keys that were meant for the panel from reaching something else.

use std::time::{Duration, Instant};

use super::keys::RawKey;

/// Longer than a keyboard's delay before a held key repeats, which is up to 660 ms by default.
const REPEAT_GAP: Duration = Duration::from_millis(700);
/// Long enough to notice that a dialog has taken the panel's place.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct KeyGuard {
    armed_at: Option<Instant>,
}

impl KeyGuard {
    /// A key was pressed in the panel, or a dialog has covered it.
    pub fn arm(&mut self, now: Instant) {
        self.armed_at = Some(now);
    }

    /// With the panel closed, Esc would abort the agent, and Ctrl+C or Ctrl+D would quit pi.
    pub fn holds_after_close(&mut self, key: &RawKey, now: Instant) -> bool {
        if key.is_escape() || matches!(key.name.as_str(), "ctrl+c" | "ctrl+d") {
            return self.holds(REPEAT_GAP, now);
        }
        self.armed_at = None;
        false
    }

    /// With a dialog in the panel's place, any key might answer it.
    pub fn holds_from_dialog(&mut self, now: Instant) -> bool {
        self.holds(PAUSE, now)
    }

    /// Each held key extends the hold, and the first that passes ends it.
    fn holds(&mut self, gap: Duration, now: Instant) -> bool {
        let is_held = self.armed_at.is_some_and(|armed_at| now - armed_at < gap);
        self.armed_at = is_held.then_some(now);
        is_held
    }
}

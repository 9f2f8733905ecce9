//! Stops keys that were meant for the panel from reaching something else once it has closed.

use std::time::{Duration, Instant};

use super::keys::RawKey;

/// Longer than a keyboard's delay before a held key repeats, which is up to 660 ms by default.
const REPEAT_GAP: Duration = Duration::from_millis(700);
/// Long enough to notice that the keys are now a dialog's.
const PAUSE: Duration = Duration::from_secs(1);
/// Someone who is still pressing Esc after this long means it for pi.
const INSISTENCE: Duration = Duration::from_millis(1500);
/// A held key repeats faster than this, and a finger does not.
const MIN_FINGER_GAP: Duration = Duration::from_millis(120);

const HELD_FROM_PI: &str = "btw: key held back; press it again to reach pi";
const HELD_FROM_DIALOG: &str = "btw: keys held back; pause for a second, then answer";

#[derive(Default)]
pub struct KeyGuard {
    armed: Option<Armed>,
    /// What to tell the user of a key that was held back, and until when that is true.
    hint: Option<(&'static str, Instant)>,
}

struct Armed {
    since: Instant,
    last_key: Instant,
    gap_before: Duration,
}

impl KeyGuard {
    /// A key was pressed in the panel, or the panel has given way to a dialog.
    pub fn arm(&mut self, now: Instant) {
        *self = Self { armed: Some(Armed { since: now, last_key: now, gap_before: Duration::ZERO }), hint: None };
    }

    /// Any key might answer a dialog. Without one, Esc would abort the agent, and Ctrl+C or Ctrl+D would quit pi.
    /// Each held key extends the hold, and the first that passes ends it. Gives how long it now lasts.
    pub fn hold(&mut self, key: &RawKey, has_dialog: bool, now: Instant) -> Option<Duration> {
        let Armed { since, last_key, gap_before } = std::mem::take(self).armed?;
        let interrupts = key.is_escape() || matches!(key.name.as_str(), "ctrl+c" | "ctrl+d");
        let (patience, hint) = if has_dialog { (PAUSE, HELD_FROM_DIALOG) } else { (REPEAT_GAP, HELD_FROM_PI) };
        let gap = now - last_key;
        let insists = interrupts && now - since >= INSISTENCE && gap.min(gap_before) >= MIN_FINGER_GAP;
        if gap >= patience || insists || !(has_dialog || interrupts) {
            return None;
        }
        *self =
            Self { armed: Some(Armed { since, last_key: now, gap_before: gap }), hint: Some((hint, now + patience)) };
        Some(patience)
    }

    pub fn hint(&self, now: Instant) -> Option<&'static str> {
        self.hint.filter(|&(_, until)| now < until).map(|(hint, _)| hint)
    }
}

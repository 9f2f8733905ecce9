//! The list of other extensions, on which the user ticks those that may see side questions.

use std::time::Instant;

use tokio::sync::oneshot;

use super::{Canvas, Layer, LineUse, Response};
use crate::base::printable::one_line;
use crate::host::hooks::Candidate;
use crate::host::hooks::consent::WHY;
use crate::thread::Threads;
use crate::ui::markdown::{Line, Tone, wrap_plain};
use crate::ui::pager::keys::{Binding, RawKey, Scroll};
use crate::ui::pager::reader::{Visible, around};

/// Longer names push their notes to the right.
const MAX_NAME_COLUMN: usize = 32;

pub struct Checklist {
    candidates: Vec<Candidate>,
    /// Gets the list when the user saves it. Leaving drops this.
    sender: Option<oneshot::Sender<Vec<Candidate>>>,
    /// A question waits for the choice.
    holds_question: bool,
    selected: usize,
    /// An Enter that was pressed before the list was on screen was not meant for it.
    was_drawn: bool,
}

impl Checklist {
    pub fn new(candidates: Vec<Candidate>, sender: oneshot::Sender<Vec<Candidate>>, holds_question: bool) -> Self {
        Self { candidates, sender: Some(sender), holds_question, selected: 0, was_drawn: false }
    }

    fn row(&self, index: usize, name_column: usize) -> Line {
        let Candidate { name, about, is_on } = &self.candidates[index];
        let (mark, tone) = if index == self.selected { ("→ ", Tone::Accent) } else { ("  ", Tone::Text) };
        let (tick, tick_tone) = if *is_on { ("[x] ", Tone::Success) } else { ("[ ] ", Tone::Muted) };
        let name = format!("{:name_column$}  ", one_line(name, 80));
        Line::of(mark, tone).and(tick, tick_tone).and(&name, tone).and(about, Tone::Dim)
    }
}

impl Layer for Checklist {
    fn title(&self, _: &Threads) -> (String, String) {
        ("btw: which extensions may see side questions?".into(), String::new())
    }

    fn draw(&mut self, Canvas { chrome, height, .. }: &mut Canvas) -> Visible {
        self.was_drawn = true;
        let mut lines = wrap_plain(WHY, Tone::Text, chrome.width, chrome.ruler);
        lines.push(Line::default());
        // On a very short screen, the list matters more than its explanation.
        lines.truncate(height.saturating_sub(self.candidates.len().min(3)));
        let shown = around(self.selected, *height - lines.len(), self.candidates.len());
        let widest = self.candidates.iter().map(|candidate| candidate.name.chars().count()).max().unwrap_or(0);
        lines.extend(shown.clone().map(|index| chrome.clipped(self.row(index, widest.min(MAX_NAME_COLUMN)))));
        Visible::of(lines, shown, self.candidates.len())
    }

    fn status(&self, _: &Threads, _: Instant) -> Option<(Vec<String>, Tone)> {
        let ticked = self.candidates.iter().filter(|candidate| candidate.is_on).count();
        let count = format!("{ticked} of {} ticked", self.candidates.len());
        Some((vec![count, "you are asked once; /btw hooks opens this again".into()], Tone::Dim))
    }

    fn hints(&self, _: &Threads) -> &'static [&'static str] {
        if self.holds_question {
            &["↑↓ move", "space tick", "enter save and ask", "esc cancel"]
        } else {
            &["↑↓ move", "space tick", "enter save", "esc cancel"]
        }
    }

    fn key(&mut self, key: &RawKey, _: &str, _: &Threads) -> Response {
        if key.is_escape() || key.name == "ctrl+c" {
            return Response::Leave(None);
        }
        if !self.was_drawn {
            return Response::Handled;
        }
        if key.binding == Some(Binding::Submit) {
            // The question may have been stopped meanwhile.
            _ = self.sender.take().map(|sender| sender.send(self.candidates.clone()));
            return Response::Leave(None);
        }
        if key.character() == Some(' ') {
            self.candidates[self.selected].is_on ^= true;
        } else if let Some(scroll) = key.scroll() {
            self.scroll(scroll);
        }
        Response::Handled
    }

    fn line_use(&mut self) -> LineUse<'_> {
        LineUse::Unused
    }

    fn scroll(&mut self, scroll: Scroll) {
        self.selected = scroll.in_list(self.selected, self.candidates.len());
    }
}

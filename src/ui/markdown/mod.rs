//! Streaming Markdown to styled, wrapped lines.
//!
//! The source is the truth and lines are derived. It is laid out a [`window`] at a time; each window settles the
//! lines up to a [`resume`] point, and only the text after the last one is ever laid out again. Windows depend
//! on the source alone, so any split of it into deltas ends in the same lines, and a delta costs the same
//! however long the answer is.

mod code;
mod dialect;
mod gutter;
mod laid_out;
mod layout;
mod line;
mod link;
mod parse;
mod resume;
mod ruler;
mod script;
mod table;
mod window;
mod wrap;

pub use code::{CodeBlock, code_blocks};
use laid_out::{LaidOut, LaidOutSize};
use layout::{Layout, State};
pub use line::{CodeRow, Line, Style, Tone};
pub use link::Address;
use ruler::Memo;
pub use ruler::Ruler;
use window::{Bookmark, Ending, Window};
pub use wrap::{wrap_code, wrap_plain};

use crate::base::printable::printable;

/// What one call of [`Document::lay_out`] may do, counted in bytes of plain text: a few milliseconds, and over
/// 100 KB of an ordinary answer.
const WORK_PER_CALL: usize = 1024 * 1024;
/// Making a line takes about as long as this many bytes of plain text.
const WORK_PER_LINE: usize = 32;
/// About what a line of a mixed answer holds, by which room is made for a window's lines at once.
const BYTES_PER_LINE: usize = 32;
/// The host takes up to 10 µs over a grapheme that is new to it, so these fit in a third of a frame.
const HOST_CALLS_PER_CALL: usize = 512;

/// The part of the layout that no later text can change.
#[derive(Default)]
struct Settled {
    next: Bookmark,
    state: State,
    size: LaidOutSize,
}

enum Step {
    /// A window was settled or widened, at this cost.
    Advanced {
        work: usize,
    },
    /// The host could not be asked enough, so the window's lines rest on guesses and are to be made again.
    Guessed,
    Finished,
}

#[derive(Default)]
pub struct Document {
    source: String,
    width: usize,
    laid_out_bytes: Option<usize>,
    settled: Settled,
    out: LaidOut,
    memo: Memo,
}

impl Document {
    pub fn push(&mut self, delta: &str) {
        self.source.push_str(&printable(delta));
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// As of the last [`Self::lay_out`], as are the code blocks.
    pub fn lines(&self) -> &[Line] {
        &self.out.lines
    }

    pub fn code_blocks(&self) -> &[CodeBlock] {
        &self.out.code
    }

    /// False while the lines are those of the start of the source only, and [`Self::lay_out`] has more to do.
    pub fn is_laid_out(&self) -> bool {
        self.laid_out_bytes == Some(self.source.len())
    }

    /// Does less than a frame's work, and always gets further. The very first call also stops once it has `screen`
    /// lines, so that a long answer which comes all at once is on screen as soon as a short one.
    pub fn lay_out(&mut self, width: usize, screen: usize, ruler: &Ruler) {
        let enough_lines = if self.out.lines.is_empty() { screen } else { usize::MAX };
        self.set_width(width.max(1));
        if self.is_laid_out() {
            return;
        }
        self.out.truncate(self.settled.size);
        let ruler = ruler.rationed(HOST_CALLS_PER_CALL, std::mem::take(&mut self.memo));
        let mut work_done = 0;
        loop {
            match self.lay_out_window(&ruler) {
                Step::Advanced { work } => work_done += work,
                Step::Guessed => break,
                Step::Finished => {
                    self.laid_out_bytes = Some(self.source.len());
                    break;
                }
            }
            if work_done >= WORK_PER_CALL || self.out.lines.len() >= enough_lines {
                break;
            }
        }
        self.memo = ruler.into_memo();
    }

    fn set_width(&mut self, width: usize) {
        if width != self.width {
            self.width = width;
            self.settled = Settled::default();
            self.laid_out_bytes = None;
        }
    }

    fn lay_out_window(&mut self, ruler: &Ruler) -> Step {
        let window = Window::new(&self.source, &self.settled.next);
        let reading = window.read();
        self.out.lines.reserve(window.text.len() / BYTES_PER_LINE);
        let mut state = self.settled.state.clone();
        let mut layout =
            Layout { state: &mut state, out: &mut self.out, width: self.width, ruler, source: &window.text };
        for (event, range) in &reading.events {
            layout.event(event, range);
        }
        match reading.ending {
            Ending::Resumes(_) => layout.pause(),
            Ending::BreaksOff(_) | Ending::Last => layout.flush(),
            Ending::Widens(_) => {}
        }
        if ruler.has_guessed() {
            return Step::Guessed;
        }
        let (Ending::Resumes(next) | Ending::Widens(next) | Ending::BreaksOff(next)) = reading.ending else {
            return Step::Finished;
        };
        let new_lines = self.out.lines.len() - self.settled.size.lines;
        let work = reading.work + new_lines * WORK_PER_LINE;
        drop(reading.events);
        self.settled = Settled { next, state, size: self.out.size() };
        ruler.trim_memo();
        Step::Advanced { work }
    }
}

#[cfg(test)]
mod tests;

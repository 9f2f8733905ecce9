//! Streaming Markdown to styled, wrapped lines.
//!
//! The source is the truth and lines are derived. It is laid out a window at a time; each window settles the
//! lines up to a [`resume`] point, and only the text after the last one is ever laid out again. Windows depend
//! on the source alone, so any split of it into deltas ends in the same lines, and a delta costs the same
//! however long the answer is.

mod gutter;
mod layout;
mod line;
mod parse;
mod resume;
mod ruler;
mod table;
mod wrap;

pub use layout::CodeBlock;
use layout::{Layout, Output, State};
pub use line::{CodeRow, Joint, Line, Style, Tone};
use parse::{divide, parse};
pub use ruler::Ruler;
pub use wrap::{Breaks, wrap, wrap_plain};

use crate::printable::printable;

/// About 50 µs to lay out. Its last quarter is lookahead: emphasis or a link that is shorter is never cut.
const WINDOW_BYTES: usize = 4096;
/// Text with no resume point in 32 KiB, such as endless nesting, is ended there and goes on as a new block.
const MAX_WIDENINGS: u32 = 3;

#[derive(Default)]
struct Settled {
    /// Where in the source the unsettled text starts.
    at: usize,
    lead: String,
    state: State,
    lines: usize,
    code_blocks: usize,
    last_code_bytes: usize,
    /// How often the window has been doubled here for want of a resume point.
    widenings: u32,
}

#[derive(Default)]
pub struct Document {
    source: String,
    width: usize,
    laid_out_bytes: Option<usize>,
    settled: Settled,
    out: Output,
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

    /// False after a first layout that stopped at one screen.
    pub fn is_laid_out(&self) -> bool {
        self.laid_out_bytes == Some(self.source.len())
    }

    /// The very first call stops once it has `screen` lines, so that a long answer which comes all at once is on
    /// screen as soon as a short one.
    pub fn lay_out(&mut self, width: usize, screen: usize, ruler: &Ruler) {
        let enough = if self.out.lines.is_empty() { screen } else { usize::MAX };
        if width.max(1) != self.width {
            (self.width, self.settled, self.laid_out_bytes) = (width.max(1), Settled::default(), None);
        }
        if self.is_laid_out() {
            return;
        }
        let Settled { lines, code_blocks, last_code_bytes, .. } = self.settled;
        self.out.lines.truncate(lines);
        self.out.code.truncate(code_blocks);
        self.out.code.last_mut().into_iter().for_each(|block| block.text.truncate(last_code_bytes));
        while self.window(ruler) {
            if self.out.lines.len() >= enough {
                return;
            }
        }
        self.laid_out_bytes = Some(self.source.len());
    }

    /// Lays out the next window, and says whether there is more.
    fn window(&mut self, ruler: &Ruler) -> bool {
        let Self { source, settled, out, width, .. } = self;
        let size = WINDOW_BYTES << settled.widenings;
        let rest = &source[settled.at..];
        let (skip, is_last) = (settled.lead.len(), rest.len() <= size);
        let text = format!("{}{}", settled.lead, &rest[..rest.floor_char_boundary(size)]);
        let mut events = parse(&text);
        let first = divide(&mut events, &text, skip);

        let cut = if is_last { None } else { resume::find(&text, &events, skip + size / 4..skip + size * 3 / 4) };
        if cut.is_none() && !is_last && settled.widenings < MAX_WIDENINGS {
            settled.widenings += 1;
            return true;
        }
        let mut state = settled.state.clone();
        let mut layout = Layout { state: &mut state, out, width: *width, ruler, source: &text };
        cut.as_ref().map_or(&events, |cut| &cut.before)[first..]
            .iter()
            .for_each(|(event, range)| layout.event(event, range));
        match cut {
            Some(_) => layout.pause(),
            None => layout.flush(),
        }
        if is_last {
            return false;
        }
        let (at, lead) = cut.map_or((text.len(), String::new()), |cut| (cut.at, cut.lead));
        *settled = Settled {
            at: settled.at + at - skip,
            lead,
            state,
            lines: out.lines.len(),
            code_blocks: out.code.len(),
            last_code_bytes: out.code.last().map_or(0, |block| block.text.len()),
            widenings: 0,
        };
        true
    }
}

pub fn code_blocks(source: &str) -> Vec<CodeBlock> {
    let mut document = Document::default();
    document.push(source);
    document.lay_out(80, usize::MAX, &Ruler::new(&|_| 1));
    document.out.code
}

#[cfg(test)]
mod tests;

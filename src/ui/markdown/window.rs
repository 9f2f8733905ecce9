//! Reads a text of any length a few kilobytes at a time. Where the windows fall depends on the text alone.

use std::borrow::Cow;

use super::dialect::parse;
use super::parse::{Spanned, divide};
use super::resume::{self, Cut};

/// Under 0.1 ms to lay out. Its last quarter is lookahead: emphasis, a formula or a link that is shorter is never cut.
pub const WINDOW_BYTES: usize = 4096;
/// Text with no resume point in 32 KiB, such as endless nesting, is ended there and goes on as a new block.
pub const MAX_WIDENINGS: u32 = 3;
/// Parsing and laying out an event takes about as long as this many bytes of plain text.
const WORK_PER_EVENT: usize = 32;

/// Where a window starts.
#[derive(Default)]
pub struct Bookmark {
    pub at: usize,
    /// Reopens the blocks that are open there.
    pub lead: String,
    /// How often the window has been doubled for want of a resume point.
    pub widenings: u32,
}

pub enum Ending {
    /// The source ends in this window, so a delta may still change how it is read.
    Last,
    /// The open blocks go on in the next window.
    Resumes(Bookmark),
    /// No resume point was found. There are no events, and the next window is this one made wider.
    Widens(Bookmark),
    /// Not even the widest window has a resume point. The open blocks have been ended.
    BreaksOff(Bookmark),
}

pub struct Reading<'a> {
    pub events: Vec<Spanned<'a>>,
    pub ending: Ending,
    /// What reading the window cost, in bytes of plain text that take as long.
    pub work: usize,
}

pub struct Window<'a> {
    start: &'a Bookmark,
    /// The lead, and then a part of the source. The ranges of events refer to this.
    pub text: Cow<'a, str>,
    size: usize,
    is_last: bool,
}

impl<'a> Window<'a> {
    pub fn new(source: &'a str, start: &'a Bookmark) -> Self {
        let size = WINDOW_BYTES << start.widenings;
        let rest = &source[start.at..];
        let part = &rest[..rest.floor_char_boundary(size)];
        let text = if start.lead.is_empty() { part.into() } else { [&start.lead, part].concat().into() };
        Self { start, text, size, is_last: rest.len() <= size }
    }

    pub fn read(&self) -> Reading<'_> {
        let lead_bytes = self.start.lead.len();
        let mut events = parse(&self.text);
        let events_of_lead = if lead_bytes == 0 { 0 } else { divide(&mut events, &self.text, lead_bytes) };
        let work = self.text.len() + events.len() * WORK_PER_EVENT;
        let mut reading = Reading { events, ending: Ending::Last, work };
        if !self.is_last {
            self.end_early(&mut reading);
        }
        reading.events.drain(..events_of_lead.min(reading.events.len()));
        reading
    }

    /// Keeps the events that the text beyond this window cannot change.
    fn end_early<'s>(&'s self, reading: &mut Reading<'s>) {
        let lead_bytes = self.start.lead.len();
        let middle_half = lead_bytes + self.size / 4..lead_bytes + self.size * 3 / 4;
        // Each try copies the events and parses the last quarter again.
        let work_per_place = reading.work / 4;
        for place in resume::places(&self.text, &reading.events, middle_half) {
            reading.work += work_per_place;
            if let Some(Cut { at, before, lead }) = resume::cut(&self.text, &reading.events, place, self.size / 2) {
                reading.events = before;
                reading.ending = Ending::Resumes(self.bookmark(at, lead));
                return;
            }
        }
        if self.start.widenings < MAX_WIDENINGS {
            let wider =
                Bookmark { at: self.start.at, lead: self.start.lead.clone(), widenings: self.start.widenings + 1 };
            reading.events.clear();
            reading.ending = Ending::Widens(wider);
        } else {
            reading.ending = Ending::BreaksOff(self.bookmark(self.text.len(), String::new()));
        }
    }

    fn bookmark(&self, at_in_text: usize, lead: String) -> Bookmark {
        Bookmark { at: self.start.at + at_in_text - self.start.lead.len(), lead, widenings: 0 }
    }
}

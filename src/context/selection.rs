//! The chosen excerpts and what they will cost once written out with headings and gap marks.

use super::corpus::Corpus;
use super::heading::{disarmed, heading};
use super::shown::Shown;
use crate::base::size::Size;

const TEXT_GAP: &str = "[…]\n";
const ITEM_GAP: &str = "§ […]\n";
/// Few excerpts are shorter, so a budget holds at most one for each this many characters.
const MIN_EXCERPT_CHARS: usize = 20;

pub struct Selection<'a> {
    pub corpus: &'a Corpus,
    chosen: Vec<bool>,
    /// For each item, whether any of it is chosen.
    opened: Vec<bool>,
    /// Stands for a run of items that are left out.
    item_gap: &'static str,
    /// Never less than the size of the written selection.
    pub used: Size,
    pub limit: Size,
}

impl<'a> Selection<'a> {
    /// One that is read as the course of the conversation, so that what it skips is marked.
    pub fn continuous(corpus: &'a Corpus, limit: Size) -> Self {
        Self { item_gap: ITEM_GAP, used: Size::of(ITEM_GAP), ..Self::scattered(corpus, limit) }
    }

    /// One whose items are not expected to follow each other.
    pub fn scattered(corpus: &'a Corpus, limit: Size) -> Self {
        let chosen = vec![false; corpus.excerpts.len()];
        let opened = vec![false; corpus.items().len()];
        Self { corpus, chosen, opened, item_gap: "", used: Size::default(), limit }
    }

    /// More excerpts than this are not worth ranking.
    pub fn capacity(&self) -> usize {
        self.limit.chars / MIN_EXCERPT_CHARS
    }

    pub fn is_whole(&self) -> bool {
        !self.chosen.contains(&false)
    }

    /// Adds excerpts in order until they have taken `room` or one does not fit.
    pub fn take(&mut self, excerpts: impl IntoIterator<Item = usize>, room: Size) {
        let stop = self.used + room;
        for excerpt in excerpts {
            if !self.used.fits(stop) || !self.add(excerpt) {
                break;
            }
        }
    }

    /// Adds an excerpt if there is room, and says whether the selection now has it.
    pub fn add(&mut self, excerpt: usize) -> bool {
        if self.chosen[excerpt] {
            return true;
        }
        let item = self.corpus.excerpts[excerpt].item();
        let span = self.corpus.span(item);
        let newline = Size::of("\n");
        let text_gap = newline + Size::of(TEXT_GAP);
        let mut used = self.used + Size::of(self.corpus.text(excerpt));
        if !self.opened[item] {
            // An item starts as its heading and one gap, and may need a newline at its end.
            used = used + Size::of(&self.heading(item)) + text_gap + newline;
            used = split_gap(used, &self.opened, item, Size::of(self.item_gap));
        }
        used = split_gap(used, &self.chosen[span.clone()], excerpt - span.start, text_gap);
        if !used.fits(self.limit) {
            return false;
        }
        self.used = used;
        self.chosen[excerpt] = true;
        self.opened[item] = true;
        true
    }

    /// Empty if nothing is chosen. What is written is added to `shown`.
    pub fn write(&self, shown: &mut Shown) -> String {
        let mut out = String::new();
        if !self.opened.contains(&true) {
            return out;
        }
        for (item, &is_opened) in self.opened.iter().enumerate() {
            if is_opened {
                out.push_str(&self.heading(item));
                out.push_str(&disarmed(&self.body(item, shown)));
            } else if item == 0 || self.opened[item - 1] {
                out.push_str(self.item_gap);
            }
        }
        out
    }

    fn heading(&self, item: usize) -> String {
        heading(&self.corpus.items()[item], &self.corpus.outline.project) + "\n"
    }

    fn body(&self, item: usize, shown: &mut Shown) -> String {
        let span = self.corpus.span(item);
        let mut body = String::new();
        for excerpt in span.clone() {
            if self.chosen[excerpt] {
                body.push_str(self.corpus.text(excerpt));
                shown.add(self.corpus, excerpt);
            } else if excerpt == span.start || self.chosen[excerpt - 1] {
                end_line(&mut body);
                body.push_str(TEXT_GAP);
            }
        }
        end_line(&mut body);
        body
    }
}

/// Taking `at` ends the gap that it was in, and leaves one on each side whose neighbour is not taken.
fn split_gap(mut used: Size, taken: &[bool], at: usize, gap: Size) -> Size {
    if at > 0 && !taken[at - 1] {
        used = used + gap;
    }
    if at + 1 < taken.len() && !taken[at + 1] {
        used = used + gap;
    }
    used - gap
}

fn end_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}

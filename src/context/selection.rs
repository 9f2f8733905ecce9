//! The chosen excerpts and what they will cost once written out with headings and gap marks.

use super::corpus::Corpus;
use super::outline::HEADING_MARK;
use super::size::Size;

const PREFACE: &str = "(Excerpts in order; […] marks what was left out.)\n";
const TEXT_GAP: &str = "[…]\n";
const ITEM_GAP: &str = "§ […]\n";

pub struct Selection<'a> {
    corpus: &'a Corpus,
    chosen: Vec<bool>,
    opened: Vec<bool>,
    /// Never less than the size of the written selection.
    pub used: Size,
    pub limit: Size,
}

impl<'a> Selection<'a> {
    pub fn new(corpus: &'a Corpus, limit: Size) -> Self {
        let (chosen, opened) = (vec![false; corpus.excerpts.len()], vec![false; corpus.items.len()]);
        Self { corpus, chosen, opened, used: Size::of(PREFACE) + Size::of(ITEM_GAP), limit }
    }

    /// Adds an excerpt if there is room, and says whether the selection now has it.
    pub fn add(&mut self, excerpt: usize) -> bool {
        if self.chosen[excerpt] {
            return true;
        }
        let item = self.corpus.excerpts[excerpt].item;
        let span = self.corpus.span(item);
        let (newline, mut used) = (Size::of("\n"), self.used + Size::of(self.corpus.text(excerpt)));
        // Taking something from the middle of a gap ends that gap and leaves one on each side that is not taken.
        let split = |used: Size, taken: &[bool], at: usize, gap: Size| {
            let sides = [at.checked_sub(1), Some(at + 1)]
                .into_iter()
                .filter(|side| side.and_then(|side| taken.get(side)) == Some(&false));
            sides.fold(used, |used, _| used + gap) - gap
        };
        let text_gap = Size::of(TEXT_GAP) + newline;
        if !self.opened[item] {
            used = used + Size::of(&self.corpus.items[item].heading()) + newline + text_gap;
            used = split(used, &self.opened, item, Size::of(ITEM_GAP));
        }
        used = split(used, &self.chosen[span.clone()], excerpt - span.start, text_gap);
        if used.fits(self.limit) {
            (self.used, self.chosen[excerpt], self.opened[item]) = (used, true, true);
        }
        self.chosen[excerpt]
    }

    pub fn write(&self) -> String {
        if !self.used.fits(self.limit) || !self.opened.contains(&true) {
            return String::new();
        }
        let mut out = String::from(if self.chosen.contains(&false) { PREFACE } else { "" });
        for (index, item) in self.corpus.items.iter().enumerate() {
            if !self.opened[index] {
                out.push_str(if index == 0 || self.opened[index - 1] { ITEM_GAP } else { "" });
                continue;
            }
            let span = self.corpus.span(index);
            let mut body = String::from("\n");
            for excerpt in span.clone() {
                if self.chosen[excerpt] {
                    body.push_str(self.corpus.text(excerpt));
                } else if excerpt == span.start || self.chosen[excerpt - 1] {
                    end_line(&mut body);
                    body.push_str(TEXT_GAP);
                }
            }
            end_line(&mut body);
            out.push_str(&item.heading());
            // Text cannot pose as another speaker's heading.
            out.push_str(&body.replace(&format!("\n{HEADING_MARK}"), "\n¶ ")[1..]);
        }
        out
    }
}

fn end_line(text: &mut String) {
    if !text.ends_with('\n') {
        text.push('\n');
    }
}

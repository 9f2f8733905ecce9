//! Cuts a block into passages, the units that are ranked and packed.

use std::hash::BuildHasher;
use std::ops::Range;

use super::terms::{Term, Vocabulary};
use super::tune;

pub struct Passage {
    pub bytes: Range<usize>,
    /// Equal for equal text, wherever it stands.
    pub fingerprint: u64,
    terms: Range<usize>,
}

/// Passages that cover a block's text, in order and without overlap.
#[derive(Default)]
pub struct Passages {
    pub list: Vec<Passage>,
    terms: Vec<Term>,
}

impl Passages {
    pub fn cut(text: &str, vocabulary: &mut Vocabulary) -> Self {
        let mut passages = Self::default();
        let (mut start, mut found) = (0, Vec::new());
        while start < text.len() {
            let passage = &text[start..start + passage_length(&text[start..])];
            found.clear();
            vocabulary.terms(passage, &mut found);
            found.sort_unstable();
            found.dedup();
            passages.list.push(Passage {
                bytes: start..start + passage.len(),
                fingerprint: foldhash::fast::FixedState::default().hash_one(passage.trim()),
                terms: passages.terms.len()..passages.terms.len() + found.len(),
            });
            passages.terms.extend_from_slice(&found);
            start += passage.len();
        }
        passages
    }

    /// The distinct terms of one passage.
    pub fn terms(&self, passage: &Passage) -> &[Term] {
        &self.terms[passage.terms.clone()]
    }
}

/// Ends at a paragraph if it can, else at a line, a sentence or a word. Preferring paragraphs also makes
/// two versions of a file fall back into the same cuts after an edit, so that their repeats are recognised.
fn passage_length(text: &str) -> usize {
    let (min, max) = (tune("MIN", 120.) as usize, tune("MAX", 400.) as usize);
    if text.len() <= max {
        return text.len();
    }
    let (min, max) = (text.floor_char_boundary(min), text.floor_char_boundary(max));
    let window = &text[min..max];
    let after_last = |mark: &str| window.rfind(mark).map(|at| at + mark.len());
    let paragraph = window.find("\n\n").map(|at| at + 2);
    min + paragraph.or_else(|| ["\n", ". ", "。", " "].into_iter().find_map(after_last)).unwrap_or(window.len())
}

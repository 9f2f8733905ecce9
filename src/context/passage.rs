//! Cuts a block into passages, the units that are ranked and packed.

use std::hash::BuildHasher;
use std::ops::Range;

use super::terms::{Term, Vocabulary};

/// Two to six lines of code, or a sentence or two. Shorter ones lose their meaning, and longer ones spend the
/// budget on what stands around the answer.
const MIN_BYTES: usize = 80;
const MAX_BYTES: usize = 240;
/// English has a word about this often.
const BYTES_PER_WORD: f32 = 8.;

pub struct Passage {
    pub bytes: Range<usize>,
    /// Equal for equal text, wherever it stands.
    pub fingerprint: u64,
    /// From 0 for code and data to 1 for sentences.
    pub prose: f32,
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
                prose: prose(passage),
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
    if text.len() <= MAX_BYTES {
        return text.len();
    }
    let (min, max) = (text.floor_char_boundary(MIN_BYTES), text.floor_char_boundary(MAX_BYTES));
    let window = &text[min..max];
    let after_last = |mark: &str| window.rfind(mark).map(|at| at + mark.len());
    let paragraph = window.find("\n\n").map(|at| at + 2);
    min + paragraph.or_else(|| ["\n", ". ", "。", " "].into_iter().find_map(after_last)).unwrap_or(window.len())
}

fn prose(text: &str) -> f32 {
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let gaps = text
        .as_bytes()
        .windows(3)
        .filter(|three| three[1] == b' ' && is_letter(three[0]) && is_letter(three[2]))
        .count();
    (gaps as f32 * BYTES_PER_WORD / text.len() as f32).min(1.)
}

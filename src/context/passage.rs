//! Cuts a block into passages, the units that are ranked and packed.

use std::ops::Range;

use super::terms::{Term, Vocabulary, fingerprint};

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
pub struct Passages {
    pub list: Vec<Passage>,
    terms: Vec<Term>,
}

impl Passages {
    pub const NONE: Self = Self { list: Vec::new(), terms: Vec::new() };

    pub fn cut(text: &str, vocabulary: &mut Vocabulary) -> Self {
        let mut passages = Self::NONE;
        let mut start = 0;
        while start < text.len() {
            let passage = &text[start..start + passage_length(&text[start..])];
            let first_term = passages.terms.len();
            vocabulary.terms(passage, &mut passages.terms);
            passages.list.push(Passage {
                bytes: start..start + passage.len(),
                fingerprint: fingerprint(passage.trim_ascii()),
                prose: prose(passage),
                terms: first_term..passages.terms.len(),
            });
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
    let newlines = || window.match_indices('\n').map(|(at, _)| at + 1);
    let paragraph = newlines().find(|&after| window[after..].starts_with('\n')).map(|after| after + 1);
    let after_last = |mark: &str| window.rfind(mark).map(|at| at + mark.len());
    let end =
        paragraph.or_else(|| newlines().next_back()).or_else(|| [". ", "。", " "].into_iter().find_map(after_last));
    min + end.unwrap_or(window.len())
}

fn prose(text: &str) -> f32 {
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() | !byte.is_ascii();
    let bytes = text.as_bytes();
    let triples = bytes.iter().zip(bytes.iter().skip(1)).zip(bytes.iter().skip(2));
    // No branches, so that it is vectorised.
    let gaps: u32 = triples
        .map(|((&before, &byte), &after)| u32::from((byte == b' ') & is_letter(before) & is_letter(after)))
        .sum();
    (gaps as f32 * BYTES_PER_WORD / text.len() as f32).min(1.)
}

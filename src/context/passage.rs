//! Cuts a block into passages, the units that are ranked and packed.

use std::ops::Range;

use super::terms::{Term, Vocabulary, fingerprint};

/// Two to six lines of code, or a sentence or two. Shorter ones lose their meaning, and longer ones spend the
/// budget on what stands around the answer: at 400 bytes, fewer answers fitted.
const MIN_BYTES: usize = 80;
const MAX_BYTES: usize = 240;
/// English has a word about this often.
const BYTES_PER_WORD: usize = 8;

/// Offsets take 32 bits, which the limit on an entry's size leaves room for, because there is one of these for
/// every few lines.
pub struct Passage {
    bytes: Range<u32>,
    terms: Range<u32>,
    /// Equal for equal text, wherever it stands.
    pub fingerprint: u64,
    /// From 0 for code and data to 1 for sentences.
    pub prose: f32,
}

impl Passage {
    /// Where it stands in its block's text.
    pub fn bytes(&self) -> Range<usize> {
        self.bytes.start as usize..self.bytes.end as usize
    }
}

/// Passages that cover a block's text, in order and without overlap.
pub struct Passages {
    pub list: Vec<Passage>,
    terms: Vec<Term>,
}

impl Passages {
    pub fn cut(text: &str, vocabulary: &mut Vocabulary) -> Self {
        let mut list = Vec::with_capacity(text.len().div_ceil(MAX_BYTES));
        let mut terms = Vec::with_capacity(text.len() / BYTES_PER_WORD);
        let mut start = 0;
        while start < text.len() {
            let end = start + passage_length(&text[start..]);
            let passage = &text[start..end];
            let first_term = terms.len();
            vocabulary.terms(passage, &mut terms);
            list.push(Passage {
                bytes: start as u32..end as u32,
                terms: first_term as u32..terms.len() as u32,
                fingerprint: fingerprint(passage.trim_ascii()),
                prose: prose(passage),
            });
            start = end;
        }
        list.shrink_to_fit();
        terms.shrink_to_fit();
        Self { list, terms }
    }

    /// The distinct terms of one passage.
    pub fn terms(&self, passage: &Passage) -> &[Term] {
        &self.terms[passage.terms.start as usize..passage.terms.end as usize]
    }
}

/// Whether `text` makes more than one passage.
pub fn is_cut(text: &str) -> bool {
    text.len() > MAX_BYTES
}

/// Ends at a paragraph if it can, else at a line, a sentence or a word. Preferring paragraphs also makes
/// two versions of a file fall back into the same cuts after an edit, so that their repeats are recognised.
fn passage_length(text: &str) -> usize {
    if !is_cut(text) {
        return text.len();
    }
    let (min, max) = (text.floor_char_boundary(MIN_BYTES), text.floor_char_boundary(MAX_BYTES));
    let window = &text[min..max];
    let mut newlines = memchr::memchr_iter(b'\n', window.as_bytes());
    if let Some(at) = newlines.clone().find(|&at| window[at + 1..].starts_with('\n')) {
        return min + at + 2;
    }
    if let Some(at) = newlines.next_back() {
        return min + at + 1;
    }
    let after_last = |mark: &str| window.rfind(mark).map(|at| at + mark.len());
    let end = [". ", "。", " "].into_iter().find_map(after_last);
    min + end.unwrap_or(window.len())
}

/// How many of the spaces that prose of this length would have stand between two letters.
fn prose(text: &str) -> f32 {
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() | !byte.is_ascii();
    let bytes = text.as_bytes();
    let triples = bytes.iter().zip(bytes.iter().skip(1)).zip(bytes.iter().skip(2));
    // No branches, so that it is vectorised.
    let gaps: u32 = triples
        .map(|((&before, &byte), &after)| u32::from((byte == b' ') & is_letter(before) & is_letter(after)))
        .sum();
    (gaps as f32 * BYTES_PER_WORD as f32 / text.len() as f32).min(1.)
}

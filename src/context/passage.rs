//! Cuts a block into passages, the units that are ranked and packed.

use std::ops::Range;

use super::terms::{Term, Vocabulary, fingerprint};

/// Two to six lines of code, or a sentence or two. Shorter ones lose their meaning, and longer ones spend the
/// budget on what stands around the answer: at 400 bytes, fewer answers fitted.
const MIN_BYTES: usize = 80;
const MAX_BYTES: usize = 240;
/// English has a word about this often.
const BYTES_PER_WORD: usize = 8;

/// Less than this is cut sooner than a second vocabulary is built and merged.
const BYTES_A_THREAD: usize = 400_000;
const MAX_THREADS: usize = 4;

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
    /// Much text is shared out among the cores. The result is the same as on one.
    pub fn cut_all(texts: &[&str], vocabulary: &mut Vocabulary) -> Vec<Self> {
        let bytes: usize = texts.iter().map(|text| text.len()).sum();
        let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let threads = if bytes < 2 * BYTES_A_THREAD { 1 } else { cores().min(bytes / BYTES_A_THREAD) };
        Self::cut_in_shares(texts, bytes / threads + 1, vocabulary)
    }

    fn cut_in_shares(texts: &[&str], share_bytes: usize, vocabulary: &mut Vocabulary) -> Vec<Self> {
        let mut bytes = 0;
        let mut shares = texts.split_inclusive(|text| {
            let before = bytes;
            bytes += text.len();
            before / share_bytes != bytes / share_bytes
        });
        let cut_each = |texts: &[&str], vocabulary: &mut Vocabulary| -> Vec<Self> {
            texts.iter().map(|text| Self::cut(text, vocabulary)).collect()
        };
        let cut_apart = |texts| {
            let mut own = Vocabulary::default();
            (cut_each(texts, &mut own), own)
        };
        let first = shares.next().unwrap_or_default();
        std::thread::scope(|scope| {
            let others: Vec<_> = shares.map(|texts| scope.spawn(move || cut_apart(texts))).collect();
            let mut all = cut_each(first, vocabulary);
            for other in others {
                let (mut cuts, own) = other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                let numbers = vocabulary.absorb(own);
                for term in cuts.iter_mut().flat_map(|passages| &mut passages.terms) {
                    *term = numbers[*term as usize];
                }
                all.extend(cuts);
            }
            all
        })
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_are_cut_on_several_threads_get_the_same_terms_as_on_one() {
        let texts = ["maxRetries failed 端口", "", "MAX_RETRIES 端口号 fails again", "café 号 port", "port again"];
        let terms_in_shares_of = |bytes| {
            let mut vocabulary = Vocabulary::default();
            let mut cuts = Passages::cut_in_shares(&texts, bytes, &mut vocabulary);
            cuts.push(Passages::cut("ports of the café, and news", &mut vocabulary));
            cuts.into_iter().map(|cut| cut.terms).collect::<Vec<_>>()
        };
        assert_eq!(terms_in_shares_of(10), terms_in_shares_of(1000));
    }
}

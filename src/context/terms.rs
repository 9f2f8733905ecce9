//! Text to search terms: stems of words, the parts of identifiers, and pairs of CJK characters.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use rust_stemmers::{Algorithm, Stemmer};

pub type Term = u32;

/// Longer runs are hashes and encoded data; nobody types them into a question.
const MAX_WORD_BYTES: usize = 64;

/// Text is known by a 64-bit hash, which needs no copy of it and no comparison.
pub fn fingerprint(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

#[derive(Default)]
pub struct Vocabulary {
    stems: HashMap<u64, Term>,
    pairs: HashMap<(char, char), Term>,
    /// A word as written, to its term: each distinct word is stemmed once.
    words: HashMap<u64, Term>,
    /// For each term, the last text that it was found in.
    last_text: Vec<u32>,
    texts: u32,
}

impl Vocabulary {
    /// Every term is below this number.
    pub fn size(&self) -> usize {
        self.last_text.len()
    }

    pub fn pair_terms(&self) -> impl Iterator<Item = Term> {
        self.pairs.values().copied()
    }

    /// Appends the distinct terms of `text`.
    pub fn terms(&mut self, text: &str, out: &mut Vec<Term>) {
        self.texts += 1;
        let mut rest = text;
        while let Some(start) = rest.bytes().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()) {
            rest = &rest[start..];
            let first = rest.chars().next().unwrap_or_default();
            let length = if is_unspaced(first) {
                let run = rest.split(|c| !is_unspaced(c)).next().unwrap_or_default();
                self.unspaced(run, out);
                run.len()
            } else {
                let word = leading_word(rest);
                self.identifier(word, out);
                word.len().max(first.len_utf8())
            };
            rest = &rest[length..];
        }
    }

    fn unspaced(&mut self, run: &str, out: &mut Vec<Term>) {
        let mut previous = None;
        for c in run.chars() {
            // One Han character is often a word; in Korean the first syllable may be one, before a particle.
            let alone = (is_han(c) || previous.is_none()).then_some(' ');
            for other in previous.into_iter().chain(alone) {
                let next = self.size() as Term;
                let term = *self.pairs.entry((other, c)).or_insert(next);
                self.found(term, out);
            }
            previous = Some(c);
        }
    }

    /// `parseHTTPDate_v2` gives `parse`, `http`, `date`, `v2`, and the four as one.
    fn identifier(&mut self, word: &str, out: &mut Vec<Term>) {
        if word.is_empty() || word.len() > MAX_WORD_BYTES {
            return;
        }
        let bytes = word.as_bytes();
        let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
        let starts_part = |&at: &usize| {
            bytes[at] == b'_'
                || bytes[at].is_ascii_uppercase() && (is_lower(at - 1) || is_lower(at + 1) && is_lower(at + 2))
        };
        let mut start = 0;
        for end in (1..bytes.len()).filter(starts_part).chain([bytes.len()]) {
            self.word(word[start..end].trim_start_matches('_'), out);
            if end == bytes.len() && start > 0 {
                let mut joined = [0; MAX_WORD_BYTES];
                joined
                    .iter_mut()
                    .zip(bytes.iter().filter(|&&byte| byte != b'_'))
                    .for_each(|(to, from)| *to = from.to_ascii_lowercase());
                let term = self.stem(joined.split(|&byte| byte == 0).next().unwrap_or_default());
                self.found(term, out);
            }
            start = end;
        }
    }

    fn word(&mut self, word: &str, out: &mut Vec<Term>) {
        if word.is_empty() {
            return;
        }
        let key = fingerprint(word);
        let term = self.words.get(&key).copied().unwrap_or_else(|| {
            let term = self.stem(Stemmer::create(Algorithm::English).stem(&word.to_lowercase()).as_bytes());
            *self.words.entry(key).or_insert(term)
        });
        self.found(term, out);
    }

    fn stem(&mut self, stem: &[u8]) -> Term {
        let next = self.size() as Term;
        *self.stems.entry(fingerprint(stem)).or_insert(next)
    }

    fn found(&mut self, term: Term, out: &mut Vec<Term>) {
        if term as usize == self.size() {
            self.last_text.push(0);
        }
        if std::mem::replace(&mut self.last_text[term as usize], self.texts) != self.texts {
            out.push(term);
        }
    }
}

fn leading_word(text: &str) -> &str {
    let ascii = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_').unwrap_or(text.len());
    let more = text[ascii..].find(|c: char| is_unspaced(c) || !c.is_alphanumeric() && c != '_');
    more.map_or(text, |more| &text[..ascii + more])
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Scripts in which spaces do not mark off words: Han, kana, Hangul (whose particles attach), and Thai.
fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && (is_han(c) || matches!(c, '\u{3040}'..='\u{30ff}' | '\u{ac00}'..='\u{d7af}' | '\u{e01}'..='\u{e4e}'))
}

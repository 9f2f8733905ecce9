//! Text to search terms: stems of words, the parts of identifiers, and pairs of CJK characters.

use std::ops::Range;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

pub type Term = u32;

/// Longer runs are hashes and encoded data; nobody types them into a question.
const MAX_WORD_BYTES: usize = 64;

#[derive(Default)]
pub struct Vocabulary {
    stems: HashMap<Box<str>, Term>,
    pairs: HashMap<(char, char), Term>,
    /// A word as written, to its terms in `expansions`: each distinct word is split and stemmed once.
    words: HashMap<Box<str>, Range<u32>>,
    expansions: Vec<Term>,
}

impl Vocabulary {
    /// Every term is below this number.
    pub fn size(&self) -> usize {
        self.stems.len() + self.pairs.len()
    }

    pub fn pair_terms(&self) -> impl Iterator<Item = Term> {
        self.pairs.values().copied()
    }

    /// Appends the terms of `text`, with repeats.
    pub fn terms(&mut self, text: &str, out: &mut Vec<Term>) {
        let mut word_start = None;
        let mut previous = ' ';
        for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
            let unspaced = is_unspaced(c);
            if !unspaced && (c.is_alphanumeric() || c == '_') {
                word_start.get_or_insert(at);
            } else if let Some(start) = word_start.take() {
                self.word(&text[start..at], out);
            }
            if unspaced {
                let continues = is_unspaced(previous);
                if continues {
                    out.push(self.pair(previous, c));
                }
                // One Han character is often a word; in Korean the first syllable may be one, before a particle.
                if is_han(c) || !continues {
                    out.push(self.pair(c, ' '));
                }
            }
            previous = c;
        }
    }

    fn word(&mut self, word: &str, out: &mut Vec<Term>) {
        if word.len() > MAX_WORD_BYTES {
            return;
        }
        let known = self.words.get(word).cloned().unwrap_or_else(|| self.learn(word));
        out.extend_from_slice(&self.expansions[known.start as usize..known.end as usize]);
    }

    fn learn(&mut self, word: &str) -> Range<u32> {
        let start = self.expansions.len() as u32;
        let mut parts = identifier_parts(word);
        if parts.len() > 1 {
            parts.push(parts.concat());
        }
        for part in parts {
            let stem = Stemmer::create(Algorithm::English).stem(&part);
            let next = self.size() as Term;
            self.expansions.push(*self.stems.entry(stem.into()).or_insert(next));
        }
        let range = start..self.expansions.len() as u32;
        self.words.insert(word.into(), range.clone());
        range
    }

    fn pair(&mut self, first: char, second: char) -> Term {
        let next = self.size() as Term;
        *self.pairs.entry((first, second)).or_insert(next)
    }
}

/// `parseHTTPDate_v2` gives `parse`, `http`, `date`, `v2`.
fn identifier_parts(word: &str) -> Vec<String> {
    let chars: Vec<char> = word.chars().collect();
    let mut parts = vec![String::new()];
    for (index, &c) in chars.iter().enumerate() {
        let after_lower = index > 0 && chars[index - 1].is_lowercase();
        let before_word = chars[index + 1..].iter().take(2).filter(|next| next.is_lowercase()).count() == 2;
        if c == '_' || (c.is_uppercase() && (after_lower || before_word)) {
            parts.push(String::new());
        }
        if let (Some(part), false) = (parts.last_mut(), c == '_') {
            part.extend(c.to_lowercase());
        }
    }
    parts.retain(|part| !part.is_empty());
    parts
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Scripts in which spaces do not mark off words: Han, kana, Hangul (whose particles attach), and Thai.
fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && (is_han(c) || matches!(c, '\u{3040}'..='\u{30ff}' | '\u{ac00}'..='\u{d7af}' | '\u{e01}'..='\u{e4e}'))
}

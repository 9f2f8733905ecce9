//! Text to search terms: stems of words, the parts of identifiers, and pairs of CJK characters.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use rust_stemmers::{Algorithm, Stemmer};

pub type Term = u32;

/// English function words. They fill questions but are rare in code, where rarity would pass for meaning.
pub const FUNCTION_WORDS: &str = "a about again am an and any are as at be been but by can could did didn do does doesn \
    don for from had has have how i if in into is isn it its just me much many my of on or our s should so some t \
    than that the their them then there these they this those to up us was we were what when where which who why \
    will with would you your";
/// Longer runs are hashes and encoded data; nobody types them into a question.
const MAX_WORD_BYTES: usize = 64;
/// Pairs with a character that is a term by itself.
const ALONE: char = ' ';

/// Text is known by a 64-bit hash, which needs no copy of it and no comparison.
pub fn fingerprint(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

#[derive(Clone, Copy)]
enum Key {
    Stem(u64),
    Pair((char, char)),
}

/// Numbers terms in the order that it first meets them.
#[derive(Default)]
pub struct Vocabulary {
    stems: HashMap<u64, Term>,
    pairs: HashMap<(char, char), Term>,
    /// A word as written, to its term: each distinct word is stemmed once.
    words: HashMap<u64, Term>,
    /// For each term, the number of the last text that it was found in, which tells a repeat within a text.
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
            let length = match simple_word(rest) {
                Some(word) => {
                    self.word(word, out);
                    word.len()
                }
                None => self.other_start(rest, out),
            };
            rest = &rest[length..];
        }
    }

    /// Takes the identifier, the unspaced run or the symbol that `text` starts with, and gives its length.
    fn other_start(&mut self, text: &str, out: &mut Vec<Term>) -> usize {
        let first = text.chars().next().unwrap_or_default();
        if is_unspaced(first) {
            let run = text.split(|c| !is_unspaced(c)).next().unwrap_or_default();
            self.unspaced(run, out);
            return run.len();
        }
        let word = leading_word(text);
        self.identifier(word, out);
        word.len().max(first.len_utf8())
    }

    fn unspaced(&mut self, run: &str, out: &mut Vec<Term>) {
        let mut previous = None;
        for c in run.chars() {
            if let Some(previous) = previous {
                self.pair(previous, c, out);
            }
            // One Han character is often a word; in Korean the first syllable may be one, before a particle.
            if is_han(c) || previous.is_none() {
                self.pair(ALONE, c, out);
            }
            previous = Some(c);
        }
    }

    /// Takes in the terms of another vocabulary, as if it had met that one's texts next. Gives each its number here.
    pub fn absorb(&mut self, other: Self) -> Vec<Term> {
        let mut keys = vec![Key::Stem(0); other.size()];
        for (&stem, &term) in &other.stems {
            keys[term as usize] = Key::Stem(stem);
        }
        for (&pair, &term) in &other.pairs {
            keys[term as usize] = Key::Pair(pair);
        }
        let own_number = |key| {
            let next = self.size() as Term;
            let term = match key {
                Key::Stem(stem) => *self.stems.entry(stem).or_insert(next),
                Key::Pair(pair) => *self.pairs.entry(pair).or_insert(next),
            };
            self.last_text.extend((term == next).then_some(0));
            term
        };
        keys.into_iter().map(own_number).collect()
    }

    fn pair(&mut self, first: char, second: char, out: &mut Vec<Term>) {
        let next = self.size() as Term;
        let term = *self.pairs.entry((first, second)).or_insert(next);
        self.found(term, out);
    }

    /// `parseHTTPDate_v2` gives `parse`, `http`, `date`, `v2`, and the four as one.
    fn identifier(&mut self, word: &str, out: &mut Vec<Term>) {
        if word.len() > MAX_WORD_BYTES {
            return;
        }
        let mut start = 0;
        for end in (1..word.len()).filter(|&at| starts_part(word.as_bytes(), at)) {
            self.word(word[start..end].trim_start_matches('_'), out);
            start = end;
        }
        self.word(word[start..].trim_start_matches('_'), out);
        if start > 0 {
            self.joined(word, out);
        }
    }

    /// The same term for `maxRetries` and `MAX_RETRIES`.
    fn joined(&mut self, word: &str, out: &mut Vec<Term>) {
        let mut letters = [0; MAX_WORD_BYTES];
        let mut length = 0;
        for byte in word.bytes().filter(|&byte| byte != b'_') {
            letters[length] = byte.to_ascii_lowercase();
            length += 1;
        }
        let term = self.term_of_stem(&letters[..length]);
        self.found(term, out);
    }

    fn word(&mut self, word: &str, out: &mut Vec<Term>) {
        if word.is_empty() || word.len() > MAX_WORD_BYTES {
            return;
        }
        let key = fingerprint(word);
        let term = match self.words.get(&key) {
            Some(&term) => term,
            None => {
                let term = self.term_of_stem(stem_of(word).as_bytes());
                self.words.insert(key, term);
                term
            }
        };
        self.found(term, out);
    }

    fn term_of_stem(&mut self, stem: &[u8]) -> Term {
        let next = self.size() as Term;
        *self.stems.entry(fingerprint(stem)).or_insert(next)
    }

    fn found(&mut self, term: Term, out: &mut Vec<Term>) {
        if term as usize == self.size() {
            self.last_text.push(0);
        }
        let last_text = &mut self.last_text[term as usize];
        if *last_text != self.texts {
            *last_text = self.texts;
            out.push(term);
        }
    }
}

pub fn stem_of(word: &str) -> String {
    let word = word.to_lowercase();
    // Stemming is slow, and logs are full of numbers, which have no English ending to lose.
    if !word.ends_with(|c: char| c.is_ascii_alphabetic()) {
        return word;
    }
    Stemmer::create(Algorithm::English).stem(&word).into_owned()
}

/// The word that `text` starts with, if it is ASCII and has one part. Most are, and they take only this one pass.
fn simple_word(text: &str) -> Option<&str> {
    let (first, rest) = text.as_bytes().split_first()?;
    let end = rest.iter().position(|byte| !byte.is_ascii_lowercase() && !byte.is_ascii_digit()).unwrap_or(rest.len());
    let goes_on = rest.get(end).is_some_and(|&next| next.is_ascii_uppercase() || next == b'_' || !next.is_ascii());
    (first.is_ascii() && !goes_on).then(|| &text[..=end])
}

/// An underscore starts a part, and so does a capital that follows a small letter or begins a word after an acronym.
fn starts_part(word: &[u8], at: usize) -> bool {
    let is_lower = |at: usize| word.get(at).is_some_and(u8::is_ascii_lowercase);
    // Two small letters, so that the plural in `URLs` is no word.
    let begins_word = || is_lower(at + 1) && is_lower(at + 2);
    word[at] == b'_' || (word[at].is_ascii_uppercase() && (is_lower(at - 1) || begins_word()))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_has_the_terms_of_the_words_that_should_find_it() {
        for (text, words, is_found) in [
            ("parseHTTPDate_v2", "parse http date v2", true),
            ("MAX_RETRIES", "maxRetries", true),
            ("the URLs", "url", true),
            ("Migrations failed", "migration fails", true),
            ("Café crème", "café", true),
            ("café", "caf", false),
            ("端口8443已占用", "8443 占用", true),
            ("서울에서", "서울", true),
            (&"f".repeat(65), &"f".repeat(64), false),
        ] {
            let mut vocabulary = Vocabulary::default();
            let mut of_text = Vec::new();
            let mut of_words = Vec::new();
            vocabulary.terms(text, &mut of_text);
            vocabulary.terms(words, &mut of_words);
            assert_eq!(of_words.iter().all(|term| of_text.contains(term)), is_found, "{words} in {text}");
        }
    }
}

//! A query as ripgrep takes it, or else as plain words, and how well each of its matches answers it.

use std::ops::Range;

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use unicode_normalization::UnicodeNormalization;

pub const MAX_TERMS: usize = 12;
/// By then a file has shown what it has, and a common word costs little time.
const MAX_MATCHES_A_TERM: usize = 400;
const MIN_RUN_OF_WORDS: usize = 4;
/// With one of these, a query is a pattern and not words.
const PATTERN_SIGNS: [char; 9] = ['\\', '|', '^', '$', '[', '*', '+', '{', '?'];
const DEFINING_WORDS: [&str; 18] = [
    "class",
    "const",
    "def",
    "define",
    "enum",
    "fn",
    "func",
    "function",
    "impl",
    "interface",
    "let",
    "mod",
    "static",
    "struct",
    "trait",
    "type",
    "val",
    "var",
];
const IMPORTING_WORDS: [&str; 4] = ["import ", "from ", "use ", "#include"];

// What a match is worth, where a whole word in the right case is worth 1.
const PART_OF_AN_IDENTIFIER: f32 = 0.8;
const START_OF_A_WORD: f32 = 0.45;
const INSIDE_A_WORD: f32 = 0.15;
const WRONG_CASE: f32 = 0.5;
const DEFINITION: f32 = 2.;
const ASSIGNMENT: f32 = 1.5;
const IMPORT: f32 = 0.6;
/// Below this, a match is inside a word and in the wrong case too, which ripgrep would not show either.
const NO_MATCH: f32 = 0.1;

/// pi's `grep` can ask for either.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub is_literal: bool,
    pub ignores_case: bool,
}

#[derive(Clone)]
struct Term {
    any_case: RegexMatcher,
    /// Only for a term that has capitals.
    exact_case: Option<RegexMatcher>,
}

/// A clone is for another thread, and does not wait for this one's matchers.
#[derive(Clone)]
pub struct Pattern {
    /// The alternatives of a pattern, or a phrase and then its words.
    terms: Vec<Term>,
    any_term: RegexMatcher,
    pub has_words: bool,
}

pub struct Match {
    pub term: usize,
    /// The byte at which it starts.
    pub at: usize,
    pub worth: f32,
}

impl Pattern {
    pub fn of(query: &str, reading: Reading) -> Option<Self> {
        let query: String = query.nfc().collect();
        let is_pattern = !reading.is_literal && matcher(&query, true).is_some();
        let literal = regex::escape(&query);
        let mut sources = if is_pattern { alternatives(&query) } else { Vec::new() };
        match sources.as_mut_slice() {
            [] => sources.push(literal),
            // `startsWith("!")` is a valid pattern, but is meant as text.
            [only] if *only != literal => *only = format!("(?:{only})|{literal}"),
            _ => {}
        }
        let is_word_sign = |c: char| c.is_alphanumeric() || "_-./".contains(c);
        let words = query.split(|c| !is_word_sign(c)).map(|word| word.trim_matches(['.', '-', '/']));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let words = [words.clone(), words.into_iter().flat_map(pairs).collect()].concat();
        let is_prose = !is_pattern || !query.trim_end_matches('?').contains(PATTERN_SIGNS);
        let has_words = is_prose && !reading.is_literal && !words.is_empty() && words != [query.as_str()];
        sources.extend(words.into_iter().filter(|_| has_words).map(regex::escape));

        // Those past the limit count as one.
        let rest = sources.split_off(sources.len().min(MAX_TERMS - 1));
        sources.extend((!rest.is_empty()).then(|| rest.join("|")));
        let term = |source: &String| {
            let has_capitals = source
                .split('\\')
                .enumerate()
                .any(|(index, piece)| piece.chars().skip(usize::from(index > 0)).any(char::is_uppercase));
            let exact_case = (has_capitals && !reading.ignores_case).then(|| matcher(source, false)).flatten();
            Some(Term { any_case: matcher(source, true)?, exact_case })
        };
        let terms = sources.iter().map(term).collect::<Option<_>>()?;
        Some(Self { terms, any_term: matcher(&sources.join("|"), true)?, has_words })
    }

    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// Every match, term by term.
    pub fn matches(&self, text: &str) -> Vec<Match> {
        let mut matches = Vec::new();
        if self.any_term.is_match(text.as_bytes()) != Ok(true) {
            return matches;
        }
        for (term, Term { any_case, exact_case }) in self.terms.iter().enumerate() {
            let most = matches.len() + MAX_MATCHES_A_TERM;
            let _never_fails = any_case.find_iter(text.as_bytes(), |found| {
                let range = text.floor_char_boundary(found.start())..text.ceil_char_boundary(found.end());
                let is_exact = |exact: &RegexMatcher| {
                    exact
                        .find_at(&text.as_bytes()[..text.len().min(range.end + 1)], range.start)
                        .is_ok_and(|exact| exact.is_some())
                };
                let by_case = if exact_case.as_ref().is_none_or(is_exact) { 1. } else { WRONG_CASE };
                let as_word = by_case * as_a_word(text, &range);
                if as_word >= NO_MATCH && range.start < text.len() {
                    matches.push(Match { term, at: range.start, worth: as_word * by_role(text, &range) });
                }
                matches.len() < most
            });
        }
        matches
    }
}

/// Chinese is written without spaces, so a long run of it may be several words. Most have two characters.
fn pairs(word: &str) -> Vec<&str> {
    let starts: Vec<usize> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
    let is_long_run = starts.len() > MIN_RUN_OF_WORDS && word.chars().all(|c| ('\u{4e00}'..='\u{9fff}').contains(&c));
    starts.windows(3).filter(|_| is_long_run).map(|three| &word[three[0]..three[2]]).collect()
}

fn matcher(source: &str, ignores_case: bool) -> Option<RegexMatcher> {
    let mut builder = RegexMatcherBuilder::new();
    builder.case_insensitive(ignores_case).multi_line(true).line_terminator(Some(b'\n')).build(source).ok()
}

/// A valid pattern, cut at each `|` that is in no group or class.
fn alternatives(pattern: &str) -> Vec<String> {
    let mut whole: Vec<String> = Vec::new();
    let mut open = String::new();
    for piece in pattern.split('|') {
        open += piece;
        if matcher(&open, true).is_some() {
            whole.push(std::mem::take(&mut open));
        } else {
            open.push('|');
        }
    }
    whole.retain(|alternative| !alternative.is_empty());
    whole
}

fn as_a_word(text: &str, range: &Range<usize>) -> f32 {
    let bytes = text.as_bytes();
    let pair = |at: usize| Some((*bytes.get(at.checked_sub(1)?)?, *bytes.get(at)?));
    let is_in_identifier =
        |at| pair(at).is_some_and(|(a, b)| [a, b].iter().all(|c| c.is_ascii_alphanumeric() || *c == b'_'));
    let is_in_word = |at| {
        pair(at).is_some_and(|(a, b)| {
            a.is_ascii_alphabetic() && b.is_ascii_alphabetic() && (a.is_ascii_uppercase() || b.is_ascii_lowercase())
        })
    };
    let has_only_an_ending = || {
        ["s", "es", "d", "ed", "ing"]
            .iter()
            .any(|ending| text[range.end..].starts_with(ending) && !is_in_word(range.end + ending.len()))
    };
    if is_in_word(range.start) {
        INSIDE_A_WORD
    } else if is_in_word(range.end) && !has_only_an_ending() {
        START_OF_A_WORD
    } else if is_in_identifier(range.start) || is_in_identifier(range.end) {
        PART_OF_AN_IDENTIFIER
    } else {
        1.
    }
}

/// Whether the line defines the name that was matched, sets it, or only imports it.
fn by_role(text: &str, range: &Range<usize>) -> f32 {
    const REACH: usize = 60;
    let is_name_sign = |c: char| c.is_alphanumeric() || c == '_';
    let before = &text[text.ceil_char_boundary(range.start.saturating_sub(REACH))..range.start];
    let line_start = before.rsplit('\n').next().unwrap_or_default().trim_start();
    let lead = line_start.trim_end_matches(is_name_sign);
    let after = &text[range.end..text.floor_char_boundary(range.end + REACH)];
    let after = after.trim_start_matches(is_name_sign).trim_start_matches(['"', '\'', ' ']);
    let word_before = lead.strip_suffix(' ').and_then(|lead| lead.rsplit([' ', '#']).next()).unwrap_or_default();
    if IMPORTING_WORDS.iter().any(|word| line_start.starts_with(word)) {
        IMPORT
    } else if DEFINING_WORDS.contains(&word_before) && !line_start.starts_with(['/', '*']) {
        DEFINITION
    } else if lead.trim_matches(['"', '\'']).is_empty() && after.starts_with(['=', ':']) {
        ASSIGNMENT
    } else {
        1.
    }
}

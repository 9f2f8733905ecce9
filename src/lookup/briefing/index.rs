//! Which terms each of the project's files has, so that a question finds its files without reading them all.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::context::{FUNCTION_WORDS, Term, Vocabulary};
use crate::lookup::{text, usefulness};

/// A larger file is data, or would crowd out many others.
const MAX_FILE_BYTES: u64 = 300 << 10;
/// A Chinese word yields about three terms where a spaced one yields one, and a lone character says little.
const PAIR_WEIGHT: f32 = 0.35;
/// A term in a file's own name counts this much on top of one in its text.
const IN_NAME: f32 = 1.;
/// A file with more distinct terms than this has any of them by chance, and each counts for less there.
const USUAL_TERMS: f32 = 300.;
const BULK_POWER: f32 = 0.25;
/// Words that people ask with. They are rare in code, where rarity would pass for meaning.
const ASKING_WORDS: &str = "after all also away before between bit both difference each either ends ever explain get \
    go got happen here hit let like make mean need no not now one only other out over people really same see still tell \
    thing together try want way work 什么 怎么样 为什么 哪里 哪儿 哪个 这个 那个 是不是 有没有 可以 一下 解释 多少 几个 现在 的 了 吗 呢 会 在";

struct Indexed {
    /// Its length and when it was changed, by which a change is noticed.
    stamp: (u64, Option<SystemTime>),
    /// Both are sorted.
    in_path: Vec<Term>,
    in_text: Vec<Term>,
    usefulness: f32,
}

#[derive(Default)]
pub struct Index {
    pub vocabulary: Vocabulary,
    files: BTreeMap<PathBuf, Indexed>,
}

/// A question's terms, each with its weight: the fewer files have it, the more.
pub struct Asked {
    pub terms: Vec<(Term, f32)>,
    /// The weight of a term that one file has.
    pub rarest: f32,
}

impl Asked {
    pub fn total(&self) -> f32 {
        self.terms.iter().map(|(_, weight)| weight).sum()
    }
}

impl Index {
    pub fn forget_all_but(&mut self, is_kept: impl Fn(&Path) -> bool) {
        self.files.retain(|path, _| is_kept(path));
    }

    /// Gives the file's length. Only one that has changed is read.
    pub fn update(&mut self, path: &Path, name: &str) -> u64 {
        let Ok(metadata) = path.symlink_metadata() else { return 0 };
        let stamp = (metadata.len(), metadata.modified().ok());
        let is_read = stamp.0 <= MAX_FILE_BYTES && !usefulness::is_data(name);
        if self.files.get(path).is_none_or(|known| known.stamp != stamp) {
            let text = is_read.then(|| text::read(path, 1).ok()).flatten().unwrap_or_default();
            let indexed = Indexed {
                stamp,
                in_path: self.terms(name),
                in_text: self.terms(&text),
                usefulness: usefulness::of(name),
            };
            self.files.insert(path.into(), indexed);
        }
        if is_read { stamp.0 } else { 0 }
    }

    pub fn terms(&mut self, text: &str) -> Vec<Term> {
        let mut terms = Vec::new();
        self.vocabulary.terms(text, &mut terms);
        terms.sort_unstable();
        terms.shrink_to_fit();
        terms
    }

    /// A term that no file has keeps the highest weight, so that a question about something else matches nothing well.
    pub fn weigh(&mut self, question: &str) -> Asked {
        let function_words = self.terms(&[FUNCTION_WORDS, ASKING_WORDS].join(" "));
        let mut terms = self.terms(question);
        terms.retain(|term| function_words.binary_search(term).is_err());
        let rarity = |having: usize| ((self.files.len() + 1) as f32 / (having.max(1) as f32 + 0.5)).ln();
        let pairs: Vec<Term> = if question.is_ascii() {
            Vec::new()
        } else {
            self.vocabulary.pair_terms().filter(|term| terms.contains(term)).collect()
        };
        let weighed = |&term: &Term| {
            let having =
                self.files.values().filter(|file| has(&file.in_text, term) || has(&file.in_path, term)).count();
            let weight = match pairs.contains(&term) {
                // Most pairs in a question span two words, and are in no text.
                true if having == 0 => 0.,
                true => PAIR_WEIGHT,
                false => 1.,
            };
            (term, weight * rarity(having))
        };
        Asked { terms: terms.iter().map(weighed).filter(|(_, weight)| *weight > 0.).collect(), rarest: rarity(1) }
    }

    /// The files that have most of what is asked.
    pub fn best(&self, asked: &Asked, most: usize) -> Vec<PathBuf> {
        let score = |file: &Indexed| {
            let bulk = (file.in_text.len() as f32 / USUAL_TERMS).max(1.).powf(BULK_POWER);
            let of = |&(term, weight): &(Term, f32)| {
                weight * (f32::from(has(&file.in_text, term)) / bulk + IN_NAME * f32::from(has(&file.in_path, term)))
            };
            asked.terms.iter().map(of).sum::<f32>() * file.usefulness.sqrt()
        };
        let mut scored: Vec<(f32, &PathBuf)> =
            self.files.iter().map(|(path, file)| (score(file), path)).filter(|(score, _)| *score > 0.).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().take(most).map(|(_, path)| path.clone()).collect()
    }
}

pub fn has(sorted: &[Term], term: Term) -> bool {
    sorted.binary_search(&term).is_ok()
}

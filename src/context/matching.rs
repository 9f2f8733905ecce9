//! How well each excerpt matches a question's words, each word counting by how rare it is in the conversation.

use super::corpus::Corpus;
use super::terms::{Term, Vocabulary};

/// A follow-up's own words matter more than those of the turn before it.
const THREAD_WEIGHT: f32 = 0.3;
/// The stretch of conversation that counts as an excerpt's surroundings. A topic is named before its details.
const BEFORE: usize = 8;
const AFTER: usize = 4;
const FEEDBACK_HITS: usize = 15;
const FEEDBACK_TERMS: usize = 30;

/// Each list runs from 0 to 1 for the best.
pub struct Matches {
    /// For each excerpt.
    pub own: Vec<f32>,
    /// For each excerpt, how much of the question its surroundings cover between them.
    pub surroundings: Vec<f32>,
    /// For each item, how well the call that it came from matches: a path, a command.
    pub call: Vec<f32>,
    wanted: Wanted,
}

/// The question's terms as bits, so that the terms of a stretch are an `or` of its excerpts'.
struct Wanted {
    /// For each term its bit, counted from 1, or 0. Bytes keep the table in the processor's cache.
    bit_of: Vec<u8>,
    weights: Vec<f32>,
}

impl Wanted {
    /// The rarest terms of each text in turn, for as long as there are bits.
    fn new(texts: [(&str, f32); 2], rarity: &[f32], vocabulary: &mut Vocabulary) -> Self {
        let mut wanted = Self { bit_of: vec![0; rarity.len()], weights: vec![0.] };
        for (text, weight) in texts {
            let mut terms = Vec::new();
            vocabulary.terms(text, &mut terms);
            terms.retain(|&term| rarity.get(term as usize) > Some(&0.) && wanted.bit_of[term as usize] == 0);
            terms.sort_by(|&a, &b| rarity[b as usize].total_cmp(&rarity[a as usize]));
            for term in terms.into_iter().take(u64::BITS as usize - wanted.weights.len()) {
                wanted.bit_of[term as usize] = wanted.weights.len() as u8;
                wanted.weights.push(weight * rarity[term as usize]);
            }
        }
        wanted
    }

    fn among(&self, terms: &[Term]) -> u64 {
        terms.iter().fold(0, |bits, &term| bits | 1 << self.bit_of[term as usize]) & !1
    }

    fn weigh(&self, bits: u64) -> f32 {
        let without_lowest = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
        without_lowest.take_while(|&bits| bits != 0).map(|bits| self.weights[bits.trailing_zeros() as usize]).sum()
    }
}

impl Matches {
    pub fn new(corpus: &Corpus, question: &str, thread: &str, vocabulary: &mut Vocabulary) -> Self {
        let wanted = Wanted::new([(question, 1.), (thread, THREAD_WEIGHT)], &corpus.rarity, vocabulary);
        // Padded, so that every excerpt has a whole stretch around it.
        let mut found = vec![0; BEFORE];
        for passages in corpus.items.iter().map(|item| item.block.cut()) {
            found.extend(passages.list.iter().map(|passage| wanted.among(passages.terms(passage))));
        }
        found.extend([0; AFTER]);
        let own = corpus
            .excerpts
            .iter()
            .zip(&found[BEFORE..])
            .map(|(excerpt, &bits)| if excerpt.repeated { 0 } else { bits });
        let around = found.windows(BEFORE + 1 + AFTER).map(|stretch| stretch.iter().fold(0, |all, bits| all | bits));
        Self {
            own: scaled(own.map(|bits| wanted.weigh(bits))),
            surroundings: scaled(around.map(|bits| wanted.weigh(bits))),
            call: scaled(corpus.items.iter().map(|item| wanted.weigh(wanted.among(item.call_terms())))),
            wanted,
        }
    }

    /// How well each candidate matches the best hits' own words for what the question paraphrases.
    pub fn feedback(&self, corpus: &Corpus, candidates: &[usize]) -> Vec<f32> {
        let mut shared = std::collections::BTreeMap::<Term, f32>::new();
        for hit in best(&self.own, FEEDBACK_HITS) {
            for &term in corpus.terms(hit).iter().filter(|&&term| self.wanted.bit_of[term as usize] == 0) {
                *shared.entry(term).or_default() += self.own[hit] * corpus.rarity[term as usize];
            }
        }
        let (terms, scores): (Vec<Term>, Vec<f32>) = shared.into_iter().unzip();
        let weights: foldhash::HashMap<Term, f32> =
            best(&scores, FEEDBACK_TERMS).into_iter().map(|index| (terms[index], scores[index])).collect();
        scaled(candidates.iter().map(|&at| corpus.terms(at).iter().filter_map(|term| weights.get(term)).sum()))
    }
}

fn scaled(scores: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut scores: Vec<f32> = scores.collect();
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    scores.iter_mut().for_each(|score| *score /= best);
    scores
}

/// The `count` highest positive scores, best first; of equals, the later comes first.
pub fn best(scores: &[f32], count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..scores.len()).filter(|&index| scores[index] > 0.).collect();
    let by_score = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(b.cmp(a));
    if order.len() > count {
        order.select_nth_unstable_by(count, by_score);
        order.truncate(count);
    }
    order.sort_unstable_by(by_score);
    order
}

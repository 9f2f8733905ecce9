//! How well each excerpt matches a question's words, in the several ways that the snapshot's ranking weighs.

use foldhash::HashMap;

use super::Query;
use super::corpus::Corpus;
use super::terms::Term;
use super::wanted::Wanted;

/// A follow-up's own words matter more than those of the turn before it.
const THREAD_WEIGHT: f32 = 0.3;
/// The stretch of conversation that counts as an excerpt's surroundings. A topic is named before its details.
const BEFORE: usize = 8;
const AFTER: usize = 4;
/// Few enough hits that most are on the topic, and few enough of their terms that most are telling.
const FEEDBACK_HITS: usize = 15;
const FEEDBACK_TERMS: usize = 30;

/// The words of a question and of the turn before it.
pub fn wanted_by(query: &Query, corpus: &mut Corpus) -> Wanted {
    Wanted::new(corpus, &[(&query.question, 1.), (&query.thread, THREAD_WEIGHT)])
}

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

impl Matches {
    pub fn new(corpus: &mut Corpus, query: &Query) -> Self {
        let wanted = wanted_by(query, corpus);
        let found = wanted.in_each(corpus);
        let own =
            corpus.excerpts.iter().zip(&found).map(|(excerpt, &found)| if excerpt.is_filler() { 0 } else { found });
        // Padded, so that every excerpt has a whole stretch around it.
        let padded = [&[0; BEFORE], found.as_slice(), &[0; AFTER]].concat();
        let around = padded.windows(BEFORE + 1 + AFTER).map(|stretch| stretch.iter().fold(0, |all, one| all | one));
        Self {
            own: scaled(own.map(|found| wanted.weigh(found))),
            surroundings: scaled(around.map(|found| wanted.weigh(found))),
            call: scaled(corpus.items().iter().map(|item| wanted.weigh(wanted.among(corpus.call_terms(item))))),
            wanted,
        }
    }

    /// How well each candidate matches the best hits' own words for what the question paraphrases.
    pub fn feedback(&self, corpus: &Corpus, candidates: &[usize]) -> Vec<f32> {
        // Terms stay in the order of the hits, since their numbers depend on which thread met them first.
        let (mut terms, mut scores) = (Vec::new(), Vec::new());
        for hit in best(&self.own, FEEDBACK_HITS) {
            for &term in corpus.terms(hit).iter().filter(|&&term| !self.wanted.has(term)) {
                let score = self.own[hit] * corpus.rarity[term as usize];
                match terms.iter().position(|&known| known == term) {
                    Some(index) => scores[index] += score,
                    None => {
                        terms.push(term);
                        scores.push(score);
                    }
                }
            }
        }
        let weights: HashMap<Term, f32> =
            best(&scores, FEEDBACK_TERMS).into_iter().map(|index| (terms[index], scores[index])).collect();
        scaled(candidates.iter().map(|&at| corpus.terms(at).iter().filter_map(|term| weights.get(term)).sum()))
    }
}

fn scaled(scores: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut scores: Vec<f32> = scores.collect();
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    for score in &mut scores {
        *score /= best;
    }
    scores
}

/// The positions of the `count` highest positive scores, best first; of equals, the later comes first.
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

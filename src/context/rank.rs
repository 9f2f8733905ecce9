//! What each excerpt is worth: the odds that it holds the answer, for each character that it costs.
//!
//! The odds are a log-linear model. Its weights were fitted to questions with known answers and rounded;
//! docs/performance.md gives what each part contributes.

use super::corpus::Corpus;
use super::entry::Kind;
use super::matching::{Matches, best};

const OWN_MATCH: f32 = 2.6;
const NEIGHBOUR_MATCH: f32 = 1.7;
const SURROUNDINGS_MATCH: f32 = 2.8;
const CALL_MATCH: f32 = 2.;
const FEEDBACK_MATCH: f32 = 0.5;
/// Paraphrases match nothing, so text that states something specific, for the first time, gets spare budget.
const RAREST_TERM: f32 = 2.4;
const NEW_TERMS: f32 = 0.55;
const PROSE: f32 = 0.5;
const FROM_USER: f32 = 1.1;
const FROM_CALL: f32 = -0.3;
const ITEM_LENGTH: f32 = -0.2;
const AGE: f32 = -0.55;
/// Not fitted: enough for the newer version of a file to win over an equal match in an older one.
const OUTDATED: f32 = -1.5;
/// Odds grow more slowly than length, so of two equal matches the shorter is worth more.
const LENGTH_POWER: f32 = 0.75;
/// About what the gap marks around an excerpt cost.
const OVERHEAD_BYTES: f32 = 20.;
/// The newest few excerpts are all about equally recent.
const AGE_OFFSET: f32 = 20.;
/// Added to the logarithm of a worth, to keep it above the zero that means "never".
const BASE: f32 = 100.;

/// A corpus, and the part of each excerpt's worth that no question changes.
pub struct Index {
    pub corpus: Corpus,
    priors: Vec<f32>,
}

impl Index {
    pub fn new(corpus: Corpus) -> Self {
        let count = corpus.excerpts.len();
        let max_rarity = (count as f32 + 2.).ln();
        let mut met = vec![false; corpus.rarity.len()];
        let prior = |at: usize| {
            let (excerpt, item, passage) = (corpus.excerpts[at], corpus.item_of(at), corpus.passage(at));
            if excerpt.repeated {
                return f32::NEG_INFINITY;
            }
            let (mut rarest, mut new_terms) = (0f32, 0u32);
            for term in corpus.terms(at).iter().map(|&term| term as usize) {
                rarest = rarest.max(corpus.rarity[term]);
                new_terms += u32::from(!met[term]);
                met[term] |= !item.outdated;
            }
            let source = match item.kind() {
                Kind::User => FROM_USER,
                Kind::Call => FROM_CALL,
                _ => 0.,
            };
            let length = passage.bytes.len() as f32;
            BASE + source
                + RAREST_TERM * rarest / max_rarity
                + NEW_TERMS * (1. + new_terms as f32).ln()
                + PROSE * passage.prose
                + ITEM_LENGTH * (corpus.span(excerpt.item).len() as f32).ln()
                + AGE * ((count - at) as f32 + AGE_OFFSET).ln()
                + if item.outdated { OUTDATED } else { 0. }
                + LENGTH_POWER * length.ln()
                - (length + OVERHEAD_BYTES).ln()
        };
        Self { priors: (0..count).map(prior).collect(), corpus }
    }

    /// The `count` excerpts that are worth most among those `admitted`, best first.
    pub fn ranked(&self, matches: &Matches, count: usize, admitted: impl Fn(usize) -> bool) -> Vec<usize> {
        let own = |at: usize| matches.own.get(at).copied().unwrap_or(0.);
        let worth = |at: usize| {
            self.priors[at]
                + OWN_MATCH * own(at)
                + NEIGHBOUR_MATCH * own(at.wrapping_sub(1)).max(own(at + 1))
                + SURROUNDINGS_MATCH * matches.surroundings[at]
                + CALL_MATCH * matches.call[self.corpus.excerpts[at].item]
        };
        let all: Vec<f32> = (0..self.priors.len()).map(|at| if admitted(at) { worth(at) } else { 0. }).collect();
        let candidates = best(&all, count);
        let feedback = matches.feedback(&self.corpus, &candidates);
        let adjusted: Vec<f32> =
            candidates.iter().zip(feedback).map(|(&at, feedback)| all[at] + FEEDBACK_MATCH * feedback).collect();
        best(&adjusted, count).into_iter().map(|index| candidates[index]).collect()
    }
}

//! What each excerpt is worth: the odds that it holds the answer, for each character that it costs.
//!
//! The odds are a log-linear model. Its weights were fitted to questions with known answers and rounded;
//! docs/performance.md gives what each part contributes.

use super::corpus::{Corpus, Excerpt};
use super::entry::Kind;
use super::matching::Matches;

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

/// Zero for text that stands again later.
pub fn worth(corpus: &Corpus, matches: &Matches) -> Vec<f32> {
    let count = corpus.excerpts.len();
    let max_rarity = (count as f32 + 2.).ln();
    let mut met = vec![false; matches.rarity.len()];
    let worth = |(at, excerpt): (usize, &Excerpt)| {
        if excerpt.repeated {
            return 0.;
        }
        let item = &corpus.items[excerpt.item];
        let (mut rarest, mut new_terms) = (0f32, 0u32);
        for term in excerpt.terms.iter().map(|&term| term as usize) {
            rarest = rarest.max(matches.rarity[term]);
            new_terms += u32::from(!met[term]);
            met[term] |= !item.outdated;
        }
        let own = |at: usize| matches.own.get(at).copied().unwrap_or(0.);
        let source = match item.kind() {
            Kind::User => FROM_USER,
            Kind::Call => FROM_CALL,
            _ => 0.,
        };
        let length = excerpt.text.len() as f32;
        let log_odds = OWN_MATCH * own(at)
            + NEIGHBOUR_MATCH * own(at.wrapping_sub(1)).max(own(at + 1))
            + SURROUNDINGS_MATCH * matches.surroundings[at]
            + CALL_MATCH * matches.call[at]
            + FEEDBACK_MATCH * matches.feedback[at]
            + RAREST_TERM * rarest / max_rarity
            + NEW_TERMS * (1. + new_terms as f32).ln()
            + ITEM_LENGTH * (corpus.span(excerpt.item).len() as f32).ln()
            + AGE * ((count - at) as f32 + AGE_OFFSET).ln()
            + PROSE * excerpt.prose
            + LENGTH_POWER * length.ln()
            + source
            + if item.outdated { OUTDATED } else { 0. };
        log_odds.exp() / (length + OVERHEAD_BYTES)
    };
    corpus.excerpts.iter().enumerate().map(worth).collect()
}

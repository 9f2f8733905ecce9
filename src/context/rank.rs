//! What each excerpt is worth to a snapshot: the odds that it holds the answer, for each character that it costs.
//!
//! The odds are a log-linear model. Its weights were fitted to model-labelled questions with known answers, and
//! rounded. Leaving out any one part lost answers: most for age, the call and the surroundings, and fewest for
//! prose, feedback, the speaker and an item's length. What it still misses is paraphrase, which is for a search to find.

use super::corpus::Corpus;
use super::entry::Kind;
use super::matching::{Matches, best};
use super::versions::Version;

const OWN_MATCH: f32 = 2.6;
/// An answer often stands just beside the words that a question shares with it, or further into their topic.
const NEIGHBOUR_MATCH: f32 = 1.7;
const SURROUNDINGS_MATCH: f32 = 2.8;
/// A question names a file or a command, which the text that came from it does not repeat.
const CALL_MATCH: f32 = 2.;
const FEEDBACK_MATCH: f32 = 0.5;
/// Paraphrases match nothing, so text that states something specific, for the first time, gets spare budget.
const RAREST_TERM: f32 = 2.4;
const NEW_TERMS: f32 = 0.55;
const PROSE: f32 = 0.5;
const FROM_USER: f32 = 1.1;
const FROM_CALL: f32 = -0.3;
/// Any one line of a long result is less likely to be asked about than a line of a short one.
const ITEM_LENGTH: f32 = -0.2;
const AGE: f32 = -0.55;
/// Not fitted: enough for the newer version of a file to win over an equal match in an older one.
const OLDER_VERSION: f32 = -1.5;
/// Odds grow more slowly than length, so of two equal matches the shorter is worth more.
const LENGTH_POWER: f32 = 0.75;
/// About what the gap marks around an excerpt cost.
const OVERHEAD_BYTES: f32 = 20.;
/// The newest few excerpts are all about equally recent.
const AGE_OFFSET: f32 = 20.;
/// Added to the logarithm of a worth, to keep it above the zero that means "never".
const BASE: f32 = 100.;
/// While a corpus grows by less than this part, the rarity of its terms moves too little to weigh its text again.
const GROWTH_BEFORE_REWEIGHING: f32 = 0.05;

/// The part of each excerpt's worth that no question changes.
#[derive(Default)]
pub struct Priors {
    /// What its own text gives it.
    of_text: Vec<f32>,
    /// That, and what its place in the conversation gives it.
    total: Vec<f32>,
    /// For each term, whether an excerpt so far has it.
    is_met: Vec<bool>,
    /// How many excerpts there were when all were last weighed.
    weighed_at: usize,
}

impl Priors {
    /// Follows a corpus whose first `kept` excerpts are as they were.
    pub fn update(&mut self, corpus: &Corpus, kept: usize) {
        let count = corpus.excerpts.len();
        if kept < self.of_text.len() || count as f32 > self.weighed_at as f32 * (1. + GROWTH_BEFORE_REWEIGHING) {
            *self = Self { weighed_at: count, ..Self::default() };
        }
        self.is_met.resize(corpus.rarity.len(), false);
        for at in self.of_text.len()..count {
            let worth = if corpus.excerpts[at].is_filler() { f32::NEG_INFINITY } else { self.weigh_text(corpus, at) };
            self.of_text.push(worth);
        }
        self.total = (0..count).map(|at| self.of_text[at] + weigh_place(corpus, at)).collect();
    }

    fn weigh_text(&mut self, corpus: &Corpus, at: usize) -> f32 {
        let (item, passage) = (corpus.item_of(at), corpus.passage(at));
        let mut rarest = 0f32;
        let mut new_terms = 0u32;
        for term in corpus.terms(at).iter().map(|&term| term as usize) {
            rarest = rarest.max(corpus.rarity[term]);
            new_terms += u32::from(!self.is_met[term]);
            self.is_met[term] |= item.version != Version::Older;
        }
        let speaker = match item.kind() {
            Kind::User => FROM_USER,
            Kind::Call | Kind::OldText => FROM_CALL,
            _ => 0.,
        };
        let max_rarity = (corpus.excerpts.len() as f32 + 2.).ln();
        let length = passage.bytes().len() as f32;
        BASE + speaker
            + RAREST_TERM * rarest / max_rarity
            + NEW_TERMS * (1. + new_terms as f32).ln()
            + PROSE * passage.prose
            + ITEM_LENGTH * (corpus.span(corpus.excerpts[at].item()).len() as f32).ln()
            + LENGTH_POWER * length.ln()
            - (length + OVERHEAD_BYTES).ln()
    }

    /// The `count` excerpts that are worth most among those `admitted`, best first.
    pub fn ranked(
        &self,
        corpus: &Corpus,
        matches: &Matches,
        count: usize,
        admitted: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let own = |at: usize| matches.own.get(at).copied().unwrap_or(0.);
        let worth = |at: usize| {
            self.total[at]
                + OWN_MATCH * own(at)
                + NEIGHBOUR_MATCH * own(at.wrapping_sub(1)).max(own(at + 1))
                + SURROUNDINGS_MATCH * matches.surroundings[at]
                + CALL_MATCH * matches.call[corpus.excerpts[at].item()]
        };
        let all: Vec<f32> = (0..self.total.len()).map(|at| if admitted(at) { worth(at) } else { 0. }).collect();
        let candidates = best(&all, count);
        let feedback = matches.feedback(corpus, &candidates);
        let adjusted: Vec<f32> =
            candidates.iter().zip(feedback).map(|(&at, feedback)| all[at] + FEEDBACK_MATCH * feedback).collect();
        best(&adjusted, count).into_iter().map(|index| candidates[index]).collect()
    }
}

fn weigh_place(corpus: &Corpus, at: usize) -> f32 {
    if corpus.excerpts[at].is_repeated {
        return f32::NEG_INFINITY;
    }
    let version = if corpus.item_of(at).version == Version::Older { OLDER_VERSION } else { 0. };
    version + AGE * ((corpus.excerpts.len() - at) as f32 + AGE_OFFSET).ln()
}

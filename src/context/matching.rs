//! How well each excerpt matches a question's words, each word counting by how rare it is in the conversation.

use super::corpus::Corpus;
use super::terms::{Term, Vocabulary};

/// English function words. They fill questions but are rare in code, where rarity would pass for meaning.
const FUNCTION_WORDS: &str = "a about again am an and any are as at be been but by can could did didn do does doesn \
    don for from had has have how i if in into is isn it its just me much many my of on or our s should so some t \
    than that the their them then there these they this those to up us was we were what when where which who why \
    will with would you your";
/// A CJK word yields about three terms where a spaced one yields one.
const PAIR_WEIGHT: f32 = 0.3;
/// A follow-up's own words matter more than those of the turn before it.
const THREAD_WEIGHT: f32 = 0.3;
/// The stretch of conversation that counts as an excerpt's surroundings. A topic is named before its details.
const BEFORE: usize = 8;
const AFTER: usize = 4;
const FEEDBACK_HITS: usize = 15;
const FEEDBACK_TERMS: usize = 30;

/// Each list has an entry for each excerpt, from 0 to 1 for the best.
pub struct Matches {
    pub own: Vec<f32>,
    /// How much of the question the surroundings cover between them.
    pub surroundings: Vec<f32>,
    /// How well the call that it came from matches: a path, a command.
    pub call: Vec<f32>,
    /// How well it matches the best hits' own words for what the question paraphrases.
    pub feedback: Vec<f32>,
    /// For each term, its inverse document frequency.
    pub rarity: Vec<f32>,
}

/// The question's terms as bits, so that the terms of a stretch are an `or` of its excerpts'.
struct Wanted {
    bit_of: Vec<u64>,
    weights: Vec<f32>,
}

impl Wanted {
    /// The rarest terms of each text in turn, for as long as there are bits.
    fn new(texts: [(Vec<Term>, f32); 2], rarity: &[f32]) -> Self {
        let mut wanted = Self { bit_of: vec![0; rarity.len()], weights: Vec::new() };
        for (mut terms, weight) in texts {
            terms.sort_by(|&a, &b| rarity[b as usize].total_cmp(&rarity[a as usize]));
            for term in terms.into_iter().map(|term| term as usize).filter(|&term| rarity[term] > 0.) {
                if wanted.bit_of[term] == 0 && wanted.weights.len() < u64::BITS as usize {
                    wanted.bit_of[term] = 1 << wanted.weights.len();
                    wanted.weights.push(weight * rarity[term]);
                }
            }
        }
        wanted
    }

    fn among(&self, terms: &[Term]) -> u64 {
        terms.iter().fold(0, |bits, &term| bits | self.bit_of[term as usize])
    }

    fn weigh(&self, bits: u64) -> f32 {
        let without_lowest = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
        without_lowest.take_while(|&bits| bits != 0).map(|bits| self.weights[bits.trailing_zeros() as usize]).sum()
    }
}

impl Matches {
    pub fn new(corpus: &Corpus, question: &str, thread: &str, vocabulary: &mut Vocabulary) -> Self {
        let [asked, thread, function_words] = [question, thread, FUNCTION_WORDS].map(|text| {
            let mut terms = Vec::new();
            vocabulary.terms(text, &mut terms);
            terms
        });
        let mut rarity = rarity(corpus, vocabulary.size());
        function_words.into_iter().for_each(|term| rarity[term as usize] = 0.);
        vocabulary.pair_terms().for_each(|term| rarity[term as usize] *= PAIR_WEIGHT);

        let wanted = Wanted::new([(asked, 1.), (thread, THREAD_WEIGHT)], &rarity);
        let found: Vec<u64> = corpus.excerpts.iter().map(|excerpt| wanted.among(excerpt.terms)).collect();
        let around = |at: usize| {
            found[at.saturating_sub(BEFORE)..found.len().min(at + AFTER + 1)].iter().fold(0, |all, bits| all | bits)
        };
        let calls: Vec<f32> = corpus.items.iter().map(|item| wanted.weigh(wanted.among(item.call_terms()))).collect();
        let own = scaled(
            corpus
                .excerpts
                .iter()
                .zip(&found)
                .map(|(excerpt, &bits)| wanted.weigh(if excerpt.repeated { 0 } else { bits })),
        );
        Self {
            surroundings: scaled((0..found.len()).map(|at| wanted.weigh(around(at)))),
            call: scaled(corpus.excerpts.iter().map(|excerpt| calls[excerpt.item])),
            feedback: feedback(corpus, &own, &rarity, &wanted),
            own,
            rarity,
        }
    }
}

/// Zero for a term that no excerpt has.
fn rarity(corpus: &Corpus, terms: usize) -> Vec<f32> {
    let mut counts = vec![0u32; terms];
    let mut total = 1.;
    for excerpt in corpus.excerpts.iter().filter(|excerpt| !excerpt.repeated) {
        excerpt.terms.iter().for_each(|&term| counts[term as usize] += 1);
        total += 1.;
    }
    counts.into_iter().map(|count| if count == 0 { 0. } else { (total / (count as f32 + 0.5)).ln() }).collect()
}

fn feedback(corpus: &Corpus, own: &[f32], rarity: &[f32], wanted: &Wanted) -> Vec<f32> {
    let mut shared = vec![0.; rarity.len()];
    for hit in best(own, FEEDBACK_HITS) {
        let unasked =
            corpus.excerpts[hit].terms.iter().map(|&term| term as usize).filter(|&term| wanted.bit_of[term] == 0);
        unasked.for_each(|term| shared[term] += own[hit] * rarity[term]);
    }
    let mut weights = vec![0.; rarity.len()];
    best(&shared, FEEDBACK_TERMS).into_iter().for_each(|term| weights[term] = shared[term]);
    scaled(corpus.excerpts.iter().map(|excerpt| excerpt.terms.iter().map(|&term| weights[term as usize]).sum()))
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

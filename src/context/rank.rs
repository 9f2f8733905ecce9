//! Scores each excerpt for a question.

use super::corpus::Corpus;
use super::entry::Kind;
use super::terms::{Term, Vocabulary};
use super::tune;

/// English function words. They fill questions but are rare in code, where rarity would pass for meaning.
const FUNCTION_WORDS: &str = "a about again am an and any are as at be been but by can could did didn do does doesn don for from \
    had has have how i if in into is isn it its just me much many my of on or our s should so some t than that the their them then there \
    these they this those to up us was we were what when where which who why will with would you your";

pub struct Ranking {
    /// How well each excerpt matches the question, from 0 to about 1.
    pub relevance: Vec<f32>,
    /// How much each term says: its inverse document frequency.
    pub rarity: Vec<f32>,
}

pub fn rank(corpus: &Corpus, question: &str, thread: &str, vocabulary: &mut Vocabulary) -> Ranking {
    let mut terms_of = |text: &str| {
        let mut terms = Vec::new();
        vocabulary.terms(text, &mut terms);
        terms
    };
    let (asked, thread, function_words) = (terms_of(question), terms_of(thread), terms_of(FUNCTION_WORDS));
    let mut rarity = rarity(corpus, vocabulary.size());
    for term in function_words {
        rarity[term as usize] *= tune("STOP", 0.);
    }

    let mut weights = vec![0.; rarity.len()];
    for (terms, weight) in [(&thread, 0.3), (&asked, 1.)] {
        for &term in terms {
            weights[term as usize] = weight * rarity[term as usize];
        }
    }
    let mut relevance = matches(corpus, &weights);
    let feedback = matches(corpus, &feedback_weights(corpus, &relevance, &rarity, &asked));
    let fb = tune("FB", 0.25);
    relevance.iter_mut().zip(feedback).for_each(|(score, extra)| *score += fb * extra);
    Ranking { relevance: with_surroundings(corpus, &relevance, &weights), rarity }
}

fn rarity(corpus: &Corpus, terms: usize) -> Vec<f32> {
    let mut counts = vec![0u32; terms];
    let mut total = 0.;
    for excerpt in corpus.excerpts.iter().filter(|excerpt| !excerpt.repeated) {
        excerpt.terms.iter().for_each(|&term| counts[term as usize] += 1);
        total += 1.;
    }
    counts.into_iter().map(|count| ((total + 1.) / (count as f32 + 0.5)).ln()).collect()
}

/// BM25 for passages too short for a term's count to matter, scaled so that the best scores 1.
fn matches(corpus: &Corpus, weights: &[f32]) -> Vec<f32> {
    let b = tune("B", 0.2);
    let score = |terms: &[Term]| {
        let sum: f32 = terms.iter().map(|&term| weights[term as usize]).sum();
        sum / (1. - b + b * terms.len() as f32 / 30.)
    };
    normalised(corpus.excerpts.iter().map(|excerpt| if excerpt.repeated { 0. } else { score(excerpt.terms) }).collect())
}

fn normalised(mut scores: Vec<f32>) -> Vec<f32> {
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

/// Terms that the best hits share: the conversation's own words for what the question paraphrases.
fn feedback_weights(corpus: &Corpus, relevance: &[f32], rarity: &[f32], asked: &[Term]) -> Vec<f32> {
    let mut shared = vec![0.; rarity.len()];
    for hit in best(relevance, tune("FBD", 10.) as usize) {
        corpus.excerpts[hit]
            .terms
            .iter()
            .for_each(|&term| shared[term as usize] += relevance[hit] * rarity[term as usize]);
    }
    asked.iter().for_each(|&term| shared[term as usize] = 0.);
    let mut weights = vec![0.; rarity.len()];
    best(&shared, tune("FBT", 20.) as usize).into_iter().for_each(|term| weights[term] = shared[term]);
    weights
}

/// An answer often stands next to the words asked about, or in the file or command that they name.
fn with_surroundings(corpus: &Corpus, own: &[f32], weights: &[f32]) -> Vec<f32> {
    let mut counted_for = vec![usize::MAX; weights.len()];
    let (mut whole, mut named) = (Vec::new(), Vec::new());
    let (nb, wh, nm, lb) = (tune("NB", 0.3), tune("WH", 0.3), tune("NM", 0.2), tune("LB", 0.1));
    for (index, item) in corpus.items.iter().enumerate() {
        let mut sum = 0.;
        for &term in corpus.excerpts[corpus.span(index)].iter().flat_map(|excerpt| excerpt.terms) {
            if weights[term as usize] > 0. && std::mem::replace(&mut counted_for[term as usize], index) != index {
                sum += weights[term as usize];
            }
        }
        whole.push(sum / (1. + lb * (corpus.span(index).len() as f32).ln()));
        let call = item.call.or(Some(item.block).filter(|_| item.kind() == Kind::Call));
        let opening =
            call.and_then(|call| call.passages.get()).and_then(|passages| Some(passages.terms(passages.list.first()?)));
        named.push(opening.unwrap_or_default().iter().map(|&term| weights[term as usize]).sum());
    }
    let (whole, named) = (normalised(whole), normalised(named));
    let xn = tune("XN", 1.);
    let score = |(index, excerpt): (usize, &super::corpus::Excerpt)| {
        let near = |other: usize| match corpus.excerpts.get(other) {
            Some(neighbour) if neighbour.item == excerpt.item => own[other],
            Some(_) => xn * own[other],
            None => 0.,
        };
        own[index]
            + nb * near(index.wrapping_sub(1)).max(near(index + 1))
            + wh * whole[excerpt.item]
            + nm * named[excerpt.item]
    };
    normalised(corpus.excerpts.iter().enumerate().map(score).collect())
}

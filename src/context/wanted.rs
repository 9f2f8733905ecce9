//! The terms that a question or a search asks for, each counting by how rare it is in the conversation.

use super::corpus::Corpus;
use super::terms::Term;

/// Some of the wanted terms, a bit for each, so that the terms of a stretch are an `or` of its excerpts'.
pub type TermBits = u64;

pub struct Wanted {
    /// For each term its bit, or 0, which stands for every term that is not wanted. Bytes keep the table in the
    /// processor's cache.
    bit_of: Vec<u8>,
    /// For each bit.
    weights: Vec<f32>,
}

impl Wanted {
    /// The rarest terms of each text in turn, times that text's weight, for as long as there are bits.
    pub fn new(corpus: &mut Corpus, texts: &[(&str, f32)]) -> Self {
        let mut wanted = Self { bit_of: vec![0; corpus.rarity.len()], weights: vec![0.] };
        for &(text, weight) in texts {
            let mut terms = corpus.terms_of(text);
            let rarity = |term: Term| corpus.rarity.get(term as usize).copied().unwrap_or(0.);
            terms.retain(|&term| rarity(term) > 0. && !wanted.has(term));
            terms.sort_by(|&a, &b| rarity(b).total_cmp(&rarity(a)));
            for term in terms.into_iter().take(TermBits::BITS as usize - wanted.weights.len()) {
                wanted.bit_of[term as usize] = wanted.weights.len() as u8;
                wanted.weights.push(weight * rarity(term));
            }
        }
        wanted
    }

    pub fn has(&self, term: Term) -> bool {
        self.bit_of[term as usize] != 0
    }

    pub fn among(&self, terms: &[Term]) -> TermBits {
        terms.iter().fold(0, |found, &term| found | 1 << self.bit_of[term as usize]) & !1
    }

    /// For each excerpt, the wanted terms in it.
    pub fn in_each(&self, corpus: &Corpus) -> Vec<TermBits> {
        let mut found = Vec::with_capacity(corpus.excerpts.len());
        found.extend(corpus.all_terms().map(|terms| self.among(terms)));
        found
    }

    pub fn weigh(&self, mut found: TermBits) -> f32 {
        let mut total = 0.;
        while found != 0 {
            total += self.weights[found.trailing_zeros() as usize];
            // Clears the lowest bit.
            found &= found - 1;
        }
        total
    }
}

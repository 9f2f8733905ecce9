//! What is not in the session yet: the reply being streamed, and the output of running tools. It differs from one
//! moment to the next, so it is a small corpus of its own and the branch's index never changes for it.

use super::Query;
use super::corpus::Corpus;
use super::matching::Matches;
use super::outline::Outline;
use super::pack::ends_and_matches;
use super::selection::Selection;
use super::shown::Shown;
use crate::base::size::Size;

pub fn corpus(query: &Query, branch: &Outline) -> Corpus {
    let mut corpus = Corpus::default();
    if !query.in_flight.is_empty() {
        corpus.update(branch.in_flight(&query.in_flight));
    }
    corpus
}

pub struct InFlight {
    corpus: Corpus,
    /// For each excerpt, how well it matches the question.
    scores: Vec<f32>,
}

impl InFlight {
    pub fn new(query: &Query, branch: &Outline) -> Self {
        let mut corpus = corpus(query, branch);
        let scores = Matches::new(&mut corpus, query).own;
        Self { corpus, scores }
    }

    /// What is not shown yet. Each item gets an equal part of `limit`, and then what the others have left.
    pub fn select(&self, limit: Size, shown: &Shown) -> Selection<'_> {
        let mut selection = Selection::scattered(&self.corpus, limit);
        let count = self.corpus.items().len();
        for room in [limit.share(1. / count as f32), limit] {
            for item in (0..count).rev() {
                let order = ends_and_matches(self.corpus.span(item), &self.scores, selection.capacity());
                selection.take(order.filter(|&at| !shown.has(&self.corpus, at)), room);
            }
        }
        selection
    }
}

//! Ranks excerpts by how well they match some words, and by nothing else: unlike in a snapshot, age and speaker play
//! no part.
//!
//! As in BM25, a word counts by its rarity, and counts less each further time that it is found. Passages are too
//! short to hold all the words of a search, so a word also counts, for less, when it stands nearby or in the call.

use std::ops::Range;

use super::corpus::Corpus;
use super::matching::best;
use super::selection::Selection;
use super::shown::Shown;
use super::wanted::{TermBits, Wanted};
use crate::base::size::Size;

/// What a word adds for being within each of three reaches of an excerpt: its call, its neighbours, its stretch. A
/// word in the excerpt itself is within all three, and adds 1 besides. Recall is level from 0.3 to 1.
const NEARBY: f32 = 0.5;
/// Excerpts on each side: about a screen of text in all.
const STRETCH: usize = 4;
/// A receipt repeats its call's path, and would otherwise match a search for that file as well as its content does.
const RECEIPT: f32 = 0.5;
/// These many of the best hits bring their neighbours along. For more of them, that crowds out other hits.
const HITS_WITH_NEIGHBOURS: usize = 2;
/// A weak match scores less than this part of the best one that is not shown yet.
const WEAK: f32 = 0.35;
/// A close match scores at least this part of the best one, whether or not that is already shown.
const CLOSE: f32 = 0.5;
/// A tenth of a snapshot, so that a follow-up stays much cheaper than a new question.
const CLOSE_MATCHES_CHARS: usize = 4_000;

pub struct Search<'a> {
    corpus: &'a Corpus,
    shown: &'a Shown,
    /// For each excerpt; zero for one that is shown already.
    pub scores: Vec<f32>,
    /// The highest score, shown or not.
    top: f32,
}

impl<'a> Search<'a> {
    pub fn new(corpus: &'a Corpus, wanted: &Wanted, shown: &'a Shown) -> Self {
        let found = wanted.in_each(corpus);
        let mut search = Self { corpus, shown, scores: vec![0.; found.len()], top: 0. };
        let mut has_new_match = false;
        for (index, item) in corpus.items().iter().enumerate() {
            let span = corpus.span(index);
            let in_call = wanted.among(corpus.call_terms(item));
            let may_be_shown = shown.may_have_part_of(item);
            for at in span.clone() {
                let is_near_match = in_call | union(&found, around(at, 1, &span)) != 0;
                if !is_near_match || corpus.excerpts[at].is_repeated {
                    continue;
                }
                let weight = if corpus.excerpts[at].is_receipt { RECEIPT } else { 1. };
                let score = weight * score(wanted, &found, at, in_call);
                search.top = search.top.max(score);
                if !may_be_shown || !shown.has(corpus, at) {
                    search.scores[at] = score;
                    has_new_match |= found[at] | in_call != 0;
                }
            }
        }
        // What merely stands beside matches that are already shown is no result.
        if !has_new_match {
            search.scores.fill(0.);
        }
        search
    }

    /// Fills the selection, first with what has the words just as they were given, and leaves out what is weak.
    pub fn take_best(&self, words: &str, selection: &mut Selection) {
        let phrase = words.trim_matches(['"', '\'', ' ']).to_lowercase();
        let mut hits = best(&self.scores, selection.capacity());
        let least = hits.first().map_or(0., |&hit| WEAK * self.scores[hit]);
        let is_exact = |hit: usize| self.corpus.text(hit).to_lowercase().contains(&phrase);
        hits.retain(|&hit| self.scores[hit] >= least || is_exact(hit));
        hits.sort_by_cached_key(|&hit| !is_exact(hit));
        selection.take(self.with_neighbours(hits), selection.limit);
    }

    pub fn take_close_matches(&self, selection: &mut Selection) {
        let mut hits = best(&self.scores, selection.capacity());
        hits.retain(|&hit| self.scores[hit] >= CLOSE * self.top);
        selection.take(self.with_neighbours(hits), Size::limit(CLOSE_MATCHES_CHARS, usize::MAX));
    }

    fn with_neighbours(&self, hits: Vec<usize>) -> Vec<usize> {
        let mut order = Vec::new();
        for (rank, hit) in hits.into_iter().enumerate() {
            order.push(hit);
            if rank < HITS_WITH_NEIGHBOURS {
                let span = self.corpus.span(self.corpus.excerpts[hit].item());
                order.extend(around(hit, 1, &span).rev().filter(|&at| !self.shown.has(self.corpus, at)));
            }
        }
        order
    }
}

/// Neighbours and stretches run on across items, since a reply need not repeat the words that it answers.
fn score(wanted: &Wanted, found: &[TermBits], at: usize, in_call: TermBits) -> f32 {
    let within = |reach| union(found, around(at, reach, &(0..found.len())));
    let nearby = [found[at] | in_call, within(1), within(STRETCH) | in_call];
    wanted.weigh(found[at]) + NEARBY * nearby.into_iter().map(|words| wanted.weigh(words)).sum::<f32>()
}

/// `at` and `reach` excerpts on each side, as far as `bounds` allow.
fn around(at: usize, reach: usize, bounds: &Range<usize>) -> Range<usize> {
    at.saturating_sub(reach).max(bounds.start)..(at + reach + 1).min(bounds.end)
}

fn union(found: &[TermBits], range: Range<usize>) -> TermBits {
    found[range].iter().fold(0, |all, one| all | one)
}

//! Spends the budget: first on what is always shown, then on the shares, then on what is worth most.

use super::corpus::Corpus;
use super::entry::Kind;
use super::matching::{Matches, best};
use super::outline::{Age, Item};
use super::rank::Index;
use super::selection::Selection;
use super::size::Size;

// Parts of the budget. What one does not use is left for the rest.
const LATEST_MESSAGE: f32 = 0.12;
const LATEST_CALL: f32 = 0.04;
const IN_FLIGHT: f32 = 0.25;
/// The last result is whole if the selection is then no fuller than this, and otherwise gets the smaller part.
const LAST_RESULT_WHOLE: f32 = 0.9;
const LAST_RESULT_CUT: f32 = 0.25;
/// The closest matches get in whatever their age.
const BEST_MATCHES: f32 = 0.04;
const SHARES: [(Kind, f32); 6] = [
    (Kind::Instructions, 0.1),
    (Kind::Summary, 0.15),
    (Kind::User, 0.05),
    (Kind::BranchSummary, 0.05),
    (Kind::Shell, 0.04),
    (Kind::Extension, 0.04),
];
const NEWEST: f32 = 0.04;
/// After a prefix: what happened since, and then compacted history.
const SINCE_PREFIX: f32 = 0.6;
const RECALLED: f32 = 0.3;
/// Compacted history follows a prefix only where it matches at least this well, the best match being 1.
const MIN_RECALLED_MATCH: f32 = 0.5;
/// Few excerpts are shorter, so a budget holds at most one for each this many characters.
const MIN_EXCERPT_CHARS: usize = 20;

pub struct Packer<'a> {
    index: &'a Index,
    corpus: &'a Corpus,
    matches: Matches,
    selection: Selection<'a>,
}

impl<'a> Packer<'a> {
    pub fn new(index: &'a Index, matches: Matches, limit: Size) -> Self {
        Self { index, corpus: &index.corpus, matches, selection: Selection::new(&index.corpus, limit) }
    }

    /// A snapshot that stands alone.
    pub fn snapshot(mut self) -> String {
        let corpus = self.corpus;
        self.latest(0);
        let hits = best(&self.matches.own, (self.capacity() as f32 * BEST_MATCHES) as usize);
        self.take(hits.into_iter().filter(|&hit| !corpus.item_of(hit).outdated), BEST_MATCHES);
        for (kind, share) in SHARES {
            self.share_of(kind, share);
        }
        self.newest(0, NEWEST);
        self.take(self.index.ranked(&self.matches, self.capacity(), |_| true), 1.);
        self.newest(0, 1.);
        self.selection.write()
    }

    /// What a prefix that ends before entry `from` lacks: what happened since, and compacted history that matches.
    pub fn supplement(mut self, from: usize) -> String {
        self.latest(from);
        self.newest(from, SINCE_PREFIX);
        let (corpus, own) = (self.corpus, &self.matches.own);
        let is_recalled = |at: usize| {
            let near = &own[at.saturating_sub(1)..own.len().min(at + 2)];
            corpus.item_of(at).age == Age::Earlier && near.iter().any(|&score| score >= MIN_RECALLED_MATCH)
        };
        self.take(self.index.ranked(&self.matches, self.capacity(), is_recalled), RECALLED);
        self.selection.write()
    }

    /// The latest exchange, what is in flight, and the last tool result.
    fn latest(&mut self, from: usize) {
        let items = &self.corpus.items;
        let last = |kind| {
            items.iter().rposition(|item: &Item| item.kind() == kind && item.age != Age::InFlight && item.entry >= from)
        };
        for (kind, share) in
            [(Kind::User, LATEST_MESSAGE), (Kind::Assistant, LATEST_MESSAGE), (Kind::Call, LATEST_CALL)]
        {
            if let Some(item) = last(kind) {
                self.ends_and_matches(item, share);
            }
        }
        let in_flight = items.iter().rev().take_while(|item| item.age == Age::InFlight).count();
        for item in items.len() - in_flight..items.len() {
            self.ends_and_matches(item, IN_FLIGHT / in_flight as f32);
        }
        if let Some(result) = last(Kind::Result) {
            let fits =
                (self.selection.used + items[result].block.size).fits(self.selection.limit.share(LAST_RESULT_WHOLE));
            self.ends_and_matches(result, if fits { 1. } else { LAST_RESULT_CUT });
        }
    }

    /// One item: whole if it fits in `share`, else its tail, its head and its best matches in turn.
    fn ends_and_matches(&mut self, item: usize, share: f32) {
        let span = self.corpus.span(item);
        let mut hits = best(&self.matches.own[span.clone()], self.capacity()).into_iter().map(|hit| span.start + hit);
        let turns = span.clone().zip(span.clone().rev()).flat_map(|(head, tail)| [Some(tail), Some(head), hits.next()]);
        self.take(turns.flatten(), share);
    }

    /// Openings before continuations, so that every item of the kind gets a word in. The first item, which for
    /// requests states the task, leads; then newer before older.
    fn share_of(&mut self, kind: Kind, share: f32) {
        let corpus = self.corpus;
        let is_wanted = |item: &Item| item.kind() == kind && (kind != Kind::Summary || item.age == Age::Current);
        let mut items: Vec<usize> =
            (0..corpus.items.len()).rev().filter(|&index| is_wanted(&corpus.items[index])).collect();
        let first = items.pop();
        let mut excerpts: Vec<_> =
            first.into_iter().chain(items).flat_map(|item| corpus.span(item).enumerate()).collect();
        excerpts.sort_by_key(|&(depth, _)| depth);
        self.take(excerpts.into_iter().map(|(_, at)| at).filter(|&at| !corpus.excerpts[at].repeated), share);
    }

    fn newest(&mut self, from: usize, share: f32) {
        let corpus = self.corpus;
        let since = (0..corpus.excerpts.len()).rev().take_while(|&at| corpus.item_of(at).entry >= from);
        self.take(since.filter(|&at| !corpus.excerpts[at].repeated), share);
    }

    /// Takes excerpts in order until `share` of the budget is spent or one does not fit.
    fn take(&mut self, excerpts: impl IntoIterator<Item = usize>, share: f32) {
        let stop = self.selection.used + self.selection.limit.share(share);
        for excerpt in excerpts {
            if !self.selection.used.fits(stop) || !self.selection.add(excerpt) {
                break;
            }
        }
    }

    fn capacity(&self) -> usize {
        self.selection.limit.chars / MIN_EXCERPT_CHARS
    }
}

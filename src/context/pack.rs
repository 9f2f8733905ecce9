//! Spends the budget for the branch: first on what is always shown, then on the shares, then on what is worth most.

use std::ops::Range;

use super::corpus::Corpus;
use super::entry::{Kind, Operation};
use super::index::Index;
use super::matching::{Matches, best};
use super::outline::{Age, Item};
use super::search::Search;
use super::selection::Selection;
use super::versions::Version;
use crate::base::size::Size;

// Parts of the budget. What one does not use is left for the rest.
/// The newest item of each of these kinds is what "that" in a question most often points to.
const LATEST: [(Kind, f32); 3] = [(Kind::User, 0.12), (Kind::Assistant, 0.12), (Kind::Call, 0.04)];
/// The last result is whole if the selection is then no fuller than this, and otherwise gets the smaller part.
const LAST_RESULT_WHOLE: f32 = 0.9;
const LAST_RESULT_CUT: f32 = 0.25;
/// The closest matches get in whatever their age.
const BEST_MATCHES: f32 = 0.04;
/// These set the scene for any question, so they need no match.
const SHARES: [(Kind, f32); 6] = [
    (Kind::Instructions, 0.1),
    (Kind::Summary, 0.15),
    (Kind::User, 0.05),
    (Kind::BranchSummary, 0.05),
    (Kind::Shell, 0.04),
    (Kind::Extension, 0.04),
];
const NEWEST: f32 = 0.04;
/// After a prefix or an earlier context: what happened since, and then older text that matches.
const SINCE: f32 = 0.6;
const RECALLED: f32 = 0.3;
/// Compacted history follows a prefix only where it matches at least this well, the best match being 1.
const MIN_RECALLED_MATCH: f32 = 0.5;
/// A line or two. A result follows its call within so many items, even in a batch of calls.
const SHORT_RESULT_CHARS: usize = 160;
const ITEMS_TO_A_RESULT: usize = 12;

/// For a snapshot that stands alone.
pub fn snapshot<'a>(index: &'a Index, matches: &Matches, limit: Size) -> Selection<'a> {
    let corpus = &index.corpus;
    let mut packer = Packer::new(corpus, &matches.own, limit);
    let capacity = packer.selection.capacity();
    packer.latest(0);
    let hits = best(&matches.own, (capacity as f32 * BEST_MATCHES) as usize);
    packer.take(hits.into_iter().filter(|&hit| corpus.item_of(hit).version != Version::Older), BEST_MATCHES);
    for (kind, share) in SHARES {
        packer.share_of(kind, share);
    }
    packer.newest(0, NEWEST);
    packer.take(index.priors.ranked(corpus, matches, capacity, |_| true), 1.);
    packer.newest(0, 1.);
    // Receipts come last, and only keep a conversation that fits from having gaps.
    packer.take((0..corpus.excerpts.len()).rev().filter(|&at| corpus.excerpts[at].is_receipt), 1.);
    packer.selection
}

/// What a prefix of `count` entries lacks: what happened since, and compacted history that matches.
pub fn supplement<'a>(index: &'a Index, matches: &Matches, count: usize, limit: Size) -> Selection<'a> {
    let corpus = &index.corpus;
    let mut packer = Packer::new(corpus, &matches.own, limit);
    packer.since(count);
    let is_recalled = |at: usize| {
        let near = &matches.own[at.saturating_sub(1)..matches.own.len().min(at + 2)];
        corpus.item_of(at).age == Age::Earlier && near.iter().any(|&score| score >= MIN_RECALLED_MATCH)
    };
    packer.take(index.priors.ranked(corpus, matches, packer.selection.capacity(), is_recalled), RECALLED);
    packer.selection
}

/// What happened after the first `count` entries, and the close matches of a search.
pub fn update<'a>(corpus: &'a Corpus, search: &Search, count: usize, limit: Size) -> Selection<'a> {
    let mut packer = Packer::new(corpus, &search.scores, limit);
    packer.since(count);
    search.take_close_matches(&mut packer.selection);
    packer.newest(count, 1.);
    packer.selection
}

struct Packer<'a, 'b> {
    corpus: &'a Corpus,
    /// For each excerpt, how well it matches the question.
    scores: &'b [f32],
    selection: Selection<'a>,
}

impl<'a, 'b> Packer<'a, 'b> {
    fn new(corpus: &'a Corpus, scores: &'b [f32], limit: Size) -> Self {
        Self { corpus, scores, selection: Selection::continuous(corpus, limit) }
    }

    fn since(&mut self, count: usize) {
        self.latest(count);
        self.newest(count, SINCE);
    }

    /// The latest exchange and the last tool result, if they come after the first `count` entries.
    fn latest(&mut self, count: usize) {
        let items = self.corpus.items();
        let last = |kind| items.iter().rposition(|item| item.kind() == kind).filter(|&at| items[at].is_after(count));
        for (kind, share) in LATEST {
            if let Some(item) = last(kind) {
                self.ends_and_matches(item, share);
            }
        }
        if let Some(result) = last(Kind::Result) {
            let with_result = self.selection.used + items[result].block.size;
            let fits = with_result.fits(self.selection.limit.share(LAST_RESULT_WHOLE));
            self.ends_and_matches(result, if fits { 1. } else { LAST_RESULT_CUT });
        }
    }

    fn ends_and_matches(&mut self, item: usize, share: f32) {
        let order = ends_and_matches(self.corpus.span(item), self.scores, self.selection.capacity());
        self.take(order, share);
    }

    /// The first item of the kind, which for requests states the task, leads; then newer before older.
    fn share_of(&mut self, kind: Kind, share: f32) {
        let items = self.corpus.items();
        let is_wanted = |item: &Item| item.kind() == kind && (kind != Kind::Summary || item.age == Age::Current);
        let mut wanted = (0..items.len()).filter(|&index| is_wanted(&items[index]));
        let first = wanted.next();
        self.openings_first(first.into_iter().chain(wanted.rev()), share);
    }

    /// Openings before continuations, so that every item gets a word in.
    fn openings_first(&mut self, items: impl Iterator<Item = usize>, share: f32) {
        let corpus = self.corpus;
        let mut excerpts: Vec<(usize, usize)> = items.flat_map(|item| corpus.span(item).enumerate()).collect();
        excerpts.sort_by_key(|&(depth, _)| depth);
        self.take(excerpts.into_iter().map(|(_, at)| at).filter(|&at| !corpus.excerpts[at].is_repeated), share);
    }

    /// Backwards from the end, as far as the first `count` entries.
    fn newest(&mut self, count: usize, share: f32) {
        let corpus = self.corpus;
        let since = (0..corpus.excerpts.len()).rev().take_while(|&at| corpus.item_of(at).is_after(count));
        self.take(since.filter(|&at| !corpus.excerpts[at].is_filler()), share);
    }

    fn take(&mut self, excerpts: impl IntoIterator<Item = usize>, share: f32) {
        let corpus = self.corpus;
        let with_results = excerpts.into_iter().flat_map(|at| std::iter::once(at).chain(short_result(corpus, at)));
        self.selection.take(with_results, self.selection.limit.share(share));
    }
}

/// The result of a command, if it is so short that the command should not be shown without it.
fn short_result(corpus: &Corpus, excerpt: usize) -> Option<usize> {
    let (items, call) = (corpus.items(), corpus.excerpts[excerpt].item());
    items[call].subject().filter(|subject| items[call].kind() == Kind::Call && subject.operation == Operation::Run)?;
    let later = (call + 1..items.len()).take(ITEMS_TO_A_RESULT);
    let mut results = later.filter(|&item| items[item].call_item == Some(call) && items[item].kind() == Kind::Result);
    let result = results
        .next()
        .filter(|&item| items[item].block.size.chars <= SHORT_RESULT_CHARS && !items[item].is_receipt())?;
    corpus.span(result).next()
}

/// The order in which to take an item that may not fit: its tail, its head and up to `count` matches, in turn.
pub fn ends_and_matches(span: Range<usize>, scores: &[f32], count: usize) -> impl Iterator<Item = usize> + use<> {
    let start = span.start;
    let mut hits = best(&scores[span.clone()], count).into_iter().map(move |hit| start + hit);
    span.clone().zip(span.rev()).flat_map(move |(head, tail)| [Some(tail), Some(head), hits.next()]).flatten()
}

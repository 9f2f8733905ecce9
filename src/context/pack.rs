//! Spends the budget: first on what is always shown, then on the shares, then on what is worth most.

use std::collections::BinaryHeap;

use super::corpus::Corpus;
use super::entry::Kind;
use super::outline::{Age, Item};
use super::page::Page;
use super::rank::{Ranking, best};
use super::size::Size;
use super::tune;

pub struct Packer<'a> {
    corpus: &'a Corpus<'a>,
    ranking: Ranking,
    page: Page<'a>,
}

impl<'a> Packer<'a> {
    pub fn new(corpus: &'a Corpus<'a>, ranking: Ranking, limit: Size) -> Self {
        Self { corpus, ranking, page: Page::new(corpus, limit) }
    }

    /// A snapshot that stands alone.
    pub fn snapshot(mut self) -> String {
        self.latest(0);
        for (kind, share) in [
            (Kind::Instructions, 0.1),
            (Kind::Summary, 0.15),
            (Kind::User, tune("USER", 0.1)),
            (Kind::BranchSummary, 0.05),
            (Kind::Shell, 0.05),
            (Kind::Extension, 0.05),
        ] {
            self.share_of(kind, share);
        }
        self.newest(0, tune("RECENT", 0.08));
        self.most_valuable();
        self.newest(0, 1.);
        self.page.write()
    }

    /// What a prefix that ends before entry `from` lacks: what happened since, and compacted history that matches.
    pub fn beyond(mut self, from: usize) -> String {
        self.latest(from);
        self.newest(from, 0.6);
        let hits = best(&self.ranking.relevance, 200).into_iter();
        let corpus = self.corpus;
        let recalled =
            hits.filter(|&hit| self.ranking.relevance[hit] >= 0.5 && corpus.item_of(hit).age == Age::Earlier);
        self.take(recalled.collect::<Vec<_>>(), 0.4);
        self.page.write()
    }

    /// The latest exchange, what is in flight, and the last tool result.
    fn latest(&mut self, from: usize) {
        let items = &self.corpus.items;
        let last = |kind| {
            items.iter().rposition(|item: &Item| item.kind() == kind && item.age != Age::InFlight && item.entry >= from)
        };
        for item in [last(Kind::User), last(Kind::Assistant)].into_iter().flatten() {
            self.ends_and_matches(item, 0.12);
        }
        let in_flight = items.iter().rev().take_while(|item| item.age == Age::InFlight).count();
        for item in items.len() - in_flight..items.len() {
            self.ends_and_matches(item, 0.25 / in_flight as f32);
        }
        if let Some(call) = last(Kind::Call) {
            self.ends_and_matches(call, 0.04);
        }
        if let Some(result) = last(Kind::Result) {
            let fits = (self.page.used + items[result].block.size).fits(self.page.limit.share(0.9));
            self.ends_and_matches(result, if fits { 1. } else { 0.25 });
        }
    }

    /// One item: whole if it fits in `share`, else its head, its tail and its best parts in turn.
    fn ends_and_matches(&mut self, item: usize, share: f32) {
        let span = self.corpus.span(item);
        let mut hits = best(&self.ranking.relevance[span.clone()], span.len()).into_iter().map(|hit| span.start + hit);
        let turns = span.clone().zip(span.clone().rev()).flat_map(|(head, tail)| [Some(tail), Some(head), hits.next()]);
        self.take(turns.flatten(), share);
    }

    /// Openings before continuations, and newer before older, so that every item of the kind gets a word in.
    fn share_of(&mut self, kind: Kind, share: f32) {
        let corpus = self.corpus;
        let items = (0..corpus.items.len()).rev().filter(|&index| {
            let item = &corpus.items[index];
            item.kind() == kind && (kind != Kind::Summary || item.age == Age::Current)
        });
        let mut excerpts: Vec<_> = items.flat_map(|item| corpus.span(item).enumerate()).collect();
        // The first request usually states the task.
        let first = excerpts.iter().rposition(|&(depth, _)| depth == 0).map_or(0, |index| excerpts[index].1);
        excerpts.sort_by_key(|&(depth, excerpt)| (depth, excerpt != first));
        self.take(
            excerpts.into_iter().map(|(_, excerpt)| excerpt).filter(|&excerpt| !corpus.excerpts[excerpt].repeated),
            share,
        );
    }

    fn newest(&mut self, from: usize, share: f32) {
        let corpus = self.corpus;
        let since = (0..corpus.excerpts.len()).rev().take_while(|&excerpt| corpus.item_of(excerpt).entry >= from);
        self.take(since.filter(|&excerpt| !corpus.excerpts[excerpt].repeated), share);
    }

    /// Takes excerpts in order until `share` of the budget is spent.
    fn take(&mut self, excerpts: impl IntoIterator<Item = usize>, share: f32) {
        let stop = self.page.used + self.page.limit.share(share);
        for excerpt in excerpts {
            if !self.page.used.fits(stop) || !self.page.add(excerpt) {
                break;
            }
        }
    }

    /// Greedy choice by relevance and by how much an excerpt says that the page does not yet.
    fn most_valuable(&mut self) {
        let corpus = self.corpus;
        let mut unsaid = self.ranking.rarity.clone();
        let decay = tune("DECAY", 0.3);
        let say = |unsaid: &mut [f32], excerpt: usize| {
            corpus.excerpts[excerpt].terms.iter().for_each(|&term| unsaid[term as usize] *= decay)
        };
        (0..corpus.excerpts.len())
            .filter(|&excerpt| self.page.has(excerpt))
            .for_each(|excerpt| say(&mut unsaid, excerpt));
        let (base, nov, old, rec, lp, head, big) = (
            tune("BASE", 0.1),
            tune("NOV", 0.5),
            tune("OLD", 0.7),
            tune("REC", 0.1),
            tune("LP", 0.5),
            tune("HEAD", 1.),
            tune("BIG", 0.),
        );
        let (ku, ka, kc) = (tune("KU", 1.3), tune("KA", 1.2), tune("KC", 0.9));
        let value = |unsaid: &[f32], index: usize| {
            let (excerpt, item) = (&corpus.excerpts[index], corpus.item_of(index));
            let news: f32 = excerpt.terms.iter().map(|&term| unsaid[term as usize]).sum();
            let kind = match item.kind() {
                Kind::User => ku,
                Kind::Assistant => ka,
                Kind::Call => kc,
                _ => 1.,
            };
            let span = corpus.span(excerpt.item);
            let position = index as f32 / corpus.excerpts.len() as f32;
            (self.ranking.relevance[index] + base) * (news + 1.).powf(nov) / (excerpt.text.len() as f32 + 80.).powf(lp)
                * kind
                * (1. + rec * position)
                * if item.outdated { old } else { 1. }
                * if index == span.start { head } else { 1. }
                / (span.len() as f32).powf(big)
        };
        let open = |index: usize| !self.page.has(index) && !corpus.excerpts[index].repeated;
        let values: Vec<f32> =
            (0..corpus.excerpts.len()).map(|index| if open(index) { value(&unsaid, index) } else { 0. }).collect();
        // Values only fall as the page fills, so a stale one is an upper bound and needs refreshing only at the top.
        // Positive floats sort as their bits do.
        let mut queue: BinaryHeap<(u32, usize)> =
            best(&values, 3000).into_iter().map(|index| (values[index].to_bits(), index)).collect();
        let mut misses = 0;
        while let Some((stale, index)) = queue.pop().filter(|_| misses < 20) {
            let fresh = value(&unsaid, index).to_bits();
            if fresh < stale {
                queue.push((fresh, index));
            } else if self.page.add(index) {
                say(&mut unsaid, index);
            } else {
                misses += 1;
            }
        }
    }
}

//! The passages of an outline in one flat list, for ranking and packing to refer to by number. A passage in that
//! list is an excerpt. Nothing here depends on a question.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::entry::Block;
use super::outline::{Item, Outline};
use super::passage::{Passage, Passages};
use super::terms::{FUNCTION_WORDS, Term, Vocabulary};

/// Shorter text ("ok", "No matches") means something each time it is said, and costs little to repeat.
const MIN_REPEAT_BYTES: usize = 80;
/// A CJK word yields about three terms where a spaced one yields one.
const PAIR_WEIGHT: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Excerpt {
    item: u32,
    /// The same text stands again later in the conversation.
    pub is_repeated: bool,
    pub is_receipt: bool,
}

impl Excerpt {
    pub fn item(self) -> usize {
        self.item as usize
    }

    /// It tells the model nothing that other text does not.
    pub fn is_filler(self) -> bool {
        self.is_repeated || self.is_receipt
    }
}

/// An item's passages, and the number of the first as an excerpt.
struct Cut {
    passages: Passages,
    start: usize,
}

#[derive(Default)]
pub struct Corpus {
    pub outline: Outline,
    pub excerpts: Vec<Excerpt>,
    /// For each term, its inverse document frequency; zero for one that no excerpt has.
    pub rarity: Vec<f32>,
    /// Terms are numbers that mean something only here, so cuts are kept here and not with the blocks, which
    /// conversations share.
    vocabulary: Vocabulary,
    cuts: Vec<Cut>,
    /// Blocks that were cut before any outline had them.
    ahead: Vec<(Arc<Block>, Passages)>,
    /// For each passage's fingerprint, the last excerpt that has it.
    latest: HashMap<u64, usize>,
    /// For each term, how many of the `distinct` excerpts have it.
    counts: Vec<u32>,
    distinct: usize,
}

impl Corpus {
    /// Takes on a new outline, cutting only the blocks that the old one lacked. Gives how many excerpts kept their
    /// numbers: all where items were only added at the end, and otherwise none.
    pub fn update(&mut self, outline: Outline) -> usize {
        let old = std::mem::replace(&mut self.outline, outline);
        let is_same = |(old, new): (&Item, &Item)| Arc::ptr_eq(&old.block, &new.block);
        let has_only_grown = old.items.len() <= self.items().len() && old.items.iter().zip(self.items()).all(is_same);
        let mut spare = if has_only_grown { HashMap::default() } else { self.start_over(&old) };
        let ahead = std::mem::take(&mut self.ahead);
        spare.extend(ahead.into_iter().map(|(block, passages)| (Arc::as_ptr(&block), passages)));
        let kept = self.excerpts.len();
        let added = &self.outline.items[self.cuts.len()..];
        let known: Vec<Option<Passages>> = added.iter().map(|item| spare.remove(&Arc::as_ptr(&item.block))).collect();
        let unknown = added.iter().zip(&known).filter(|(_, passages)| passages.is_none());
        let texts: Vec<&str> = unknown.map(|(item, _)| item.block.text.as_str()).collect();
        let mut new = Passages::cut_all(&texts, &mut self.vocabulary).into_iter();
        for passages in known.into_iter().filter_map(|known| known.or_else(|| new.next())) {
            self.append(self.cuts.len(), passages);
        }
        self.weigh_terms();
        kept
    }

    /// Does the costliest part of the next [`Self::update`] for a block that it is likely to bring.
    pub fn cut_ahead(&mut self, block: &Arc<Block>) {
        self.ahead.push((block.clone(), Passages::cut(&block.text, &mut self.vocabulary)));
    }

    /// Forgets every excerpt, and gives the passages of each block in `old`.
    fn start_over(&mut self, old: &Outline) -> HashMap<*const Block, Passages> {
        self.excerpts.clear();
        self.latest.clear();
        self.counts.clear();
        self.distinct = 0;
        let blocks = old.items.iter().map(|item| Arc::as_ptr(&item.block));
        blocks.zip(self.cuts.drain(..).map(|cut| cut.passages)).collect()
    }

    fn append(&mut self, item: usize, passages: Passages) {
        let start = self.excerpts.len();
        let excerpt = Excerpt { item: item as u32, is_repeated: false, is_receipt: self.items()[item].is_receipt() };
        self.counts.resize(self.vocabulary.size(), 0);
        for (passage, at) in passages.list.iter().zip(start..) {
            self.excerpts.push(excerpt);
            if passage.bytes().len() >= MIN_REPEAT_BYTES
                && let Some(earlier) = self.latest.insert(passage.fingerprint, at)
            {
                self.excerpts[earlier].is_repeated = true;
                continue;
            }
            self.distinct += 1;
            for &term in passages.terms(passage) {
                self.counts[term as usize] += 1;
            }
        }
        self.cuts.push(Cut { passages, start });
    }

    fn weigh_terms(&mut self) {
        let total = (self.distinct + 1) as f32;
        let rarity_of = |count: u32| if count == 0 { 0. } else { (total / (count as f32 + 0.5)).ln() };
        self.rarity = self.counts.iter().copied().map(rarity_of).collect();
        let function_words = self.terms_of(FUNCTION_WORDS);
        self.rarity.resize(self.vocabulary.size(), 0.);
        for term in function_words {
            self.rarity[term as usize] = 0.;
        }
        for term in self.vocabulary.pair_terms() {
            self.rarity[term as usize] *= PAIR_WEIGHT;
        }
    }

    /// The distinct terms of any text. Those that are new to the corpus lie past the end of `rarity`.
    pub fn terms_of(&mut self, text: &str) -> Vec<Term> {
        let mut terms = Vec::new();
        self.vocabulary.terms(text, &mut terms);
        terms
    }

    pub fn items(&self) -> &[Item] {
        &self.outline.items
    }

    /// The excerpts of one item.
    pub fn span(&self, item: usize) -> Range<usize> {
        let cut = &self.cuts[item];
        cut.start..cut.start + cut.passages.list.len()
    }

    pub fn item_of(&self, at: usize) -> &Item {
        &self.items()[self.excerpts[at].item()]
    }

    pub fn passage(&self, at: usize) -> &Passage {
        let cut = &self.cuts[self.excerpts[at].item()];
        &cut.passages.list[at - cut.start]
    }

    pub fn text(&self, at: usize) -> &str {
        &self.item_of(at).block.text[self.passage(at).bytes()]
    }

    pub fn terms(&self, at: usize) -> &[Term] {
        self.cuts[self.excerpts[at].item()].passages.terms(self.passage(at))
    }

    /// The terms of every excerpt in turn.
    pub fn all_terms(&self) -> impl Iterator<Item = &[Term]> {
        self.cuts.iter().flat_map(|cut| cut.passages.list.iter().map(|passage| cut.passages.terms(passage)))
    }

    /// The terms that open the call which an item belongs to: the tool, and a path or a command.
    pub fn call_terms(&self, item: &Item) -> &[Term] {
        item.call_item.map_or(&[], |call| self.terms(self.cuts[call].start))
    }
}

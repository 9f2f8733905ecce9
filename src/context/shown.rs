//! What the model has been given. Passages are known by their entry's number and a hash, not by their place in an
//! index, so the record outlives any index and takes a few kilobytes.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use super::corpus::Corpus;
use super::entry::{BranchChange, Entry, Kind, Outcome};
use super::outline::{Age, Item, latest_compaction};
use super::terms::fingerprint;

#[derive(Clone, Debug, Default)]
pub struct Shown {
    passages: BTreeSet<u64>,
    /// The numbers of the entries that any text came from, if only for a heading or the ledger.
    entries: BTreeSet<usize>,
    /// The positions of the entries that a prefix holds.
    prefix: Option<Range<usize>>,
    /// How many entries the branch had when the model was last told what is new in it.
    pub(super) told_through: usize,
    /// How many entries it had when anything was last shown, and the id of the last.
    length: usize,
    leaf_id: Option<String>,
    is_out_of_date: bool,
}

impl Shown {
    /// All that a prefix holds which ends before entry `end`.
    pub(super) fn prefix(branch: &[Arc<Entry>], end: usize) -> Self {
        let start = latest_compaction(branch).map_or(0, |compaction| compaction.first_kept);
        Self { prefix: Some(start..end), told_through: end, ..Self::default() }
    }

    /// Notes the branch that passages are about to be taken from.
    pub(super) fn follow(&mut self, branch: &[Arc<Entry>]) {
        self.is_out_of_date = !self.holds_in(branch);
        self.length = branch.len();
        self.leaf_id = branch.last().map(|entry| entry.id.clone());
    }

    pub(super) fn holds_in(&self, branch: &[Arc<Entry>]) -> bool {
        let Some((before, since)) = branch.split_at_checked(self.length) else { return false };
        // Entries form a tree, so where the last id agrees, all before it do.
        if self.is_out_of_date || before.last().map(|entry| &entry.id) != self.leaf_id.as_ref() {
            return false;
        }
        let mut edited = HashSet::default();
        for entry in since {
            if let BranchChange::Edits { target } = &entry.change {
                edited.insert(target);
            }
        }
        let was_shown = |number: usize| self.entries.contains(&number) || self.prefix_has_entry(number);
        !before.iter().zip(1..).any(|(entry, number)| edited.contains(&entry.id) && was_shown(number))
    }

    pub(super) fn has(&self, corpus: &Corpus, excerpt: usize) -> bool {
        self.prefix_has(corpus.item_of(excerpt)) || self.passages.contains(&key(corpus, excerpt))
    }

    /// Quicker than asking about each of an item's excerpts, and never wrongly false.
    pub(super) fn may_have_part_of(&self, item: &Item) -> bool {
        item.number.is_none_or(|number| self.prefix_has_entry(number) || self.entries.contains(&number))
    }

    pub(super) fn add(&mut self, corpus: &Corpus, excerpt: usize) {
        self.passages.insert(key(corpus, excerpt));
        let item = corpus.item_of(excerpt);
        self.entries.extend(item.number);
        // Its heading quotes its call.
        self.entries.extend(item.call_item.and_then(|call| corpus.items()[call].number));
    }

    /// Whether any text came from this entry, by its number.
    pub fn has_entry(&self, number: usize) -> bool {
        self.entries.contains(&number)
    }

    pub(super) fn mention(&mut self, number: usize) {
        self.entries.insert(number);
    }

    fn prefix_has_entry(&self, number: usize) -> bool {
        self.prefix.as_ref().is_some_and(|prefix| prefix.contains(&(number - 1)))
    }

    fn prefix_has(&self, item: &Item) -> bool {
        let Some(number) = item.number else { return self.prefix.is_some() && item.kind() == Kind::Instructions };
        let is_left_out = match item.kind() {
            // pi sends only the latest summary, and no reply that failed or was aborted.
            Kind::Summary => item.age == Age::Earlier,
            Kind::Assistant | Kind::Interruption => matches!(item.outcome, Outcome::Failed | Outcome::Aborted),
            _ => item.outcome == Outcome::NotRun,
        };
        !is_left_out && self.prefix_has_entry(number)
    }
}

fn key(corpus: &Corpus, excerpt: usize) -> u64 {
    let (item, passage) = (corpus.item_of(excerpt), corpus.passage(excerpt));
    fingerprint((item.number, item.kind(), &item.origin.call_id, passage.bytes().start, passage.fingerprint))
}

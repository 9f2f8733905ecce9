//! The three contexts that go with a question. Each is a preface, the ledger, excerpts of the branch, and what is
//! in flight, and each is never larger than its limit.

use super::in_flight::InFlight;
use super::index::Index;
use super::matching::Matches;
use super::outline::latest_compaction;
use super::pack;
use super::search::Search;
use super::selection::Selection;
use super::wanted::Wanted;
use super::{Conversation, Query, Shown};
use crate::base::size::Size;

/// The most of the limit that the ledger takes. At full size that is some 200 changed files; most need far less.
const LEDGER: f32 = 0.25;
/// What is in flight is sure of this part of the limit, and also gets what the branch leaves.
const IN_FLIGHT: f32 = 0.25;

impl Conversation {
    /// A context that stands alone. `shown` starts afresh with it.
    pub fn snapshot(&self, query: &Query, limit: Size, shown: &mut Shown) -> String {
        *shown = Shown::default();
        let mut index = self.index(query);
        let matches = Matches::new(&mut index.corpus, query);
        let framing = self.framing(&index, query, limit, Some(0), shown);
        let selection = pack::snapshot(&index, &matches, framing.for_branch);
        framing.write(&selection, shown)
    }

    /// What a prefix that ends before entry `end` lacks; empty when it lacks nothing. `shown` starts afresh with
    /// the prefix and this.
    pub fn supplement(&self, end: usize, query: &Query, limit: Size, shown: &mut Shown) -> String {
        *shown = Shown::prefix(&self.branch, end);
        let is_compacted = latest_compaction(&self.branch).is_some();
        if !is_compacted && query.in_flight.is_empty() && self.size_from(end).chars == 0 {
            shown.follow(&self.branch);
            return String::new();
        }
        let mut index = self.index(query);
        let matches = Matches::new(&mut index.corpus, query);
        // Until a compaction, the prefix itself shows every change and every failure.
        let framing = self.framing(&index, query, limit, is_compacted.then_some(0), shown);
        let selection = pack::supplement(&index, &matches, end, framing.for_branch);
        framing.write(&selection, shown)
    }

    /// What to add for a follow-up that repeats all that is `shown`: what happened since, and what closely matches
    /// the new question. Empty when there is neither.
    pub fn update(&self, query: &Query, limit: Size, shown: &mut Shown) -> String {
        let told = shown.told_through.min(self.branch.len());
        let mut index = self.index(query);
        // The thread's words have had their turn.
        let words = Wanted::new(&mut index.corpus, &[(&query.question, 1.)]);
        let has_grown = self.size_from(told).chars > 0;
        let framing = self.framing(&index, query, limit, has_grown.then_some(told), shown);
        let search = Search::new(&index.corpus, &words, shown);
        let selection = pack::update(&index.corpus, &search, told, framing.for_branch);
        framing.write(&selection, shown)
    }

    /// False when the branch has moved, or an entry that was shown has since been edited out or replaced.
    pub fn still_holds(&self, shown: &Shown) -> bool {
        shown.holds_in(&self.branch)
    }

    /// With `ledger_since`, there is a ledger of what came after that many entries.
    fn framing(
        &self,
        index: &Index,
        query: &Query,
        limit: Size,
        ledger_since: Option<usize>,
        shown: &mut Shown,
    ) -> Framing {
        let preface = Some(self.preface(shown.told_through)).filter(|preface| Size::of(preface).fits(limit));
        let preface = preface.unwrap_or_default();
        shown.follow(&self.branch);
        shown.told_through = self.branch.len();
        let room = limit - Size::of(&preface);
        let ledger = ledger_since.map(|since| index.ledger.write(since, room.share(LEDGER), shown)).unwrap_or_default();
        let room = room - Size::of(&ledger);
        let in_flight = InFlight::new(query, &index.corpus.outline);
        let for_branch = room - in_flight.select(room.share(IN_FLIGHT), shown).used;
        Framing { preface, ledger, in_flight, room, for_branch }
    }

    /// For a model that has been told of the first `told` entries.
    fn preface(&self, told: usize) -> String {
        let count = self.branch.len();
        if told == 0 {
            format!("(Excerpts from a longer conversation of {count} entries; […] marks what was left out.)\n")
        } else if told < count {
            format!("(The conversation has grown from {told} to {count} entries; […] marks what is left out here.)\n")
        } else {
            "(More excerpts; […] marks what is left out here.)\n".into()
        }
    }
}

/// What stands around the excerpts of the branch.
struct Framing {
    preface: String,
    ledger: String,
    in_flight: InFlight,
    /// What the preface and the ledger leave of the limit.
    room: Size,
    /// What is left of that once what is in flight has its part.
    for_branch: Size,
}

impl Framing {
    fn write(&self, selection: &Selection, shown: &mut Shown) -> String {
        let excerpts = selection.write(shown);
        let in_flight = self.in_flight.select(self.room - Size::of(&excerpts), shown).write(shown);
        let preface = if selection.is_whole() || excerpts.is_empty() { "" } else { &self.preface };
        [preface, &self.ledger, &excerpts, &in_flight].concat()
    }
}

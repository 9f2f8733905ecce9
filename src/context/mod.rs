//! What the model is told about the conversation: entries → outline → passages → ranked → packed.
//!
//! An entry is read once and cut into passages once, and all else that no question changes is kept in an index.
//! A question then costs one pass over term numbers.

pub mod choice;
mod corpus;
mod entry;
mod matching;
mod outline;
mod pack;
mod passage;
mod rank;
mod selection;
mod size;
mod terms;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use corpus::Corpus;
use entry::{BranchChange, Kind};
pub use entry::{Entry, Field};
use matching::Matches;
use outline::{Age, outline};
use pack::Packer;
use rank::Index;
pub use size::Size;
use terms::Vocabulary;

use crate::failure::{Code, Failure, Result};
use crate::question::Question;

pub const SNAPSHOT_CHARS: usize = 40_000;
/// Both are many times the longest sessions.
const MAX_ENTRIES: usize = 1_000_000;
const MAX_CHARS: usize = 250_000_000;
/// Reading pauses after this long, so that the event loop gets a turn well within one frame.
const READING_SLICE: Duration = Duration::from_millis(4);

/// One branch of a session. A clone is cheap and shares all work done on the entries, so a question runs on
/// its own thread while the branch grows.
#[derive(Clone, Default)]
pub struct Conversation {
    branch: Vec<Arc<Entry>>,
    /// How many entries the branch has, read or not.
    full_length: usize,
    chars: usize,
    work: Arc<Mutex<Work>>,
}

#[derive(Default)]
struct Work {
    vocabulary: Vocabulary,
    /// The latest index, with the newest entry and the system prompt that it was made from.
    index: Option<(Arc<Entry>, Option<String>, Arc<Index>)>,
}

/// A question, and what it should see besides the branch.
#[derive(Default)]
pub struct Query {
    pub question: String,
    /// The thread's latest turn, which a follow-up's "it" points to.
    pub thread: String,
    pub system_prompt: Option<String>,
    pub in_flight: Vec<Entry>,
}

/// The passages that the model has been given so far.
#[derive(Clone, Debug, Default)]
pub struct Shown {}

impl Query {
    pub fn of(question: &Question) -> Self {
        let thread = question.history.last().map(|turn| format!("{} {}", turn.question, turn.answer));
        Self { question: question.text.clone(), thread: thread.unwrap_or_default(), ..Self::default() }
    }
}

impl Conversation {
    pub fn entry_count(&self) -> usize {
        self.branch.len()
    }

    /// Reads on in a branch of `length` entries, for a few milliseconds. True once there is no more to do.
    pub fn read(&mut self, length: usize, entry_at: impl Fn(usize) -> Entry) -> bool {
        self.full_length = length;
        let started = Instant::now();
        while self.branch.len() < length && self.check_limits().is_ok() {
            if started.elapsed() >= READING_SLICE {
                return false;
            }
            self.push(entry_at(self.branch.len()));
        }
        true
    }

    /// Fails if reading stopped at a limit.
    pub fn check_limits(&self) -> Result<()> {
        if self.full_length <= MAX_ENTRIES && self.chars <= MAX_CHARS {
            return Ok(());
        }
        let limit = format!("The conversation is over the limit of {MAX_ENTRIES} entries or {MAX_CHARS} characters.");
        Err(Failure::new(Code::TooLarge, limit))
    }

    pub fn push(&mut self, entry: Entry) {
        self.chars += entry.blocks.iter().map(|block| block.size.chars).sum::<usize>();
        self.branch.push(Arc::new(entry));
    }

    /// Keeps only the entries that a branch with these ids starts with. Entries form a tree, so where one id
    /// agrees, all before it do.
    pub fn rewind_to(&mut self, id_at: impl Fn(usize) -> Option<String>) {
        let agrees = |&index: &usize| id_at(index).is_some_and(|id| id == self.branch[index].id);
        let shared = (0..self.branch.len()).rev().find(agrees).map_or(0, |index| index + 1);
        self.chars -= self.size_from(shared).chars;
        self.branch.truncate(shared);
    }

    /// Does ahead of a question the work that does not depend on it.
    pub fn prepare(&self, query: &Query) {
        self.index(query, &mut self.work());
    }

    pub fn snapshot(&self, query: &Query, limit: Size, _shown: &mut Shown) -> String {
        self.pack(query, limit, |packer| packer.snapshot())
    }

    /// What a prefix that ends before entry `end` lacks; empty when it lacks nothing.
    pub fn supplement(&self, end: usize, query: &Query, limit: Size, _shown: &mut Shown) -> String {
        let compacted = self.branch.iter().any(|entry| matches!(entry.change, BranchChange::Compacts { .. }));
        if !compacted && query.in_flight.is_empty() && self.size_from(end).chars == 0 {
            return String::new();
        }
        self.pack(query, limit, |packer| packer.supplement(end))
    }

    fn pack(&self, query: &Query, limit: Size, spend: impl FnOnce(Packer) -> String) -> String {
        let mut work = self.work();
        let index = self.index(query, &mut work);
        let matches = Matches::new(&index.corpus, &query.question, &query.thread, &mut work.vocabulary);
        drop(work);
        spend(Packer::new(&index, matches, limit))
    }

    fn index(&self, query: &Query, work: &mut Work) -> Arc<Index> {
        // What is in flight differs from one moment to the next, so an index with it is not kept.
        let newest = self.branch.last().filter(|_| query.in_flight.is_empty());
        if let (Some(newest), Some((entry, prompt, index))) = (newest, &work.index)
            && Arc::ptr_eq(newest, entry)
            && *prompt == query.system_prompt
        {
            return index.clone();
        }
        let prompt = query.system_prompt.as_deref().map(Entry::system_prompt);
        let items = outline(&self.branch, prompt.as_ref(), &query.in_flight);
        let index = Arc::new(Index::new(Corpus::new(items, &mut work.vocabulary)));
        work.index = newest.map(|newest| (newest.clone(), query.system_prompt.clone(), index.clone()));
        index
    }

    pub fn leaf_id(&self) -> Option<&str> {
        self.branch.last().map(|entry| entry.id.as_str())
    }

    pub fn contains(&self, id: &str) -> bool {
        self.branch.iter().rev().any(|entry| entry.id == id)
    }

    pub fn chars(&self) -> usize {
        self.chars
    }

    /// All text from entry `start` on.
    pub fn size_from(&self, start: usize) -> Size {
        self.branch[start..]
            .iter()
            .flat_map(|entry| &entry.blocks)
            .fold(Size::default(), |size, block| size + block.size)
    }

    /// The text that the main agent still sees.
    pub fn current_size(&self) -> Size {
        let current = outline(&self.branch, None, &[]).into_iter().filter(|item| item.age == Age::Current);
        current.fold(Size::default(), |size, item| size + item.block.size)
    }

    /// The position after entry `id`, or after the reply to it, unless the branch was since compacted, edited
    /// or moved.
    fn unchanged_through(&self, id: &str, with_reply: bool) -> Option<usize> {
        let end = self.branch.iter().rposition(|entry| entry.id == id)? + 1;
        let since = &self.branch[end..];
        let holds = |entry: &Entry, kind| entry.blocks.first().is_some_and(|block| block.kind == kind);
        if since.iter().any(|entry| !matches!(entry.change, BranchChange::None) || holds(entry, Kind::BranchSummary)) {
            return None;
        }
        let reply = since.iter().position(|entry| holds(entry, Kind::Assistant)).filter(|_| with_reply);
        Some(reply.map_or(end, |index| end + index + 1))
    }

    fn work(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests;

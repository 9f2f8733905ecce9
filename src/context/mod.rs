//! What the model is told about the conversation: entries → outline → passages → ranked → packed.
//!
//! An entry is read once and cut into passages once, and all else that no question changes is kept in an index.
//! A question then costs one pass over term numbers. `snapshot` has the contexts that go with a question, and
//! `lookup` what the model can ask for afterwards.

mod corpus;
mod entry;
mod head_start;
mod heading;
mod in_flight;
mod index;
mod latest;
mod ledger;
mod lookup;
mod matching;
mod outline;
mod pack;
mod passage;
mod paths;
mod rank;
mod search;
mod selection;
mod shown;
mod snapshot;
mod terms;
mod versions;
mod wanted;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use entry::{BranchChange, Kind, MAX_ENTRY_BYTES};
pub use entry::{Entry, Field, Speaker};
use head_start::HeadStart;
use index::Index;
pub use lookup::EntryText;
use outline::Age;
pub use shown::Shown;
pub use terms::{FUNCTION_WORDS, Term, Vocabulary, stem_of};

use crate::base::failure::{Code, Failure, Result};
use crate::base::question::Question;
use crate::base::size::Size;

pub const SNAPSHOT_CHARS: usize = 40_000;
/// Both are many times the longest sessions.
const MAX_ENTRIES: usize = 1_000_000;
const MAX_BYTES: usize = 250_000_000;
/// Reading pauses after this long, so that the event loop gets a turn well within one frame.
const READING_SLICE: Duration = Duration::from_millis(4);
/// pi sends each of these to the provider as a message from the user.
const SENT_AS_USER: [Kind; 5] = [Kind::User, Kind::Shell, Kind::Extension, Kind::Summary, Kind::BranchSummary];

/// One branch of a session. A clone is cheap and shares the index, so a question runs on its own thread while the
/// branch grows.
#[derive(Clone, Default)]
pub struct Conversation {
    branch: Vec<Arc<Entry>>,
    /// How many entries the branch has, read or not.
    full_length: usize,
    chars: usize,
    /// What counts towards `MAX_BYTES`.
    bytes: usize,
    index: Arc<Mutex<Index>>,
    /// Only while a long branch is being read.
    head_start: Option<HeadStart>,
}

/// A question, and what it should see besides the branch. A clone shares the text of what is in flight.
#[derive(Clone, Default)]
pub struct Query {
    pub question: String,
    /// The thread's latest turn, which a follow-up's "it" points to.
    pub thread: String,
    pub system_prompt: Option<String>,
    /// What paths are made relative to; it is not itself shown. By default, the directory that the system prompt or
    /// the entries state.
    pub cwd: Option<String>,
    pub in_flight: Vec<Entry>,
}

impl Query {
    pub fn of(question: &Question) -> Self {
        let thread = question.history.last().map(|turn| format!("{} {}", turn.question, turn.answer));
        Self { question: question.text.clone(), thread: thread.unwrap_or_default(), ..Self::default() }
    }
}

impl Conversation {
    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.branch
    }

    /// Another version of this branch. It shares the index, so only the blocks that differ are indexed again.
    pub fn with_entries(&self, entries: &[Arc<Entry>]) -> Self {
        let mut other = Self { index: self.index.clone(), ..Self::default() };
        for entry in entries {
            other.push(entry.clone());
        }
        other
    }

    pub fn entry_count(&self) -> usize {
        self.branch.len()
    }

    pub fn leaf_id(&self) -> Option<&str> {
        self.branch.last().map(|entry| entry.id.as_str())
    }

    pub fn contains(&self, id: &str) -> bool {
        self.branch.iter().rev().any(|entry| entry.id == id)
    }

    /// Reads on in a branch of `length` entries, for a few milliseconds. True once there is no more to do.
    pub fn read(&mut self, length: usize, entry_at: impl Fn(usize) -> Entry) -> bool {
        self.full_length = length;
        let (started, first) = (Instant::now(), self.branch.len());
        while self.branch.len() < length && self.check_limits().is_ok() {
            if started.elapsed() >= READING_SLICE {
                self.head_start.get_or_insert_with(|| HeadStart::new(self.index.clone())).give(&self.branch[first..]);
                return false;
            }
            self.push(entry_at(self.branch.len()));
        }
        self.head_start = None;
        true
    }

    /// Fails if reading stopped at a limit.
    pub fn check_limits(&self) -> Result<()> {
        if self.full_length <= MAX_ENTRIES && self.bytes <= MAX_BYTES {
            return Ok(());
        }
        let (in_all, in_one) = (MAX_BYTES / 1_000_000, MAX_ENTRY_BYTES / 1_000_000);
        let limits = format!("{MAX_ENTRIES} entries, {in_all} MB of text, or {in_one} MB in one entry");
        Err(Failure::new(Code::TooLarge, format!("The conversation is over the limit of {limits}.")))
    }

    pub fn push(&mut self, entry: impl Into<Arc<Entry>>) {
        let entry = entry.into();
        self.chars += entry.blocks.iter().map(|block| block.size.chars).sum::<usize>();
        self.bytes += counted_bytes(&entry);
        self.branch.push(entry);
    }

    /// Keeps only the entries that a branch with these ids starts with. Entries form a tree, so where one id
    /// agrees, all before it do.
    pub fn rewind_to(&mut self, id_at: impl Fn(usize) -> Option<String>) {
        let agrees = |&index: &usize| id_at(index).is_some_and(|id| id == self.branch[index].id);
        let shared = (0..self.branch.len()).rev().find(agrees).map_or(0, |index| index + 1);
        self.chars -= self.size_from(shared).chars;
        self.bytes -= self.branch.drain(shared..).map(|entry| counted_bytes(&entry)).sum::<usize>();
    }

    /// Does ahead of a question the work that does not depend on it. The question must then come with the same
    /// system prompt and directory.
    pub fn prepare(&self, query: &Query) {
        drop(self.index(query));
    }

    /// The index, up to date. Other questions on this conversation wait while it is held.
    fn index(&self, query: &Query) -> MutexGuard<'_, Index> {
        let mut index = self.index.lock().unwrap_or_else(|poisoned| {
            // A panic may have left it half updated.
            self.index.clear_poison();
            let mut index = poisoned.into_inner();
            *index = Index::default();
            index
        });
        index.update(&self.branch, query);
        index
    }

    pub fn chars(&self) -> usize {
        self.chars
    }

    /// All text from entry `start` on.
    pub fn size_from(&self, start: usize) -> Size {
        self.branch[start..].iter().flat_map(|entry| &entry.blocks).map(|block| block.size).sum()
    }

    /// All text of the entries that have come since the model was last told what is new.
    pub fn size_since(&self, shown: &Shown) -> Size {
        self.size_from(shown.told_through.min(self.branch.len()))
    }

    /// The text that the main agent still sees.
    pub fn current_size(&self) -> Size {
        let items = outline::items(&self.branch, None);
        items.iter().filter(|item| item.age == Age::Current).map(|item| item.block.size).sum()
    }

    /// Whether the agent has thought, even in redacted form, since the last message that a provider takes for the
    /// user's.
    pub fn has_thinking_since_last_user(&self) -> bool {
        self.branch[self.turn_start()..].iter().any(|entry| entry.thinking_chars.is_some())
    }

    /// All text and thinking after that message.
    pub fn size_since_last_user(&self) -> Size {
        let start = self.turn_start();
        let thinking = self.branch[start..].iter().filter_map(|entry| entry.thinking_chars).sum();
        self.size_from(start) + Size::of_ascii(thinking)
    }

    /// Where the agent's current turn starts: after the last message that a provider takes for the user's.
    pub fn turn_start(&self) -> usize {
        let is_from_user = |entry: &Arc<Entry>| SENT_AS_USER.into_iter().any(|kind| entry.holds(kind));
        self.branch.iter().rposition(is_from_user).map_or(0, |index| index + 1)
    }

    /// The position after entry `id`, or after the reply to it, unless the branch was since compacted, edited
    /// or moved.
    pub fn unchanged_through(&self, id: &str, with_reply: bool) -> Option<usize> {
        let end = self.branch.iter().rposition(|entry| entry.id == id)? + 1;
        let since = &self.branch[end..];
        if since.iter().any(|entry| !matches!(entry.change, BranchChange::None) || entry.holds(Kind::BranchSummary)) {
            return None;
        }
        let reply = since.iter().position(|entry| entry.holds(Kind::Assistant)).filter(|_| with_reply);
        Some(reply.map_or(end, |index| end + index + 1))
    }
}

/// An entry that was too large to read puts the whole conversation over its limit.
fn counted_bytes(entry: &Entry) -> usize {
    if entry.bytes > MAX_ENTRY_BYTES { MAX_BYTES + 1 } else { entry.bytes }
}

#[cfg(test)]
mod tests;

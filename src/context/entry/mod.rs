//! A session entry, reduced to the blocks of text and the few facts that a snapshot can use.

mod block;
mod call;
mod clean;
mod field;
mod instructions;
mod read;

use std::sync::Arc;

pub use block::{Block, Kind, Operation, Subject};
pub use field::Field;
use field::{Meter, Metered};
pub use instructions::WORKING_DIRECTORY;

/// Far more than any model's window, and little enough to copy a few times over in a small address space.
pub const MAX_ENTRY_BYTES: usize = 128_000_000;

#[derive(Clone, Default)]
pub enum BranchChange {
    #[default]
    None,
    /// The main agent no longer sees what comes before this entry's id.
    Compacts { first_kept: String },
    /// The blocks stand in for those of an earlier entry.
    Edits { target: String },
}

/// How a reply, a call or a command ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Outcome {
    #[default]
    Done,
    Failed,
    /// A reply that the user stopped.
    Aborted,
    /// A reply that reached the model's output limit.
    CutOff,
    /// A shell run that the user stopped.
    Cancelled,
    /// A call in a reply that failed or was aborted.
    NotRun,
    /// A call that is still running or that pi exited during, or a shell run that gave no exit code.
    NoResult,
}

/// What the requests behind an entry used. Floats, as JavaScript gives them, so that no sum overflows.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub dollars: f64,
}

/// Whose words an entry is, as a provider is told. All that is neither a reply nor a result goes as the user's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speaker<'a> {
    User,
    Assistant,
    Tool(&'a str),
}

/// A clone shares its blocks.
#[derive(Clone, Default)]
pub struct Entry {
    pub id: String,
    pub(super) timestamp: Option<String>,
    pub(super) blocks: Vec<Arc<Block>>,
    pub(super) change: BranchChange,
    pub(super) outcome: Outcome,
    /// `provider/id` of the model that wrote this reply, or that the user switched to. Otherwise empty.
    pub(super) model: String,
    /// The length of a reply's thinking, if it has any. The thinking itself is never read: providers refuse requests
    /// that quote it.
    pub(super) thinking_chars: Option<usize>,
    pub(super) spent: Spent,
    /// About how much memory reading it took. Over `MAX_ENTRY_BYTES`, reading stopped and nothing was kept.
    pub(super) bytes: usize,
}

impl Entry {
    /// An unknown or malformed entry has no blocks.
    pub fn read(entry: &impl Field) -> Self {
        let meter = Meter::new(MAX_ENTRY_BYTES);
        let entry = Metered::new(entry.clone(), &meter);
        let id = entry.string(c"id").unwrap_or_default();
        let timestamp = entry.string(c"timestamp");
        let contents = read::contents(&entry).filter(|_| !meter.is_spent()).unwrap_or_default();
        Self { id, timestamp, bytes: meter.used(), ..contents }
    }

    pub(super) fn system_prompt(prompt: &str) -> Self {
        Self::of(instructions::of_prompt(prompt))
    }

    fn of(blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { blocks: blocks.into_iter().map(Arc::new).collect(), ..Self::default() }
    }

    pub fn speaker(&self) -> Speaker<'_> {
        match self.blocks.first() {
            Some(block) if block.kind == Kind::Result => Speaker::Tool(&block.name),
            _ if self.holds(Kind::Assistant) && !matches!(self.change, BranchChange::Edits { .. }) => {
                Speaker::Assistant
            }
            _ => Speaker::User,
        }
    }

    /// This entry with the text of `message`, which is what another extension has made of its own message.
    pub fn with_message(&self, message: &impl Field) -> Self {
        let blocks = match self.change {
            BranchChange::Edits { .. } => read::edit_blocks(message),
            _ => read::message(message).unwrap_or_default().blocks,
        };
        // Blocks that have not changed are shared, so that they need not be indexed again.
        let shared = |new: Arc<Block>| {
            let is_same = |old: &&Arc<Block>| old.kind == new.kind && old.texts().eq(new.texts());
            self.blocks.iter().find(is_same).cloned().unwrap_or(new)
        };
        Self { blocks: blocks.into_iter().map(shared).collect(), ..self.clone() }
    }

    /// This entry with a note in place of all its text. An extension's own message leaves no note, since it is
    /// dropped when it no longer holds.
    pub fn left_out(&self) -> Self {
        let speaker = self.blocks.first().filter(|block| block.kind != Kind::Extension);
        let note = speaker.map(|block| Block {
            call_id: block.call_id.clone(),
            ..Block::new(block.kind, "[left out by another extension]".into())
        });
        Self { blocks: note.into_iter().map(Arc::new).collect(), ..self.clone() }
    }

    /// It stands in for an earlier entry, which may have been edited to hide something.
    pub fn is_edit(&self) -> bool {
        matches!(self.change, BranchChange::Edits { .. })
    }

    pub(super) fn holds(&self, kind: Kind) -> bool {
        self.blocks.iter().any(|block| block.kind == kind)
    }

    /// Every string from a user, a tool or a model that can reach a snapshot, each one whole and none empty.
    pub fn texts(&self) -> Vec<&str> {
        let model = Some(self.model.as_str()).filter(|model| !model.is_empty());
        self.blocks.iter().flat_map(|block| block.texts()).chain(model).collect()
    }

    /// The same entry with `texts` in place of those that [`Self::texts`] gives, in that order. An empty text hides
    /// its block, and one that is missing counts as empty.
    pub fn with_texts(&self, texts: Vec<String>) -> Self {
        let mut texts = texts.into_iter();
        let blocks = self.blocks.iter().map(|block| block.with_texts(&mut texts)).collect();
        let model = block::replacement(&self.model, &mut texts);
        Self { blocks, model, ..self.clone() }
    }
}

//! The branch as the model may see it: edits applied, compactions marked, and each result tied to its call.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::entry::{Block, BranchChange, Entry, Kind, Outcome, Subject, WORKING_DIRECTORY};
use super::paths::Project;
use super::versions::{self, Version};

/// How pi's `edit` and `write` begin their one line to say that they worked.
const RECEIPT_START: &str = "Successfully ";

#[derive(Clone, Copy, PartialEq)]
pub enum Age {
    /// From before the latest compaction: the main agent no longer sees it.
    Earlier,
    Current,
    /// Not in the session yet: a reply being streamed, or the output of a running tool.
    InFlight,
}

/// A block in its place in the conversation.
pub struct Item {
    pub block: Arc<Block>,
    /// Whose words these are: `block` itself, or the block that an edit replaced with it.
    pub origin: Arc<Block>,
    /// Its entry's position in the branch, from 1. Instructions and what is in flight have none.
    pub number: Option<usize>,
    pub age: Age,
    pub outcome: Outcome,
    pub version: Version,
    /// The call that this is, answers, or holds the old text of.
    pub call: Option<Arc<Block>>,
    /// Where that call stands, if it is in the same outline.
    pub call_item: Option<usize>,
}

impl Item {
    fn new(block: &Arc<Block>, number: Option<usize>, age: Age) -> Self {
        Self {
            block: block.clone(),
            origin: block.clone(),
            number,
            age,
            outcome: Outcome::Done,
            version: Version::Latest,
            call: None,
            call_item: None,
        }
    }

    pub fn kind(&self) -> Kind {
        self.origin.kind
    }

    /// Whether it comes after the first `count` entries of the branch.
    pub fn is_after(&self, count: usize) -> bool {
        self.number.is_some_and(|number| number > count)
    }

    /// What its call or its shell run acts on.
    pub fn subject(&self) -> Option<&Subject> {
        self.call.as_ref().unwrap_or(&self.block).subject.as_ref()
    }

    /// A result that says only what its call's heading does: that a change was made.
    pub fn is_receipt(&self) -> bool {
        self.kind() == Kind::Result
            && self.outcome == Outcome::Done
            && self.subject().is_some_and(|subject| subject.operation.changes_file())
            && self.block.text.starts_with(RECEIPT_START)
            && !self.block.text.trim_end().contains('\n')
    }
}

#[derive(Default)]
pub struct Outline {
    pub items: Vec<Item>,
    pub project: Project,
}

impl Outline {
    /// Without `cwd`, the project is where the instructions say.
    pub fn new(branch: &[Arc<Entry>], system_prompt: Option<&Entry>, cwd: Option<&str>) -> Self {
        let mut items = items(branch, system_prompt);
        let mut instructions = items.iter().take_while(|item| item.kind() == Kind::Instructions);
        let stated = instructions.find(|item| item.block.name == WORKING_DIRECTORY).map(|item| &*item.block.text);
        let project = Project::new(cwd.or(stated));
        versions::mark(&mut items, &project);
        Self { items, project }
    }

    /// An outline of the entries that are about to follow this one.
    pub fn in_flight(&self, entries: &[Entry]) -> Self {
        let mut builder = Builder::default();
        for entry in entries {
            builder.add(entry, &entry.blocks, None, Age::InFlight);
        }
        for result in builder.items.iter_mut().filter(|item| item.kind() == Kind::Result && item.call.is_none()) {
            let is_its_call = |item: &&Item| item.kind() == Kind::Call && item.block.call_id == result.block.call_id;
            result.call = self.items.iter().rfind(is_its_call).map(|item| item.block.clone());
        }
        Self { items: builder.items, project: self.project.clone() }
    }

    /// The items of entry `number`, with the results of its calls or the call of its result.
    pub fn exchange(&self, number: usize) -> Vec<usize> {
        let is_own = |item: &Item| item.number == Some(number);
        let calls: HashSet<usize> =
            self.items.iter().filter(|item| is_own(item)).filter_map(|item| item.call_item).collect();
        let belongs = |item: &Item| is_own(item) || item.call_item.is_some_and(|call| calls.contains(&call));
        (0..self.items.len()).filter(|&index| belongs(&self.items[index])).collect()
    }
}

/// The positions of the latest compaction and of the first entry that it kept.
pub struct Compaction {
    pub summary: usize,
    pub first_kept: usize,
}

pub fn latest_compaction(branch: &[Arc<Entry>]) -> Option<Compaction> {
    branch.iter().enumerate().rev().find_map(|(summary, entry)| {
        let BranchChange::Compacts { first_kept: id } = &entry.change else { return None };
        let first_kept = branch[..summary].iter().rposition(|kept| kept.id == *id).unwrap_or(summary);
        Some(Compaction { summary, first_kept })
    })
}

/// The instructions, then the branch in reading order.
pub fn items(branch: &[Arc<Entry>], system_prompt: Option<&Entry>) -> Vec<Item> {
    let mut edits = HashMap::default();
    for entry in branch {
        if let BranchChange::Edits { target } = &entry.change {
            edits.insert(target.as_str(), &entry.blocks);
        }
    }
    let compaction = latest_compaction(branch);
    let unedited = branch.iter().map(Arc::as_ref).filter(|entry| !edits.contains_key(entry.id.as_str()));
    // An extension may have taken out of the prompt what the session still holds.
    let items = if system_prompt.is_some() { instructions(system_prompt.into_iter()) } else { instructions(unedited) };
    let mut builder = Builder { items, ..Builder::default() };
    for (index, entry) in branch.iter().enumerate() {
        let age = match (&entry.change, &compaction) {
            (BranchChange::Edits { .. }, _) => continue,
            (BranchChange::Compacts { .. }, Some(latest)) if index != latest.summary => Age::Earlier,
            (_, Some(latest)) if index < latest.first_kept => Age::Earlier,
            _ => Age::Current,
        };
        // An edit does not bring in an entry that is never shown, such as a private shell run.
        if !entry.blocks.is_empty() && !entry.holds(Kind::Instructions) {
            builder.add(entry, edits.get(entry.id.as_str()).copied().unwrap_or(&entry.blocks), Some(index + 1), age);
        }
    }
    builder.items
}

/// The latest text of each section.
fn instructions<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<Item> {
    let mut sections: Vec<&Arc<Block>> = Vec::new();
    for block in entries.flat_map(|entry| &entry.blocks).filter(|block| block.kind == Kind::Instructions) {
        sections.retain(|older| older.name != block.name);
        sections.push(block);
    }
    sections.into_iter().filter(|block| !block.is_blank()).map(|block| Item::new(block, None, Age::Current)).collect()
}

#[derive(Default)]
struct Builder<'a> {
    items: Vec<Item>,
    /// The calls that have no result yet, by their ids.
    calls: HashMap<&'a str, usize>,
}

impl<'a> Builder<'a> {
    /// `blocks` are the entry's own, or those that an edit put in their place.
    fn add(&mut self, entry: &'a Entry, blocks: &'a [Arc<Block>], number: Option<usize>, age: Age) {
        let speaker = entry.blocks.first();
        // A result says how its call ended even when its text is hidden.
        let result = speaker.filter(|block| block.kind == Kind::Result);
        let answered = result.and_then(|result| self.calls.remove(result.call_id.as_str()));
        if let Some(call) = answered {
            self.settle(call, entry.outcome);
        }
        for block in blocks.iter().filter(|block| !block.is_blank()) {
            let mut item = Item { outcome: entry.outcome, ..Item::new(block, number, age) };
            // An edit's text is read as a reply's, whoever's words it replaces.
            if let Some(speaker) = speaker.filter(|_| block.kind == Kind::Assistant) {
                item.origin = speaker.clone();
            }
            let (index, kind) = (self.items.len(), item.kind());
            self.items.push(item);
            match (kind, answered) {
                (Kind::Call, _) => self.start_call(index, &block.call_id),
                (Kind::Result, Some(call)) => self.tie(index, call),
                _ => {}
            }
        }
    }

    fn start_call(&mut self, call: usize, id: &'a str) {
        self.calls.insert(id, call);
        self.tie(call, call);
        if let Some(old_text) = self.old_text_of(call) {
            self.tie(old_text, call);
        }
        let outcome = match (self.items[call].outcome, self.items[call].age) {
            (Outcome::Failed | Outcome::Aborted, _) | (_, Age::InFlight) => Outcome::NotRun,
            _ => Outcome::NoResult,
        };
        self.settle(call, outcome);
    }

    fn settle(&mut self, call: usize, outcome: Outcome) {
        self.items[call].outcome = outcome;
        if let Some(old_text) = self.old_text_of(call) {
            self.items[old_text].outcome = outcome;
        }
    }

    fn tie(&mut self, item: usize, call: usize) {
        self.items[item].call = Some(self.items[call].block.clone());
        self.items[item].call_item = Some(call);
    }

    fn old_text_of(&self, call: usize) -> Option<usize> {
        let before = &self.items[call.checked_sub(1)?];
        let is_its_own = before.kind() == Kind::OldText && before.block.call_id == self.items[call].block.call_id;
        is_its_own.then_some(call - 1)
    }
}

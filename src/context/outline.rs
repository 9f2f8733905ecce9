//! The branch as the model may see it: edits applied, compactions marked, and each result tied to its call.

use std::sync::Arc;

use foldhash::HashMap;

use super::entry::{Block, BranchChange, Entry, Kind};
use super::terms::Term;
use crate::printable::one_line;

/// Starts every heading. Tool output does not begin lines with it, as it does with `#` and `[`.
pub const HEADING_MARK: &str = "§ ";
/// Enough of a call to recognise it by: the tool, and a path or the start of a command.
const CALL_CHARS: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Age {
    /// From before the latest compaction: the main agent no longer sees it.
    Earlier,
    Current,
    /// Not in the session yet: a reply being streamed, or the output of a running tool.
    InFlight,
}

pub struct Item {
    pub block: Arc<Block>,
    /// Whose words these are: `block` itself, or the block that an edit replaced with it.
    pub origin: Arc<Block>,
    /// The position in the branch of the entry that holds it.
    pub entry: usize,
    pub age: Age,
    /// For a result, the call that it answers.
    pub call: Option<Arc<Block>>,
    /// The same file was read or written again later, with other content.
    pub outdated: bool,
}

impl Item {
    pub fn kind(&self) -> Kind {
        self.origin.kind
    }

    pub fn heading(&self) -> String {
        let name = || one_line(&self.origin.name, CALL_CHARS);
        let speaker = match self.kind() {
            Kind::Instructions => name(),
            Kind::Summary => "summary of the conversation so far".into(),
            Kind::BranchSummary => "summary of a branch that was left".into(),
            Kind::User => "user".into(),
            Kind::Assistant => "assistant".into(),
            Kind::Call if self.block.cut().list.len() > 1 => {
                format!("call {}", brief(&self.block.text))
            }
            Kind::Call => "call".into(),
            Kind::Result => {
                let call = self.call.as_ref().map_or_else(name, |call| brief(&call.text));
                format!("{} {call}", if self.origin.failed { "error from" } else { "result of" })
            }
            Kind::Shell => "user's shell".into(),
            Kind::Extension => format!("extension {}", name()),
        };
        let age = match self.age {
            Age::Earlier => " (earlier)",
            Age::Current => "",
            Age::InFlight => " (in progress)",
        };
        format!("{HEADING_MARK}{speaker}{age}{}\n", if self.outdated { " (older version)" } else { "" })
    }

    /// The terms that open the call which this item is or answers.
    pub fn call_terms(&self) -> &[Term] {
        let passages = self.own_call().map(Block::cut);
        passages.and_then(|passages| Some(passages.terms(passages.list.first()?))).unwrap_or_default()
    }

    fn own_call(&self) -> Option<&Block> {
        if self.kind() == Kind::Call { Some(&self.block) } else { self.call.as_deref() }
    }

    fn file(&self) -> Option<&str> {
        let call = self.own_call()?;
        let holds_content = (call.name == "write") == (self.kind() == Kind::Call) && !self.origin.failed;
        call.file.as_deref().filter(|_| holds_content)
    }
}

/// Instructions, then the branch in reading order, then what is in flight.
pub fn outline(branch: &[Arc<Entry>], system_prompt: Option<&Entry>, in_flight: &[Entry]) -> Vec<Item> {
    let mut edits = HashMap::default();
    let mut first_kept = 0;
    for (index, entry) in branch.iter().enumerate() {
        match &entry.change {
            BranchChange::Edits { target } => drop(edits.insert(target.as_str(), &entry.blocks)),
            BranchChange::Compacts { first_kept: id } => {
                first_kept = branch[..index].iter().rposition(|kept| kept.id == *id).unwrap_or(index);
            }
            BranchChange::None => {}
        }
    }
    let latest_summary = branch.iter().rposition(|entry| matches!(entry.change, BranchChange::Compacts { .. }));

    let mut instructions: Vec<Item> = Vec::new();
    let mut items = Vec::new();
    let mut calls = HashMap::default();
    for (index, entry) in branch.iter().map(Arc::as_ref).chain(in_flight).chain(system_prompt).enumerate() {
        let age = match entry.change {
            BranchChange::Edits { .. } => continue,
            BranchChange::Compacts { .. } if Some(index) != latest_summary => Age::Earlier,
            _ if index < first_kept => Age::Earlier,
            _ if index < branch.len() => Age::Current,
            _ => Age::InFlight,
        };
        let edit = edits.get(entry.id.as_str()).copied();
        for block in edit.unwrap_or(&entry.blocks).iter().filter(|block| !block.text.trim_start().is_empty()) {
            let origin = entry.blocks.first().filter(|_| edit.is_some() && block.kind != Kind::Call).unwrap_or(block);
            let call = calls
                .get(origin.call_id.as_str())
                .filter(|_| origin.kind == Kind::Result)
                .map(|&call| Arc::clone(call));
            let item = Item { block: block.clone(), origin: origin.clone(), entry: index, age, call, outdated: false };
            if origin.kind == Kind::Instructions {
                instructions.retain(|old| old.origin.name != origin.name);
                instructions.push(Item { entry: 0, age: Age::Current, ..item });
                continue;
            }
            if origin.kind == Kind::Call {
                calls.insert(block.call_id.as_str(), block);
            }
            items.push(item);
        }
    }
    mark_outdated(&mut items);
    instructions.into_iter().chain(items).collect()
}

/// A `write` call holds the content among its other arguments.
fn same_content(a: &Item, b: &Item) -> bool {
    let (a_text, b_text) = (&a.block.text, &b.block.text);
    if a.kind() == b.kind() { a_text == b_text } else { a_text.contains(b_text) || b_text.contains(a_text) }
}

fn mark_outdated(items: &mut [Item]) {
    let mut newest: HashMap<&str, &Item> = HashMap::default();
    let mut outdated = Vec::new();
    for (index, item) in items.iter().enumerate().rev() {
        if item.file().is_some_and(|file| !same_content(item, newest.entry(file).or_insert(item))) {
            outdated.push(index);
        }
    }
    for index in outdated {
        items[index].outdated = true;
    }
}

/// `edit(path: a.ts, oldText: …)` as `edit(a.ts)`.
fn brief(call: &str) -> String {
    let (name, arguments) = call.split_once('(').unwrap_or((call, ""));
    let arguments = arguments.strip_suffix(')').unwrap_or(arguments);
    let first = arguments.split_once(": ").and_then(|(_, rest)| rest.split([',', '\n']).next());
    format!("{}({})", one_line(name, CALL_CHARS), one_line(first.unwrap_or_default(), CALL_CHARS))
}

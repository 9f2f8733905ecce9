//! A block is one stretch of text with one speaker: a message, a tool call, a result.

use std::sync::Arc;

use super::clean;
use crate::base::size::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Instructions,
    Summary,
    BranchSummary,
    User,
    Assistant,
    /// Why a reply ended early.
    Interruption,
    /// What an edit takes out of its file. It stands just before the call.
    OldText,
    Call,
    Result,
    Shell,
    Extension,
}

/// What a call does with its subject.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Read,
    ReadPart,
    Write,
    Edit,
    Run,
    Other,
}

impl Operation {
    pub fn changes_file(self) -> bool {
        matches!(self, Self::Write | Self::Edit)
    }

    pub fn is_on_file(self) -> bool {
        matches!(self, Self::Read | Self::ReadPart | Self::Write | Self::Edit)
    }
}

/// The argument that a call is known by: a path, a command, a pattern.
pub struct Subject {
    pub operation: Operation,
    pub text: String,
}

impl Subject {
    /// The subject of a block whose text a filter has changed: what now stands in its place. It is never filtered by
    /// itself, since a filter may know a secret only by the words around it.
    fn moved(&self, old_text: &str, new_text: &str) -> Option<Self> {
        let text = if new_text.contains(&self.text) {
            self.text.clone()
        } else {
            let (before, after) = old_text.split_once(&self.text)?;
            let from_subject = new_text.strip_prefix(before)?;
            // It ends where its first separator that is not its own comes, such as ", " or ")".
            let separator = &after[..after.floor_char_boundary(if after.starts_with(',') { 2 } else { 1 })];
            let end = from_subject.match_indices(separator).nth(self.text.matches(separator).count());
            from_subject[..end.filter(|_| !separator.is_empty()).map_or(from_subject.len(), |(at, _)| at)].to_owned()
        };
        (!text.is_empty()).then_some(Self { operation: self.operation, text })
    }
}

pub struct Block {
    pub kind: Kind,
    /// The tool, the extension's message type, or the section of the system prompt.
    pub name: String,
    pub call_id: String,
    /// For a call or a shell run. It also stands in `text`.
    pub subject: Option<Subject>,
    /// For a result, the files that its tool changed by calling other tools.
    pub nested_changes: Vec<String>,
    pub text: String,
    pub size: Size,
}

impl Block {
    pub fn new(kind: Kind, text: String) -> Self {
        Self::named(kind, String::new(), text)
    }

    pub fn named(kind: Kind, name: String, text: String) -> Self {
        let is_output = matches!(kind, Kind::Result | Kind::Shell | Kind::Extension);
        let text = if is_output { clean::output(text) } else { clean::writing(text) };
        let size = Size::of(&text);
        Self { kind, name, call_id: String::new(), subject: None, nested_changes: Vec::new(), text, size }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        let name = self.has_foreign_name().then_some(&self.name);
        let all = [Some(&self.text), name].into_iter().flatten().chain(&self.nested_changes);
        all.map(String::as_str).filter(|text| !text.is_empty())
    }

    /// Takes from `texts` one for each of its own.
    pub(super) fn with_texts(self: &Arc<Self>, texts: &mut impl Iterator<Item = String>) -> Arc<Self> {
        let texts: Vec<String> = texts.take(self.texts().count()).collect();
        if self.texts().eq(texts.iter().map(String::as_str)) {
            return self.clone();
        }
        let texts = &mut texts.into_iter();
        let text = replacement(&self.text, texts);
        let name = if self.has_foreign_name() { replacement(&self.name, texts) } else { self.name.clone() };
        let mut block = Self::named(self.kind, name, text);
        block.call_id = self.call_id.clone();
        block.subject = self.subject.as_ref().and_then(|subject| subject.moved(&self.text, &block.text));
        block.nested_changes = self.nested_changes.iter().map(|path| replacement(path, texts)).collect();
        Arc::new(block)
    }

    /// The names of the system prompt's sections are this crate's own.
    fn has_foreign_name(&self) -> bool {
        self.kind != Kind::Instructions
    }
}

/// The next of `texts`, unless `original` is empty and so was never handed out.
pub fn replacement(original: &str, texts: &mut impl Iterator<Item = String>) -> String {
    if original.is_empty() { String::new() } else { texts.next().unwrap_or_default() }
}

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
    Thinking,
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
        let name = Some(&self.name).filter(|_| self.has_foreign_name());
        let subject = self.subject.as_ref().map(|subject| &subject.text);
        let all = [Some(&self.text), name, subject].into_iter().flatten().chain(&self.nested_changes);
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
        if let Some(Subject { operation, text }) = &self.subject {
            // A filter may know a secret only by the words around it, which the subject alone lacks.
            let text = replacement(text, texts);
            let is_safe = !text.is_empty() && block.text.contains(&text);
            block.subject = is_safe.then_some(Subject { operation: *operation, text });
        }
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

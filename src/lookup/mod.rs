//! What the model can look up when its context lacks the answer. Nothing here writes or runs anything.
//!
//! A call that cannot be served is no failure: the model is told why, and goes on.

pub mod files;
pub mod guard;
pub mod project;
pub mod reference;
mod search;
mod secret_names;
mod tools;

use files::Files;
use reference::Reference;
pub use search::Words;
pub use tools::{Lookup, ToolName};

use crate::ask::transport::{Tool, ToolCall};
use crate::context::{Conversation, Query, Shown, Size};
use crate::failure::Result;
use crate::runtime::blocking;

/// What one look-up gave.
#[derive(Default)]
pub struct Findings {
    pub text: String,
    pub sources: Vec<String>,
}

impl Findings {
    pub fn note(text: &str) -> Self {
        Self { text: text.into(), sources: Vec::new() }
    }

    /// Text of the conversation, whose headings name its entries.
    fn of_entries(text: String) -> Self {
        let headings = text.lines().filter(|line| line.starts_with('§'));
        let mut sources: Vec<String> =
            headings.filter_map(|line| reference::cited_in(line).into_iter().next()).collect();
        sources.retain(|source| source.starts_with('§'));
        sources.dedup();
        Self { text, sources }
    }
}

pub struct Lookups {
    pub conversation: Conversation,
    pub query: Query,
    /// None where only the conversation may be looked at.
    pub files: Option<Files>,
}

impl Lookups {
    pub fn tools(&self) -> Vec<Tool> {
        let all = [ToolName::SearchConversation, ToolName::SearchProject, ToolName::Open];
        all.into_iter().filter(|&tool| self.offers(tool)).map(|tool| tool.declaration(self.files.is_some())).collect()
    }

    /// Whether a call to one of pi's own tools can be served.
    pub fn can_stand_in_for(&self, call: &ToolCall) -> bool {
        self.files.is_some() && ToolName::serving(&call.name).is_some_and(|tool| self.offers(tool))
    }

    /// What the call asks for, or what to tell the model instead.
    pub fn understand(&self, call: &ToolCall) -> std::result::Result<Lookup, String> {
        let tool = ToolName::serving(&call.name).filter(|&tool| self.offers(tool)).ok_or("There is no such tool.")?;
        let input = tools::input_of(call).map_err(|problem| format!("Not run: {problem}."))?;
        Ok(Lookup { tool, input, sources: Vec::new() })
    }

    /// It fails only if another extension's hook does.
    pub async fn run(&self, lookup: &Lookup, limit: Size, shown: &mut Shown) -> Result<Findings> {
        let input = lookup.input.clone();
        match (lookup.tool, Reference::parse(&input), &self.files) {
            (ToolName::SearchConversation, ..) => {
                let search = move |conversation: &Conversation, query: &Query, shown: &mut Shown| {
                    Some(conversation.search(&input, query, limit, shown)).filter(|text| !text.is_empty())
                };
                Ok(self.in_conversation(shown, search, "Nothing more in the conversation matches.").await)
            }
            (ToolName::Open, Reference::Entry(number), _) => {
                let open = move |conversation: &Conversation, query: &Query, shown: &mut Shown| {
                    conversation.open(number, query, limit, shown)
                };
                Ok(self.in_conversation(shown, open, "There is no such entry.").await)
            }
            (ToolName::Open, Reference::Path { path, lines }, Some(files)) => files.open(&path, lines, limit).await,
            (ToolName::SearchProject, _, Some(files)) => files.search(&input, limit).await,
            (_, _, None) => {
                Ok(Findings::note("Files cannot be read here; only an entry can be opened, by its number."))
            }
        }
    }

    fn offers(&self, tool: ToolName) -> bool {
        tool != ToolName::SearchProject || self.files.as_ref().is_some_and(|files| !files.are_remote)
    }

    async fn in_conversation(
        &self,
        shown: &mut Shown,
        look: impl FnOnce(&Conversation, &Query, &mut Shown) -> Option<String> + Send + 'static,
        otherwise: &str,
    ) -> Findings {
        let (conversation, query, mut updated) = (self.conversation.clone(), self.query.clone(), shown.clone());
        let (text, updated) = blocking(move || (look(&conversation, &query, &mut updated), updated)).await;
        *shown = updated;
        text.map_or_else(|| Findings::note(otherwise), Findings::of_entries)
    }
}

#[cfg(test)]
mod tests;

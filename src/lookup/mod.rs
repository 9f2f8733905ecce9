//! What the model can look up when its context lacks the answer. Nothing here writes anything.
//!
//! A call that cannot be served is no failure: the model is told why, and goes on.

mod access;
mod blocks;
pub mod briefing;
mod excerpts;
pub mod files;
mod git;
pub mod guard;
mod history;
pub mod listing;
pub mod past;
pub mod project;
mod refusal;
mod search;
mod secrets;
pub mod source;
pub mod text;
pub mod tools;
mod usefulness;
mod walk;
mod window;

use briefing::Survey;
use files::Files;
use past::Past;
pub use refusal::{Refusal, Verdict};
pub use secrets::masked;
use serde::Serialize;
pub use source::Source;
use tools::{Call, Definition, TOOLS, Unusable, Wording, plain_name};

use crate::base::message::{Tool, ToolCall};
use crate::base::runtime::blocking;
use crate::base::size::Size;
use crate::context::{Conversation, Query, Shown};

/// A question with `--past` is mostly about that.
const PART_FOR_THE_PAST: f32 = 0.75;

/// One thing that the model looked at.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Lookup {
    #[cfg_attr(test, ts(type = "ToolName"))]
    pub tool: &'static str,
    /// The query, or what was opened.
    pub input: String,
    /// Where the text that it was given came from.
    #[cfg_attr(test, ts(type = "string[]"))]
    pub sources: Vec<Source>,
    /// Why it gave nothing, if it was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional, type = "string"))]
    pub refusal: Option<Refusal>,
    #[serde(skip)]
    pub wording: Wording,
}

/// What one look-up gave.
#[derive(Default)]
pub struct Findings {
    pub text: String,
    pub sources: Vec<Source>,
    pub refusal: Option<Refusal>,
}

impl Findings {
    fn refused(subject: &str, refusal: Refusal) -> Self {
        Self { text: format!("{subject} {refusal}."), sources: Vec::new(), refusal: Some(refusal) }
    }

    pub fn note(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Text of the conversation, whose headings name its entries.
    fn of_entries(text: String) -> Self {
        let headings = text.lines().filter(|line| line.starts_with('§'));
        let mut sources: Vec<Source> = headings.filter_map(|line| source::cited_in(line).into_iter().next()).collect();
        sources.retain(|source| !matches!(source, Source::File { .. }));
        sources.dedup();
        Self { text, sources, refusal: None }
    }
}

/// All that the model may look at for one question.
pub struct Lookups {
    pub conversation: Conversation,
    pub query: Query,
    /// None where only the conversation may be looked at.
    pub files: Option<Files>,
    /// Only where the user has asked for it.
    pub past: Option<Past>,
}

impl Lookups {
    pub fn tools(&self) -> Vec<Tool> {
        TOOLS.iter().filter_map(|tool| tool.declaration(self)).collect()
    }

    /// What a first request is told unasked. Without a survey, that is nothing of the project.
    pub async fn briefing(&self, survey: Option<&Survey>, room: Size) -> crate::base::failure::Result<String> {
        let question = &self.query.question;
        let past = match &self.past {
            Some(past) => past.overview(question, room.share(PART_FOR_THE_PAST)).await?,
            None => String::new(),
        };
        Ok(match survey.zip(self.files.as_ref()) {
            Some((survey, files)) => briefing::gather(survey, files, question, room - Size::of(&past)).await? + &past,
            None => past,
        })
    }

    /// Whether a call to one of pi's own tools can be served.
    pub fn can_stand_in_for(&self, call: &ToolCall) -> bool {
        self.files.is_some() && self.serving(&call.name).is_some()
    }

    /// What the call asks for, or what to tell the model instead.
    pub fn understand(&self, call: &ToolCall) -> Result<(Lookup, Box<dyn Call>), Unusable> {
        let unknown = || {
            let names: Vec<&str> = self.tools().iter().map(|tool| tool.name).collect();
            format!("There is no such tool. The tools are {}.", names.join(", "))
        };
        let tool = self.serving(&call.name).ok_or_else(unknown)?;
        let call = (tool.understand)(&plain_name(&call.name), call.fields());
        let call = call.map_err(|problem| format!("Not run: {problem}."))?;
        Ok((
            Lookup {
                tool: tool.name,
                input: call.input(),
                sources: Vec::new(),
                refusal: None,
                wording: call.wording(),
            },
            call,
        ))
    }

    fn serving(&self, called: &str) -> Option<&'static Definition> {
        let tool = tools::named(called)?;
        (tool.describe)(self).map(|_| tool)
    }

    /// Runs `look` off the runtime's thread. None if it finds nothing.
    async fn in_conversation(
        &self,
        shown: &mut Shown,
        look: impl FnOnce(&Conversation, &Query, &mut Shown) -> Option<String> + Send + 'static,
    ) -> Option<Findings> {
        let (conversation, query, mut updated) = (self.conversation.clone(), self.query.clone(), shown.clone());
        let (text, updated) = blocking(move || (look(&conversation, &query, &mut updated), updated)).await;
        *shown = updated;
        text.map(Findings::of_entries)
    }
}

#[cfg(test)]
mod tests;

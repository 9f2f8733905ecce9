//! One request to a model, and the trait of whatever can make it.

use std::sync::Arc;

use super::draft::Draft;
use super::target::Target;
use crate::ask::choice::Prefix;
use crate::base::failure::Result;
use crate::base::message::{Message, Tool};

#[async_trait::async_trait]
pub trait Transport: Send + Sync {
    /// Makes one request, and writes its text, thinking, tool calls and ending into `draft` as they arrive.
    /// It never retries. Dropping the future ends the request.
    async fn send(&self, target: &Target, prompt: &Prompt, draft: &mut Draft<'_>) -> Result<()>;
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    /// The main conversation, which then stands in place of `system` and `tools`. Only pi can send one.
    pub prefix: Option<Prefix>,
    pub system: String,
    pub tools: Vec<Tool>,
    /// The tools stay declared, so that the request before is a prefix of this one, but none may be called.
    pub forbids_calls: bool,
    /// A request only ever adds to those of the one before it.
    pub messages: Vec<Arc<Message>>,
    /// The thread's id, by which providers find its cache. None asks them not to write the prompt to a cache.
    pub session_id: Option<String>,
    /// Unset for a prefix, whose thinking budget must come out as the main request's did.
    pub max_tokens: Option<usize>,
}

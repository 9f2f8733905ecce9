//! A question inside pi: what pi is asked for, and what is decided from its answers before [`crate::ask`] gets a job.

mod answerer;
mod asked;
pub mod attach;
pub mod facts;
pub mod fork;
pub mod hooks;
pub mod launch;
pub mod models;
pub mod now;
mod route;
#[cfg(test)]
mod scripted;
mod shared;
pub mod through_pi;

use std::path::Path;
use std::pin::Pin;
use std::time::Duration;

pub use asked::Asked;
use facts::Facts;
use fork::Fork;
use hooks::{Candidate, Changes, Enabled, GateOutcome, Typed};
use serde_json::Value;
pub use shared::Shared;
use through_pi::{StreamEvent, StreamRequest};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::ask::Progress;
use crate::base::failure::Result;
use crate::base::message::Part;
use crate::base::model::ModelName;
use crate::lookup::guard::{AgentCall, Approval};

/// What pi will reply. The call was made when this was returned, so it need not be awaited at once.
pub type Reply<T> = Pin<Box<dyn Future<Output = Result<T>> + Send>>;

/// What only pi can do, as one request sees it.
pub trait Host: Send + Sync {
    /// Tells whoever asked the question.
    fn report(&self, progress: Progress);

    /// What pi knows now, for this model or else the session's. The later calls are about the model that was found.
    fn facts(&self, model: Option<ModelName>) -> Reply<Box<Facts>>;

    /// Makes a request through pi. The last event is its end, or a failure.
    fn stream(&self, request: StreamRequest) -> UnboundedReceiver<Result<StreamEvent>>;

    /// Loads pi's code for the model, and opens a connection to `origin`. It does not wait for either.
    fn warm_up(&self, origin: Option<String>) -> Reply<()>;

    /// An image file as pi would send it, or None if it is no image.
    fn load_image(&self, path: &Path) -> Reply<Option<Part>>;

    /// Shows a list to tick in the panel. None if the user leaves it.
    fn show_list(&self, candidates: Vec<Candidate>) -> Reply<Option<Vec<Candidate>>>;

    /// Asks with pi's own dialog. No answer in time is a no.
    fn confirm(&self, title: &str, message: &str, patience: Duration) -> Reply<bool>;

    /// Saves a session of the conversation and these messages, and gives its file.
    fn fork(&self, fork: Fork) -> Reply<String>;

    /// Names the hooks that the calls below, and [`Self::stream`], run.
    fn enable_hooks(&self, enabled: Vec<Enabled>);

    /// Runs one extension's `input` hook. None if that has handled the prompt.
    fn input_hook(&self, extension: &str, typed: Typed) -> Reply<Option<Typed>>;

    /// Runs one extension's `before_agent_start` hook, and throws its result away.
    fn agent_start_hook(&self, extension: &str, prompt: &str) -> Reply<()>;

    /// Gives each message as the hooks left it.
    fn message_end_hooks(&self, messages: Vec<Value>) -> Reply<Vec<Value>>;

    /// Shows the hooks the whole branch that ends at `leaf`, or else what the agent sees now, and then `added`.
    fn context_hooks(&self, leaf: Option<String>, added: Vec<Value>) -> Reply<Changes>;

    /// Gives every string of the body as the hooks left it.
    fn payload_hooks(&self, body: Value) -> Reply<Vec<String>>;

    fn tool_call_hooks(&self, call: AgentCall, approval: Approval) -> Reply<GateOutcome>;

    /// None if a hook has turned the output into an error.
    fn tool_result_hooks(&self, call: AgentCall, output: String) -> Reply<Option<String>>;

    /// Runs the tool that an extension has put in the place of pi's `read`. None if that fails.
    fn replaced_read(&self, call: AgentCall) -> Reply<Option<String>>;
}

//! A question inside pi: what pi is asked for, and what is decided from its answers before [`crate::ask`] gets a job.

mod answerer;
mod attach;
pub mod facts;
pub mod hooks;
pub mod launch;
mod mentions;
pub mod models;
mod route;
pub mod through_pi;

use std::path::Path;
use std::pin::Pin;

use facts::Facts;
use hooks::{FileResult, Filtered, ToolOutput};
use through_pi::{StreamEvent, StreamRequest};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::ask::Progress;
use crate::base::failure::Result;
use crate::base::message::Part;
use crate::base::model::ModelName;
use crate::lookup::guard::FileRead;

/// What pi will reply. The call was made when this was returned, so it need not be awaited at once.
pub type Reply<T> = Pin<Box<dyn Future<Output = Result<T>> + Send>>;

/// What only pi can do, as one request sees it.
pub trait Host: Send + Sync {
    /// Tells whoever asked the question.
    fn report(&self, progress: Progress);

    /// What pi knows now, for this model or else the session's. The later calls are about the model that was found.
    fn facts(&self, model: Option<ModelName>, runs_hooks: bool) -> Reply<Box<Facts>>;

    /// Makes a request through pi. The last event is its end, or a failure.
    fn stream(&self, request: StreamRequest) -> UnboundedReceiver<Result<StreamEvent>>;

    /// Loads pi's code for the model, and opens a connection to `origin`. It does not wait for either.
    fn warm_up(&self, origin: Option<String>) -> Reply<()>;

    /// An image file as pi would send it, or None if it is no image.
    fn load_image(&self, path: &Path) -> Reply<Option<Part>>;

    fn filter(&self, texts: Vec<String>, tool_results: Vec<usize>) -> Reply<Filtered>;

    fn filter_outputs(&self, outputs: Vec<ToolOutput>) -> Reply<Vec<Option<String>>>;

    fn read(&self, files: Vec<FileRead>) -> Reply<Vec<FileResult>>;
}

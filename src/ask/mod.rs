//! Asks one side question: rounds of a request and its look-ups, each with retries, over one transport.
//! To abort, drop the future: that closes the socket.

mod answer;
pub mod choice;
mod dialogue;
pub mod draft;
pub mod fault;
mod follow_up;
mod lessons;
mod plan;
mod price;
mod prompt;
mod recovery;
mod rounds;
pub mod secrets;
mod sender;
mod target;
pub mod transport;
mod window;

use std::sync::Arc;

pub use answer::{Answer, ContextUsed, OnProgress, Progress, Sent, StopReason};
pub use follow_up::Continuation;
pub use lessons::Lessons;
use plan::Planner;
pub use plan::{Background, Session};
pub use prompt::message as with_attachments;
use rounds::Asking;
pub use target::{Auth, Target};
use transport::Transport;

use crate::ask::choice::Choice;
use crate::base::failure::Result;
use crate::base::question::Question;
use crate::base::size::Size;
use crate::context::SNAPSHOT_CHARS;
use crate::lookup::Lookups;

/// All that one question needs.
pub struct Job {
    pub question: Question,
    pub target: Target,
    pub background: Background,
    pub transports: Transports,
    /// None where nothing may be looked up.
    pub lookups: Option<Lookups>,
    pub lessons: Lessons,
    /// The same for all of a thread's questions.
    pub session_id: String,
}

/// The ways to the model.
pub struct Transports {
    /// Used for whatever it can send, until it fails in a way that `pi` might not.
    pub direct: Option<Box<dyn Transport>>,
    pub pi: Option<Box<dyn Transport>>,
}

pub async fn complete(job: Job, on_progress: OnProgress<'_>) -> Result<Answer> {
    job.question.check()?;
    Asking::start(job, on_progress).await?.finish().await
}

/// A random id in the form of a UUID, which is what providers expect of a session's.
pub fn new_session_id() -> String {
    let hex = |digits: usize| std::iter::repeat_with(|| fastrand::digit(16)).take(digits).collect::<String>();
    format!("{}-{}-4{}-8{}-{}", hex(8), hex(4), hex(3), hex(3), hex(12))
}

/// Whether a short question would now follow the main conversation's prefix.
pub fn would_use_prefix(target: Target, session: Session, lessons: &Lessons) -> bool {
    let lesson = lessons.about(&target.model.label());
    let planner = Planner {
        question: Arc::default(),
        target: Arc::new(target),
        background: Arc::new(Background::Given(String::new())),
        tools: Vec::new(),
        can_read: false,
        goes_direct: false,
    };
    matches!(planner.choice(&session, lesson), Choice::Prefix(_))
}

/// The room for a briefing: a fifth of a snapshot, or of a smaller window.
pub fn briefing_room(window: usize) -> Size {
    Size::limit(SNAPSHOT_CHARS, context_room(window)).share(0.2)
}

/// Tokens that a window leaves for the context and the question of a request without tools.
pub fn context_room(window: usize) -> usize {
    window::prompt_room(window).saturating_sub(Size::of(&prompt::system(false)).tokens())
}

#[cfg(test)]
mod tests;

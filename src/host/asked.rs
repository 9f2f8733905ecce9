//! A question as a thread or an extension asks it.

use std::sync::Arc;

use crate::ask::Continuation;
use crate::base::question::{Attachment, Question};
use crate::thread::{Overrides, Thread, Turn};

#[derive(Default)]
pub struct Asked {
    pub question: Question,
    pub overrides: Overrides,
    /// Only a question that the user typed attaches what it names. An extension's may quote any text.
    pub may_attach: bool,
    /// The thread's questions from before a restart, whose attachments were not saved.
    pub restored: Vec<String>,
    /// The names of those that no question names, such as piped input, and which cannot be read again.
    pub lost: Vec<String>,
    /// Those of the question's attachments that came with earlier questions.
    pub earlier_attachments: Vec<Attachment>,
    pub is_in_panel: bool,
    pub continuation: Option<Arc<Continuation>>,
    /// The thread's. A question with no thread gets one of its own.
    pub session_id: Option<String>,
}

impl Asked {
    /// A question of this thread that follows the turns `earlier`. It attaches nothing new.
    pub fn after(thread: &Thread, earlier: &[Turn], question: Question, is_in_panel: bool) -> Self {
        let restored = || earlier.iter().filter(|turn| turn.is_restored && turn.has_text());
        Self {
            question,
            overrides: thread.overrides.clone(),
            may_attach: false,
            restored: restored().map(|turn| turn.question.clone()).collect(),
            lost: restored().flat_map(|turn| turn.lost_attachments.clone()).collect(),
            earlier_attachments: earlier.iter().flat_map(|turn| turn.attachments.clone()).collect(),
            is_in_panel,
            continuation: thread.continuation.clone(),
            session_id: Some(thread.session_id.clone()),
        }
    }
}

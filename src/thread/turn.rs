//! One question of a thread, and its answer.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::TurnId;
use crate::ask::{Answer, ContextUsed, Progress, Sent, StopReason};
use crate::base::failure::{INCOMPLETE, Result};
use crate::base::model::Usage;
use crate::base::printable::printable;
use crate::base::question::{Attachment, Exchange};
use crate::lookup::Lookup;

pub const OTHER_BRANCH: &str = "[answered on a branch of the conversation that has since been left]";
/// More than one line of the widest terminal shows.
const THINKING_TAIL_BYTES: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// Behind an earlier turn of its thread.
    Queued,
    Waiting,
    Thinking {
        latest: String,
    },
    LookingUp,
    Retrying {
        at: Instant,
        reason: String,
    },
    Streaming,
    Done {
        stop_reason: StopReason,
        took: Duration,
    },
    Stopped,
    Failed {
        message: String,
    },
}

pub struct Turn {
    pub id: TurnId,
    pub question: String,
    pub attachments: Vec<Attachment>,
    /// It asks the question before it again.
    pub is_retry: bool,
    /// Safe for a terminal.
    pub answer: String,
    /// Counts the times that text was taken back out of the answer.
    pub revision: usize,
    pub state: State,
    /// Of the requests that have ended, however the turn did.
    pub usage: Usage,
    /// `provider/id`, once it is known which model answers.
    pub model: String,
    pub context: ContextUsed,
    pub sent: Option<Box<Sent>>,
    /// The other extensions that were run on it, and those that were not.
    pub extensions: (Vec<String>, Vec<String>),
    pub warnings: Vec<String>,
    pub lookups: Vec<Lookup>,
    /// The main conversation's newest entry when this was asked.
    pub leaf: Option<String>,
    pub is_on_other_branch: bool,
    pub is_saved: bool,
    /// It was read from the disk, and so has no attachments or look-ups.
    pub is_restored: bool,
    /// What came with the prompt before the restart, such as piped input.
    pub lost_attachments: Vec<String>,
    /// The places in files that its answer cites, as they are written there. None until they have been looked for.
    pub cited_files: Option<Vec<(String, PathBuf)>>,
    pub started: Instant,
    pub last_progress: Instant,
}

impl Turn {
    pub fn new(id: TurnId, question: String, now: Instant) -> Self {
        Self {
            id,
            question,
            attachments: Vec::new(),
            is_retry: false,
            answer: String::new(),
            revision: 0,
            state: State::Queued,
            usage: Usage::default(),
            model: String::new(),
            context: ContextUsed::default(),
            sent: None,
            extensions: (Vec::new(), Vec::new()),
            warnings: Vec::new(),
            lookups: Vec::new(),
            leaf: None,
            is_on_other_branch: false,
            is_saved: false,
            is_restored: false,
            lost_attachments: Vec::new(),
            cited_files: None,
            started: now,
            last_progress: now,
        }
    }

    pub fn start(&mut self, now: Instant) {
        self.state = State::Waiting;
        self.started = now;
        self.last_progress = now;
    }

    pub fn stop(&mut self) {
        if self.is_running() || self.state == State::Queued {
            self.state = State::Stopped;
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(
            self.state,
            State::Waiting | State::Thinking { .. } | State::LookingUp | State::Retrying { .. } | State::Streaming
        )
    }

    pub fn has_text(&self) -> bool {
        !self.answer.is_empty()
    }

    pub fn is_complete(&self) -> bool {
        matches!(self.state, State::Done { stop_reason: StopReason::Stop, .. })
    }

    pub fn progress(&mut self, progress: Progress, now: Instant) {
        self.last_progress = now;
        match progress {
            Progress::Started { model, leaf } => {
                self.model = model;
                self.leaf = leaf;
            }
            Progress::Asking { context, sent } => {
                self.context = context;
                self.sent = Some(sent);
                self.state = State::Waiting;
            }
            Progress::Extensions { run, not_run } => self.extensions = (run, not_run),
            Progress::Attached(attachments) => self.attachments.extend(attachments),
            Progress::LookingUp(lookup) => {
                self.lookups.push(lookup);
                self.state = State::LookingUp;
            }
            Progress::LookedUp(lookup) => {
                self.lookups.pop();
                self.lookups.push(lookup);
            }
            Progress::Continuable(_) => {}
            Progress::Warning(text) => self.warnings.push(text),
            Progress::Thinking(_) if self.state == State::Streaming => {}
            Progress::Thinking(text) => self.think(&text),
            Progress::Delta(text) => {
                self.answer.push_str(&printable(&text));
                self.state = State::Streaming;
            }
            Progress::TakeBack { kept } => {
                self.answer = printable(&kept).into();
                self.revision += 1;
            }
            Progress::Used(usage) => self.usage = usage,
            Progress::Retry { delay, reason } => self.state = State::Retrying { at: now + delay, reason },
        }
    }

    fn think(&mut self, text: &str) {
        let all = match &self.state {
            State::Thinking { latest } => format!("{latest}{text}"),
            _ => text.into(),
        };
        let latest = all[all.ceil_char_boundary(all.len().saturating_sub(THINKING_TAIL_BYTES))..].into();
        self.state = State::Thinking { latest };
    }

    pub fn end(&mut self, outcome: &Result<Answer>, now: Instant) {
        self.answer.shrink_to_fit();
        self.state = match outcome {
            Ok(answer) => State::Done { stop_reason: answer.stop_reason, took: now - self.started },
            Err(failure) => State::Failed { message: failure.message.clone() },
        };
    }

    /// The answer as it leaves the panel, with whatever a reader must know about it.
    pub fn marked_answer(&self) -> String {
        let branch_note = if self.is_on_other_branch { ["\n\n", OTHER_BRANCH].concat() } else { String::new() };
        self.answer_and_ending() + &branch_note
    }

    /// The turn as a later one tells the model of it.
    pub fn as_exchange(&self) -> Exchange {
        Exchange { question: self.question.clone(), answer: self.answer_and_ending(), leaf: self.leaf.clone() }
    }

    fn answer_and_ending(&self) -> String {
        match self.state {
            _ if self.is_complete() => self.answer.clone(),
            _ if self.has_text() => format!("{}\n\n{INCOMPLETE}", self.answer),
            State::Failed { .. } => "[no answer: the request failed]".into(),
            _ => "[no answer]".into(),
        }
    }
}

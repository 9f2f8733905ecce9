//! One question of a thread, and its answer.

use std::time::{Duration, Instant};

use super::RequestId;
use crate::ask::{Answer, ContextUsed, Progress, Sent, StopReason};
use crate::failure::{Code, INCOMPLETE, Result};
use crate::model::Usage;
use crate::printable::printable;
use crate::question::{Exchange, Mode};

#[derive(Debug, PartialEq)]
pub enum State {
    /// Behind an earlier turn of its thread.
    Queued,
    Waiting,
    Thinking,
    Retrying {
        at: Instant,
        reason: String,
    },
    Streaming,
    Done {
        stop_reason: StopReason,
        usage: Usage,
        took: Duration,
    },
    Stopped,
    Failed(String),
}

pub struct Turn {
    pub id: RequestId,
    pub question: String,
    pub mode: Option<Mode>,
    /// Safe for a terminal.
    pub answer: String,
    pub state: State,
    /// `provider/id`, once a request has gone out.
    pub model: String,
    pub context: ContextUsed,
    pub sent: Option<Box<Sent>>,
    pub warnings: Vec<String>,
    pub started: Instant,
    pub last_progress: Instant,
}

impl Turn {
    pub fn new(id: RequestId, question: String, mode: Option<Mode>, now: Instant) -> Self {
        Self {
            id,
            question,
            mode,
            answer: String::new(),
            state: State::Queued,
            model: String::new(),
            context: ContextUsed::default(),
            sent: None,
            warnings: Vec::new(),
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
        matches!(self.state, State::Waiting | State::Thinking | State::Retrying { .. } | State::Streaming)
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
            Progress::Asking { model, context, sent } => {
                self.model = model;
                self.context = context;
                self.sent = Some(sent);
                self.state = State::Waiting;
            }
            Progress::Warning(text) => self.warnings.push(text),
            Progress::Thinking(_) if self.has_text() => {}
            Progress::Thinking(_) => self.state = State::Thinking,
            Progress::Delta(text) => {
                self.answer.push_str(&printable(&text));
                self.state = State::Streaming;
            }
            Progress::Retry { delay, reason } => self.state = State::Retrying { at: now + delay, reason },
        }
    }

    pub fn end(&mut self, outcome: &Result<Answer>, now: Instant) {
        match outcome {
            Ok(answer) => {
                self.state =
                    State::Done { stop_reason: answer.stop_reason, usage: answer.usage, took: now - self.started };
            }
            Err(failure) => {
                self.state = State::Failed(failure.message.clone());
                // Asked again in the same way, with tools in sight, the model would reach for one again.
                if failure.code == Code::ToolCall && self.context.kind == Mode::Full {
                    self.mode = Some(Mode::Snapshot);
                }
            }
        }
    }

    /// The answer as it leaves the panel, for a follow-up or the editor.
    pub fn marked_answer(&self) -> String {
        if self.is_complete() { self.answer.clone() } else { format!("{}\n\n{INCOMPLETE}", self.answer) }
    }

    pub fn as_history(&self) -> Option<Exchange> {
        self.has_text().then(|| Exchange { question: self.question.clone(), answer: self.marked_answer() })
    }
}

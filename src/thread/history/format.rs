//! Version 1 of a session's history file. These types are its definition, so they change only with the version.
//! A field may be added where it is optional, since older readers ignore it.

use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::ask::{ContextUsed, StopReason};
use crate::base::model::{ThinkingLevel, Usage};
use crate::base::printable::printable;
use crate::base::question::Mode;
use crate::thread::{Overrides, State, Thread, Turn};

pub const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct SavedSession {
    pub version: u64,
    pub threads: Vec<SavedThread>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedThread {
    /// Microseconds since 1970. No two threads of a session share it.
    pub created: u64,
    mode: Option<Mode>,
    model: Option<String>,
    thinking_level: Option<ThinkingLevel>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    reaches_past: bool,
    pub turns: Vec<SavedTurn>,
    /// Earlier turns of it have been saved. It is not part of the format.
    #[serde(skip)]
    pub was_saved: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedTurn {
    question: String,
    answer: String,
    is_retry: bool,
    model: String,
    leaf: Option<String>,
    context: ContextUsed,
    ending: SavedEnding,
    /// Only the names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    came_with_prompt: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum SavedEnding {
    Done {
        stop_reason: StopReason,
        usage: Usage,
        took_ms: u32,
    },
    Stopped {
        #[serde(default, skip_serializing_if = "is_unused")]
        usage: Usage,
    },
    Failed {
        message: String,
        #[serde(default, skip_serializing_if = "is_unused")]
        usage: Usage,
    },
}

fn is_unused(usage: &Usage) -> bool {
    *usage == Usage::default()
}

impl SavedThread {
    /// The thread's settings, with just this one of its turns.
    pub fn of(thread: &Thread, turn: &Turn) -> Self {
        Self {
            created: thread.created.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros() as u64,
            mode: thread.overrides.mode,
            model: thread.overrides.model.clone(),
            thinking_level: thread.overrides.thinking_level,
            reaches_past: thread.overrides.reaches_past,
            turns: vec![SavedTurn::of(turn)],
            was_saved: thread.turns.iter().any(|turn| turn.is_saved),
        }
    }

    /// Its turns have yet to be given their ids.
    pub fn restore(self, now: Instant) -> Thread {
        let created = SystemTime::UNIX_EPOCH.checked_add(Duration::from_micros(self.created));
        Thread {
            created: created.unwrap_or(SystemTime::UNIX_EPOCH),
            turns: self.turns.into_iter().map(|turn| turn.restore(now)).collect(),
            overrides: Overrides {
                mode: self.mode,
                model: self.model,
                thinking_level: self.thinking_level,
                reaches_past: self.reaches_past,
            },
            ..Thread::new()
        }
    }
}

impl SavedTurn {
    fn of(turn: &Turn) -> Self {
        let usage = turn.usage;
        let from_prompt = turn.attachments.iter().filter(|attachment| attachment.is_from_prompt());
        let ending = match turn.state.clone() {
            State::Done { stop_reason, took } => {
                SavedEnding::Done { stop_reason, usage, took_ms: took.as_millis() as u32 }
            }
            State::Failed { message } => SavedEnding::Failed { message, usage },
            _ => SavedEnding::Stopped { usage },
        };
        Self {
            question: turn.question.clone(),
            answer: turn.answer.clone(),
            is_retry: turn.is_retry,
            model: turn.model.clone(),
            leaf: turn.leaf.clone(),
            context: turn.context,
            ending,
            came_with_prompt: from_prompt.map(|attachment| attachment.name.clone()).collect(),
        }
    }

    fn restore(self, now: Instant) -> Turn {
        let (state, usage) = match self.ending {
            SavedEnding::Done { stop_reason, usage, took_ms } => {
                (State::Done { stop_reason, took: Duration::from_millis(took_ms.into()) }, usage)
            }
            SavedEnding::Stopped { usage } => (State::Stopped, usage),
            SavedEnding::Failed { message, usage } => (State::Failed { message }, usage),
        };
        Turn {
            answer: printable(&self.answer).into(),
            is_retry: self.is_retry,
            model: self.model,
            leaf: self.leaf,
            context: self.context,
            state,
            usage,
            is_saved: true,
            is_restored: true,
            lost_attachments: self.came_with_prompt,
            ..Turn::new(0, self.question, now)
        }
    }
}

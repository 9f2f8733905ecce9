//! All that passes between the pager and its host.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::keys::RawKey;
use crate::ask::{Event, StopReason, Turn};
use crate::context::choice::Mode;
use crate::markdown::Tone;
use crate::model::Usage;

pub type TurnId = u32;

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Input {
    /// Show the panel as it was, or with the latest thread and the input focused.
    Open {
        to_type: bool,
    },
    /// Start a thread.
    Ask {
        question: String,
        context: Option<Mode>,
    },
    Pick {
        models: Vec<String>,
        current: String,
    },
    Clear,
    /// The pager that this one replaces has panicked.
    Crashed {
        message: String,
    },
    Key(RawKey),
    /// A key on its way to something else: pi's editor, or another extension's dialog.
    StrayKey(RawKey),
    Wheel {
        lines: isize,
    },
    /// The host's line editor sent its text.
    Submit {
        text: String,
    },
    /// The search or the picker's filter changed.
    Query {
        text: String,
    },
    Progress {
        turn: TurnId,
        event: Event,
    },
    Answered {
        turn: TurnId,
        answer: Ending,
    },
    Failed {
        turn: TurnId,
        code: Option<String>,
        message: String,
    },
    /// What the main agent is doing.
    Main {
        state: String,
    },
    Notice {
        text: String,
        failed: bool,
    },
    /// The escape sequence that starts each of the theme's colours.
    Theme {
        colors: HashMap<Tone, String>,
    },
    Highlighted {
        page: Page,
        code: String,
        lines: Vec<String>,
    },
}

/// The rest of an answer, whose text came as deltas.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ending {
    pub stop_reason: StopReason,
    pub usage: Usage,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Effect {
    Show,
    Hide,
    /// Draw now, without waiting for the next frame.
    Draw,
    Ask {
        turn: TurnId,
        question: String,
        history: Vec<Turn>,
        context: Option<Mode>,
    },
    Abort {
        turn: TurnId,
    },
    /// The stray key must go no further.
    Swallow,
    /// Give this input to the follow-up line.
    Edit {
        data: String,
    },
    /// Give this input to the query line, or empty it.
    EditQuery {
        data: Option<String>,
    },
    Copy {
        text: String,
        what: String,
    },
    AppendToDraft {
        text: String,
    },
    /// `provider/id`, or `reset`.
    ChooseModel {
        value: String,
    },
    /// Text for pi's status line; empty to clear it.
    Status {
        text: String,
    },
    Highlight {
        page: Page,
        language: String,
        code: String,
    },
}

/// A run of rows in one code block, highlighted together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Page {
    pub turn: TurnId,
    pub block: usize,
    pub number: usize,
}

#[derive(Debug, Default, Deserialize)]
pub struct Viewport {
    pub width: usize,
    /// The terminal's height.
    pub rows: usize,
    /// The host's line editors, already drawn. The follow-up has no lines while it is empty and unfocused.
    pub draft: Vec<String>,
    pub query: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Frame {
    /// None when they are the same as last time.
    pub lines: Option<Vec<String>>,
    /// The panel will change without any input, so ask again soon.
    pub live: bool,
    pub effects: Vec<Effect>,
}

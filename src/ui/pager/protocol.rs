//! All that passes between the pager and pi's terminal, and what the pager asks of the engine.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::keys::RawKey;
use crate::engine::RequestId;
use crate::ui::markdown::Tone;

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum PanelInput {
    /// The shortcut was pressed in pi's editor.
    Open {},
    Key {
        key: RawKey,
    },
    /// A key on its way to something else: pi's editor, or another extension's dialog.
    StrayKey {
        key: RawKey,
    },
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
    Notice {
        text: String,
        failed: bool,
    },
    /// The escape sequence that starts each of the theme's colours.
    Theme {
        colors: HashMap<Tone, String>,
        /// The terminal can show them.
        hyperlinks: bool,
    },
    Highlighted {
        page: CodePage,
        code: String,
        lines: Vec<String>,
    },
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum PanelEffect {
    Show,
    Hide,
    /// Draw now, without waiting for the next frame.
    DrawNow,
    /// Something may have changed: draw with the next frame.
    DrawSoon,
    /// The threads are gone. Forget the follow-up line and its history too.
    Forget,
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
    /// Text for pi's status line; empty to clear it.
    Status {
        text: String,
    },
    Highlight {
        page: CodePage,
        language: String,
        code: String,
    },
}

/// What a key asks for that is not the pager's to do.
#[derive(Debug, PartialEq)]
pub enum Intent {
    FollowUp(String),
    AskAgain {
        full: bool,
    },
    Stop,
    ShowThread(usize),
    ShowSent(RequestId),
    /// `provider/id`, or `reset`.
    ChooseModel(String),
}

/// A run of rows in one code block, highlighted together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct CodePage {
    pub turn: RequestId,
    pub block: usize,
    pub number: usize,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Viewport {
    pub width: usize,
    /// The terminal's height.
    pub rows: usize,
    /// The host's line editors, already drawn. The follow-up has no lines while it is empty and unfocused.
    pub draft: Vec<String>,
    pub query: String,
}

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Frame {
    /// Null when they are the same as last time.
    pub lines: Option<Vec<String>>,
    pub effects: Vec<PanelEffect>,
}

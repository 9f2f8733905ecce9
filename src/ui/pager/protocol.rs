//! All that passes between the pager and pi's terminal, and what the pager asks of the engine.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::keys::RawKey;
use crate::lookup::Source;
use crate::thread::TurnId;
use crate::ui::markdown::Tone;

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum PanelInput {
    /// The shortcut was pressed in pi's editor.
    Open {},
    Key {
        key: RawKey,
        line: LineState,
    },
    /// A key on its way to something else: pi's editor, or another extension's dialog.
    StrayKey {
        key: RawKey,
        line: LineState,
    },
    /// A dialog has taken the panel's place.
    Covered {},
    /// In answer to `tickAfter`.
    Tick {},
    Wheel {
        lines: isize,
    },
    /// The host's line editor sent its text.
    Submit {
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
    /// The threads are gone. Forget the line and its history too.
    Forget,
    /// The stray key must go no further.
    Swallow,
    /// Give this input to the panel's line.
    Edit {
        data: String,
    },
    SetLine {
        text: String,
    },
    EditExternally,
    PasteFromClipboard,
    /// Give this paste, which came just after the panel was told to close, to pi's editor.
    PassOn {
        data: String,
    },
    TickAfter {
        millis: u32,
    },
    Copy {
        text: String,
        what: String,
    },
    InsertInDraft {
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
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// The line was sent. It is put back if it leads to nothing.
    Submit(String),
    /// A key or a menu stands for this line.
    Run(String),
    Stop,
    ShowThread(usize),
    CycleThinking,
    OpenSource(Source),
    Overwrite(PathBuf),
}

/// The panel's line, which pi's editor holds.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LineState {
    pub text: String,
    /// The editor is showing its own list of completions.
    pub is_completing: bool,
}

/// A run of rows in one code block, highlighted together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct CodePage {
    pub turn: TurnId,
    pub block: usize,
    pub number: usize,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Viewport {
    pub width: usize,
    /// The terminal's height.
    pub rows: usize,
    pub line: LineState,
    /// The line as pi's editor has drawn it, and any completions under it.
    pub drawn_line: Vec<String>,
    pub drawn_completions: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Frame {
    /// Null when they are the same as last time.
    pub lines: Option<Vec<String>>,
    pub effects: Vec<PanelEffect>,
}

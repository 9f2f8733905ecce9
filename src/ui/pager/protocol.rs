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
    /// The shortcut was pressed while the panel was closed.
    Open {},
    /// Every key that pi gets, whether or not the panel is open.
    Key {
        key: RawKey,
        line: LineState,
        /// Something other than pi's editor has the focus.
        has_dialog: bool,
    },
    /// A hook that runs for a side question has opened a dialog, or closed it.
    OwnDialog {
        is_open: bool,
    },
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

#[derive(Clone, Debug, PartialEq, Serialize)]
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
    /// The key must go no further.
    Swallow,
    /// Give this input to the panel's line.
    Edit {
        data: String,
    },
    SetLine {
        text: String,
    },
    EditExternally,
    /// Open this file in the user's editor.
    EditFile {
        path: PathBuf,
        line: usize,
    },
    PasteFromClipboard,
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
    /// Stop the agent if `stops` says so, and then send it the text, unless that is empty.
    Tell {
        text: String,
        stops: bool,
    },
    SwitchSession {
        file: String,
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
    OpenSource(Source),
    Overwrite(PathBuf),
    /// Put this in the line.
    Recall(String),
    SwitchSession(String),
    Perform(PanelEffect),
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
    /// The rows of pi's footer, its spinner and other extensions' widgets.
    pub host_rows: usize,
    /// The dialog that has the focus, as it would be drawn. It is drawn above the panel instead.
    pub dialog: Vec<String>,
    /// That dialog is an extension's question to the user, and not one of pi's menus.
    pub is_asking: bool,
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

//! A key, as pi has decoded it.

use serde::Deserialize;

use crate::base::printable::printable;

const PASTE_START: &str = "\x1b[200~";
const PASTE_END: &str = "\x1b[201~";
/// Rows that a page key moves by in a list.
const LIST_PAGE: isize = 10;

/// What the user has bound a key to: in btw.json for the first, and in pi for the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Binding {
    Toggle,
    Submit,
    Copy,
    Expand,
    ExternalEditor,
    PasteImage,
    SelectModel,
    CycleThinking,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct RawKey {
    /// As the terminal sent it.
    pub data: String,
    /// pi's name for it, such as `ctrl+c`.
    pub name: String,
    /// The character that it types, where an escape sequence encodes one.
    pub typed: Option<String>,
    pub binding: Option<Binding>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scroll {
    Lines(isize),
    HalfPages(isize),
    Top,
    End,
}

impl Scroll {
    /// The row that is selected after this, in a list of `count` rows.
    pub fn in_list(self, selected: usize, count: usize) -> usize {
        let wanted = match self {
            Self::Lines(lines) => selected.saturating_add_signed(lines),
            Self::HalfPages(halves) => selected.saturating_add_signed(halves.signum() * LIST_PAGE),
            Self::Top => 0,
            Self::End => count,
        };
        wanted.min(count.saturating_sub(1))
    }
}

impl RawKey {
    /// Whether the terminal sent it by itself, as it does for a change of focus or in reply to pi.
    pub fn is_report(&self) -> bool {
        let is_press = !self.name.is_empty() || self.binding.is_some() || self.is_text() || self.is_escape();
        !is_press && self.data.starts_with('\x1b')
    }

    pub fn is_escape(&self) -> bool {
        // Two quick presses can arrive as one sequence.
        self.name == "escape" || !self.data.is_empty() && self.data.bytes().all(|byte| byte == 0x1b)
    }

    pub fn is_text(&self) -> bool {
        self.character().is_some() || self.is_paste()
    }

    pub fn is_paste(&self) -> bool {
        self.data.starts_with(PASTE_START)
    }

    /// The first character that it types.
    pub fn character(&self) -> Option<char> {
        let text = self.typed.as_deref().unwrap_or(&self.data);
        text.chars().next().filter(|_| !text.contains(char::is_control))
    }

    /// How it moves the view while the line is empty.
    pub fn scroll(&self) -> Option<Scroll> {
        Some(match (self.character(), self.name.as_str()) {
            (Some('j'), _) | (None, "down") => Scroll::Lines(1),
            (Some('k'), _) | (None, "up") => Scroll::Lines(-1),
            (Some(' '), _) | (None, "pageDown" | "ctrl+f") => Scroll::HalfPages(2),
            (None, "pageUp" | "ctrl+b") => Scroll::HalfPages(-2),
            (None, "ctrl+d") => Scroll::HalfPages(1),
            (None, "ctrl+u") => Scroll::HalfPages(-1),
            (None, "home") => Scroll::Top,
            (None, "end") => Scroll::End,
            _ => return None,
        })
    }

    /// How it moves through a list, where letters are for the line.
    pub fn list_scroll(&self) -> Option<Scroll> {
        self.scroll().filter(|_| matches!(self.name.as_str(), "up" | "down" | "pageUp" | "pageDown"))
    }

    /// The input for a line editor, which would draw a pasted control character as it is.
    pub fn for_editor(&self) -> String {
        let Some(pasted) = self.data.strip_prefix(PASTE_START) else {
            return self.data.replace(|c| ('\u{80}'..'\u{a0}').contains(&c), "");
        };
        let text = pasted.strip_suffix(PASTE_END).unwrap_or(pasted).replace("\r\n", "\n").replace('\r', "\n");
        format!("{PASTE_START}{}{PASTE_END}", printable(&text))
    }
}

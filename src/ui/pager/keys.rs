//! The key map. pi decodes the terminal's bytes; this gives the result a meaning.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde::Deserialize;

use crate::printable::printable;

const PASTE: (&str, &str) = ("\x1b[200~", "\x1b[201~");

pub const HELP: [(&str, &str); 15] = [
    ("j k ↑ ↓", "scroll a line"),
    ("Space PgDn PgUp", "scroll a page; also Ctrl+F, Ctrl+B"),
    ("Ctrl+D Ctrl+U", "scroll half a page"),
    ("g G Home End", "jump; the end follows the stream"),
    ("/ n N", "search, next, previous"),
    ("← →", "earlier or later thread"),
    ("Enter Tab i", "type a follow-up"),
    ("c", "copy the answer's Markdown"),
    ("1-9", "copy that code block"),
    ("e", "add the answer to pi's editor, unsent"),
    ("r", "ask again"),
    ("f", "ask again with the full conversation"),
    ("s", "show what the model was sent"),
    ("Esc", "stop the answer, or close"),
    ("q Ctrl+C", "stop and close"),
];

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
    /// It is the key that shows and hides the panel.
    pub toggles: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scroll {
    Lines(isize),
    HalfPages(isize),
    Top,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Scroll(Scroll),
    Search,
    Match(isize),
    Thread(isize),
    CopyAnswer,
    CopyCode(usize),
    AppendToDraft,
    AskAgain {
        full: bool,
    },
    ShowSent,
    ShowHelp,
    /// Focus the follow-up line; `with_key` when the key is the start of the text.
    Type {
        with_key: bool,
    },
    Escape,
    Quit,
}

impl RawKey {
    pub fn event(&self) -> KeyEvent {
        let mut typed = self.text().unwrap_or_default().chars();
        if let (Some(c), None) = (typed.next(), typed.next()) {
            return KeyCode::Char(c).into();
        }
        let (modifiers, name) = match self.name.strip_prefix("ctrl+") {
            Some(name) => (KeyModifiers::CONTROL, name),
            None => (KeyModifiers::NONE, self.name.as_str()),
        };
        let code = match name {
            // Two quick presses can arrive as one sequence.
            _ if !self.data.is_empty() && self.data.bytes().all(|byte| byte == 0x1b) => return KeyCode::Esc.into(),
            "escape" => KeyCode::Esc,
            "enter" => KeyCode::Enter,
            "tab" => KeyCode::Tab,
            "backspace" => KeyCode::Backspace,
            "space" => KeyCode::Char(' '),
            "up" => KeyCode::Up,
            "down" => KeyCode::Down,
            "left" => KeyCode::Left,
            "right" => KeyCode::Right,
            "home" => KeyCode::Home,
            "end" => KeyCode::End,
            "pageUp" => KeyCode::PageUp,
            "pageDown" => KeyCode::PageDown,
            _ => name.parse().map_or(KeyCode::Null, KeyCode::Char),
        };
        KeyEvent::new(code, modifiers)
    }

    /// Whether a person pressed it, unlike a mouse or focus report.
    pub fn is_press(&self) -> bool {
        !self.name.is_empty() || self.is_text() || self.event().code == KeyCode::Esc
    }

    pub fn is_text(&self) -> bool {
        self.text().is_some() || self.pasted().is_some()
    }

    pub fn is_ctrl_c(&self) -> bool {
        self.event() == KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL)
    }

    /// The input for a line editor, which would draw a pasted control character as it is.
    pub fn for_editor(&self) -> String {
        match self.pasted() {
            Some(text) => {
                format!("{}{}{}", PASTE.0, printable(&text.replace("\r\n", "\n").replace('\r', "\n")), PASTE.1)
            }
            None => self.data.replace(|c| ('\u{80}'..'\u{a0}').contains(&c), ""),
        }
    }

    pub fn while_reading(&self) -> Option<Action> {
        use KeyCode::*;
        let KeyEvent { code, modifiers, .. } = self.event();
        Some(match (code, modifiers == KeyModifiers::CONTROL) {
            (Char('j') | Down, false) => Action::Scroll(Scroll::Lines(1)),
            (Char('k') | Up, false) => Action::Scroll(Scroll::Lines(-1)),
            (Char(' ') | PageDown, false) | (Char('f'), true) => Action::Scroll(Scroll::HalfPages(2)),
            (PageUp, false) | (Char('b'), true) => Action::Scroll(Scroll::HalfPages(-2)),
            (Char('d'), true) => Action::Scroll(Scroll::HalfPages(1)),
            (Char('u'), true) => Action::Scroll(Scroll::HalfPages(-1)),
            (Char('g') | Home, false) => Action::Scroll(Scroll::Top),
            (Char('G') | End, false) => Action::Scroll(Scroll::End),
            (Char('/'), false) => Action::Search,
            (Char(c @ ('n' | 'N')), false) => Action::Match(if c == 'n' { 1 } else { -1 }),
            (Left, false) => Action::Thread(-1),
            (Right, false) => Action::Thread(1),
            (Char('c'), false) => Action::CopyAnswer,
            (Char(digit @ '1'..='9'), false) => Action::CopyCode(digit as usize - '1' as usize),
            (Char('e'), false) => Action::AppendToDraft,
            (Char(c @ ('r' | 'f')), false) => Action::AskAgain { full: c == 'f' },
            (Char('s'), false) => Action::ShowSent,
            (Char('?'), false) => Action::ShowHelp,
            (Enter | Tab | Char('i'), false) => Action::Type { with_key: false },
            (Esc, _) => Action::Escape,
            (Char('q'), false) | (Char('c'), true) => Action::Quit,
            _ if self.pasted().is_some() || self.text().is_some_and(|text| !text.is_ascii()) => {
                Action::Type { with_key: true }
            }
            _ => return None,
        })
    }

    fn text(&self) -> Option<&str> {
        self.typed.as_deref().or(Some(&self.data)).filter(|text| !text.is_empty() && !text.contains(char::is_control))
    }

    fn pasted(&self) -> Option<&str> {
        self.data.strip_prefix(PASTE.0).map(|text| text.strip_suffix(PASTE.1).unwrap_or(text))
    }
}

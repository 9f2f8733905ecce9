//! btw.json: what it may say, and what that means. A bad value is named and costs only itself.

mod file;

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::context::choice::Mode;
use crate::failure::{Code, Failure, Result};
use crate::model::Level;
use crate::printable::one_line;
use file::File;

const DEFAULT_SHORTCUT: &str = "alt+/";
const MODIFIERS: [&str; 4] = ["ctrl", "alt", "shift", "super"];
const NAMED_KEYS: [&str; 13] =
    ["space", "enter", "tab", "backspace", "delete", "insert", "home", "end", "up", "down", "left", "right", "escape"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Model,
    ThinkingLevel,
    Context,
    Shortcut,
}

impl Key {
    const ALL: [Self; 4] = [Self::Model, Self::ThinkingLevel, Self::Context, Self::Shortcut];

    pub fn name(self) -> &'static str {
        ["model", "thinkingLevel", "context", "shortcut"][self as usize]
    }

    /// Whatever the case and the separators: `thinking_level` is `thinkingLevel`.
    fn spelled(name: &str) -> Option<Self> {
        let letters: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
        Self::ALL.into_iter().find(|key| key.name().eq_ignore_ascii_case(&letters))
    }

    fn resembling(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let is_near = |key: &str| {
            name.len() > 3 && (key.starts_with(&name) || strsim::osa_distance(&key.to_lowercase(), &name) <= 1)
        };
        Self::ALL.into_iter().find(|key| is_near(key.name()))
    }

    pub fn choices(self) -> &'static [&'static str] {
        match self {
            Self::ThinkingLevel => &Level::NAMES,
            Self::Context => &["auto", "snapshot", "full"],
            Self::Model | Self::Shortcut => &[],
        }
    }

    /// `text` as it is stored, or what is allowed instead.
    pub fn accept(self, text: &str) -> std::result::Result<String, String> {
        let lower = text.trim().to_lowercase();
        let accepted = match self {
            Self::Model => ModelName::parse(text).as_ref().map(ModelName::label),
            Self::Shortcut => Some(lower.replace(' ', "")).filter(|key| is_shortcut(key)),
            _ => Some(lower).filter(|value| self.choices().contains(&value.as_str())),
        };
        accepted.ok_or_else(|| self.refusal(&Value::from(text)))
    }

    fn refusal(self, value: &Value) -> String {
        let allowed = match self {
            Self::Model => "provider/id, such as anthropic/claude-haiku-4-5".into(),
            Self::Shortcut => "a key with ctrl, alt or super, such as alt+/, or one of f1 to f12".into(),
            _ => format!("one of {}", self.choices().join(", ")),
        };
        format!("{} cannot be {}; use {allowed}", self.name(), one_line(&value.to_string(), 80))
    }
}

fn is_shortcut(text: &str) -> bool {
    let mut parts: Vec<&str> = text.split('+').collect();
    let key = parts.pop().unwrap_or_default();
    let is_function_key =
        key.strip_prefix('f').and_then(|number| number.parse().ok()).is_some_and(|n: u8| (1..=12).contains(&n));
    let is_chord = (matches!(key.as_bytes(), [b'!'..=b'~']) || NAMED_KEYS.contains(&key))
        && parts.iter().any(|&part| part != "shift");
    (is_function_key || is_chord) && parts.iter().all(|part| MODIFIERS.contains(part))
}

#[derive(Debug, PartialEq, Serialize)]
pub struct ModelName {
    pub provider: String,
    pub id: String,
}

impl ModelName {
    fn label(&self) -> String {
        format!("{}/{}", self.provider, self.id)
    }

    /// Ids have slashes of their own, so only the first one splits.
    pub fn parse(text: &str) -> Option<Self> {
        let (provider, id) = text.split_once('/').map(|(provider, id)| (provider.trim(), id.trim()))?;
        (!provider.is_empty() && !id.is_empty()).then(|| Self { provider: provider.into(), id: id.into() })
    }
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub model: Option<ModelName>,
    pub thinking_level: Option<Level>,
    pub context: Mode,
    pub shortcut: String,
    pub warnings: Vec<String>,
}

impl Settings {
    /// As btw.json would spell it; none where the session decides.
    pub fn value(&self, key: Key) -> Option<String> {
        match key {
            Key::Model => self.model.as_ref().map(ModelName::label),
            Key::ThinkingLevel => self.thinking_level.map(|level| level.name().into()),
            Key::Context => key.choices().get(self.context as usize).map(|&name| name.into()),
            Key::Shortcut => Some(self.shortcut.clone()),
        }
    }
}

pub fn read(agent_dir: &Path) -> Settings {
    let file = File::beside(agent_dir);
    let mut settings = Settings { shortcut: DEFAULT_SHORTCUT.into(), ..Settings::default() };
    let fields = file.fields().unwrap_or_else(|problem| {
        settings.warnings.push(format!("{file} {problem}. The defaults are used."));
        Vec::new()
    });
    for (name, value) in
        fields.iter().filter(|(_, value)| !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty()))
    {
        let accepted = match (Key::spelled(name), Key::resembling(name)) {
            (Some(key), _) => {
                value.as_str().map_or_else(|| Err(key.refusal(value)), |text| key.accept(text)).map(|text| (key, text))
            }
            (None, Some(key)) => Err(format!("{} is not a setting; did you mean {}", one_line(name, 80), key.name())),
            (None, None) => continue,
        };
        match accepted {
            Ok((Key::Model, text)) => settings.model = ModelName::parse(&text),
            Ok((Key::ThinkingLevel, text)) => settings.thinking_level = serde_json::from_value(text.into()).ok(),
            Ok((Key::Context, text)) => settings.context = serde_json::from_value(text.into()).unwrap_or_default(),
            Ok((Key::Shortcut, text)) => settings.shortcut = text,
            Err(problem) => settings.warnings.push(format!("{file}: {problem}. It is ignored.")),
        }
    }
    settings
}

/// Sets a key, or removes it.
pub fn save(agent_dir: &Path, key: Key, value: Option<&str>) -> Result<()> {
    let file = File::beside(agent_dir);
    let saved = file.set(|name| Key::spelled(name) == Some(key), key.name(), value);
    saved.map_err(|problem| Failure::new(Code::Settings, format!("{file} {problem}. Nothing was saved.")))
}

//! btw.json: what it may say, and what that means. A bad value is named and costs only itself.

mod file;

use std::path::Path;

use serde_json::Value;
use strum::VariantArray;

use crate::failure::{Code, Failure, Result};
use crate::model::{ModelName, ThinkingLevel};
use crate::printable::one_line;
use crate::question::Mode;
use file::File;

const DEFAULT_SHORTCUT: &str = "alt+/";
const MODIFIERS: [&str; 4] = ["ctrl", "alt", "shift", "super"];
const NAMED_KEYS: [&str; 13] =
    ["space", "enter", "tab", "backspace", "delete", "insert", "home", "end", "up", "down", "left", "right", "escape"];

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Key {
    Model,
    ThinkingLevel,
    Context,
    Shortcut,
}

impl Key {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whatever the case and the separators: `thinking_level` is `thinkingLevel`.
    fn spelled(name: &str) -> Option<Self> {
        let letters: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
        Self::VARIANTS.iter().copied().find(|key| key.name().eq_ignore_ascii_case(&letters))
    }

    fn resembling(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let is_near = |key: &str| {
            name.len() > 3 && (key.starts_with(&name) || strsim::osa_distance(&key.to_lowercase(), &name) <= 1)
        };
        Self::VARIANTS.iter().copied().find(|key| is_near(key.name()))
    }

    pub fn choices(self) -> Vec<&'static str> {
        match self {
            Self::ThinkingLevel => ThinkingLevel::VARIANTS.iter().map(|level| level.name()).collect(),
            Self::Context => [Mode::Auto, Mode::Snapshot, Mode::Full].map(Mode::name).into(),
            Self::Model | Self::Shortcut => Vec::new(),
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

#[derive(Debug, PartialEq)]
pub struct Settings {
    pub model: Option<ModelName>,
    pub thinking_level: Option<ThinkingLevel>,
    pub context: Mode,
    pub shortcut: String,
    pub warnings: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: None,
            thinking_level: None,
            context: Mode::Auto,
            shortcut: DEFAULT_SHORTCUT.into(),
            warnings: Vec::new(),
        }
    }
}

impl Settings {
    /// As btw.json would spell it; none where the session decides.
    pub fn value(&self, key: Key) -> Option<String> {
        match key {
            Key::Model => self.model.as_ref().map(ModelName::label),
            Key::ThinkingLevel => self.thinking_level.map(|level| level.name().into()),
            Key::Context => Some(self.context.name().into()),
            Key::Shortcut => Some(self.shortcut.clone()),
        }
    }

    /// Takes one field of btw.json, or says what is wrong with it. Fields of the user's own are left alone.
    fn take(&mut self, name: &str, value: &Value) -> std::result::Result<(), String> {
        if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) {
            return Ok(());
        }
        let Some(key) = Key::spelled(name) else {
            return match Key::resembling(name) {
                Some(key) => Err(format!("{} is not a setting; did you mean {}", one_line(name, 80), key.name())),
                None => Ok(()),
            };
        };
        let text = key.accept(value.as_str().ok_or_else(|| key.refusal(value))?)?;
        match key {
            Key::Model => self.model = ModelName::parse(&text),
            Key::ThinkingLevel => self.thinking_level = text.parse().ok(),
            Key::Context => self.context = text.parse().unwrap_or_default(),
            Key::Shortcut => self.shortcut = text,
        }
        Ok(())
    }
}

pub fn read(agent_dir: &Path) -> Settings {
    let file = File::beside(agent_dir);
    let mut settings = Settings::default();
    match file.fields() {
        Err(problem) => settings.warnings.push(format!("{file} {problem}. The defaults are used.")),
        Ok(fields) => {
            for (name, value) in &fields {
                if let Err(problem) = settings.take(name, value) {
                    settings.warnings.push(format!("{file}: {problem}. It is ignored."));
                }
            }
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

#[cfg(test)]
mod tests;

//! btw.json: what it may say, and what that means. A bad value is named and costs only itself.

mod file;
mod hook_choice;
mod shortcut;
mod store;

use serde_json::Value;
use strum::VariantArray;

use crate::base::model::{ModelName, ThinkingLevel};
use crate::base::printable::one_line;
use crate::base::question::Mode;
use file::File;
pub use hook_choice::HookChoice;
pub use store::Store;

const DEFAULT_SHORTCUT: &str = "alt+/";

/// What the model may look up.
#[derive(Clone, Copy, Debug, Default, PartialEq, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum LookupScope {
    #[default]
    Project,
    Conversation,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Key {
    Model,
    ThinkingLevel,
    Context,
    Lookups,
    Hooks,
    History,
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

    fn meant_by(name: &str) -> Option<Self> {
        Self::spelled(name).or_else(|| Self::resembling(name))
    }

    pub fn choices(self) -> Vec<&'static str> {
        match self {
            Self::ThinkingLevel => ThinkingLevel::VARIANTS.iter().map(|level| level.name()).collect(),
            Self::Context => [Mode::Auto, Mode::Snapshot, Mode::Full].map(Mode::name).into(),
            Self::Lookups => LookupScope::VARIANTS.iter().map(Into::into).collect(),
            Self::Model | Self::Hooks | Self::History | Self::Shortcut => Vec::new(),
        }
    }

    /// `text` as it is stored, or what is allowed instead.
    pub fn accept(self, text: &str) -> Result<String, String> {
        let lower = text.trim().to_lowercase();
        let accepted = match self {
            Self::Model => ModelName::parse(text).as_ref().map(ModelName::label),
            Self::Shortcut => {
                let key = lower.replace(' ', "");
                if let Some(other) = shortcut::sent_as(&key) {
                    return Err(format!("shortcut cannot be {key}, which terminals send as {other}; use another key"));
                }
                shortcut::is_usable(&key).then_some(key)
            }
            Self::History => lower.parse::<bool>().is_ok().then_some(lower),
            _ => self.choices().contains(&lower.as_str()).then_some(lower),
        };
        accepted.ok_or_else(|| self.refusal(&Value::from(text)))
    }

    fn refusal(self, value: &Value) -> String {
        let allowed = match self {
            Self::Model => "provider/id, such as anthropic/claude-haiku-4-5".into(),
            Self::Shortcut => "a key with ctrl, alt or super, such as alt+/, or one of f1 to f12".into(),
            Self::Hooks => r#"true, false, or a map such as { "pi-privacy": true }"#.into(),
            Self::History => "true or false".into(),
            _ => format!("one of {}", self.choices().join(", ")),
        };
        format!("{} cannot be {}; use {allowed}", self.name(), one_line(&value.to_string(), 80))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub model: Option<ModelName>,
    pub thinking_level: Option<ThinkingLevel>,
    pub context: Mode,
    pub lookups: LookupScope,
    pub hooks: HookChoice,
    pub history: bool,
    pub shortcut: String,
    pub warnings: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: None,
            thinking_level: None,
            context: Mode::Auto,
            lookups: LookupScope::default(),
            hooks: HookChoice::default(),
            history: false,
            shortcut: DEFAULT_SHORTCUT.into(),
            warnings: Vec::new(),
        }
    }
}

impl Settings {
    fn of(file: &File) -> Self {
        let mut settings = Self::default();
        match file.fields() {
            Err(problem) => {
                // The file may be the one that keeps the project's files from being sent.
                settings.lookups = LookupScope::Conversation;
                settings
                    .warnings
                    .push(format!("{file} {problem}. The defaults are used, without look-ups in the project."));
            }
            Ok(fields) => {
                for (name, value) in &fields {
                    if let Err(problem) = settings.take(name, value) {
                        let is_about_lookups = Key::meant_by(name) == Some(Key::Lookups);
                        let outcome = if is_about_lookups { "Look-ups are off" } else { "It is ignored" };
                        settings.warnings.push(format!("{file}: {problem}. {outcome}."));
                    }
                }
            }
        }
        settings
    }

    /// As btw.json would spell it.
    pub fn shown(&self, key: Key) -> String {
        const UNSET: &str = "the session's";
        match key {
            Key::Model => self.model.as_ref().map_or(UNSET.into(), ModelName::label),
            Key::ThinkingLevel => self.thinking_level.map_or(UNSET, ThinkingLevel::name).into(),
            Key::Context => self.context.name().into(),
            Key::Lookups => <&str>::from(self.lookups).into(),
            Key::Hooks => self.hooks.shown(),
            Key::History => self.history.to_string(),
            Key::Shortcut => self.shortcut.clone(),
        }
    }

    /// Takes one field of btw.json, or says what is wrong with it. Fields of the user's own are left alone.
    fn take(&mut self, name: &str, value: &Value) -> Result<(), String> {
        if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) {
            return Ok(());
        }
        // Whoever writes this key means to limit look-ups, so a slip in it must not leave them at their widest.
        if Key::meant_by(name) == Some(Key::Lookups) {
            self.lookups = LookupScope::Off;
        }
        let Some(key) = Key::spelled(name) else {
            return match Key::resembling(name) {
                Some(key) => Err(format!("{} is not a setting; did you mean {}", one_line(name, 80), key.name())),
                None => Ok(()),
            };
        };
        let text = match (value, key) {
            (_, Key::Hooks) => return self.take_hooks(value),
            (Value::String(text), _) => key.accept(text)?,
            (Value::Bool(is_on), Key::History) => is_on.to_string(),
            _ => return Err(key.refusal(value)),
        };
        match key {
            Key::Model => self.model = ModelName::parse(&text),
            Key::ThinkingLevel => self.thinking_level = text.parse().ok(),
            Key::Context => self.context = text.parse().unwrap_or_default(),
            Key::Lookups => self.lookups = text.parse().unwrap_or_default(),
            Key::Hooks => {}
            Key::History => self.history = text == "true",
            Key::Shortcut => self.shortcut = text,
        }
        Ok(())
    }

    fn take_hooks(&mut self, value: &Value) -> Result<(), String> {
        let (choice, unreadable) = HookChoice::parse(value).ok_or_else(|| Key::Hooks.refusal(value))?;
        self.hooks = choice;
        match unreadable.first() {
            Some(name) => Err(format!("{} in hooks must be true or false", one_line(name, 80))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests;

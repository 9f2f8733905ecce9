//! The value of `"hooks"`: which other extensions are run on side questions.

use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum HookChoice {
    All,
    None,
    /// An extension that is not named is undecided.
    ByName(BTreeMap<String, bool>),
}

impl Default for HookChoice {
    fn default() -> Self {
        Self::ByName(BTreeMap::new())
    }
}

impl HookChoice {
    /// Also gives the entries of a map that are neither true nor false. Those stay undecided.
    pub fn parse(value: &Value) -> Option<(Self, Vec<&str>)> {
        let Value::Object(entries) = value else {
            return Some((if as_flag(value)? { Self::All } else { Self::None }, Vec::new()));
        };
        let decided = entries.iter().filter_map(|(name, value)| Some((name.trim().into(), as_flag(value)?)));
        let unreadable = entries.iter().filter(|(_, value)| !value.is_null() && as_flag(value).is_none());
        Some((Self::ByName(decided.collect()), unreadable.map(|(name, _)| name.as_str()).collect()))
    }

    /// Whether this extension is run. None if that is undecided.
    pub fn about(&self, extension: &str) -> Option<bool> {
        match self {
            Self::All => Some(true),
            Self::None => Some(false),
            Self::ByName(names) => {
                names.iter().find(|(name, _)| name.eq_ignore_ascii_case(extension)).map(|(_, &is_on)| is_on)
            }
        }
    }

    /// This choice with `decisions` made. They replace a choice of all or none.
    pub fn with(self, decisions: &[(String, bool)]) -> Self {
        let mut names = if let Self::ByName(names) = self { names } else { BTreeMap::new() };
        names.retain(|name, _| decisions.iter().all(|(decided, _)| !decided.eq_ignore_ascii_case(name)));
        names.extend(decisions.iter().cloned());
        Self::ByName(names)
    }

    pub fn shown(&self) -> String {
        match self {
            Self::All => "true".into(),
            Self::None => "false".into(),
            Self::ByName(names) if names.is_empty() => "none chosen yet".into(),
            Self::ByName(names) => {
                let on = names.values().filter(|&&is_on| is_on).count();
                format!("{on} on, {} off", names.len() - on)
            }
        }
    }
}

fn as_flag(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.trim().to_lowercase().parse().ok())
}

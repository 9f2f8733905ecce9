//! Completes the words after `/btw` in pi's editor.

use super::SETTINGS;
use super::flags::FLAGS;
use crate::settings::Key;

/// More than pi's menu can usefully scroll through.
const MAX_SUGGESTIONS: usize = 50;

/// The whole argument strings that `typed` could become. There are none once it is complete, so that Enter runs it.
/// `models` is called only where a model's name belongs, because listing them takes pi some time.
pub fn complete(typed: &str, models: impl FnOnce() -> Vec<String>) -> Vec<String> {
    let Some((word, start)) = typed.split_once(' ') else {
        let words = SETTINGS.iter().map(|(word, _)| *word).chain(["hooks", "cancel", "clear", "help"]).chain(FLAGS);
        return words
            .filter(|word| !typed.is_empty() && word.starts_with(typed) && *word != typed)
            .map(Into::into)
            .collect();
    };
    let values: Vec<String> = match SETTINGS.iter().find(|(name, _)| *name == word) {
        Some((_, Key::Model)) => models().into_iter().chain(["reset".into()]).collect(),
        Some((_, key)) => key.choices().into_iter().chain(["reset"]).map(Into::into).collect(),
        None if word == "--model" => models(),
        None => return Vec::new(),
    };
    let start = start.to_lowercase();
    if values.iter().any(|value| value.to_lowercase() == start) {
        return Vec::new();
    }
    let matching = values.iter().filter(|value| value.to_lowercase().contains(&start));
    matching.take(MAX_SUGGESTIONS).map(|value| format!("{word} {value}")).collect()
}

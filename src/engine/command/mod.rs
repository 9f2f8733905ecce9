//! What the words after `/btw` mean, and how to complete them.

pub mod flags;

use flags::{FLAGS, Flagged};

use super::models::{self, ListedModel};
use crate::failure::{Failure, Result};
use crate::settings::Key;

pub const SETTINGS: [(&str, Key); 4] =
    [("model", Key::Model), ("thinking", Key::ThinkingLevel), ("context", Key::Context), ("lookups", Key::Lookups)];
const HELP_WORDS: [&str; 5] = ["help", "--help", "-h", "?", "？"];
/// More than pi's menu can usefully scroll through.
const MAX_SUGGESTIONS: usize = 50;

#[derive(Debug, PartialEq)]
pub enum Command {
    Open,
    Help,
    Clear,
    Ask(Flagged),
    Show(Key),
    /// Without a value, the setting goes back to its default.
    Save(Key, Option<String>),
}

/// Whether the words may name a model. Listing the models takes pi some time.
pub fn needs_models(text: &str) -> bool {
    let text = text.to_lowercase();
    text.trim_start().trim_start_matches(super::spelling::SLASHES).starts_with("model") || text.contains("-model")
}

pub fn parse(arguments: &str, models: &[ListedModel]) -> Result<Command> {
    let (first, rest) = split_word(arguments.trim());
    let first = first.to_lowercase();
    if let Some(&(_, key)) = SETTINGS.iter().find(|(word, _)| *word == first)
        && (is_value(rest) || models.iter().any(|model| model.name == rest))
    {
        return setting(key, rest, models);
    }
    match (first.as_str(), rest) {
        ("" | "--", "") => return Ok(Command::Open),
        ("clear", "") => return Ok(Command::Clear),
        (word, "") if HELP_WORDS.contains(&word) => return Ok(Command::Help),
        _ => {}
    }
    let flagged = flags::parse(arguments)?;
    if flagged.question.is_empty() {
        return Err(Failure::invalid(format!("Add a question: /btw {} <question>", arguments.trim())));
    }
    Ok(Command::Ask(flagged))
}

/// A question is more than one word, or ends in a question mark, or is not in English.
fn is_value(text: &str) -> bool {
    text.is_ascii() && !text.contains(char::is_whitespace) && !text.ends_with('?')
}

fn setting(key: Key, typed: &str, models: &[ListedModel]) -> Result<Command> {
    if typed.is_empty() {
        return Ok(Command::Show(key));
    }
    if typed.eq_ignore_ascii_case("reset") {
        return Ok(Command::Save(key, None));
    }
    let value = match key {
        Key::Model => models::find(typed, models)?.name.clone(),
        _ => key
            .accept(typed)
            .map_err(|problem| Failure::invalid(format!("{problem}. To ask it as a question, start with /btw --")))?,
    };
    Ok(Command::Save(key, Some(value)))
}

pub fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Whole argument strings that `typed` could become. None once it is complete, so that Enter runs it.
pub fn complete(typed: &str, models: &[String]) -> Vec<String> {
    let Some((word, start)) = typed.split_once(' ') else {
        let words = SETTINGS.iter().map(|(word, _)| *word).chain(["clear", "help"]).chain(FLAGS);
        return words
            .filter(|word| !typed.is_empty() && word.starts_with(typed) && *word != typed)
            .map(Into::into)
            .collect();
    };
    let names = || models.iter().map(String::as_str);
    let values: Vec<&str> = match SETTINGS.iter().find(|(name, _)| *name == word) {
        Some((_, Key::Model)) => names().chain(["reset"]).collect(),
        Some((_, key)) => key.choices().into_iter().chain(["reset"]).collect(),
        None if word == "--model" => names().collect(),
        None => return Vec::new(),
    };
    let start = start.to_lowercase();
    if values.iter().any(|value| value.to_lowercase() == start) {
        return Vec::new();
    }
    let matching = values.iter().filter(|value| value.to_lowercase().contains(&start));
    matching.take(MAX_SUGGESTIONS).map(|value| format!("{word} {value}")).collect()
}

#[cfg(test)]
mod tests;

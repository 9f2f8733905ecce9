//! What the words after `/btw` mean, and how to complete them.

use crate::failure::{Failure, Result};
use crate::question::Mode;
use crate::settings::Key;

const FLAGS: [(&str, Mode); 3] = [("--full", Mode::Full), ("--snapshot", Mode::Snapshot), ("--fresh", Mode::Fresh)];
const SETTINGS: [(&str, Key); 3] = [("model", Key::Model), ("thinking", Key::ThinkingLevel), ("context", Key::Context)];
/// More than pi's menu can usefully scroll through.
const MAX_SUGGESTIONS: usize = 50;

#[derive(Debug, PartialEq)]
pub enum Command {
    Open,
    Clear,
    Ask {
        question: String,
        mode: Option<Mode>,
    },
    Show(Key),
    /// Without a value, the setting goes back to its default.
    Save(Key, Option<String>),
}

/// Whether [`parse`] and [`complete`] look at the models for these arguments. Listing them takes pi some time.
pub fn needs_models(arguments: &str) -> bool {
    split_word(arguments.trim()).0 == "model"
}

/// `models` are the usable ones, as `provider/id`.
pub fn parse(arguments: &str, models: &[String]) -> Result<Command> {
    let arguments = arguments.trim();
    let (first, rest) = split_word(arguments);
    let ask = |question: &str, mode| Ok(Command::Ask { question: question.into(), mode });
    if let Some(&(flag, mode)) = FLAGS.iter().find(|(flag, _)| *flag == first) {
        return match split_word(rest) {
            ("" | "--", "") => Err(Failure::invalid(format!("Add a question: /btw {flag} <question>"))),
            ("--", question) => ask(question, Some(mode)),
            _ => ask(rest, Some(mode)),
        };
    }
    if let Some(&(_, key)) = SETTINGS.iter().find(|(word, _)| *word == first)
        && (is_value(rest) || models.iter().any(|model| model == rest))
    {
        return setting(key, rest, models);
    }
    match (first, rest) {
        ("" | "--", "") => Ok(Command::Open),
        ("clear", "") => Ok(Command::Clear),
        ("--", question) => ask(question, None),
        _ => ask(arguments, None),
    }
}

/// A question is more than one word, or ends in a question mark, or is not in English.
fn is_value(text: &str) -> bool {
    text.is_ascii() && !text.contains(char::is_whitespace) && !text.ends_with('?')
}

fn setting(key: Key, typed: &str, models: &[String]) -> Result<Command> {
    if typed.is_empty() {
        return Ok(Command::Show(key));
    }
    if typed.eq_ignore_ascii_case("reset") {
        return Ok(Command::Save(key, None));
    }
    let refused = |problem| Failure::invalid(format!("{problem}. To ask it as a question, start with /btw --"));
    let value = key.accept(typed).map_err(refused)?;
    if key != Key::Model {
        return Ok(Command::Save(key, Some(value)));
    }
    match models.iter().find(|model| model.eq_ignore_ascii_case(&value)) {
        Some(model) => Ok(Command::Save(key, Some(model.clone()))),
        None => Err(Failure::invalid(format!(
            "{value} is unknown or has no credentials. /btw model lists the usable models."
        ))),
    }
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Whole argument strings that `typed` could become. None once it is complete, so that Enter runs it.
pub fn complete(typed: &str, models: &[String]) -> Vec<String> {
    let Some((word, start)) = typed.split_once(' ') else {
        let words = SETTINGS.iter().map(|(word, _)| *word).chain(["clear"]).chain(FLAGS.iter().map(|(flag, _)| *flag));
        return words
            .filter(|word| !typed.is_empty() && word.starts_with(typed) && *word != typed)
            .map(Into::into)
            .collect();
    };
    let Some(&(_, key)) = SETTINGS.iter().find(|(name, _)| *name == word) else { return Vec::new() };
    let mut values = if key == Key::Model { models.iter().map(String::as_str).collect() } else { key.choices() };
    values.push("reset");
    let start = start.to_lowercase();
    if values.iter().any(|value| value.to_lowercase() == start) {
        return Vec::new();
    }
    let matching = values.iter().filter(|value| value.to_lowercase().contains(&start));
    matching.take(MAX_SUGGESTIONS).map(|value| format!("{word} {value}")).collect()
}

#[cfg(test)]
mod tests;

//! The syntax of `/btw` and of the panel's actions. It resolves nothing: a model's name stays as it was typed.

pub mod action;
mod completion;
pub mod flags;
pub mod last_prompt;
pub mod spelling;
pub mod words;

pub use completion::complete;
use flags::Flagged;

use crate::base::failure::{Failure, Result};
use crate::settings::Key;

const SETTINGS: [(&str, Key); 4] =
    [("model", Key::Model), ("thinking", Key::ThinkingLevel), ("context", Key::Context), ("lookups", Key::Lookups)];
const HELP_WORDS: [&str; 5] = ["help", "--help", "-h", "?", "？"];

/// What the words after `/btw` mean.
#[derive(Debug, PartialEq)]
pub enum Command {
    Open,
    Help,
    Clear,
    /// Stop every answer that is on its way.
    Cancel,
    /// Choose the extensions that see side questions.
    Hooks,
    Ask(Flagged),
    Show(Key),
    /// Without a value, the setting goes back to its default.
    Save(Key, Option<String>),
    /// `model` and then words that read as a question, but may be the whole name of a model.
    SaveModelOrAsk(String, Flagged),
}

pub fn parse(arguments: &str) -> Result<Command> {
    let (first, rest) = split_word(arguments.trim());
    let first = first.to_lowercase();
    let key = SETTINGS.iter().find(|(word, _)| *word == first).map(|&(_, key)| key);
    if let Some(key) = key
        && is_value(rest)
    {
        return setting(key, rest);
    }
    match (first.as_str(), rest) {
        ("" | "--", "") => return Ok(Command::Open),
        ("clear", "") => return Ok(Command::Clear),
        ("cancel", "") => return Ok(Command::Cancel),
        ("hooks", "") => return Ok(Command::Hooks),
        (word, "") if HELP_WORDS.contains(&word) => return Ok(Command::Help),
        _ => {}
    }
    let flagged = flags::parse(arguments)?;
    if flagged.question.is_empty() {
        return Err(Failure::invalid(format!("Add a question: /btw {} <question>", arguments.trim())));
    }
    Ok(if key == Some(Key::Model) { Command::SaveModelOrAsk(rest.into(), flagged) } else { Command::Ask(flagged) })
}

/// A question is more than one word, or ends in a question mark, or is not in English.
fn is_value(text: &str) -> bool {
    text.is_ascii() && !text.contains(char::is_whitespace) && !text.ends_with('?')
}

fn setting(key: Key, typed: &str) -> Result<Command> {
    if typed.is_empty() {
        return Ok(Command::Show(key));
    }
    if typed.eq_ignore_ascii_case("reset") {
        return Ok(Command::Save(key, None));
    }
    if key == Key::Model {
        return Ok(Command::Save(key, Some(typed.into())));
    }
    match key.accept(typed) {
        Ok(value) => Ok(Command::Save(key, Some(value))),
        Err(problem) => Err(Failure::invalid(format!("{problem}. To ask it as a question, start with /btw --"))),
    }
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

#[cfg(test)]
mod tests;

//! What the words after `/btw` mean, and how to complete them.

use serde::Serialize;

use crate::context::choice::Mode;
use crate::settings::Key;

const FLAGS: [(&str, Mode); 3] = [("--full", Mode::Full), ("--snapshot", Mode::Snapshot), ("--fresh", Mode::Fresh)];
const SETTINGS: [(&str, Key); 3] = [("model", Key::Model), ("thinking", Key::ThinkingLevel), ("context", Key::Context)];
const MAX_SUGGESTIONS: usize = 50;

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Command {
    Open,
    Clear,
    Ask {
        question: String,
        context: Option<Mode>,
    },
    Show {
        key: Key,
    },
    /// No value resets it.
    Set {
        key: Key,
        value: Option<String>,
    },
    Mistake {
        message: String,
    },
}

pub fn parse(arguments: &str) -> Command {
    let arguments = arguments.trim();
    let (first, rest) = split_word(arguments);
    let ask = |question: &str, context| Command::Ask { question: question.into(), context };
    if let Some(&(flag, mode)) = FLAGS.iter().find(|(flag, _)| *flag == first) {
        return match split_word(rest) {
            ("", _) => Command::Mistake { message: format!("Add a question: /btw {flag} <question>") },
            ("--", question) => ask(question, Some(mode)),
            _ => ask(rest, Some(mode)),
        };
    }
    // A question is more than one word, or ends in a question mark, or is not in English.
    let is_value = rest.is_ascii() && !rest.contains(char::is_whitespace) && !rest.ends_with('?');
    match (first, SETTINGS.iter().find(|(word, _)| *word == first)) {
        ("" | "--", _) if rest.is_empty() => Command::Open,
        ("--", _) => ask(rest, None),
        ("clear", _) if rest.is_empty() => Command::Clear,
        (_, Some(&(_, key))) if rest.is_empty() => Command::Show { key },
        (_, Some(&(_, key))) if rest.eq_ignore_ascii_case("reset") => Command::Set { key, value: None },
        (_, Some(&(_, key))) if is_value => match key.accept(rest) {
            Ok(value) => Command::Set { key, value: Some(value) },
            Err(problem) => {
                Command::Mistake { message: format!("{problem}. To ask it as a question, start with /btw --") }
            }
        },
        _ => ask(arguments, None),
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
    let models = models.iter().map(String::as_str).filter(|_| key == Key::Model);
    let values: Vec<&str> = key.choices().iter().copied().chain(models).chain(["reset"]).collect();
    let start = start.to_lowercase();
    if values.iter().any(|value| value.to_lowercase() == start) {
        return Vec::new();
    }
    values
        .iter()
        .filter(|value| value.to_lowercase().contains(&start))
        .take(MAX_SUGGESTIONS)
        .map(|value| format!("{word} {value}"))
        .collect()
}

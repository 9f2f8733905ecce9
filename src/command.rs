//! What the words after `/btw` mean, and how to complete them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::context::choice::Mode;
use crate::failure::{Code, Failure, Result};
use crate::printable::printable;
use crate::settings::{self, Key};

const FLAGS: [(&str, Mode); 3] = [("--full", Mode::Full), ("--snapshot", Mode::Snapshot), ("--fresh", Mode::Fresh)];
const SETTINGS: [(&str, Key); 3] = [("model", Key::Model), ("thinking", Key::ThinkingLevel), ("context", Key::Context)];
const MAX_SUGGESTIONS: usize = 50;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Host {
    agent_dir: PathBuf,
    /// The usable ones, as `provider/id`.
    models: Vec<String>,
    has_panel: bool,
}

/// What is left for the host to do. All but `Message` are also the pager's inputs.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Next {
    Open { to_type: bool },
    Clear,
    Ask { question: String, context: Option<Mode> },
    Pick { models: Vec<String>, current: String },
    Message { text: String, warnings: Vec<String> },
}

/// Shows or saves a setting, or says what else the arguments ask for.
pub fn run(arguments: &str, host: &Host) -> Result<Next> {
    let arguments = arguments.trim();
    let (first, rest) = split_word(arguments);
    let ask = |question: &str, context| Ok(Next::Ask { question: question.into(), context });
    if let Some(&(flag, mode)) = FLAGS.iter().find(|(flag, _)| *flag == first) {
        return match split_word(rest) {
            ("" | "--", "") => Err(mistake(format!("Add a question: /btw {flag} <question>"))),
            ("--", question) => ask(question, Some(mode)),
            _ => ask(rest, Some(mode)),
        };
    }
    // A question is more than one word, or ends in a question mark, or is not in English.
    let is_value = rest.is_ascii() && !rest.contains(char::is_whitespace) && !rest.ends_with('?');
    match (first, SETTINGS.iter().find(|(word, _)| *word == first)) {
        ("" | "--", _) if rest.is_empty() => Ok(Next::Open { to_type: true }),
        ("--", _) => ask(rest, None),
        ("clear", _) if rest.is_empty() => Ok(Next::Clear),
        (_, Some(&(_, key))) if is_value || host.models.iter().any(|model| model == rest) => setting(key, rest, host),
        _ => ask(arguments, None),
    }
}

fn setting(key: Key, value: &str, host: &Host) -> Result<Next> {
    if value.eq_ignore_ascii_case("reset") {
        settings::save(&host.agent_dir, key, None)?;
    } else if !value.is_empty() {
        let mut value = key
            .accept(value)
            .map_err(|problem| mistake(format!("{problem}. To ask it as a question, start with /btw --")))?;
        if key == Key::Model {
            let usable = host.models.iter().find(|model| model.eq_ignore_ascii_case(&value)).cloned();
            value = usable.ok_or_else(|| {
                mistake(format!("{value} is unknown or has no credentials. /btw model lists the usable models."))
            })?;
        }
        settings::save(&host.agent_dir, key, Some(&value))?;
    }
    let settings = settings::read(&host.agent_dir);
    let current = settings.value(key);
    let text = format!("/btw {}: {}", key.name(), printable(current.as_deref().unwrap_or("the session's")));
    Ok(match (key, value) {
        (Key::Model, "") if host.has_panel => {
            Next::Pick { models: host.models.clone(), current: current.unwrap_or_default() }
        }
        (Key::Model, "") => Next::Message {
            text: format!("{text}\nUsable models:\n{}", printable(&host.models.join("\n"))),
            warnings: settings.warnings,
        },
        _ => Next::Message { text, warnings: settings.warnings },
    })
}

fn mistake(message: String) -> Failure {
    Failure::new(Code::InvalidArgument, message)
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

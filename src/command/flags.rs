//! The flags before or after a question.

use super::split_word;
use crate::base::failure::{Failure, Result};
use crate::base::question::Mode;

pub const FLAGS: [&str; 6] = ["--full", "--snapshot", "--fresh", "--model", "--past", "--continue"];
/// Input methods and autocorrection turn hyphens into the others.
const DASHES: [char; 4] = ['-', '－', '–', '—'];

/// A question as it was typed, which may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flagged {
    pub question: String,
    pub mode: Option<Mode>,
    /// A model's name, or a part of it.
    pub model: Option<String>,
    pub reaches_past: bool,
    /// It follows up on the latest thread.
    pub continues: bool,
}

/// Everything after `--` is the question, whatever it looks like.
pub fn parse(text: &str) -> Result<Flagged> {
    let mut flagged = Flagged::default();
    let mut rest = text.trim();
    loop {
        if let ("--", question) = split_word(rest) {
            return Ok(Flagged { question: question.into(), ..flagged });
        }
        let Some((name, after)) = leading_flag(rest) else { break };
        if let Some(mode) = mode_named(&name) {
            flagged.mode = Some(mode);
            rest = after.trim_start();
        } else if name == "past" || name == "continue" {
            flagged.reaches_past |= name == "past";
            flagged.continues |= name == "continue";
            rest = after.trim_start();
        } else if name == "model" {
            let (model, question) = split_word(after.trim_start_matches('=').trim_start());
            flagged.model = Some(model.into());
            rest = question;
        } else if rest.starts_with("--") {
            return Err(unknown(&name));
        } else {
            break;
        }
    }
    flagged.question = take_trailing_flags(rest, &mut flagged)?.into();
    if flagged.model.as_deref() == Some("") {
        return Err(Failure::invalid("Name a model after --model. /btw model lists them."));
    }
    Ok(flagged)
}

/// Questions often end in some other program's flag, so here an unknown one is only a word.
fn take_trailing_flags<'a>(mut text: &'a str, flagged: &mut Flagged) -> Result<&'a str> {
    loop {
        let Some(start) = text.rfind("--") else { return Ok(text) };
        let (question, flag) = text.split_at(start);
        let stands_alone = !question.ends_with(|c: char| c.is_ascii_alphanumeric() || "`'\"-".contains(c));
        let Some((name, after)) = leading_flag(flag).filter(|_| stands_alone) else { return Ok(text) };
        match (mode_named(&name), split_word(after.trim_start_matches('=').trim_start())) {
            (Some(mode), ("", _)) => flagged.mode = Some(mode),
            (None, ("", _)) if name == "past" => flagged.reaches_past = true,
            (None, (model, "")) if name == "model" && model.contains('/') => flagged.model = Some(model.into()),
            // A slip in this one flag would send a conversation that was meant to stay here.
            (None, ("", _)) if strsim::osa_distance(&name, "fresh") == 1 => return Err(unknown(&name)),
            _ => return Ok(text),
        }
        text = question.trim_end();
    }
}

/// The flag's name in lower case, and what follows it. Chinese may follow with no space.
fn leading_flag(text: &str) -> Option<(String, &str)> {
    let word = text.strip_prefix(DASHES)?.trim_start_matches(DASHES);
    if !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let (name, after) =
        word.split_at(word.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(word.len()));
    Some((name.to_lowercase(), after))
}

fn mode_named(name: &str) -> Option<Mode> {
    name.parse().ok().filter(|&mode| mode != Mode::Auto)
}

fn unknown(name: &str) -> Failure {
    let flag = format!("--{name}");
    let nearest = FLAGS
        .into_iter()
        .min_by_key(|known| if known.starts_with(&flag) { 0 } else { strsim::osa_distance(known, &flag) })
        .unwrap_or_default();
    Failure::invalid(format!(
        "{flag} is not a flag; the nearest is {nearest}. Nothing was sent. To ask about it, start with --"
    ))
}

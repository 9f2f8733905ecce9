//! What a line that is sent in the panel means: an action after a slash, or else a question.

use super::flags::{self, Flagged};
use super::spelling::{self, SLASHES};
use crate::base::failure::{Failure, Result};

/// A name of this many letters may have a second slip in it.
const LETTERS_A_SLIP: usize = 7;

/// An action as the help and the completions list it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Listing {
    pub name: &'static str,
    /// What is optional is in brackets.
    pub arguments: &'static str,
    pub purpose: &'static str,
}

impl Listing {
    pub fn needs_arguments(&self) -> bool {
        !self.arguments.is_empty() && !self.arguments.starts_with('[')
    }
}

#[derive(Debug, PartialEq)]
pub enum Line<'a> {
    Question(Flagged),
    Action(Invocation<'a>),
    /// The arguments of a `/btw` that was typed in the panel.
    Command(&'a str),
}

/// An action, and the words that were typed after its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Invocation<'a> {
    pub listing: Listing,
    pub arguments: &'a str,
}

impl Invocation<'_> {
    /// The failure for arguments that the action does not take.
    pub fn misused(&self) -> Failure {
        let Listing { name, arguments, .. } = self.listing;
        Failure::invalid(format!("Nothing was sent. The action is /{name} {arguments}").trim_end())
    }
}

pub fn parse<'a>(line: &'a str, actions: &[Listing]) -> Result<Line<'a>> {
    if let Some(arguments) = spelling::arguments_of(line) {
        return Ok(Line::Command(arguments));
    }
    let question = || flags::parse(line).map(Line::Question);
    let Some((name, arguments)) = name_and_rest(line) else { return question() };
    if let Some(&listing) = actions.iter().find(|action| action.name == name) {
        let invocation = Invocation { listing, arguments };
        let is_misused = if arguments.is_empty() { listing.needs_arguments() } else { listing.arguments.is_empty() };
        return if is_misused { Err(invocation.misused()) } else { Ok(Line::Action(invocation)) };
    }
    let names = actions.iter().map(|action| action.name);
    let nearest = names.min_by_key(|known| strsim::osa_distance(known, &name)).unwrap_or_default();
    let is_one_word = arguments.is_ascii() && !arguments.contains(char::is_whitespace) && !arguments.ends_with('?');
    let is_typo = strsim::osa_distance(&name, nearest) <= 1 + name.len() / LETTERS_A_SLIP;
    if arguments.is_empty() || is_one_word && is_typo {
        let advice = if is_typo {
            format!("the nearest is /{nearest}")
        } else {
            "pi's commands work once Esc has closed the panel".into()
        };
        return Err(Failure::invalid(format!("/{name} is not an action here; {advice}. Nothing was sent.")));
    }
    // A sentence about a folder, such as "/tmp is full, why?".
    question()
}

/// The actions that a line could still become, while it is only a slash and the start of a name.
pub fn starting_with(line: &str, actions: &[Listing]) -> Vec<Listing> {
    let Some(start) = line.strip_prefix(SLASHES).map(str::to_lowercase) else { return Vec::new() };
    actions.iter().copied().filter(|action| action.name.starts_with(&start)).collect()
}

/// None for a line that starts with no slash, or with a path.
fn name_and_rest(line: &str) -> Option<(String, &str)> {
    let word = line.trim().strip_prefix(SLASHES)?;
    let (name, rest) = word.split_at(word.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(word.len()));
    let name_goes_on = rest.starts_with(|c: char| c.is_ascii_graphic());
    (!name.is_empty() && !name_goes_on).then(|| (name.to_lowercase(), rest.trim_start()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const COPY: Listing = Listing { name: "copy", arguments: "[n|all]", purpose: "" };
    const FIND: Listing = Listing { name: "find", arguments: "text", purpose: "" };
    const SENT: Listing = Listing { name: "sent", arguments: "", purpose: "" };
    const NEW: Listing = Listing { name: "new", arguments: "[question]", purpose: "" };
    const ACTIONS: &[Listing] = &[COPY, FIND, SENT, NEW];

    #[test]
    fn a_slash_of_any_kind_starts_an_action() {
        for (line, listing, arguments) in
            [("/copy", COPY, ""), ("／copy 2", COPY, "2"), ("、COPY all", COPY, "all"), ("/find基镜像", FIND, "基镜像")]
        {
            assert_eq!(parse(line, ACTIONS), Ok(Line::Action(Invocation { listing, arguments })));
        }
        assert_eq!(parse("/btw why?", ACTIONS), Ok(Line::Command("why?")));
    }

    #[test]
    fn a_line_that_starts_with_a_path_is_a_question() {
        for line in [
            "/etc/hosts is odd, why?",
            "/tmp is full, why?",
            "/new/app.ts?",
            "/copy.sh does what",
            "/net 是什么",
            "/ is what?",
        ] {
            let question = Flagged { question: line.into(), ..Flagged::default() };
            assert_eq!(parse(line, ACTIONS), Ok(Line::Question(question)));
        }
    }

    #[test]
    fn a_slip_is_named_and_asks_nothing() {
        for (line, words) in [
            ("/cpy 2", "nearest is /copy"),
            ("/quit", "not an action here; pi's commands"),
            ("/sent x", "The action is /sent"),
            ("/find", "/find text"),
        ] {
            assert!(parse(line, ACTIONS).unwrap_err().message.contains(words), "{line}");
        }
    }
}

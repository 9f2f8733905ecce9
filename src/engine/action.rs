//! What a line that is sent in the panel means: an action after a slash, or else a question.

use super::command::flags::{self, Flagged};
use super::spelling::{self, SLASHES};
use crate::failure::{Failure, Result};

/// An action as the help and the completions list it.
#[derive(Clone, Copy)]
pub struct Listing {
    pub name: &'static str,
    /// What is optional is in brackets.
    pub arguments: &'static str,
    pub purpose: &'static str,
}

pub const ACTIONS: [Listing; 11] = [
    Listing { name: "copy", arguments: "[n|all]", purpose: "copy the answer, code block n, or the thread" },
    Listing {
        name: "insert",
        arguments: "[all]",
        purpose: "put question and answer, or the thread, in pi's editor, unsent",
    },
    Listing { name: "retry", arguments: "[--full] [--model m]", purpose: "ask again; both answers stay" },
    Listing { name: "model", arguments: "", purpose: "choose a model for this thread" },
    Listing { name: "new", arguments: "[question]", purpose: "start a thread" },
    Listing { name: "threads", arguments: "", purpose: "list and search the threads" },
    Listing { name: "find", arguments: "text", purpose: "search; Enter goes to the next match" },
    Listing { name: "sources", arguments: "", purpose: "open what was looked up or cited" },
    Listing { name: "sent", arguments: "", purpose: "show exactly what the model was sent" },
    Listing { name: "save", arguments: "[path]", purpose: "save the thread as a Markdown file" },
    Listing { name: "help", arguments: "", purpose: "list the keys, commands and settings" },
];

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Ask(Flagged),
    Copy(Copied),
    Insert {
        whole_thread: bool,
    },
    Retry(Flagged),
    /// Without a name, the list opens.
    Model(Option<String>),
    New(Flagged),
    Threads,
    Find(String),
    Sources,
    Sent,
    Save(Option<String>),
    Help,
    /// The arguments of a `/btw` that was typed in the panel.
    Command(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Copied {
    Answer,
    /// Counted from 1, as on screen.
    CodeBlock(usize),
    Thread,
}

pub fn parse(line: &str) -> Result<Action> {
    if let Some(arguments) = spelling::arguments_of(line) {
        return Ok(Action::Command(arguments.into()));
    }
    let question = || flags::parse(line).map(Action::Ask);
    let Some((name, rest)) = name_and_rest(line) else { return question() };
    let given = Some(rest.to_owned()).filter(|rest| !rest.is_empty());
    Ok(match (name.as_str(), rest.to_lowercase().as_str()) {
        ("copy", "") => Action::Copy(Copied::Answer),
        ("copy", "all") => Action::Copy(Copied::Thread),
        ("copy", number) => Action::Copy(Copied::CodeBlock(number.parse().map_err(|_| misused(&name))?)),
        ("insert", "") => Action::Insert { whole_thread: false },
        ("insert", "all") => Action::Insert { whole_thread: true },
        ("retry", _) => match flags::parse(rest)? {
            flagged if flagged.question.is_empty() => Action::Retry(flagged),
            _ => return Err(misused(&name)),
        },
        ("model", _) => Action::Model(given),
        ("new", _) => Action::New(flags::parse(rest)?),
        ("threads", "") => Action::Threads,
        ("find", _) => Action::Find(given.ok_or_else(|| misused(&name))?),
        ("sources", "") => Action::Sources,
        ("sent", "") => Action::Sent,
        ("save", _) => Action::Save(given),
        ("help", "") => Action::Help,
        _ if ACTIONS.iter().any(|action| action.name == name) => return Err(misused(&name)),
        _ if is_slip(&name, rest) => {
            let message =
                format!("/{name} is not an action here; the nearest is /{}. Nothing was sent.", nearest(&name));
            return Err(Failure::invalid(message));
        }
        // A sentence about a folder, such as "/tmp is full, why?".
        _ => return question(),
    })
}

/// The actions that a line could still become, while it is only a slash and the start of a name.
pub fn starting_with(line: &str) -> Vec<Listing> {
    let Some(start) = line.strip_prefix(SLASHES).map(str::to_lowercase) else { return Vec::new() };
    ACTIONS.into_iter().filter(|action| action.name.starts_with(&start)).collect()
}

/// None for a line that starts with no slash, or with a path.
fn name_and_rest(line: &str) -> Option<(String, &str)> {
    let word = line.trim().strip_prefix(SLASHES)?;
    let (name, rest) = word.split_at(word.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(word.len()));
    let name_goes_on = rest.starts_with(|c: char| c.is_ascii_graphic());
    (!name.is_empty() && !name_goes_on).then(|| (name.to_lowercase(), rest.trim_start()))
}

fn is_slip(name: &str, rest: &str) -> bool {
    let is_one_word = rest.is_ascii() && !rest.contains(char::is_whitespace) && !rest.ends_with('?');
    rest.is_empty() || is_one_word && strsim::osa_distance(name, nearest(name)) == 1
}

fn nearest(name: &str) -> &'static str {
    let names = ACTIONS.into_iter().map(|action| action.name);
    names.min_by_key(|known| strsim::osa_distance(known, name)).unwrap_or_default()
}

fn misused(name: &str) -> Failure {
    let arguments = ACTIONS.iter().find(|action| action.name == name).map_or("", |action| action.arguments);
    Failure::invalid(format!("Nothing was sent. The action is /{name} {arguments}").trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::question::Mode;

    #[test]
    fn a_slash_of_any_kind_starts_an_action() {
        let full = Flagged { mode: Some(Mode::Full), ..Flagged::default() };
        for (line, action) in [
            ("/copy", Action::Copy(Copied::Answer)),
            ("／copy 2", Action::Copy(Copied::CodeBlock(2))),
            ("、COPY all", Action::Copy(Copied::Thread)),
            ("/retry --full", Action::Retry(full)),
            ("/find基镜像", Action::Find("基镜像".into())),
            ("/save Notes.md", Action::Save(Some("Notes.md".into()))),
            ("/btw why?", Action::Command("why?".into())),
        ] {
            assert_eq!(parse(line), Ok(action));
        }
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
            assert_eq!(parse(line), Ok(Action::Ask(Flagged { question: line.into(), ..Flagged::default() })));
        }
    }

    #[test]
    fn a_slip_is_named_and_asks_nothing() {
        for (line, words) in [
            ("/cpy 2", "nearest is /copy"),
            ("/quit", "not an action"),
            ("/copy x", "/copy [n|all]"),
            ("/find", "/find text"),
        ] {
            assert!(parse(line).unwrap_err().message.contains(words), "{line}");
        }
    }
}

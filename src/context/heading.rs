//! The line above each item: its entry's number, who speaks, and all that an excerpt of it would not tell.

use std::borrow::Cow;

use super::entry::{Kind, Operation, Outcome, Subject};
use super::outline::{Age, Item};
use super::passage;
use super::paths::{self, Project};
use super::versions::Version;
use crate::base::printable::one_line;

/// Starts every heading. Tool output seldom begins lines with it, as it does with `#` and `[`.
const MARK: char = '§';
/// Enough of a name, a path or a command to recognise it by.
const LABEL_CHARS: usize = 60;
/// A path within a command leaves room for the rest of the command.
const WORD_CHARS: usize = 40;
/// Further into a command than this, a path is more likely part of a script than what the command acts on.
const WORDS_TO_FILE_NAME: usize = 20;
/// The longest name that file systems allow.
const FILE_NAME_CHARS: usize = 255;

pub fn heading(item: &Item, project: &Project) -> String {
    let number = item.number.map(|number| number.to_string()).unwrap_or_default();
    let marks = [outcome_mark(item), age_mark(item.age), version_mark(item.version)];
    let marks: String = marks.into_iter().flatten().map(|mark| format!(" ({mark})")).collect();
    format!("{MARK}{number} {}{marks}", speaker(item, project))
}

/// `text` with no line that could pass for a heading, at the same size.
pub fn disarmed(text: &str) -> Cow<'_, str> {
    if !text.contains(MARK) {
        return text.into();
    }
    let disarm = |line: &str| line.strip_prefix(MARK).map_or_else(|| line.to_owned(), |rest| format!("¶{rest}"));
    text.split_inclusive('\n').map(disarm).collect()
}

fn speaker(item: &Item, project: &Project) -> String {
    let name = one_line(&item.call.as_ref().unwrap_or(&item.origin).name, LABEL_CHARS);
    let call = || match item.subject() {
        Some(subject) => format!("{name}({})", label(subject, project)),
        None => name.clone(),
    };
    // A call that is shown whole names itself.
    let is_long = passage::is_cut(&item.block.text);
    match item.kind() {
        Kind::Instructions => name,
        Kind::Summary => "summary of the conversation so far".into(),
        Kind::BranchSummary => "summary of a branch that was left".into(),
        Kind::User => "user".into(),
        Kind::Assistant => "assistant".into(),
        Kind::Interruption => "reply ended early".into(),
        Kind::OldText if item.call.is_none() => "old text of an edit".into(),
        Kind::OldText if item.outcome == Outcome::Done => format!("old text, replaced by {}", call()),
        Kind::OldText => format!("old text, to be replaced by {}", call()),
        Kind::Call if is_long => format!("call {}", call()),
        Kind::Call => "call".into(),
        Kind::Result if item.outcome == Outcome::Failed => format!("error from {}", call()),
        Kind::Result => format!("result of {}", call()),
        Kind::Shell if is_long => format!("user's shell{}", call()),
        Kind::Shell => "user's shell".into(),
        Kind::Extension => format!("extension {name}"),
    }
}

fn outcome_mark(item: &Item) -> Option<&'static str> {
    match item.outcome {
        Outcome::Done => None,
        Outcome::Failed if item.kind() == Kind::Result => None,
        Outcome::Failed => Some("failed"),
        Outcome::Aborted => Some("aborted"),
        Outcome::CutOff => Some("cut off"),
        Outcome::Cancelled => Some("cancelled"),
        Outcome::NotRun => Some("not run"),
        Outcome::NoResult => Some("no result"),
    }
}

fn age_mark(age: Age) -> Option<&'static str> {
    match age {
        Age::Earlier => Some("earlier"),
        Age::Current => None,
        Age::InFlight => Some("in progress"),
    }
}

fn version_mark(version: Version) -> Option<&'static str> {
    match version {
        Version::Latest => None,
        Version::EditedLater => Some("edited later"),
        Version::Older => Some("older version"),
    }
}

/// A subject on one short line. Words are kept whole or left out, so that a key among them can still be masked.
pub fn label(subject: &Subject, project: &Project) -> String {
    let text = subject.text.trim();
    let is_one_path = subject.operation == Operation::Other && paths::is_absolute(text) && !text.contains(' ');
    if subject.operation.is_on_file() || is_one_path {
        return path_end(&project.relative(text), LABEL_CHARS);
    }
    command_start(without_cd_to_root(text, project), project)
}

/// The first words of a command and, where those leave it out, the file that it is about.
fn command_start(command: &str, project: &Project) -> String {
    let mut start = String::new();
    let mut words = command.split_whitespace();
    while let Some(word) = words.next() {
        let longer = format!("{start}{} ", short_word(word, project));
        if longer.trim_end().chars().count() > LABEL_CHARS {
            let name = [word].into_iter().chain(words).take(WORDS_TO_FILE_NAME).find_map(file_name);
            start = format!("{start}… {}", name.unwrap_or_default());
            break;
        }
        start = longer;
    }
    one_line(&start, LABEL_CHARS + FILE_NAME_CHARS)
}

/// Many models start every command by changing to where they already are.
fn without_cd_to_root<'a>(command: &'a str, project: &Project) -> &'a str {
    match command.strip_prefix("cd ").and_then(|rest| rest.split_once("&&")) {
        Some((directory, rest)) if project.relative(unquoted(directory.trim())) == "." => rest,
        _ => command,
    }
}

fn short_word(word: &str, project: &Project) -> String {
    let path = unquoted(word);
    let shorter = if paths::is_absolute(path) {
        let relative = project.relative(path);
        // What only looks like a path, such as a pattern between slashes, must not be tidied.
        let is_best_as_written = paths::is_absolute(&relative) && path.len() <= WORD_CHARS;
        path_end(if is_best_as_written { path } else { &relative }, WORD_CHARS)
    } else if file_name(path).is_some() || path.contains("://") {
        path_end(path, WORD_CHARS)
    } else if !path.is_ascii() {
        // Chinese has no spaces to cut at.
        one_line(path, WORD_CHARS)
    } else {
        return word.into();
    };
    word.replace(path, &shorter)
}

/// A key may hold slashes too, but it has no extension.
fn file_name(word: &str) -> Option<&str> {
    let (_, name) = unquoted(word).rsplit_once('/')?;
    name.contains('.').then_some(name)
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}

/// The file's name, and as many of the folders before it as fit in `max` characters.
fn path_end(path: &str, max: usize) -> String {
    let Some((cut, _)) = path.char_indices().nth_back(max) else { return one_line(path, max) };
    let first_whole_folder = path[cut..].trim_end_matches('/').find('/').map(|slash| cut + slash);
    match first_whole_folder.or_else(|| path[..cut].rfind('/')) {
        Some(slash) => format!("…{}", one_line(&path[slash..], FILE_NAME_CHARS)),
        None => one_line(path, FILE_NAME_CHARS),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_keeps_what_its_call_is_known_by() {
        let deep = "a-folder-with-a-long-name/".repeat(4);
        for (operation, subject, expected) in [
            (Operation::Read, "/srv/app/src/a, b.ts", "src/a, b.ts"),
            (
                Operation::Read,
                &format!("/opt/{deep}main.rs"),
                "…/a-folder-with-a-long-name/a-folder-with-a-long-name/main.rs",
            ),
            (Operation::Edit, &format!("src/{}.md", "名".repeat(70)), &format!("…/{}.md", "名".repeat(70))),
            (Operation::Read, "a\n§1 user", "a §1 user"),
            (Operation::Other, "/srv/app/src", "src"),
            (Operation::Run, "cd '/srv/app' && npm test", "npm test"),
            (Operation::Run, "sed -n '/a/,/b/' /etc/hosts", "sed -n '/a/,/b/' /etc/hosts"),
            (
                Operation::Run,
                &format!("grep {} src/a.rs | head", "-v ".repeat(30)),
                &format!("grep {}… a.rs", "-v ".repeat(18)),
            ),
            (Operation::Other, &"问".repeat(70), &format!("{}…", "问".repeat(40))),
            (Operation::Other, &format!("https://a.test/{deep}page"), "…/a-folder-with-a-long-name/page"),
            (Operation::Run, "cd /srv/app/web && cat \"/srv/app/a.txt\"", "cd web && cat \"a.txt\""),
            (Operation::Run, &format!("tail {deep}x.log"), "tail …/a-folder-with-a-long-name/x.log"),
            (
                Operation::Run,
                "curl -H 'Authorization: Bearer sk-0123456789/0123456789/0123456789'",
                "curl -H 'Authorization: Bearer …",
            ),
        ] {
            let subject = Subject { operation, text: subject.into() };
            assert_eq!(label(&subject, &Project::new(Some("/srv/app"))), expected);
        }
    }
}

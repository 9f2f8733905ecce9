//! `git`: what has changed, who wrote a line, and why.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Call, Definition, Description, Understood, Wording, arguments};
use crate::base::failure::Result;
use crate::base::size::Size;
use crate::context::Shown;
use crate::lookup::files::Files;
use crate::lookup::git::Revision;
use crate::lookup::git::changes::Sides;
use crate::lookup::guard::AgentCall;
use crate::lookup::history::{History, Request};
use crate::lookup::source::split_lines;
use crate::lookup::{Findings, Lookups};

pub const TOOL: Definition = Definition {
    name: "git",
    other_names: &["gitstatus", "gitdiff", "gitlog", "gitshow", "gitblame"],
    describe: |lookups| {
        lookups.files.as_ref().map(|_| Description {
            purpose: "Reads the project's git repository.",
            arguments: &[
                ("command", "status, diff (by default all uncommitted changes), log, show, or blame (with its commits' messages)"),
                ("rev", "A commit, a branch or a range such as main..HEAD; for diff also staged or unstaged"),
                ("path", "A file or folder; for log, show and blame it may end in :10-40"),
                ("text", "For log: finds the commits that changed a line with this text, and shows those lines"),
            ],
        })
    },
    understand,
};

/// A diff or a log of this size has shown what it is about.
const USUAL_CHARS: usize = 6000;

#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Command {
    Status,
    Diff,
    Log,
    Show,
    Blame,
}

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "subcommand", alias = "cmd", alias = "action")]
    command: Option<String>,
    #[serde(alias = "ref", alias = "revision", alias = "commit", alias = "range")]
    rev: Option<String>,
    #[serde(alias = "file", alias = "filepath")]
    path: Option<String>,
    #[serde(alias = "query", alias = "pattern", alias = "search")]
    text: Option<String>,
}

struct GitCall {
    command: Command,
    /// The call as a command line, which is how people and gates know it.
    line: String,
    /// What a diff compares.
    sides: Sides,
    request: Request,
}

fn understand(called: &str, given: Map<String, Value>) -> Understood {
    let Arguments { command, rev, path, text } = arguments(given, "command")?;
    let command = command.unwrap_or(called.into());
    let command: Command =
        command.trim_start_matches("git").trim().parse().map_err(
            |_| "command is one word: status, diff, log, show or blame. The rest goes in rev, path and text",
        )?;
    // `HEAD:src/a.ts` is git's own way to name a file at a commit.
    let (rev, path, is_of_a_file) = match rev.as_deref().and_then(|rev| rev.split_once(':')) {
        Some((rev, path)) => (Some(rev.to_owned()), Some(path.to_owned()), true),
        None => (rev, path, false),
    };
    let mut line = vec!["git".into(), command.to_string()];
    line.extend(text.iter().filter(|_| command == Command::Log).map(|text| format!("-G{text}")));
    line.extend(rev.clone().into_iter().chain(path.iter().flat_map(|path| ["--".into(), path.clone()])));
    let line = shlex::try_join(line.iter().map(String::as_str)).map_err(|_| "an argument has a NUL")?;

    let of_the_index = match rev.as_deref().map(|rev| rev.trim_start_matches('-')) {
        Some("staged" | "cached") if command == Command::Diff => Some(Sides::Staged),
        Some("unstaged") if command == Command::Diff => Some(Sides::Unstaged),
        _ => None,
    };
    let revision = rev.filter(|_| of_the_index.is_none()).map(|rev| Revision::parse(&rev)).transpose()?;
    let (path, lines) = split_lines(path.as_deref().unwrap_or("."));
    let sides = of_the_index.or(revision.clone().map(Sides::Revisions)).unwrap_or(Sides::Uncommitted);
    Ok(Box::new(GitCall {
        command,
        line,
        sides,
        request: Request { revision, path: path.into(), lines, is_of_a_file, text },
    }))
}

#[async_trait::async_trait]
impl Call for GitCall {
    fn input(&self) -> String {
        self.line.trim_start_matches("git ").into()
    }

    fn wording(&self) -> Wording {
        Wording { doing: "running", done: "ran", object: self.line.clone() }
    }

    async fn run(&self, lookups: &Lookups, limit: Size, _: &mut Shown) -> Result<Findings> {
        let Some(files) = &lookups.files else { return Ok(Findings::default()) };
        self.look_up(files, limit.at_most(USUAL_CHARS)).await
    }
}

impl GitCall {
    async fn look_up(&self, files: &Files, room: Size) -> Result<Findings> {
        let look_up = async {
            let history = match History::of(files, self.request.clone(), room).await {
                Ok(history) => history,
                Err(refused) => return Ok(refused),
            };
            let outcome = match self.command {
                Command::Status => history.status().await,
                Command::Diff => history.diff(self.sides.clone()).await,
                Command::Log => history.log().await,
                Command::Show => history.show().await,
                Command::Blame => history.blame().await,
            };
            history.findings(outcome)
        };
        files.as_call(AgentCall::new("bash", json!({ "command": self.line })), look_up).await
    }
}

/// What `@diff` attaches.
pub async fn uncommitted_changes(files: &Files, room: Size) -> Result<Findings> {
    let request = Request { revision: None, path: ".".into(), lines: None, is_of_a_file: false, text: None };
    GitCall { command: Command::Diff, line: "git diff HEAD".into(), sides: Sides::Uncommitted, request }
        .look_up(files, room)
        .await
}

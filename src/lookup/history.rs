//! Words what git knows for the model. The text of every file, old or new, is judged, masked and guarded on the way.

use std::path::PathBuf;

use super::files::{Files, in_time};
use super::git::blame::{self, Blame};
use super::git::changes::{self, Changes, Sides};
use super::git::log::{self, Commit, Filter};
use super::git::{Git, Outcome, Revision, Trouble, status};
use super::project::Project;
use super::refusal::Refusal;
use super::secrets::masked;
use super::source::{Lines, Source};
use super::text::{self, around};
use super::{Findings, window};
use crate::base::failure::{Failure, Result};
use crate::base::runtime::blocking;
use crate::base::size::Size;

const CONTEXT_LINES: usize = 3;
const MAX_COMMITS: usize = 15;
/// So many of a log's commits come with their messages' bodies, and with the lines that a text was found in.
const COMMITS_IN_DETAIL: usize = 5;
const BODY_BYTES: usize = 400;
const WHOLE_BODY_BYTES: usize = 2000;
/// Blame for one line covers this many on each side, and for a whole file this many from its top.
const LINES_AROUND: usize = 5;
const LINES_FROM_THE_TOP: usize = 80;
const MAX_LINE_BYTES: usize = 160;
/// As many digits of a hash as a heading of git's has at least.
const SHORT_ID: usize = 7;

#[derive(Clone)]
pub struct Request {
    pub revision: Option<Revision>,
    pub path: String,
    pub lines: Option<Lines>,
    /// The file's text is wanted, and not its changes.
    pub is_of_a_file: bool,
    pub text: Option<String>,
}

/// Why a look-up in the history ends early.
pub enum Stop {
    Git(Trouble),
    File(Refusal),
    Hook(Failure),
}

type Told = std::result::Result<String, Stop>;

#[derive(Clone)]
pub struct History {
    files: Files,
    git: Git,
    /// The request's path, which may be read.
    path: PathBuf,
    request: Request,
    room: Size,
}

impl History {
    /// The error is what to tell the model instead.
    pub async fn of(files: &Files, request: Request, room: Size) -> std::result::Result<Self, Findings> {
        let (project, name) = (files.project.clone(), request.path.clone());
        let locate = move || {
            let path = match project.find(&name) {
                Err(Refusal::Missing) => project.judge_name(&name)?,
                found => found?.path,
            };
            let git = Git::around(&path).filter(|_| path.starts_with(&project.root));
            Ok((git.ok_or(Refusal::Other("is not in a git repository".into()))?, path))
        };
        let subject = if request.path == "." { "The project" } else { &request.path };
        let (git, path) = in_time(locate).await.flatten().map_err(|refusal| Findings::refused(subject, refusal))?;
        Ok(Self { files: files.clone(), git, path, request, room })
    }

    pub fn findings(&self, told: Told) -> Result<Findings> {
        let is_about_a_file = self.path.is_file();
        let source = Source::File { path: self.files.project.name_of(&self.path), lines: self.request.lines };
        match told {
            Ok(text) => {
                Ok(Findings { text, sources: Vec::from_iter(is_about_a_file.then_some(source)), refusal: None })
            }
            Err(Stop::Git(trouble)) => {
                Ok(Findings::refused("This", Refusal::Other(format!("was not looked up: {trouble}"))))
            }
            Err(Stop::File(refusal)) => Ok(Findings::refused(&self.request.path, refusal)),
            Err(Stop::Hook(failure)) => Err(failure),
        }
    }

    pub async fn status(&self) -> Told {
        Ok(self.changed_files().await? + &self.ask(|history, _| status::branches(&history.git)).await?)
    }

    pub async fn diff(&self, sides: Sides) -> Told {
        // Only the status tells what is staged, and what git does not track yet.
        let is_uncommitted = matches!(sides, Sides::Uncommitted);
        let state = async { if is_uncommitted { self.changed_files().await } else { Ok(String::new()) } };
        let (state, changes) = tokio::try_join!(state, self.changes(sides, None, self.room))?;
        let changes = changes.write(CONTEXT_LINES, None, self.room - Size::of(&state));
        Ok(if changes.is_empty() && !is_uncommitted { "No changes.\n".into() } else { state + &changes })
    }

    pub async fn log(&self) -> Told {
        let commits = |by_message: bool| {
            self.ask(move |Self { git, path, request, .. }, _| {
                let filter = match (&request.text, request.lines) {
                    (None, _) if by_message => return Ok(Vec::new()),
                    (Some(text), _) if by_message => Filter::Mentioning(text),
                    (Some(text), _) => Filter::Changing(text),
                    (None, Some(lines)) => Filter::Lines(lines),
                    (None, None) => Filter::All,
                };
                log::commits(git, request.revision.as_ref(), path, filter, MAX_COMMITS + 1)
            })
        };
        let (changing, mut mentioning) = tokio::try_join!(commits(false), commits(true))?;
        mentioning.retain(|commit| changing.iter().all(|other| other.id != commit.id));
        let mut text = String::new();
        for (index, commit) in changing.iter().take(MAX_COMMITS).enumerate() {
            let is_in_detail = index < COMMITS_IN_DETAIL;
            let mut entry = commit.write(if is_in_detail { BODY_BYTES } else { 0 });
            if let Some(wanted) = self.request.text.as_ref().filter(|_| is_in_detail) {
                let room = self.room.share(0.6 / COMMITS_IN_DETAIL as f32);
                entry += &self.changes(Sides::Of(commit.clone()), Some(wanted.clone()), room).await?.write(
                    1,
                    Some(wanted),
                    room,
                );
            }
            text += &entry;
        }
        if changing.len() > MAX_COMMITS {
            text += "[…] There are older ones.\n";
        }
        if !mentioning.is_empty() {
            text += "Commits whose message has the text:\n";
            text.extend(mentioning.iter().take(COMMITS_IN_DETAIL).map(|commit| commit.write(BODY_BYTES)));
        }
        Ok(if text.is_empty() {
            "No such commits. Other branches were not looked at.\n".into()
        } else {
            self.fitted(text)
        })
    }

    pub async fn show(&self) -> Told {
        let revision = self.request.revision.clone().unwrap_or_else(Revision::head);
        if revision.is_range() {
            return self.diff(Sides::Revisions(revision)).await;
        }
        let commit = self
            .ask({
                let revision = revision.clone();
                move |history, _| log::one(&history.git, &revision)
            })
            .await?;
        let heading = self.fitted(commit.write(WHOLE_BODY_BYTES));
        let room = self.room - Size::of(&heading);
        if !self.request.is_of_a_file && self.request.lines.is_none() {
            let changes = self.changes(Sides::Of(commit), None, room).await?.write(CONTEXT_LINES, None, room);
            if !changes.is_empty() || self.path.is_dir() {
                return Ok(heading + &changes);
            }
        }
        let (text, name) = (self.text_at(Some(revision)).await?, self.files.project.name_of(&self.path));
        Ok(format!(
            "{heading}{name} at that commit:\n{}",
            window::of(&name, &text, 1, self.request.lines, room).map_err(Stop::File)?
        ))
    }

    pub async fn blame(&self) -> Told {
        let text = self.text_at(self.request.revision.clone()).await?;
        let lines: Vec<&str> = text.lines().collect();
        let has_text = |line: &&str| self.request.text.as_ref().is_some_and(|text| line.contains(text));
        let asked = self.request.lines.or(lines.iter().position(has_text).map(|index| Lines::at(index + 1)));
        let (first, last) = match asked {
            Some(Lines { first, last: Some(last), .. }) => (first, last),
            Some(Lines { first, .. }) => {
                (first.saturating_sub(LINES_AROUND).max(1), first.saturating_add(LINES_AROUND))
            }
            None => (1, LINES_FROM_THE_TOP),
        };
        let last = last.min(lines.len());
        if first > last {
            return Err(Stop::File(Refusal::Other(format!("has {} lines", lines.len()))));
        }
        let Blame { lines: ids, commits } = self
            .ask(move |Self { git, path, request, .. }, _| {
                blame::blame(git, request.revision.as_ref(), path, first, last)
            })
            .await?;
        let line = |(number, id): (&usize, &String)| {
            let id = if commits.iter().any(|commit| commit.id == *id) { &id[..SHORT_ID] } else { "uncommitted" };
            format!("{id} {number}: {}\n", around(lines.get(number - 1).unwrap_or(&""), 0, MAX_LINE_BYTES))
        };
        let body_bytes = if commits.len() <= COMMITS_IN_DETAIL { BODY_BYTES } else { BODY_BYTES / 4 };
        let told: String =
            commits.iter().map(|commit: &Commit| commit.write(body_bytes)).chain(ids.iter().map(line)).collect();
        let rest = if asked.is_none() && last < lines.len() {
            format!("[…] The file has {} lines.\n", lines.len())
        } else {
            String::new()
        };
        Ok(self.fitted(told + &rest))
    }

    async fn changed_files(&self) -> Told {
        self.ask(|history, project| status::status(project, &history.git, &history.path, history.room.share(0.1)))
            .await
            .map(|status| status.text)
    }

    async fn changes(&self, sides: Sides, text: Option<String>, room: Size) -> std::result::Result<Changes, Stop> {
        let mut changes = self
            .ask(move |history, project| {
                changes::changes(project, &history.git, &sides, &history.path, text.as_deref(), room)
            })
            .await?;
        if self.files.is_guarded() {
            let bodies = changes.patches.iter().map(|patch| (patch.name.clone(), patch.body.clone())).collect();
            changes.replace_bodies(self.files.let_through(bodies).await.map_err(Stop::Hook)?);
        }
        Ok(changes)
    }

    /// The file's text at a commit, or else as it is now.
    async fn text_at(&self, revision: Option<Revision>) -> Told {
        let read = move |Self { git, path, .. }: &Self, _: &Project| {
            let text = match revision {
                Some(revision) => blame::text_at(git, &revision, path)?,
                None => text::read(path, text::MAX_SEARCHED_MIB),
            };
            Ok(text.map(|text| masked(&path.to_string_lossy(), text)))
        };
        let named = (self.files.project.name_of(&self.path), self.ask(read).await?.map_err(Stop::File)?);
        self.files.let_through(vec![named]).await.map_err(Stop::Hook)?.remove(0).map_err(Stop::File)
    }

    async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self, &Project) -> Outcome<T> + Send + 'static,
    ) -> std::result::Result<T, Stop> {
        let history = self.clone();
        blocking(move || work(&history, &history.files.project)).await.map_err(Stop::Git)
    }

    fn fitted(&self, text: String) -> String {
        let start = self.room.start_of(&text);
        if start.len() == text.len() { text } else { format!("{start}[…] No room for the rest.\n") }
    }
}

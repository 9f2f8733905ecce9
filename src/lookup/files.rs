//! The project's files as the model may have them. A file is masked and passes the guard whole, and only then is it cut.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::access::Standing;
use super::guard::{AgentCall, Approval, Guard};
use super::listing::{Listing, some_of};
use super::project::{Place, Project};
use super::refusal::{Refusal, Verdict};
use super::secrets::masked;
use super::source::{Lines, Source};
use super::walk::Walked;
use super::{Findings, text, window};
use crate::base::failure::Result;
use crate::base::runtime::blocking;
use crate::base::size::Size;

/// Enough for a million files that the system has cached, and as long as a waiting user will bear.
pub const TIME_LIMIT: Duration = Duration::from_secs(3);
/// Work that keeps to [`TIME_LIMIT`] or to git's has ended by then, unless the disk has stopped answering.
const STUCK_AFTER: Duration = Duration::from_secs(8);
const LISTING_CHARS: usize = 4000;
/// A replaced `read` is asked for this many lines before the one that is wanted.
const LINES_BEFORE: usize = 20;
/// pi's own `read` gives 2,000 lines at a time.
const MAX_PAGES: usize = 5;
/// If half of these first lines differ, it is another file.
const LINES_TO_COMPARE: usize = 100;
const NOT_GIVEN: &str = "[not given by the agent's read tool]";
const ONLY_LOCAL: &str =
    "An extension reads the agent's files, perhaps on another machine. This was about the ones here.";

#[derive(Clone)]
pub struct Files {
    pub project: Project,
    /// An extension has replaced pi's `read`, so the files that count may not be this machine's.
    pub is_read_replaced: bool,
    pub guard: Arc<dyn Guard>,
}

enum Opened {
    Text(String),
    Listing(String),
    /// Only the replaced `read` can give its text.
    Elsewhere,
}

impl Files {
    /// Whether anything but our own rule stands between a file and the model.
    pub fn is_guarded(&self) -> bool {
        self.is_read_replaced || self.guard.is_active()
    }

    /// Runs a look-up over many files, if the agent could make `call`, and filters what it gives as that call's result.
    pub async fn as_call(&self, call: AgentCall, look_up: impl Future<Output = Result<Findings>>) -> Result<Findings> {
        if let Err(refusal) = self.guard.permit(&call, Approval::Ask).await? {
            return Ok(Findings::refused("This look-up", refusal));
        }
        let mut findings = look_up.await?;
        if self.is_read_replaced {
            findings.text += ONLY_LOCAL;
        }
        Ok(match self.guard.screen_one(call, findings.text).await? {
            Ok(text) => Findings { text, ..findings },
            Err(refusal) => Findings::refused("The result", refusal),
        })
    }

    /// What the agent would get of each named file's masked text, where nobody is asked for an approval.
    pub async fn let_through(&self, files: Vec<(String, String)>) -> Result<Vec<Verdict<String>>> {
        let (mut verdicts, mut permitted) = (Vec::new(), Vec::new());
        for (name, text) in files {
            let call = AgentCall::read(&name);
            let verdict = match self.guard.permit(&call, Approval::CountsAsNo).await? {
                Ok(()) if self.is_read_replaced => self.also_given_by_tool(&name, text).await?,
                verdict => verdict.map(|()| text),
            };
            verdicts.push(verdict.map(|text| permitted.push((call, text))));
        }
        let mut screened = self.guard.screen(permitted).await?.into_iter();
        Ok(verdicts
            .into_iter()
            .map(|verdict| verdict.and_then(|()| screened.next().unwrap_or(Err(Refusal::Withheld))))
            .collect())
    }

    /// A replaced `read` may only restyle what it gives, hide some of it, or read another machine. So a line of a file
    /// here, or of its diff, is kept only if that tool gives it too.
    async fn also_given_by_tool(&self, name: &str, text: String) -> Result<Verdict<String>> {
        let lines: Vec<&str> = text.lines().collect();
        let mut is_given: Vec<bool> = lines.iter().map(|line| line.trim().is_empty()).collect();
        let mut next = 0;
        for _ in 0..MAX_PAGES {
            let mut call = AgentCall::read(name);
            call.input["offset"] = (next + 1).into();
            let Ok(page) = self.guard.read_with_tool(&call).await? else { break };
            let page = masked(name, page);
            let end = lines.len().min(next + page.lines().count());
            for index in next..end {
                is_given[index] |= page.contains(lines[index].trim().trim_start_matches(['+', '-']));
            }
            match (next..end).rfind(|&index| is_given[index]) {
                Some(last) if last + 1 < lines.len() => next = last + 1,
                _ => break,
            }
        }
        let start = &is_given[..lines.len().min(LINES_TO_COMPARE)];
        if start.iter().filter(|&&given| given).count() * 2 < start.len() {
            return Ok(Err(Refusal::Other("is not what the agent's read tool gives".into())));
        }
        let kept: Vec<&str> =
            lines.iter().zip(is_given).map(|(line, is_given)| if is_given { line } else { NOT_GIVEN }).collect();
        Ok(Ok(kept.join("\n")))
    }

    pub async fn open(&self, asked: &str, lines: Option<Lines>, limit: Size) -> Result<Findings> {
        let (files, path) = (self.clone(), asked.to_owned());
        let (name, opened) = match in_time(move || files.look_at(&path, limit.at_most(LISTING_CHARS))).await.flatten() {
            Ok(found) => found,
            Err(refusal) => return Ok(Findings::refused(asked, refusal)),
        };
        let mut call =
            if matches!(opened, Opened::Listing(_)) { AgentCall::list(&name) } else { AgentCall::read(&name) };
        let mut first_number = 1;
        if let (Opened::Elsewhere, Some(lines)) = (&opened, lines) {
            first_number = lines.first.saturating_sub(LINES_BEFORE).max(1);
            call.input["offset"] = first_number.into();
        }
        let is_listing = matches!(opened, Opened::Listing(_));
        let text = match (self.guard.permit(&call, Approval::Ask).await?, opened) {
            (Err(refusal), _) => Err(refusal),
            (Ok(()), Opened::Text(text) | Opened::Listing(text)) => Ok(text),
            (Ok(()), Opened::Elsewhere) => self.guard.read_with_tool(&call).await?.map(|text| masked(&name, text)),
        };
        let text = match text {
            Ok(text) => self.guard.screen_one(call, text).await?,
            refused => refused,
        };
        let source = Source::File { path: name.clone(), lines };
        Ok(
            match text.and_then(|text| {
                if is_listing { Ok(text) } else { window::of(&name, &text, first_number, lines, limit) }
            }) {
                Ok(text) => Findings { text, sources: Vec::from_iter((!is_listing).then_some(source)), refusal: None },
                Err(refusal) => Findings::refused(asked, refusal),
            },
        )
    }

    fn look_at(&self, asked: &str, room: Size) -> Verdict<(String, Opened)> {
        let project = &self.project;
        let (path, opened) = match project.find(asked) {
            Ok(Place { path, .. }) if path.is_dir() => {
                let note = if self.is_read_replaced { ONLY_LOCAL } else { "" };
                (path.clone(), Opened::Listing(Listing::of(project, &path).write(room) + note))
            }
            Ok(Place { path, .. }) if self.is_read_replaced => (path, Opened::Elsewhere),
            Err(Refusal::Missing) if self.is_read_replaced => (project.judge_name(asked)?, Opened::Elsewhere),
            Ok(Place { path, .. }) => {
                let text = masked(&path.to_string_lossy(), text::read(&path, text::MAX_NAMED_MIB)?);
                (path, Opened::Text(text))
            }
            Err(Refusal::Ignored) if project.resolve(asked)?.is_dir() => {
                let folder = project.resolve(asked)?;
                let mut logs = Walked::default();
                logs.add(project, &folder, Standing::Log, Instant::now() + TIME_LIMIT);
                let names: Vec<String> = logs.files.iter().map(|log| project.name_of(log)).collect();
                if names.is_empty() {
                    return Err(Refusal::Ignored);
                }
                (
                    folder,
                    Opened::Listing(format!(
                        "This folder is ignored, so only its logs are listed: {}",
                        some_of(&names, room)
                    )),
                )
            }
            Err(refusal) => return Err(refusal),
        };
        Ok((project.name_of(&path), opened))
    }
}

/// Runs what waits for a disk, and gives up if that keeps it waiting.
pub async fn in_time<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Verdict<T> {
    tokio::time::timeout(STUCK_AFTER, blocking(work)).await.map_err(|_| Refusal::too_slow())
}

//! The project's two look-ups. A file passes the guard whole, and only then is it cut to the lines that are shown.

use std::sync::Arc;

use super::Findings;
use super::guard::{AgentCall, Approval, Guard};
use super::project::{Project, Refusal, read_text};
use super::search::{Found, Hit, TIME_LIMIT, Words, search};
use super::source::{Lines, Source};
use crate::base::failure::Result;
use crate::base::runtime::blocking;
use crate::base::size::Size;

/// A search names this many files, and shows a few lines of each.
const MAX_FILES: usize = 12;
const MAX_LINES_A_FILE: usize = 6;
/// A longer line is minified or data, and is shown around its match.
const MAX_MATCH_BYTES: usize = 240;
/// Room for a paragraph that is one line.
const MAX_LINE_BYTES: usize = 2000;
/// A line that was asked for is seldom the first of what explains it.
const LINES_BEFORE: usize = 10;
pub const MAX_LISTED: usize = 200;

pub struct Files {
    pub project: Project,
    /// An extension has replaced pi's `read`, so the files that count may not be this machine's.
    pub are_remote: bool,
    pub guard: Arc<dyn Guard>,
}

impl Files {
    pub async fn search(&self, query: &str, limit: Size) -> Result<Findings> {
        let words = Words::of(query);
        if words.is_empty() {
            return Ok(Findings::note("The query has no words."));
        }
        let grep = AgentCall::new("grep", serde_json::json!({ "pattern": query }));
        if let Err(refusal) = self.guard.permit(&grep, Approval::Ask).await? {
            return Ok(Findings::note(&format!("The search {refusal}.")));
        }
        let found = search(&self.project, &words, TIME_LIMIT).await;
        let best = &found.hits[..found.hits.len().min(MAX_FILES)];
        let Some(texts) = self.read_hits(best).await else { return Ok(Findings::note("The disk is too slow.")) };
        let (mut hits, mut reads) = (Vec::new(), Vec::new());
        for (hit, text) in best.iter().zip(texts) {
            let read = AgentCall::read(&hit.name);
            if let Some(text) = text
                && self.guard.permit(&read, Approval::CountsAsNo).await?.is_ok()
            {
                hits.push(hit);
                reads.push((read, text));
            }
        }

        let mut findings = Findings::default();
        let mut is_all = found.hits.len() <= MAX_FILES;
        for (hit, text) in hits.into_iter().zip(self.guard.screen(reads).await?) {
            let Ok(text) = text else { continue };
            let lines = best_lines(&text, &words, &found);
            let shown: String = match lines.as_slice() {
                [] if hit.in_path == 0 => continue,
                [] => format!("{}\n", hit.name),
                _ => lines.iter().map(|(number, line)| format!("{}:{number}: {line}\n", hit.name)).collect(),
            };
            if !(Size::of(&findings.text) + Size::of(&shown)).fits(limit) {
                is_all = false;
                continue;
            }
            findings.text.push_str(&shown);
            findings.sources.push(Source::file(&hit.name, lines.first().map(|(number, _)| *number)));
        }
        findings.text = self.guard.screen_one(grep, findings.text).await?.unwrap_or_default();
        if found.stopped_early {
            findings.text +=
                &format!("The search stopped early, after {} s; not every file was searched.", TIME_LIMIT.as_secs());
        } else if findings.text.is_empty() {
            findings.text += "No file that may be read matches.";
        } else if !is_all {
            findings.text += "More files match.";
        }
        Ok(findings)
    }

    pub async fn open(&self, asked: &str, lines: Option<Lines>, limit: Size) -> Result<Findings> {
        let refused = |refusal: Refusal| Ok(Findings::note(&format!("{asked} {refusal}.")));
        let (project, path, are_remote) = (self.project.clone(), asked.to_owned(), self.are_remote);
        let (name, content) = match in_time(move || look_at(&project, &path, are_remote)).await {
            Some(Ok(found)) => found,
            Some(Err(refusal)) => return refused(refusal),
            None => return refused("could not be read in time".into()),
        };
        let first = match lines {
            None => 1,
            Some(Lines { first, last: Some(_) }) => first,
            Some(Lines { first, last: None }) => first.saturating_sub(LINES_BEFORE).max(1),
        };
        let mut read = AgentCall::read(&name);
        let local = match content {
            Opened::Folder(names) => return self.list(&name, names, limit).await,
            Opened::File(text) => Some(text),
            Opened::Remote => {
                read.input["offset"] = first.into();
                None
            }
        };
        if let Err(refusal) = self.guard.permit(&read, Approval::Ask).await? {
            return refused(refusal);
        }
        let text = match local {
            Some(text) => Ok(text),
            None => self.guard.read_with_tool(&read).await?,
        };
        let text = match text {
            Ok(text) => self.guard.screen_one(read, text).await?,
            Err(refusal) => Err(refusal),
        };
        let text = match text {
            Ok(text) => text,
            Err(refusal) => return refused(refusal),
        };
        let skipped = if self.are_remote { 0 } else { first - 1 };
        let wanted = text.lines().skip(skipped).zip(first..=lines.and_then(|lines| lines.last).unwrap_or(usize::MAX));
        let mut shown = String::new();
        let mut size = Size::default();
        for (line, number) in wanted {
            let line = format!("{number}: {}\n", around(line, 0, MAX_LINE_BYTES));
            size = size + Size::of(&line);
            if !size.fits(limit) {
                shown += &format!("[…] It goes on at {name}:{number}.");
                break;
            }
            shown.push_str(&line);
        }
        if shown.is_empty() {
            return refused(format!("has {} lines", text.lines().count()));
        }
        Ok(Findings { text: shown, sources: vec![Source::file(&name, lines.map(|lines| lines.first))] })
    }

    async fn list(&self, folder: &str, names: Vec<String>, limit: Size) -> Result<Findings> {
        let call = AgentCall::list(folder);
        if let Err(refusal) = self.guard.permit(&call, Approval::Ask).await? {
            return Ok(Findings::note(&format!("{folder} {refusal}.")));
        }
        let all =
            self.guard.screen_one(call, names[..names.len().min(MAX_LISTED)].join("\n")).await?.unwrap_or_default();
        let mut text = String::new();
        for name in all.lines() {
            if (Size::of(&text) + Size::of(name)).fits(limit) {
                text.extend([name, "\n"]);
            }
        }
        if names.len() > MAX_LISTED || text.len() < all.len() {
            text += "[…] It holds more.";
        }
        Ok(Findings::note(if text.is_empty() { "The folder holds nothing that may be read." } else { &text }))
    }

    /// None for a file that turns out not to be text.
    async fn read_hits(&self, hits: &[Hit]) -> Option<Vec<Option<String>>> {
        let paths: Vec<_> = hits.iter().map(|hit| self.project.path_of(&hit.name)).collect();
        in_time(move || paths.iter().map(|path| read_text(path).ok()).collect()).await
    }
}

enum Opened {
    File(String),
    Folder(Vec<String>),
    Remote,
}

fn look_at(project: &Project, asked: &str, is_remote: bool) -> std::result::Result<(String, Opened), Refusal> {
    if is_remote {
        let name = project.check_name(asked)?;
        // The replaced tool may well read this disk after all.
        if project.path_of(&name).symlink_metadata().is_ok() {
            project.check(asked)?;
        }
        return Ok((name, Opened::Remote));
    }
    let name = project.check(asked)?;
    let path = project.path_of(&name);
    let opened = if path.is_dir() { Opened::Folder(project.list(&name)) } else { Opened::File(read_text(&path)?) };
    Ok((name, opened))
}

/// None if the disk keeps it waiting.
pub async fn in_time<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    tokio::time::timeout(TIME_LIMIT, blocking(work)).await.ok()
}

/// The lines with the rarest words, by number, in the file's order.
fn best_lines(text: &str, words: &Words, found: &Found) -> Vec<(usize, String)> {
    let weighed = text.lines().zip(1..).map(|(line, number)| (found.weigh(words.among(line)), number, line));
    let mut matching: Vec<(f32, usize, &str)> = weighed.filter(|(weight, ..)| *weight > 0.).collect();
    matching.sort_by(|a, b| b.0.total_cmp(&a.0));
    matching.truncate(MAX_LINES_A_FILE);
    matching.sort_by_key(|(_, number, _)| *number);
    let shown = |line: &str| around(line.trim(), words.first_in(line.trim()), MAX_MATCH_BYTES);
    matching.into_iter().map(|(_, number, line)| (number, shown(line))).collect()
}

fn around(line: &str, at: usize, max_bytes: usize) -> String {
    if line.len() <= max_bytes {
        return line.into();
    }
    let start = line.floor_char_boundary(at.saturating_sub(max_bytes / 4));
    let end = line.floor_char_boundary(start + max_bytes);
    let gap = |is_cut: bool| if is_cut { "[…]" } else { "" };
    [gap(start > 0), &line[start..end], gap(end < line.len())].concat()
}

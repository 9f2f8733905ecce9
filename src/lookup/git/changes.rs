//! Diffs. Each file's is fetched with the whole file around it, so that it is masked and filtered before it is cut.

use std::path::{Path, PathBuf};

use super::log::Commit;
use super::{Git, Outcome, PLAIN_DIFF, Revision, Trouble, changing};
use crate::base::size::Size;
use crate::lookup::access::Access;
use crate::lookup::listing::some_of;
use crate::lookup::project::Project;
use crate::lookup::refusal::{LeftOut, Refusal};
use crate::lookup::secrets::masked;
use crate::lookup::text::{MAX_SEARCHED_MIB, around, decode};

const WHOLE_FILE: &str = "--unified=10000000";
const MAX_LINE_BYTES: usize = 300;
/// No line of a diff is shorter than this on average, so no more files are fetched than can be shown.
const CHARS_A_CHANGED_LINE: usize = 20;
const MAX_PATCHES: usize = 100;
/// Parts of the room. The names are those of files that do not fit.
const PART_FOR_PATCHES: f32 = 0.8;
const PART_FOR_NAMES: f32 = 0.15;
/// A patch takes at most one part in this many of the room that is left, while others wait.
const SHARERS: usize = 3;

/// The two states that are compared.
#[derive(Clone)]
pub enum Sides {
    Uncommitted,
    Staged,
    Unstaged,
    /// A range, or a commit against the work tree.
    Revisions(Revision),
    Of(Commit),
}

struct Changed {
    path: PathBuf,
    renamed_from: Option<PathBuf>,
    /// Lines added and removed. None for a binary file.
    counts: Option<(usize, usize)>,
}

pub struct Patch {
    pub name: String,
    heading: String,
    /// Every line of both versions, each after its sign.
    pub body: String,
}

#[derive(Default)]
pub struct Changes {
    pub patches: Vec<Patch>,
    /// The headings of the files that have no patch here.
    others: Vec<String>,
    pub left_out: LeftOut,
}

/// The changes under a path, or only those to lines with `text`.
pub fn changes(
    project: &Project,
    git: &Git,
    sides: &Sides,
    under: &Path,
    text: Option<&str>,
    room: Size,
) -> Outcome<Changes> {
    // Git is not given the path, because it would then miss that a file was renamed from one of secrets.
    let (sides, listed) = match listed(git, &arguments_for(git, sides, false)?, text) {
        Err(Trouble::Refused(_)) if matches!(sides, Sides::Uncommitted) => {
            listed(git, &arguments_for(git, sides, true)?, text)?
        }
        outcome => outcome?,
    };
    let is_under = |file: &Changed| {
        file.path.starts_with(under) || file.renamed_from.as_ref().is_some_and(|old| old.starts_with(under))
    };
    let mut files: Vec<Changed> = listed.into_iter().filter(is_under).collect();
    files.sort_by_key(|file| file.counts.map(|(added, removed)| added + removed));
    let paths: Vec<PathBuf> = files
        .iter()
        .flat_map(|file| [file.path.clone(), file.renamed_from.clone().unwrap_or(file.path.clone())])
        .collect();

    let mut changes = Changes::default();
    let mut wanted = Vec::new();
    let mut chars = 0;
    for (file, verdicts) in files.into_iter().zip(Access::judge(project, &paths).chunks(2)) {
        if changes.left_out.keep(verdicts[0].clone().and(verdicts[1].clone())).is_none() {
            continue;
        }
        let lines = file.counts.map_or(0, |(added, removed)| added + removed);
        let is_huge = file.path.metadata().is_ok_and(|metadata| metadata.len() > MAX_SEARCHED_MIB << 20);
        if lines == 0 || is_huge || chars > room.chars || wanted.len() == MAX_PATCHES {
            changes.others.push(heading(project, &file));
        } else {
            chars += if text.is_some() { 1 } else { lines } * CHARS_A_CHANGED_LINE;
            wanted.push(file);
        }
    }
    let output = patches_of(git, &sides, &wanted)?;
    for file in wanted {
        let (name, heading) = (project.name_of(&file.path), heading(project, &file));
        match body_in(&output, git, &file) {
            Some(body) => changes.patches.push(Patch { heading, body: masked(&name, decode(body.into())), name }),
            None => changes.others.push(heading),
        }
    }
    Ok(changes)
}

fn arguments_for(git: &Git, sides: &Sides, has_no_commit: bool) -> Outcome<Vec<String>> {
    let nothing =
        || git.run(&["hash-object", "-t", "tree", "--stdin"]).map(|id| String::from_utf8_lossy(&id).trim().to_owned());
    Ok(match sides {
        Sides::Uncommitted if has_no_commit => vec![nothing()?],
        Sides::Uncommitted => vec!["HEAD".into()],
        Sides::Staged => vec!["--cached".into()],
        Sides::Unstaged => Vec::new(),
        Sides::Revisions(revision) => vec![revision.0.clone()],
        Sides::Of(commit) => vec![commit.first_parent.clone().map_or_else(nothing, Ok)?, commit.id.clone()],
    })
}

fn diff(git: &Git, sides: &[String], options: &[&str], paths: &[String]) -> Outcome<Vec<u8>> {
    let fixed = ["diff", "--find-renames", "--ignore-submodules=dirty", "--submodule=short"];
    let mut arguments = [&fixed[..], &PLAIN_DIFF, options].concat();
    arguments.extend(sides.iter().map(String::as_str).chain(["--"]).chain(paths.iter().map(String::as_str)));
    git.run_on_files(&arguments)
}

/// Gives `sides` back with the files that differ between them.
fn listed(git: &Git, sides: &[String], text: Option<&str>) -> Outcome<(Vec<String>, Vec<Changed>)> {
    let changing = text.map(changing);
    let options: Vec<&str> = ["--numstat", "-z"].into_iter().chain(changing.as_deref()).collect();
    let output = diff(git, sides, &options, &[])?;
    let mut fields = super::fields(&output);
    let mut files = Vec::new();
    while let Some(field) = fields.next() {
        // `added<tab>removed<tab>name`, or with no name, and then the old and the new one as fields of their own.
        let [added, removed, name] = field.splitn(3, |&byte| byte == b'\t').collect::<Vec<_>>()[..] else { continue };
        let renamed_from = if name.is_empty() { fields.next().map(|old| git.path_of(old)) } else { None };
        let name = if name.is_empty() { fields.next().unwrap_or_default() } else { name };
        let number = |digits| String::from_utf8_lossy(digits).parse().ok();
        files.push(Changed { path: git.path_of(name), renamed_from, counts: number(added).zip(number(removed)) });
    }
    Ok((sides.into(), files))
}

fn patches_of(git: &Git, sides: &[String], files: &[Changed]) -> Outcome<Vec<u8>> {
    let paths = files.iter().flat_map(|file| file.renamed_from.iter().chain([&file.path]));
    let paths: Vec<String> = paths.map(|path| git.only(path)).collect();
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    Ok([b"\n", &diff(git, sides, &[WHOLE_FILE, "--src-prefix=a/", "--dst-prefix=b/"], &paths)?[..]].concat())
}

/// A file's lines in git's output. No such line starts with a letter, so none can pass for a header.
fn body_in<'a>(output: &'a [u8], git: &Git, file: &Changed) -> Option<&'a [u8]> {
    use memchr::memmem::find;
    let old = git.name_of(file.renamed_from.as_ref().unwrap_or(&file.path));
    let header = format!("\ndiff --git a/{old} b/{}\n", git.name_of(&file.path));
    let patch = &output[find(output, header.as_bytes())? + 1..];
    let patch = &patch[..find(patch, b"\ndiff --").unwrap_or(patch.len())];
    let hunk = &patch[find(patch, b"\n@@ ")? + 1..];
    Some(&hunk[find(hunk, b"\n")? + 1..])
}

fn heading(project: &Project, file: &Changed) -> String {
    let counts = file.counts.map_or("binary".into(), |(added, removed)| format!("+{added} -{removed}"));
    let renamed = file.renamed_from.as_ref().map(|old| format!(", renamed from {}", project.name_of(old)));
    format!("{} ({counts}{})", project.name_of(&file.path), renamed.unwrap_or_default())
}

impl Changes {
    /// Gives the patches their filtered bodies, in order.
    pub fn replace_bodies(&mut self, bodies: Vec<Result<String, Refusal>>) {
        let filtered = std::mem::take(&mut self.patches).into_iter().zip(bodies);
        let kept = filtered.filter_map(|(patch, body)| Some(Patch { body: self.left_out.keep(body)?, ..patch }));
        self.patches = kept.collect();
    }

    /// The changed lines, or only those with `text`, with `context` lines on each side. Empty if nothing has changed.
    pub fn write(&self, context: usize, text: Option<&str>, room: Size) -> String {
        let mut written = String::new();
        let mut others = self.others.clone();
        for (index, patch) in self.patches.iter().enumerate() {
            // The small ones come first, and leave what they do not need to the rest.
            let share = (room.share(PART_FOR_PATCHES) - Size::of(&written))
                .share(1. / (self.patches.len() - index).min(SHARERS) as f32);
            let hunks = hunks(&patch.body, context, text, share - Size::of(&patch.heading));
            if hunks.is_empty() {
                others.push(patch.heading.clone());
            } else {
                written += &format!("{}\n{hunks}", patch.heading);
            }
        }
        if !others.is_empty() {
            written += &format!("Changed, but not shown here: {}\n", some_of(&others, room.share(PART_FOR_NAMES)));
        }
        format!("{written}{}", self.left_out)
    }
}

fn hunks(body: &str, context: usize, text: Option<&str>, room: Size) -> String {
    let lines: Vec<&str> = body.lines().filter(|line| !line.starts_with('\\')).collect();
    let text = text.unwrap_or_default().to_lowercase();
    let mut is_shown = vec![false; lines.len()];
    for (index, line) in lines.iter().enumerate() {
        if line.starts_with(['+', '-']) && (text.is_empty() || line.to_lowercase().contains(&text)) {
            is_shown[index.saturating_sub(context)..lines.len().min(index + context + 1)].fill(true);
        }
    }
    let (mut written, mut size, mut number) = (String::new(), Size::default(), 1);
    for (index, line) in lines.iter().enumerate() {
        if is_shown[index] {
            let starts_hunk = index == 0 || !is_shown[index - 1];
            let place = if starts_hunk { format!("@@ line {number}\n") } else { String::new() };
            let shown = format!("{place}{}\n", around(line, 0, MAX_LINE_BYTES));
            size = size + Size::of(&shown);
            if !size.fits(room) {
                return if written.is_empty() {
                    written
                } else {
                    written + "[…] No room for the rest of this file's changes.\n"
                };
            }
            written += &shown;
        }
        number += usize::from(!line.starts_with('-'));
    }
    written
}

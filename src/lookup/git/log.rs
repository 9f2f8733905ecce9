//! Commits: who made each, when, and what they said about it.

use std::path::Path;

use super::{Git, Outcome, PLAIN_DIFF, Revision, Trouble, changing};
use crate::lookup::secrets::masked;
use crate::lookup::source::Lines;
use crate::lookup::text::around;

/// No field holds a NUL.
const FORMAT: &str = "--format=%x00%H%x00%P%x00%h %ad %an%d%x00%B%x00";
const FIELDS: usize = 5;
const MAX_SUBJECT_BYTES: usize = 200;

#[derive(Clone)]
pub struct Commit {
    pub id: String,
    pub first_parent: Option<String>,
    /// Its short hash, date, author and branches.
    pub heading: String,
    pub message: String,
}

impl Commit {
    /// The subject on the heading's line, and up to `body_bytes` of the rest below it.
    pub fn write(&self, body_bytes: usize) -> String {
        let (subject, body) = self.message.split_once('\n').unwrap_or((&self.message, ""));
        let body = body.split_whitespace().collect::<Vec<_>>().join(" ");
        let body = match body_bytes {
            _ if body.is_empty() => body,
            0 => String::new(),
            _ => format!("  {}\n", around(&body, 0, body_bytes)),
        };
        format!("{}: {}\n{body}", self.heading, around(subject, 0, MAX_SUBJECT_BYTES))
    }
}

/// Which commits are wanted.
#[derive(Clone, Copy)]
pub enum Filter<'a> {
    All,
    Changing(&'a str),
    Mentioning(&'a str),
    Lines(Lines),
}

/// The latest `count` commits, and none in a repository that has none yet.
pub fn commits(git: &Git, from: Option<&Revision>, under: &Path, filter: Filter, count: usize) -> Outcome<Vec<Commit>> {
    let mut options = vec![format!("--max-count={count}")];
    match filter {
        Filter::All => {}
        Filter::Changing(text) => options.push(changing(text)),
        Filter::Mentioning(text) => options.extend(["-i".into(), "-F".into(), format!("--grep={text}")]),
        Filter::Lines(Lines { first, last, .. }) => {
            options.push(format!("-L{first},{}:{}", last.unwrap_or(first), git.name_of(under)));
        }
    }
    options.extend(from.map(|revision| revision.0.clone()));
    let is_by_path = under != git.tree && !matches!(filter, Filter::Lines(_));
    options.extend((is_by_path && under.is_file()).then(|| "--follow".into()));
    options.push("--".into());
    options.extend(is_by_path.then(|| git.only(under)));
    match read(git, &options) {
        Err(Trouble::Refused(words)) if words.contains("does not have any commits") => Ok(Vec::new()),
        outcome => outcome,
    }
}

/// `ids` are hashes that git has given.
pub(super) fn by_id(git: &Git, ids: &[String]) -> Outcome<Vec<Commit>> {
    if ids.is_empty() { Ok(Vec::new()) } else { read(git, &[&["--no-walk".into()], ids, &["--".into()]].concat()) }
}

pub fn one(git: &Git, revision: &Revision) -> Outcome<Commit> {
    let found = read(git, &["--max-count=1".into(), revision.0.clone(), "--".into()])?;
    found.into_iter().next().ok_or(Trouble::Refused("there is no such commit".into()))
}

fn read(git: &Git, options: &[String]) -> Outcome<Vec<Commit>> {
    let fixed = ["log", "--no-patch", "--no-notes", "--encoding=UTF-8", "--date=format:%Y-%m-%d %H:%M", FORMAT];
    let options = options.iter().map(String::as_str);
    let output = git.run(&fixed.into_iter().chain(PLAIN_DIFF).chain(options).collect::<Vec<_>>())?;
    let output = String::from_utf8_lossy(&output);
    let fields: Vec<&str> = output.split('\0').collect();
    // The first field of a record is whatever git printed between two of them.
    let commit = |[_, id, parents, heading, message]: &[&str; FIELDS]| Commit {
        id: id.to_string(),
        first_parent: parents.split_whitespace().next().map(Into::into),
        heading: heading.to_string(),
        message: masked("", message.trim().into()),
    };
    Ok(fields.as_chunks().0.iter().map(commit).collect())
}

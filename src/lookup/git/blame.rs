//! Which commit last changed each line of a file, and a file as it was at a commit.

use std::collections::BTreeMap;
use std::path::Path;

use super::log::{self, Commit};
use super::{Git, Outcome, Revision};
use crate::lookup::refusal::{Refusal, Verdict};
use crate::lookup::text;

pub struct Blame {
    /// By line number, the hash of its commit. That of an uncommitted line is all zeros.
    pub lines: BTreeMap<usize, String>,
    pub commits: Vec<Commit>,
}

/// Only the attribution is taken from git. The text is read as any file's is.
pub fn blame(git: &Git, at: Option<&Revision>, path: &Path, first: usize, last: usize) -> Outcome<Blame> {
    let (range, name) = (format!("-L{first},{last}"), git.name_of(path));
    let mut arguments = vec!["blame", "--incremental", "--no-textconv", &range];
    arguments.extend(at.map(|revision| revision.0.as_str()));
    let output = git.run_on_files(&[&arguments[..], &["--", &name]].concat())?;
    let mut lines = BTreeMap::new();
    for line in String::from_utf8_lossy(&output).lines() {
        // A group of lines starts with `hash old-line new-line count`.
        if let [id, _, start, count] = line.split(' ').collect::<Vec<_>>()[..]
            && id.bytes().all(|byte| byte.is_ascii_hexdigit())
            && let (Ok(start), Ok(count)) = (start.parse::<usize>(), count.parse::<usize>())
        {
            lines.extend((start..start + count).map(|number| (number, id.to_owned())));
        }
    }
    let mut ids: Vec<String> = lines.values().filter(|id| id.contains(|digit| digit != '0')).cloned().collect();
    ids.sort();
    ids.dedup();
    Ok(Blame { lines, commits: log::by_id(git, &ids)? })
}

/// `path` has been judged.
pub fn text_at(git: &Git, revision: &Revision, path: &Path) -> Outcome<Verdict<String>> {
    let bytes = git.run(&["cat-file", "blob", &format!("{}:{}", revision.0, git.name_of(path))])?;
    Ok(if text::is_binary(&bytes) { Err(Refusal::Binary) } else { Ok(text::decode(bytes)) })
}

//! The branch, what is under way on it, and the files that have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Git, Outcome, fields};
use crate::base::size::Size;
use crate::lookup::access::Access;
use crate::lookup::listing::some_of;
use crate::lookup::project::Project;
use crate::lookup::refusal::LeftOut;

/// What git keeps in its folder during each operation.
const OPERATIONS: [(&str, &str); 6] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("BISECT_LOG", "bisection"),
];
const GROUPS: [&str; 4] = ["Conflicts", "Staged", "Not staged", "Untracked"];
const MAX_BRANCHES: &str = "--count=12";

pub struct Status {
    pub text: String,
    pub has_changes: bool,
}

struct Change {
    path: PathBuf,
    /// Git's letters for the index and for the work tree.
    staged: u8,
    unstaged: u8,
}

impl Change {
    /// The indexes in [`GROUPS`] of those that it belongs to, each with its letter there.
    fn groups(&self) -> Vec<(usize, u8)> {
        match (self.staged, self.unstaged) {
            (b'?', _) => vec![(3, b'?')],
            (b'U', _) | (_, b'U') | (b'A', b'A') | (b'D', b'D') => vec![(0, b'U')],
            (staged, unstaged) => {
                [(1, staged), (2, unstaged)].into_iter().filter(|(_, letter)| *letter != b' ').collect()
            }
        }
    }
}

/// `room` is for the names of each group.
pub fn status(project: &Project, git: &Git, under: &Path, room: Size) -> Outcome<Status> {
    let options =
        ["--porcelain", "-z", "--branch", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"];
    let output = git.run_on_files(&[&["status"], &options[..], &["--", &git.only(under)]].concat())?;
    let mut fields = fields(&output);
    let branch = String::from_utf8_lossy(fields.next().unwrap_or_default());
    let mut text = format!("Branch: {}\n", branch.trim_start_matches("## ").replace("...", ", tracking "));
    if let Some(operation) = operation_under_way(git)? {
        text += &format!("A {operation} is in progress.\n");
    }
    let change = |field: &[u8]| match field {
        [staged, unstaged, b' ', name @ ..] => {
            Some(Change { path: git.path_of(name), staged: *staged, unstaged: *unstaged })
        }
        _ => None,
    };
    let changes: Vec<Change> = fields.filter_map(change).collect();
    if changes.is_empty() {
        return Ok(Status { text: text + "No uncommitted changes.\n", has_changes: false });
    }
    let paths: Vec<PathBuf> = changes.iter().map(|change| change.path.clone()).collect();
    let mut left_out = LeftOut::default();
    let mut groups: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for (change, verdict) in changes.iter().zip(Access::judge(project, &paths)) {
        for (group, letter) in left_out.keep(verdict).map(|_| change.groups()).unwrap_or_default() {
            let note = match letter {
                b'A' => " (new)",
                b'D' => " (deleted)",
                b'?' if change.path.is_dir() => "/",
                _ => "",
            };
            groups.entry(group).or_default().push(project.name_of(&change.path) + note);
        }
    }
    for (group, names) in groups {
        text += &format!("{}: {}\n", GROUPS[group], some_of(&names, room));
    }
    Ok(Status { text: format!("{text}{left_out}"), has_changes: true })
}

/// The branches that were last committed to.
pub fn branches(git: &Git) -> Outcome<String> {
    let names =
        git.run(&["for-each-ref", "--sort=-committerdate", MAX_BRANCHES, "--format=%(refname:short)", "refs/heads"])?;
    let names = String::from_utf8_lossy(&names).lines().collect::<Vec<_>>().join(", ");
    Ok(if names.is_empty() { names } else { format!("Latest branches: {names}\n") })
}

fn operation_under_way(git: &Git) -> Outcome<Option<&'static str>> {
    let mut folder = git.tree.join(".git");
    if !folder.is_dir() {
        folder = String::from_utf8_lossy(&git.run(&["rev-parse", "--absolute-git-dir"])?).trim_end().into();
    }
    Ok(OPERATIONS.into_iter().find(|(file, _)| folder.join(file).exists()).map(|(_, operation)| operation))
}

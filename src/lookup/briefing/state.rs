//! The state of the work tree, in under 3,000 characters.

use crate::base::size::Size;
use crate::lookup::git::changes::{Sides, changes};
use crate::lookup::git::log::{self, Filter};
use crate::lookup::git::status::{Status, status};
use crate::lookup::listing::Listing;
use crate::lookup::project::Project;

const COMMITS: usize = 4;
const BODY_BYTES: usize = 160;
const NAMES_CHARS: usize = 220;
const LISTING_CHARS: usize = 420;
/// All of it, with the diff. A diff that does not fit whole is left to the `git` tool.
const MAX_CHARS: usize = 2700;

#[derive(Clone, Default)]
pub struct State {
    /// The branch, the changed files, the last commits and the top folder. Empty if git says nothing.
    pub summary: String,
    /// The uncommitted changes, if they are few.
    pub diff: String,
}

impl State {
    pub fn of(project: &Project) -> Self {
        let Some(git) = &project.git else { return Self::default() };
        let root = &project.root;
        let room = |chars| Size::limit(chars, usize::MAX);
        let status = project.find(".").ok().and_then(|_| status(project, git, root, room(NAMES_CHARS)).ok());
        let Some(Status { text: status, has_changes }) = status else { return Self::default() };
        let commits = log::commits(git, None, root, Filter::All, COMMITS).unwrap_or_default();
        let commits: String = commits.iter().map(|commit| commit.write(BODY_BYTES)).collect();
        let listing = Listing::of(project, root).write(room(LISTING_CHARS));
        let summary = format!("Top folder: {listing}{status}Last commits:\n{commits}");
        let summary = room(MAX_CHARS).start_of(&summary).to_owned();

        let left = room(MAX_CHARS) - Size::of(&summary);
        let changes = has_changes.then(|| changes(project, git, &Sides::Uncommitted, root, None, left).ok()).flatten();
        let diff = changes.map(|changes| changes.write(0, None, room(MAX_CHARS * 10))).filter(|diff| !diff.is_empty());
        let diff = diff.map(|diff| format!("Uncommitted changes:\n{diff}")).filter(|diff| Size::of(diff).fits(left));
        Self { summary, diff: diff.unwrap_or_default() }
    }
}

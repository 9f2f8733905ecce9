//! A project is a folder, and the rules for which of its files the model may read.
//!
//! Searching, listing and opening all go by [`Project::walk`], so they cannot disagree.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use super::secret_names::is_named_like_a_secret;

/// Source files are far smaller. What is larger is data or a bundle.
pub const MAX_FILE_BYTES: u64 = 4 << 20;

/// Completes a sentence that starts with the path.
pub type Refusal = String;

const OUTSIDE: &str = "is outside the project";

#[derive(Clone)]
pub struct Project {
    /// As it was given, which may be through a link.
    given: PathBuf,
    root: PathBuf,
    shows_hidden: bool,
}

impl Project {
    pub fn at(folder: &Path) -> io::Result<Self> {
        let root = dunce::canonicalize(folder)?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        // A repository of dotfiles makes a home directory a work tree, but not a project.
        let home = dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        let holds_home = |folder: &Path| home.as_ref().is_some_and(|home| home.starts_with(folder));
        let work_tree = root.ancestors().find(|folder| folder.join(".git").exists());
        let shows_hidden = work_tree.is_some_and(|work_tree| !holds_home(work_tree));
        Ok(Self { given: std::path::absolute(folder)?, root, shows_hidden })
    }

    /// A path under the root as it is shown: relative, with `/`.
    pub fn name_of(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
        parts.collect::<Vec<_>>().join("/")
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// All that may be read, among what `is_wanted` accepts. It follows no link.
    pub fn walk(&self, is_wanted: impl Fn(&Path) -> bool + Send + Sync + 'static) -> WalkBuilder {
        let project = self.clone();
        let mut walk = WalkBuilder::new(&self.root);
        walk.hidden(!self.shows_hidden)
            .require_git(false)
            .ignore_case_insensitive(cfg!(any(windows, target_os = "macos")));
        walk.filter_entry(move |entry| is_wanted(entry.path()) && project.admits(entry));
        walk
    }

    /// Checks all that the name alone can tell, without touching the disk. Gives the name as it is shown.
    pub fn check_name(&self, asked: &str) -> Result<String, Refusal> {
        let path = without_dots(&self.given.join(asked));
        let inside = [&self.given, &self.root].into_iter().find_map(|root| relative_to(&path, &without_dots(root)));
        let is_in_home = Path::new(asked).starts_with("~");
        let inside = inside.filter(|_| !is_in_home).ok_or(OUTSIDE)?;
        let name = self.name_of(&inside);
        if is_of_git(&name) {
            return Err("is git's own".into());
        }
        if is_named_like_a_secret(&name) {
            return Err("is named like a file of secrets".into());
        }
        if !self.shows_hidden && name.split('/').any(|part| part.starts_with('.')) {
            return Err("is hidden".into());
        }
        if self.is_windows_alias(&name) {
            return Err("is not a plain file name on Windows".into());
        }
        Ok(name)
    }

    /// Checks every rule, after resolving links. Gives the name of the file or folder that is really there.
    pub fn check(&self, asked: &str) -> Result<String, Refusal> {
        let path = self.path_of(&self.check_name(asked)?);
        let target = self.resolve(&path)?;
        let name = self.check_name(&target.to_string_lossy())?;
        if !target.is_file() && !target.is_dir() {
            return Err("is not a regular file".into());
        }
        let on_the_way = target.clone();
        let mut walk = self.walk(move |path| on_the_way.starts_with(path)).build();
        if !walk.any(|entry| entry.is_ok_and(|entry| entry.path() == target)) {
            return Err("is ignored by the project".into());
        }
        Ok(name)
    }

    /// The names in a folder that `check` has passed, a folder's with `/` at its end.
    pub fn list(&self, name: &str) -> Vec<String> {
        let folder = self.path_of(name);
        let near = folder.clone();
        let walk = self.walk(move |path| near.starts_with(path) || path.parent() == Some(&near)).build();
        let inside = walk.flatten().filter(|entry| entry.path().parent() == Some(&folder));
        let shown = |entry: DirEntry| self.name_of(entry.path()) + if entry.path().is_dir() { "/" } else { "" };
        let mut names: Vec<String> = inside.map(shown).collect();
        names.sort();
        names
    }

    /// The path under the root as the disk spells it: with no link, no short name, and in the true letter case.
    fn resolve(&self, path: &Path) -> Result<PathBuf, Refusal> {
        // On Windows both get the prefix `\\?\`, which cannot be taken off a long path until it is relative.
        let (Ok(root), Ok(target)) = (self.root.canonicalize(), path.canonicalize()) else {
            return Err("does not exist".into());
        };
        let inside = target.strip_prefix(root).map_err(|_| OUTSIDE)?;
        Ok(self.root.join(inside))
    }

    /// Windows opens `a.key` for `a.key.` and for `a.key::$DATA`, and a device for `NUL`.
    fn is_windows_alias(&self, name: &str) -> bool {
        if !cfg!(windows) {
            return false;
        }
        // Which names are devices differs by version, so Windows is asked what it makes of the path.
        let path = self.path_of(name);
        let is_taken_as_written = std::path::absolute(&path).is_ok_and(|taken| taken == path);
        name.contains(':') || !is_taken_as_written
    }

    fn admits(&self, entry: &DirEntry) -> bool {
        let name = self.name_of(entry.path());
        let Some(kind) = entry.file_type() else { return false };
        if self.is_windows_alias(&name) {
            return false;
        }
        if kind.is_dir() {
            // A folder called `secrets` may hold code. Its files are judged one by one.
            return !is_of_git(&name) && !is_named_like_a_secret(&format!("{name}/index.js"));
        }
        kind.is_file() && !is_of_git(&name) && !is_named_like_a_secret(&name)
    }
}

/// A regular file's text. A byte order mark says its encoding.
pub fn read_text(path: &Path) -> Result<String, Refusal> {
    if !path.is_file() {
        return Err("is not a regular file".into());
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("could not be read ({error})"))? as u64 > MAX_FILE_BYTES {
        return Err("is over the limit of 4 MiB".into());
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') {
        return Err("is a binary file".into());
    }
    Ok(text.replace("\r\n", "\n"))
}

fn is_of_git(name: &str) -> bool {
    name.split('/').any(|part| part.eq_ignore_ascii_case(".git"))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

/// Windows does not tell `C:\App` from `c:\app`.
fn relative_to(path: &Path, root: &Path) -> Option<PathBuf> {
    let mut parts = path.iter();
    for wanted in root {
        let part = parts.next()?;
        let is_same = part == wanted || cfg!(windows) && part.eq_ignore_ascii_case(wanted);
        if !is_same {
            return None;
        }
    }
    Some(parts.collect())
}

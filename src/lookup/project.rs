//! A project is a folder, and the places around it that a look-up may reach. [`super::access`] has the rule.

use std::path::{Component, Path, PathBuf};
use std::{env, io};

use super::access::{Access, Standing};
use super::git::Git;
use super::refusal::{Refusal, Verdict};
use crate::base::paths::{as_on_disk, resolve_path, shown_path};

/// How the model names pi's own folder, wherever that is installed.
const PI_PREFIX: &str = "pi:";
const PI_DOCS: [&str; 4] = ["docs", "examples", "README.md", "CHANGELOG.md"];

#[derive(Clone)]
pub struct Project {
    /// As it was given, which may be through a link.
    given: PathBuf,
    pub(super) root: PathBuf,
    /// The work tree that holds the root.
    pub(super) git: Option<Git>,
    /// Names that start with a dot are not read below this folder.
    pub(super) hides_dots_below: Option<PathBuf>,
    pi_folder: Option<PathBuf>,
}

/// A file or folder that may be read, with its links resolved.
#[derive(Clone, Debug)]
pub struct Place {
    pub path: PathBuf,
    pub standing: Standing,
}

impl Project {
    pub fn at(folder: &Path, pi_folder: Option<&Path>) -> io::Result<Self> {
        let home = dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        Ok(Self { pi_folder: pi_folder.and_then(real), ..Self::with_home(folder, home)? })
    }

    pub(super) fn with_home(folder: &Path, home: Option<PathBuf>) -> io::Result<Self> {
        let root = dunce::canonicalize(folder)?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let git = Git::around(&root);
        // A repository of dotfiles makes a home directory a work tree, but not a project.
        let holds_home = |git: &Git| home.as_ref().is_some_and(|home| home.starts_with(git.tree()));
        let is_own_tree = git.as_ref().is_some_and(|git| !holds_home(git));
        let hides_dots_below =
            (!is_own_tree).then(|| home.filter(|home| root.starts_with(home)).unwrap_or(root.clone()));
        Ok(Self { given: std::path::absolute(folder)?, root, git, hides_dots_below, pi_folder: None })
    }

    /// A path as it is shown: from the root or from `~`, with `/`.
    pub fn name_of(&self, path: &Path) -> String {
        let name = match path.strip_prefix(&self.root) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
            Ok(inside) => inside.to_string_lossy().into_owned(),
            Err(_) => shown_path(path),
        };
        if cfg!(windows) { name.replace('\\', "/") } else { name }
    }

    /// The whole path that a name stands for. The disk is not asked.
    pub fn path_of(&self, name: &str) -> PathBuf {
        let path = match (name.strip_prefix(PI_PREFIX), &self.pi_folder) {
            (Some(inside), Some(folder)) => without_dots(&folder.join(inside.trim_start_matches('/'))),
            _ => without_dots(&resolve_path(name, &self.given)),
        };
        let inside = [&self.given, &self.root].into_iter().find_map(|root| relative_to(&path, &without_dots(root)));
        inside.map_or(path, |inside| self.root.components().chain(inside.components()).collect())
    }

    /// The file or folder that a name leads to, if both may be read.
    pub fn find(&self, name: &str) -> Verdict<Place> {
        let path = self.resolve(name)?;
        let standing = Access::judge(self, std::slice::from_ref(&path)).remove(0)?;
        if path.is_file() || path.is_dir() { Ok(Place { path, standing }) } else { Err(Refusal::NotRegular) }
    }

    /// The whole path of a file that need not exist, such as one that git remembers, if it may be read.
    pub fn judge_name(&self, name: &str) -> Verdict<PathBuf> {
        let path = self.path_of(name);
        Access::judge(self, std::slice::from_ref(&path)).remove(0).map(|_| path)
    }

    /// The path as the disk spells it: with no link, no short name, and in the true letter case. A name that the rule
    /// refuses is not looked for, so the reason does not tell whether the file exists.
    pub(super) fn resolve(&self, name: &str) -> Verdict<PathBuf> {
        let asked = self.path_of(name);
        match Access::new(self, false).verdict(&asked, asked.is_dir(), false) {
            Ok(_) | Err(Refusal::Ignored) => {}
            Err(refusal) => return Err(refusal),
        }
        let target = as_on_disk(&asked).canonicalize()?;
        // On Windows both get the prefix `\\?\`, which cannot be taken off a long path until it is relative.
        Ok(match target.strip_prefix(self.root.canonicalize()?) {
            Ok(inside) => self.root.components().chain(inside.components()).collect(),
            Err(_) => dunce::simplified(&target).into(),
        })
    }

    /// Where installed packages and pi's docs lie outside the project.
    pub(super) fn shelves(&self) -> Vec<PathBuf> {
        let set = |variable: &str| env::var_os(variable).map(PathBuf::from);
        let in_home = |name: &str| dirs::home_dir().map(|home| home.join(name));
        let cargo = set("CARGO_HOME").or(in_home(".cargo"));
        let go = set("GOMODCACHE").or(set("GOPATH").or(in_home("go")).map(|go| go.join("pkg/mod")));
        let mut shelves: Vec<PathBuf> = go.into_iter().chain(set("VIRTUAL_ENV")).collect();
        shelves.extend(cargo.iter().flat_map(|cargo| [cargo.join("registry/src"), cargo.join("git/checkouts")]));
        shelves.extend(self.pi_folder.iter().flat_map(|folder| PI_DOCS.map(|name| folder.join(name))));
        shelves.extend(self.root.ancestors().skip(1).map(|folder| folder.join("node_modules")));
        let real_paths: Vec<PathBuf> = shelves.iter().filter_map(|shelf| real(shelf)).collect();
        shelves.extend(real_paths);
        shelves.retain(|shelf| shelf.is_absolute() && !self.root.starts_with(shelf));
        shelves
    }
}

fn real(path: &Path) -> Option<PathBuf> {
    dunce::canonicalize(path).ok()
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

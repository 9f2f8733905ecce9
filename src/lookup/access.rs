//! The one rule for what the model may read. Searching, listing, opening and each file of a diff all go by
//! [`Access::verdict`].

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::project::Project;
use super::refusal::{Refusal, Verdict};
use super::secrets::{Surroundings, is_file_of_secrets};

const PACKAGE_FOLDERS: [&str; 3] = ["node_modules", "site-packages", "vendor"];
/// Bundlers keep one among the packages, with the project's own settings built in.
const BUILD_CACHE: &str = ".cache";
/// pi's `grep` honours these besides git's. A later one has the last word.
const IGNORE_FILES: [&str; 2] = [".ignore", ".rgignore"];
const GITS_IGNORE_FILES: [&str; 2] = [".git/info/exclude", ".gitignore"];

/// Why something may be read. A plain search enters only what is the project's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Own,
    /// An installed package, or pi's docs.
    Package,
    /// An ignored log.
    Log,
}

/// What a folder passes on to all that it holds.
#[derive(Clone, Default)]
struct Folder {
    is_in_project: bool,
    is_of_git: bool,
    is_package: bool,
    is_hidden: bool,
    is_ignored: bool,
    /// It is a link, or lies behind one.
    is_linked: bool,
    hides_dots: bool,
    /// Ignore files apply below the top of the work tree, or else below the project's folder.
    is_under_rules: bool,
    surroundings: Surroundings,
    ignore_files: Vec<Rc<Gitignore>>,
}

/// The rule, with what it has learnt of the folders so far.
pub struct Access<'a> {
    project: &'a Project,
    /// Git cannot be asked, so its ignore files are read here.
    stands_in_for_git: bool,
    folders: HashMap<OsString, Rc<Folder>>,
    shelves: OnceCell<Vec<PathBuf>>,
}

impl<'a> Access<'a> {
    pub fn new(project: &'a Project, stands_in_for_git: bool) -> Self {
        Self { project, stands_in_for_git, folders: HashMap::default(), shelves: OnceCell::new() }
    }

    /// The verdict on each of some whole paths, with git's. They need not exist.
    pub fn judge(project: &Project, paths: &[PathBuf]) -> Vec<Verdict<Standing>> {
        let by_git = match project.git.as_ref().map(|git| git.ignored(paths)) {
            Some(Err(trouble)) if trouble.is_passing() => return vec![Err(Refusal::too_slow()); paths.len()],
            asked => asked.and_then(Result::ok),
        };
        let mut access = Access::new(project, by_git.is_none());
        let git_ignores = |index: usize| by_git.as_ref().is_some_and(|ignored| ignored[index]);
        paths.iter().enumerate().map(|(index, path)| access.verdict(path, path.is_dir(), git_ignores(index))).collect()
    }

    pub fn verdict(&mut self, path: &Path, is_folder: bool, git_ignores: bool) -> Verdict<Standing> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let folder = self.folder(if is_folder { path } else { path.parent().unwrap_or(path) });
        let is_package = folder.is_package || !folder.is_in_project && self.is_on_a_shelf(path);
        if !folder.is_in_project && !is_package {
            return Err(Refusal::Outside);
        }
        if folder.is_of_git || name.eq_ignore_ascii_case(".git") {
            return Err(Refusal::OfGit);
        }
        if folder.surroundings.is_all_secret || !is_folder && is_file_of_secrets(&name, &folder.surroundings) {
            return Err(Refusal::Secret);
        }
        if is_windows_alias(path) {
            return Err(Refusal::WindowsAlias);
        }
        if is_package {
            return Ok(Standing::Package);
        }
        if folder.is_hidden || !is_folder && folder.hides_dots && name.starts_with('.') {
            return Err(Refusal::Hidden);
        }
        if git_ignores || folder.is_ignored || !is_folder && folder.ignores(path, false) {
            return if !is_folder && is_log(&name) { Ok(Standing::Log) } else { Err(Refusal::Ignored) };
        }
        Ok(Standing::Own)
    }

    /// Git still lists a file whose folder has been replaced by a link to somewhere else.
    pub fn is_behind_a_link(&mut self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| self.folder(folder).is_linked)
    }

    fn is_on_a_shelf(&self, path: &Path) -> bool {
        self.shelves.get_or_init(|| self.project.shelves()).iter().any(|shelf| path.starts_with(shelf))
    }

    fn folder(&mut self, path: &Path) -> Rc<Folder> {
        if let Some(known) = self.folders.get(path.as_os_str()) {
            return known.clone();
        }
        let parent = path.parent().map(|parent| self.folder(parent)).unwrap_or_default();
        let folder = Rc::new(self.enter(&parent, path));
        self.folders.insert(path.into(), folder.clone());
        folder
    }

    fn enter(&self, parent: &Folder, path: &Path) -> Folder {
        let Project { root, git, hides_dots_below, .. } = self.project;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_tree = git.as_ref().is_some_and(|git| git.tree() == path);
        let holds_packages = || PACKAGE_FOLDERS.contains(&name.as_ref()) || path.join("pyvenv.cfg").exists();
        let mut folder = Folder {
            is_in_project: parent.is_in_project || path == root,
            is_of_git: parent.is_of_git || name.eq_ignore_ascii_case(".git"),
            is_package: name != BUILD_CACHE && (parent.is_package || parent.is_in_project && holds_packages()),
            is_hidden: parent.is_hidden || parent.hides_dots && name.starts_with('.'),
            is_ignored: parent.is_ignored || parent.is_under_rules && parent.ignores(path, true),
            is_linked: parent.is_linked || parent.is_in_project && path.is_symlink(),
            hides_dots: parent.hides_dots || hides_dots_below.as_deref() == Some(path),
            is_under_rules: parent.is_under_rules || is_tree || path == root,
            surroundings: parent.surroundings.enter(&name, is_tree),
            ignore_files: parent.ignore_files.clone(),
        };
        if self.stands_in_for_git && path.parent().is_none() {
            folder.ignore_files.push(GitignoreBuilder::new(root).build_global().0.into());
        }
        if !folder.is_package {
            let gits =
                GITS_IGNORE_FILES.iter().filter(|_| self.stands_in_for_git && (folder.is_under_rules || git.is_none()));
            folder.ignore_files.extend(ignore_file(path, gits.chain(&IGNORE_FILES)));
        }
        folder
    }
}

impl Folder {
    /// The nearest ignore file that has a rule for the path decides.
    fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mut rulings = self.ignore_files.iter().rev().map(|rules| rules.matched(path, is_folder));
        rulings.find(|ruling| !ruling.is_none()).is_some_and(|ruling| ruling.is_ignore())
    }
}

/// The rules of those among `names` that the folder has.
fn ignore_file<'n>(folder: &Path, names: impl Iterator<Item = &'n &'n str>) -> Option<Rc<Gitignore>> {
    let mut files = names.map(|name| folder.join(name)).filter(|file| file.is_file()).peekable();
    files.peek()?;
    let mut rules = GitignoreBuilder::new(folder);
    rules.case_insensitive(cfg!(any(windows, target_os = "macos"))).ok()?;
    for file in files {
        // A line that is no pattern is skipped, as git skips it.
        rules.add(file);
    }
    rules.build().ok().map(Rc::new)
}

pub fn is_log(name: &str) -> bool {
    name.ends_with(".log") || name.ends_with(".out")
}

/// Windows opens `a.key` for `a.key.` and for `a.key::$DATA`, and a device for `NUL`. Which names are devices differs
/// by version, so Windows is asked what it makes of the path.
fn is_windows_alias(path: &Path) -> bool {
    let names_a_stream = || path.iter().skip(1).any(|part| part.to_string_lossy().contains(':'));
    cfg!(windows) && (names_a_stream() || !std::path::absolute(path).is_ok_and(|taken| taken == path))
}

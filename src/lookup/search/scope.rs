//! The files that a search's `path` and `glob` stand for.

use std::path::{Path, PathBuf};
use std::time::Instant;

use globset::{GlobBuilder, GlobMatcher};

use crate::lookup::access::{Standing, is_log};
use crate::lookup::project::{Place, Project};
use crate::lookup::refusal::{Refusal, Verdict};
use crate::lookup::walk::Walked;

const WILDCARDS: [char; 4] = ['*', '?', '{', '['];

/// A glob as ripgrep and fd take it: without a `/` it is about the file's own name, and `!` turns it round.
#[derive(Clone)]
pub struct Glob {
    matcher: GlobMatcher,
    is_negated: bool,
}

impl Glob {
    pub fn of(text: &str) -> Option<Self> {
        let glob = text.trim_start_matches('!').trim_start_matches("./");
        let glob = format!("**/{}", glob.strip_prefix("**/").unwrap_or(glob));
        let matcher =
            GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build().ok()?.compile_matcher();
        Some(Self { matcher, is_negated: text.starts_with('!') })
    }

    pub fn matches(&self, path: &Path) -> bool {
        self.matcher.is_match(path) != self.is_negated
    }
}

#[derive(Clone, Default)]
pub struct Scope {
    pub path: Option<String>,
    pub glob: Option<String>,
}

impl Scope {
    pub fn files(&self, project: &Project, deadline: Instant) -> Verdict<Walked> {
        let path = self.path.as_deref().unwrap_or(".");
        // What follows `**` in a path is a glob.
        let (path, deep) =
            path.split_once("**").map_or((path, None), |(path, rest)| (path, Some(rest.trim_start_matches('/'))));
        let globs = self.glob.as_deref().into_iter().chain(deep).filter(|glob| !glob.is_empty());
        let no_glob = |glob| Refusal::Other(format!("was not searched, because {glob} is not a glob"));
        let globs: Vec<Glob> = globs.map(|glob| Glob::of(glob).ok_or_else(|| no_glob(glob))).collect::<Verdict<_>>()?;

        let mut walked = Walked::default();
        let names = expanded(project, path);
        for name in &names {
            if Instant::now() > deadline {
                walked.stopped_early = true;
                break;
            }
            match self.add(&mut walked, project, name, deadline) {
                Err(refusal) if names.len() == 1 => return Err(refusal),
                outcome => _ = walked.left_out.keep(outcome),
            }
        }
        walked.files.retain(|file| globs.iter().all(|glob| glob.matches(file)));
        Ok(walked)
    }

    fn add(&self, walked: &mut Walked, project: &Project, name: &str, deadline: Instant) -> Verdict<()> {
        let Place { path, standing } = match project.find(name) {
            // All that an ignored folder has to give is its logs.
            Err(Refusal::Ignored) if project.resolve(name)?.is_dir() => {
                Place { path: project.resolve(name)?, standing: Standing::Log }
            }
            found => found?,
        };
        if path.is_file() {
            walked.files.push(path);
            return Ok(());
        }
        walked.add(project, &path, standing, deadline);
        if standing == Standing::Log && walked.files.is_empty() {
            return Err(Refusal::Ignored);
        }
        if standing == Standing::Own && (path != project.root || self.glob.as_deref().is_some_and(is_log)) {
            let own = walked.files.len();
            walked.add(project, &path, Standing::Log, deadline);
            if walked.files.len() > own {
                walked.files.sort();
                walked.files.dedup();
            }
        }
        Ok(())
    }
}

/// The names that a path with wildcards stands for, or else the path itself.
fn expanded(project: &Project, path: &str) -> Vec<String> {
    let whole = project.path_of(path);
    if !path.contains(WILDCARDS) || whole.exists() {
        return vec![path.into()];
    }
    let mut found = vec![PathBuf::new()];
    for part in &whole {
        let glob =
            Some(part.to_string_lossy()).filter(|part| part.contains(WILDCARDS)).and_then(|part| Glob::of(&part));
        let inside = |folder: &PathBuf| match &glob {
            None => vec![folder.join(part)],
            Some(glob) => folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .filter(|path| glob.matches(path))
                .collect(),
        };
        found = found.iter().flat_map(inside).collect();
    }
    found.retain(|path| path.exists());
    found.sort();
    if found.is_empty() { vec![path.into()] } else { found.iter().map(|path| project.name_of(path)).collect() }
}

//! Git's verdict on what is ignored. A submodule, or a repository inside another, has its own.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::{Git, Outcome, fields};

/// The mode of a submodule in the index.
const SUBMODULE: &[u8] = b"160000";
const CHECK: [&str; 3] = ["check-ignore", "-z", "--stdin"];

impl Git {
    /// The files under a folder that are tracked, or not ignored. A tracked one may have been deleted.
    pub fn files(&self, folder: &Path) -> Outcome<Vec<PathBuf>> {
        let listed =
            self.run(&["ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard", "--", &self.only(folder)])?;
        let mut files = Vec::new();
        for field in fields(&listed) {
            // `? name`, or `H mode object stage<tab>name`.
            let (name, is_repository) = match (field.strip_prefix(b"? "), memchr::memchr(b'\t', field)) {
                (Some(name), _) => (name, name.ends_with(b"/")),
                (None, Some(tab)) => (&field[tab + 1..], field[2..].starts_with(SUBMODULE)),
                (None, None) => continue,
            };
            let path = self.path_of(name);
            if !is_repository {
                files.push(path);
            } else if let Some(inner) = Git::around(&path).filter(|inner| inner.tree == path && !path.is_symlink()) {
                files.extend(inner.files(&path).unwrap_or_default());
            }
        }
        // A file with a conflict is listed for each side.
        files.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        Ok(files)
    }

    /// For each whole path, whether this repository ignores it, or an inner one that holds it does.
    pub fn ignored(&self, paths: &[PathBuf]) -> Outcome<Vec<bool>> {
        let mut questions: BTreeMap<&Path, Vec<(usize, &Path)>> = BTreeMap::new();
        for (index, path) in paths.iter().enumerate() {
            let mut subject = path.as_path();
            for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.tree)) {
                if folder == self.tree || folder.join(".git").exists() {
                    questions.entry(folder).or_default().push((index, subject));
                    subject = folder;
                }
            }
        }
        let mut verdicts = vec![false; paths.len()];
        for (tree, asked) in questions {
            let git = Git { tree: tree.into(), no_filters: Default::default() };
            // A name that starts with a colon would be taken for magic.
            let names: Vec<String> = asked.iter().map(|(_, path)| format!("./{}", git.name_of(path))).collect();
            // Reading a large index takes most of the time, and can only show that a match is tracked after all.
            let mut output =
                git.run_with(&[], &[&CHECK[..], &["--no-index"]].concat(), (names.join("\0") + "\0").into())?;
            if !output.is_empty() {
                output = git.run_with(&[], &CHECK, output)?;
            }
            let ignored: HashSet<&[u8]> = fields(&output).collect();
            for ((index, _), name) in asked.iter().zip(&names) {
                verdicts[*index] |= ignored.contains(name.as_bytes());
            }
        }
        Ok(verdicts)
    }
}

//! Paths as people type and read them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// A path as people type it: from the project's folder, or from `~`.
pub fn resolve_path(typed: &str, project: &Path) -> PathBuf {
    match (Path::new(typed).strip_prefix("~"), dirs::home_dir()) {
        (Ok(inside), Some(home)) => home.join(inside),
        _ => project.join(typed),
    }
}

/// A path as it is shown: with `~` for the home directory.
pub fn shown_path(path: &Path) -> String {
    match dirs::home_dir().and_then(|home| path.strip_prefix(home).ok()) {
        Some(inside) => Path::new("~").join(inside).display().to_string(),
        None => path.display().to_string(),
    }
}

/// The path that exists under a name which reads the same: in another Unicode form, or with another kind of space or
/// apostrophe, as in the names of screenshots. Otherwise the path itself.
pub fn as_on_disk(path: &Path) -> PathBuf {
    let (Some(parent), Some(name), false) = (path.parent(), path.file_name(), path.exists()) else {
        return path.into();
    };
    let reading = |name: &OsStr| name.to_string_lossy().nfkc().collect::<String>().replace('’', "'");
    let (parent, wanted) = (as_on_disk(parent), reading(name));
    let mut names = parent.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    parent.join(names.find(|name| reading(name) == wanted).unwrap_or(name.into()))
}

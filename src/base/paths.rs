//! Paths as people type and read them.

use std::path::{Path, PathBuf};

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

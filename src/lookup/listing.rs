//! What a folder holds, and lists of names that say when they are cut short.

use std::path::{Path, PathBuf};

use super::access::{Access, Standing};
use super::project::Project;
use super::refusal::{LeftOut, Refusal};
use crate::base::size::Size;

/// Nobody reads more, and each name is a question to git.
const MAX_ENTRIES: usize = 5000;

/// As many names as fit, and how many more there are.
pub fn some_of(names: &[String], room: Size) -> String {
    let mut size = Size::default();
    let fitting = names.iter().take_while(|name| {
        size = size + Size::of(name) + Size::of(", ");
        size.fits(room)
    });
    let (shown, rest) = names.split_at(fitting.count());
    match (shown.join(", "), rest.len()) {
        (shown, 0) => shown,
        (shown, more) if shown.is_empty() => format!("{more} names, for which there is no room"),
        (shown, more) => format!("{shown} and {more} more"),
    }
}

#[derive(Default)]
pub struct Listing {
    /// A folder's has `/` at its end.
    pub names: Vec<String>,
    /// They are named because their logs can be read.
    ignored_folders: Vec<String>,
    left_out: LeftOut,
}

impl Listing {
    /// `folder` has been judged.
    pub fn of(project: &Project, folder: &Path) -> Self {
        let mut paths: Vec<PathBuf> =
            folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.sort();
        let mut listing = Self::default();
        for _ in paths.drain(paths.len().min(MAX_ENTRIES)..) {
            listing.left_out.keep::<()>(Err(Refusal::Other(format!("is past the first {MAX_ENTRIES}"))));
        }
        for (path, verdict) in paths.iter().zip(Access::judge(project, &paths)) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_plain = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file() || metadata.is_dir());
            let leads_to = |standing: Standing| {
                if is_plain { Ok(standing) } else { project.find(&path.to_string_lossy()).map(|place| place.standing) }
            };
            match verdict.and_then(leads_to) {
                Ok(_) => listing.names.push(format!("{name}{}", if path.is_dir() { "/" } else { "" })),
                Err(Refusal::Ignored) if path.is_dir() => listing.ignored_folders.push(format!("{name}/")),
                Err(Refusal::OfGit) => {}
                refused => _ = listing.left_out.keep(refused),
            }
        }
        listing
    }

    pub fn write(&self, room: Size) -> String {
        let mut text = if self.names.is_empty() {
            "Nothing here may be read.".into()
        } else {
            some_of(&self.names, room.share(0.8))
        };
        if !self.ignored_folders.is_empty() {
            text += &format!("\nIgnored, except for their logs: {}", some_of(&self.ignored_folders, room.share(0.1)));
        }
        format!("{text}\n{}", self.left_out)
    }
}

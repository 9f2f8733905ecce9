//! Threads on disk, for `"history": true`: one file a session, beside btw.json.
//!
//! A turn is added to what the file holds at that moment, under a lock, so two pi processes lose nothing of each
//! other's. A file that cannot be read is never written over.

mod format;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use atomic_write_file::AtomicWriteFile;
pub use format::SavedThread;
use format::{SavedSession, VERSION};
use serde::Deserialize;

use super::{MAX_THREADS, Thread};
use crate::base::lock;
use crate::base::paths::shown_path;

/// Twice the longest answer, and thousands of ordinary ones. The oldest threads make way.
const MAX_FILE_BYTES: usize = 4 << 20;
/// Months of daily use. The sessions that were asked in longest ago make way.
const MAX_FILES: usize = 200;
/// The next question reads btw.json after this save, so the wait is short.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// A whole sentence that names the file.
type Problem = String;

#[derive(Clone)]
pub struct History {
    folder: PathBuf,
    path: PathBuf,
}

impl History {
    pub fn of(settings_folder: &Path, session_id: &str) -> Self {
        let folder = settings_folder.join("history");
        // The id comes from a session file, which anyone may have written.
        let name = session_id.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        Self { path: folder.join(format!("{name}.json")), folder }
    }

    pub fn load(&self, now: Instant) -> Result<Vec<Thread>, Problem> {
        let session = self.read().map_err(|error| self.problem("could not be read, and is left as it is", &error))?;
        Ok(session.threads.into_iter().map(|thread| thread.restore(now)).collect())
    }

    /// Adds the turns of `thread` after those that the file already has of it.
    pub fn add(&self, thread: SavedThread) -> Result<(), Problem> {
        self.try_to_add(thread).map_err(|error| self.problem("is left as it is, so this is not saved", &error))
    }

    pub fn delete(&self) -> Result<(), Problem> {
        if !self.folder.exists() {
            return Ok(());
        }
        let deleted = self.lock().and_then(|_lock| {
            self.remove_leftovers()?;
            if self.path.exists() { fs::remove_file(&self.path) } else { Ok(()) }
        });
        deleted.map_err(|error| self.problem("could not be deleted", &error))
    }

    fn try_to_add(&self, mut updated: SavedThread) -> io::Result<()> {
        let _lock = self.lock()?;
        let mut session = self.read()?;
        if let Some(index) = session.threads.iter().position(|saved| saved.created == updated.created) {
            updated.turns.splice(..0, session.threads.remove(index).turns);
        } else if updated.was_saved {
            return Err(io::Error::other("the thread has been cleared from it"));
        }
        let created = updated.created;
        session.threads.push(updated);
        session.threads.sort_by_key(|saved| saved.created);

        let mut bytes = serde_json::to_vec(&session)?;
        while session.threads.len() > MAX_THREADS || bytes.len() > MAX_FILE_BYTES {
            let oldest = session.threads.iter().position(|saved| saved.created != created);
            session.threads.remove(oldest.ok_or_else(|| io::Error::other("the thread is over the limit of 4 MiB"))?);
            bytes = serde_json::to_vec(&session)?;
        }
        let is_new = !self.path.exists();
        self.write(&bytes)?;
        if is_new { self.prune() } else { Ok(()) }
    }

    fn read(&self) -> io::Result<SavedSession> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }

        match fs::metadata(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(SavedSession { version: VERSION, threads: Vec::new() });
            }
            Err(error) => return Err(error),
            Ok(file) if file.is_file() && file.len() <= MAX_FILE_BYTES as u64 => {}
            Ok(_) => return Err(io::Error::other("it is not a file of up to 4 MiB")),
        }
        let bytes = fs::read(&self.path)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        match serde_json::from_str::<Versioned>(&text)?.version {
            VERSION => Ok(serde_json::from_str(&text)?),
            other => Err(io::Error::other(format!("its format, {other}, is from a later /btw"))),
        }
    }

    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = AtomicWriteFile::open(&self.path)?;
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        file.write_all(bytes)?;
        file.commit()
    }

    /// Held until the result is dropped.
    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        #[cfg(unix)]
        fs::set_permissions(&self.folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        let file = File::create(self.folder.with_extension("lock"))?;
        lock::take(&file, LOCK_PATIENCE)?;
        Ok(file)
    }

    /// A process that is killed during a save leaves a hidden file with the text. Under the lock, none is in use.
    fn remove_leftovers(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') && name.contains(".json.") {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    fn prune(&self) -> io::Result<()> {
        self.remove_leftovers()?;
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            if entry.path().extension().is_some_and(|extension| extension == "json") {
                files.push((entry.metadata()?.modified()?, entry.path()));
            }
        }
        files.sort();
        files.iter().rev().skip(MAX_FILES).try_for_each(|(_, path)| fs::remove_file(path))
    }

    fn problem(&self, outcome: &str, error: &io::Error) -> Problem {
        format!("{} {outcome}: {error}.", shown_path(&self.path))
    }
}

#[cfg(test)]
mod tests;

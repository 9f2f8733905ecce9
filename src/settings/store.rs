//! Where the settings are read from and saved to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::file::File;
use super::{Key, Settings};
use crate::base::failure::{Code, Failure, Result};

/// Extensions by name, and whether each is run.
type Decisions = Vec<(String, bool)>;

/// The decisions that could not be saved, by the folder of their btw.json.
static UNSAVED: Mutex<BTreeMap<PathBuf, Decisions>> = Mutex::new(BTreeMap::new());

/// btw.json, and what it said when it was last read. A clone shares that.
#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    last_read: Arc<Mutex<Settings>>,
}

impl Store {
    pub fn beside(agent_dir: &Path) -> Self {
        let folder = agent_dir.parent().unwrap_or(agent_dir).join("piex-dev").join("btw");
        Self { folder, last_read: Arc::default() }
    }

    /// Where btw.json and the saved threads are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join("btw.json")
    }

    /// The settings without a look at the disk, for pi's own thread. A question reads them again.
    pub fn last_read(&self) -> Settings {
        self.last_read.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn read(&self) -> Settings {
        let mut settings = Settings::of(&File::at(self.path()));
        if let Some(decisions) = unsaved().get(&self.folder) {
            settings.hooks = settings.hooks.with(decisions);
        }
        *self.last_read.lock().unwrap_or_else(PoisonError::into_inner) = settings.clone();
        settings
    }

    /// Sets a key, or removes it.
    pub fn save(&self, key: Key, value: Option<&str>) -> Result<()> {
        let file = File::at(self.path());
        let saved = file.set(|name| Key::spelled(name) == Some(key), key.name(), value);
        saved.map_err(|problem| Failure::new(Code::Settings, format!("{file} {problem}. Nothing was saved.")))
    }

    /// Records which extensions are run. If btw.json cannot take that, it still holds until pi ends.
    pub fn save_hooks(&self, decisions: &[(String, bool)]) -> Result<()> {
        let mut all = unsaved().remove(&self.folder).unwrap_or_default();
        all.extend_from_slice(decisions);
        let file = File::at(self.path());
        let saved = file.set_flags(|name| Key::spelled(name) == Some(Key::Hooks), Key::Hooks.name(), &all);
        saved.map_err(|problem| {
            unsaved().insert(self.folder.clone(), all);
            Failure::new(Code::Settings, format!("{file} {problem}. Your choice of extensions holds until pi ends."))
        })
    }
}

fn unsaved() -> MutexGuard<'static, BTreeMap<PathBuf, Decisions>> {
    UNSAVED.lock().unwrap_or_else(PoisonError::into_inner)
}

//! What all of a session's questions share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::hooks::{Extension, Filtered, Identity, Loaded};
use crate::ask::Lessons;
use crate::base::runtime::blocking;
use crate::lookup::briefing::Survey;
use crate::settings::Store;

/// A clone shares it all too.
#[derive(Clone)]
pub struct Shared {
    pub store: Store,
    pub cwd: PathBuf,
    pub lessons: Lessons,
    pub survey: Survey,
    pub filtered: Arc<Mutex<Filtered>>,
    /// Held while the user is asked about extensions, so that a second question does not ask again.
    pub consent: Arc<Mutex<()>>,
    pub kept_prefix: Arc<std::sync::Mutex<Option<u32>>>,
    /// By each extension's path.
    identities: Arc<Mutex<HashMap<String, Identity>>>,
}

impl Shared {
    pub fn new(store: Store, cwd: PathBuf) -> Self {
        Self {
            store,
            cwd,
            lessons: Lessons::default(),
            survey: Survey::default(),
            filtered: Arc::default(),
            consent: Arc::default(),
            kept_prefix: Arc::default(),
            identities: Arc::default(),
        }
    }

    /// Each extension's package is read once.
    pub async fn identify(&self, extensions: &[Extension]) -> Loaded {
        let mut identities = self.identities.lock().await;
        let mut unknown = extensions.to_vec();
        unknown.retain(|file| !identities.contains_key(&file.path));
        if !unknown.is_empty() {
            let identify = move || unknown.iter().map(|file| (file.path.clone(), file.identify())).collect::<Vec<_>>();
            identities.extend(blocking(identify).await);
        }
        Loaded(extensions.iter().map(|file| (file.clone(), identities[&file.path].clone())).collect())
    }
}

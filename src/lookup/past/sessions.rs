//! pi's session files, which are only ever read: pi's own reader would rewrite an old one.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use crate::context::{Conversation, Entry};
use crate::lookup::source::OTHER_BRANCHES;

/// The end of an id is random, and its start only tells the time.
const ID_CHARS: usize = 6;
const DATE_CHARS: usize = "2027-01-01".len();

#[derive(Clone)]
pub struct SavedSession {
    /// The day on which it began and the end of its id, or [`OTHER_BRANCHES`].
    pub label: String,
    pub path: PathBuf,
    pub last_active: SystemTime,
}

/// The sessions of one directory, the latest first. A folder may hold those of others too.
pub fn in_folder(folder: &Path, cwd: Option<&Path>, current: Option<&Path>) -> Vec<SavedSession> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let session = |path: PathBuf| {
        let file = File::open(
            Some(&path).filter(|path| path.is_file() && path.extension().is_some_and(|end| end == "jsonl"))?,
        )
        .ok()?;
        let last_active = file.metadata().and_then(|metadata| metadata.modified()).ok()?;
        let header: Value = serde_json::from_str(&BufReader::new(file).lines().next()?.ok()?).ok()?;
        let id: Vec<char> = header["id"].as_str()?.chars().filter(char::is_ascii_alphanumeric).collect();
        let id: String = id[id.len().saturating_sub(ID_CHARS)..].iter().collect();
        let date = header["timestamp"].as_str()?.get(..DATE_CHARS)?;
        let label = if Some(path.as_path()) == current { OTHER_BRANCHES.into() } else { format!("{date}-{id}") };
        cwd.is_none_or(|cwd| header["cwd"].as_str().map(Path::new) == Some(cwd)).then_some(SavedSession {
            label,
            path,
            last_active,
        })
    };
    let mut sessions: Vec<SavedSession> = paths.filter_map(session).collect();
    sessions.sort_by_key(|session| Reverse(session.last_active));
    sessions
}

impl SavedSession {
    /// Every line after the header, of whichever branch.
    pub fn lines(&self) -> impl Iterator<Item = Vec<u8>> + use<> {
        File::open(&self.path)
            .into_iter()
            .flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok))
            .skip(1)
    }

    /// Its entries in the order in which they were written, and the name that the user gave it. An entry's number is
    /// that of its line. One that `is_known` accepts by its id is left empty.
    pub fn read(&self, is_known: impl Fn(&str) -> bool) -> (Conversation, Option<String>) {
        let (mut conversation, mut name) = (Conversation::default(), None);
        for line in self.lines() {
            let json: Value = serde_json::from_slice(&line).unwrap_or_default();
            if json["type"] == "session_info" {
                name = json["name"].as_str().map(Into::into);
            }
            // The instructions are this session's business, and hooks may have changed them since they were saved.
            let is_wanted = !json["id"].as_str().is_some_and(&is_known) && json["message"]["role"] != "system"
                || json["type"] == "context_edit";
            conversation.push(if is_wanted { Entry::read(&&json) } else { Entry::default() });
        }
        (conversation, name)
    }
}

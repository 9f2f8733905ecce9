//! btw.json on disk: JSON with comments, edited in place.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, fs};

use atomic_write_file::AtomicWriteFile;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use crate::base::lock;
use crate::base::paths::shown_path;

/// Hundreds of times the size of a well-commented file.
const MAX_BYTES: u64 = 256 << 10;
/// A chain of links longer than this is a loop.
const MAX_LINKS: usize = 16;
/// A save takes milliseconds. A process that holds the lock for this long is suspended.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// Completes a sentence that starts with the file's name.
type Problem = String;

pub struct File {
    path: PathBuf,
}

struct Parsed {
    root: CstRootNode,
    /// Some bytes were not text, so writing `root` back would change them.
    lossy: bool,
}

impl File {
    pub fn at(path: PathBuf) -> Self {
        Self { path }
    }

    pub fn fields(&self) -> Result<Vec<(String, Value)>, Problem> {
        let root = self.parse()?.root;
        let Some(object) = root.object_value() else { return Ok(Vec::new()) };
        let field = |property: CstObjectProp| Some((property.decoded_name()?, property.value()?.to_serde_value()?));
        Ok(object.properties().into_iter().filter_map(field).collect())
    }

    /// Gives the property that `is_key` picks this value, or removes it.
    pub fn set(&self, is_key: impl Fn(&str) -> bool, name: &str, value: Option<&str>) -> Result<(), Problem> {
        if value.is_none() && !self.target().exists() {
            return Ok(());
        }
        self.change(|object| set_text(object, properties(object, is_key), name, value))
    }

    /// Sets these flags in the map that `is_key` picks. A value that is no map is replaced by one.
    pub fn set_flags(
        &self,
        is_key: impl Fn(&str) -> bool,
        name: &str,
        flags: &[(String, bool)],
    ) -> Result<(), Problem> {
        self.change(|object| {
            let property = properties(object, is_key).pop();
            let map = property.unwrap_or_else(|| object.append(name, CstInputValue::Null)).object_value_or_set();
            for (flag, is_on) in flags {
                match properties(&map, |name| name.trim().eq_ignore_ascii_case(flag)).pop() {
                    Some(property) => property.set_value((*is_on).into()),
                    None => _ = map.append(flag, (*is_on).into()),
                }
            }
        })
    }

    /// All that `edit` does not touch stays as it is, comments included.
    fn change(&self, edit: impl FnOnce(&CstObject)) -> Result<(), Problem> {
        let target = self.target();
        let unwritten = |error: io::Error| format!("could not be written: {error}");
        let _lock = lock_folder_of(&target).map_err(unwritten)?;
        let Parsed { root, lossy } = self.parse()?;
        if lossy {
            return Err("is not UTF-8; save it as UTF-8 first".into());
        }
        let object = root.object_value_or_set();
        let before = root.to_string();
        edit(&object);
        let after = root.to_string();
        if after == before {
            return Ok(());
        }
        if is_read_only(&target) {
            return Err("is read-only; make it writable first".into());
        }
        write(&target, &after).map_err(unwritten)
    }

    fn parse(&self) -> Result<Parsed, Problem> {
        let bytes = match self.read() {
            Ok(bytes) if bytes.len() as u64 > MAX_BYTES => return Err("is over the limit of 256 KiB".into()),
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(error) => return Err(format!("could not be read: {error}")),
        };
        let (text, _, lossy) = encoding_rs::UTF_8.decode(&bytes);
        let root = CstRootNode::parse(&text, &ParseOptions::default())
            .map_err(|error| format!("is not valid JSON: {error}"))?;
        match root.value() {
            Some(value) if value.as_object().is_none() && value.as_null_keyword().is_none() => {
                Err(r#"must hold an object, such as { "thinkingLevel": "low" }"#.into())
            }
            _ => Ok(Parsed { root, lossy }),
        }
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        // Opening a FIFO or a terminal would wait for ever.
        if !fs::metadata(&self.path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        fs::File::open(&self.path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// What a symbolic link points to, which need not exist yet. Saving replaces that, not the link.
    fn target(&self) -> PathBuf {
        let mut target = self.path.clone();
        for _ in 0..MAX_LINKS {
            let Ok(link) = fs::read_link(&target) else { break };
            target.pop();
            target.push(link);
        }
        target
    }
}

fn properties(object: &CstObject, is_wanted: impl Fn(&str) -> bool) -> Vec<CstObjectProp> {
    let mut found = object.properties();
    found.retain(|property| property.decoded_name().is_some_and(|name| is_wanted(&name)));
    found
}

/// `found` are the properties that already stand for the key.
fn set_text(object: &CstObject, found: Vec<CstObjectProp>, name: &str, value: Option<&str>) {
    if let Some(value) = value
        && found.is_empty()
    {
        object.append(name, value.into());
    }
    let has_comments = object.children().iter().any(CstNode::is_comment);
    for property in found {
        match value {
            Some(value) => property.set_value(value.into()),
            // Removing a property can take a comment along.
            None if has_comments => property.set_value(CstInputValue::Null),
            None => property.remove(),
        }
    }
}

/// Keeps other processes from saving until the result is dropped. Saving replaces the file, so a lock on the file
/// itself would guard nothing.
fn lock_folder_of(target: &Path) -> io::Result<fs::File> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    // Windows cannot lock a folder.
    let file = if cfg!(windows) { fs::File::create(folder.join(".btw.lock"))? } else { fs::File::open(folder)? };
    lock::take(&file, LOCK_PATIENCE)?;
    Ok(file)
}

/// Replacing a file needs only its folder's permission, so its own must be asked for. The mode is looked at too,
/// because root may open anything.
fn is_read_only(target: &Path) -> bool {
    let Ok(metadata) = fs::metadata(target) else { return false };
    metadata.permissions().readonly() || fs::File::options().write(true).open(target).is_err()
}

fn write(target: &Path, text: &str) -> io::Result<()> {
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(text.as_bytes())?;
    file.commit()
}

impl fmt::Display for File {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&shown_path(&self.path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file_in(home: &tempfile::TempDir) -> File {
        File::at(home.path().join("btw").join("btw.json"))
    }

    fn set(file: &File, key: &str, value: Option<&str>) -> Result<(), Problem> {
        file.set(|name| name == key, key, value)
    }

    /// A lock belongs to an open file, so threads contend for it as processes do.
    #[test]
    fn saves_at_the_same_time_are_all_kept() {
        let home = tempfile::tempdir().unwrap();
        let file = &file_in(&home);
        std::thread::scope(|scope| {
            for saver in 0..4 {
                scope.spawn(move || {
                    for round in 0..5 {
                        set(file, &format!("key {saver} {round}"), Some("x")).unwrap();
                    }
                });
            }
        });
        assert_eq!(file.fields().unwrap().len(), 20);
        if cfg!(unix) {
            assert_eq!(fs::read_dir(file.path.parent().unwrap()).unwrap().count(), 1, "a stray file");
        }
    }

    #[test]
    fn a_read_only_file_is_not_replaced() {
        let home = tempfile::tempdir().unwrap();
        let file = file_in(&home);
        set(&file, "context", Some("full")).unwrap();
        let mut permissions = fs::metadata(&file.path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&file.path, permissions).unwrap();
        for value in [Some("auto"), None] {
            assert!(set(&file, "context", value).unwrap_err().contains("read-only"));
        }
        assert_eq!(file.fields().unwrap(), [("context".into(), "full".into())]);
    }

    #[cfg(unix)]
    #[test]
    fn a_fifo_is_neither_opened_nor_replaced() {
        let home = tempfile::tempdir().unwrap();
        let file = file_in(&home);
        fs::create_dir_all(file.path.parent().unwrap()).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(&file.path).status().unwrap().success());
        assert!(file.fields().unwrap_err().contains("not a regular file"));
        assert!(set(&file, "context", Some("full")).unwrap_err().contains("not a regular file"));
    }

    #[test]
    fn removing_a_key_creates_nothing() {
        let home = tempfile::tempdir().unwrap();
        set(&file_in(&home), "context", None).unwrap();
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
    }
}

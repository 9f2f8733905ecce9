//! btw.json on disk: JSON with comments, edited in place.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use atomic_write_file::AtomicWriteFile;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObjectProp, CstRootNode};
use serde_json::Value;

/// Hundreds of times the size of a well-commented file.
const MAX_BYTES: u64 = 256 << 10;
/// A chain of links longer than this is a loop.
const MAX_LINKS: usize = 16;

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
    pub fn beside(agent_dir: &Path) -> Self {
        Self { path: agent_dir.parent().unwrap_or(agent_dir).join("piex-dev").join("btw").join("btw.json") }
    }

    pub fn fields(&self) -> Result<Vec<(String, Value)>, Problem> {
        let root = self.parse()?.root;
        let field = |property: CstObjectProp| Some((property.decoded_name()?, property.value()?.to_serde_value()?));
        Ok(root.object_value().into_iter().flat_map(|object| object.properties()).filter_map(field).collect())
    }

    /// Gives the property that `is_key` picks this value, or removes it. All else in the file stays as it is.
    pub fn set(&self, is_key: impl Fn(&str) -> bool, name: &str, value: Option<&str>) -> Result<(), Problem> {
        let Parsed { root, lossy } = self.parse()?;
        if lossy {
            return Err("is not UTF-8; save it as UTF-8 first".into());
        }
        let object = root.object_value_or_set();
        let mut found = object.properties();
        found.retain(|property| property.decoded_name().is_some_and(|name| is_key(&name)));
        match value {
            None if found.is_empty() => return Ok(()),
            // Removing a property can take a comment along, so in a file that has any it becomes null.
            None if object.children().iter().any(CstNode::is_comment) => {
                found.iter().for_each(|property| property.set_value(CstInputValue::Null));
            }
            None => found.into_iter().for_each(CstObjectProp::remove),
            Some(value) if found.is_empty() => drop(object.append(name, value.into())),
            Some(value) => found.iter().for_each(|property| property.set_value(value.into())),
        }
        self.write(&root.to_string()).map_err(|error| format!("could not be written: {error}"))
    }

    fn parse(&self) -> Result<Parsed, Problem> {
        let mut bytes = Vec::new();
        match fs::File::open(&self.path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(size) if size as u64 > MAX_BYTES => return Err("is over the limit of 256 KiB".into()),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(format!("could not be read: {error}")),
            _ => {}
        }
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

    /// Replaces what a symbolic link points to, not the link.
    fn write(&self, text: &str) -> io::Result<()> {
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let target = std::iter::successors(Some(self.path.clone()), follow).take(MAX_LINKS).last().unwrap_or_default();
        if let Some(folder) = target.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = AtomicWriteFile::open(target)?;
        file.write_all(text.as_bytes())?;
        file.commit()
    }
}

impl fmt::Display for File {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match dirs::home_dir().and_then(|home| self.path.strip_prefix(home).ok()) {
            Some(inside) => Path::new("~").join(inside).display().fmt(out),
            None => self.path.display().fmt(out),
        }
    }
}

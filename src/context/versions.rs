//! Works out which of the texts that show a file are no longer what the file holds.

use foldhash::HashMap;

use super::entry::{Kind, Operation, Outcome};
use super::outline::Item;
use super::paths::Project;

/// The most that a `write` call adds to the content, besides the path: its name, its keys, an option or two.
const WRITE_OVERHEAD_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Latest,
    /// The file was changed afterwards, so this may or may not still hold.
    EditedLater,
    /// The whole file is shown again later, with other content.
    Older,
}

/// What comes later in the conversation for one file.
#[derive(Default)]
struct Later {
    is_changed: bool,
    /// The newest item that holds all of it.
    whole: Option<usize>,
}

pub fn mark(items: &mut [Item], project: &Project) {
    let mut files: HashMap<String, Later> = HashMap::default();
    for index in (0..items.len()).rev() {
        let item = &items[index];
        for path in &item.block.nested_changes {
            files.entry(project.identity(path)).or_default().is_changed = true;
        }
        let Some((operation, path)) = file_shown(item) else { continue };
        let later = files.entry(project.identity(path)).or_default();
        let is_whole = matches!(operation, Operation::Read | Operation::Write);
        let version = match later.whole {
            Some(newest) if is_whole && !same_content(item, &items[newest], path) => Version::Older,
            _ if later.is_changed => Version::EditedLater,
            _ => Version::Latest,
        };
        later.is_changed |= operation.changes_file();
        if is_whole {
            later.whole.get_or_insert(index);
        }
        items[index].version = version;
    }
}

/// A file's text is in the result of a read, and in the call of a write or an edit, if they worked.
fn file_shown(item: &Item) -> Option<(Operation, &str)> {
    let subject = item.subject().filter(|subject| subject.operation.is_on_file())?;
    let holder = if subject.operation.changes_file() { Kind::Call } else { Kind::Result };
    (item.kind() == holder && item.outcome == Outcome::Done).then_some((subject.operation, &subject.text))
}

fn same_content(a: &Item, b: &Item, path: &str) -> bool {
    if a.kind() == b.kind() {
        return a.block.text == b.block.text;
    }
    let (write, read) = if a.kind() == Kind::Call { (&a.block, &b.block) } else { (&b.block, &a.block) };
    // Lengths come first, so that many small versions do not each search a large one.
    write.text.len() <= read.text.len() + path.len() + WRITE_OVERHEAD_BYTES && write.text.contains(&read.text)
}

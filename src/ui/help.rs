//! The text of `/btw help`.

use std::collections::HashMap;
use std::fmt::Write;

use strum::VariantArray;

use super::pager::Binding;
use crate::base::paths::shown_path;
use crate::command::action::Listing;
use crate::settings::{Key, Store};

/// Fits the longest entry on the left.
const COLUMN: usize = 28;

const COMMANDS: [(&str, &str); 12] = [
    ("/btw <question>", "ask in a new thread; @path attaches a file"),
    ("/btw --fresh …", "send nothing of the conversation"),
    ("/btw --snapshot …", "send the parts that matter"),
    ("/btw --full …", "send all that the agent sees"),
    ("/btw --model <name> …", "use another model for this thread"),
    ("/btw -- <question>", "ask, whatever the words"),
    ("/btw", "open the latest thread"),
    ("/btw model, /btw thinking", "show a setting, or save it with a value"),
    ("/btw context, /btw lookups", "the same; reset restores the default"),
    ("/btw hooks", "choose the extensions that see side questions"),
    ("/btw clear", "forget this session's threads"),
    ("/btw help", "show this"),
];

const KEYS: [(&str, &str); 8] = [
    ("letters, then Enter", "ask a follow-up"),
    ("j k ↑ ↓", "scroll a line"),
    ("Space PgDn PgUp", "scroll a page; also Ctrl+F, Ctrl+B"),
    ("Ctrl+D Ctrl+U", "scroll half a page"),
    ("Home End", "jump; the end follows the stream"),
    ("← →", "earlier or later thread"),
    ("Esc", "stop the answer, or close"),
    ("q Ctrl+C", "stop and close"),
];

const BOUND_KEYS: [(Binding, &str); 7] = [
    (Binding::Toggle, "hide or show; the answer keeps arriving"),
    (Binding::Copy, "copy the answer"),
    (Binding::Expand, "full height; unfold long questions"),
    (Binding::SelectModel, "choose a model for this thread"),
    (Binding::CycleThinking, "change this thread's thinking level"),
    (Binding::PasteImage, "attach the clipboard's image"),
    (Binding::ExternalEditor, "edit the line in your editor"),
];

/// `keys` has the names of the keys that the user has bound.
pub fn text(keys: &HashMap<Binding, String>, actions: &[Listing], store: &Store) -> String {
    let mut out = String::new();
    section(&mut out, "Commands", COMMANDS);
    let actions = actions.iter().map(|Listing { name, arguments, purpose }| (format!("/{name} {arguments}"), purpose));
    section(&mut out, "Actions, in the panel", actions);
    let bound = BOUND_KEYS.into_iter().filter_map(|(binding, purpose)| Some((keys.get(&binding)?.as_str(), purpose)));
    section(&mut out, "Keys, while the panel's line is empty", KEYS.into_iter().chain(bound));

    let settings = store.last_read();
    let values = Key::VARIANTS.iter().map(|&key| (key.name(), settings.shown(key)));
    section(&mut out, &format!("Settings, in {}", shown_path(&store.path())), values);
    out.extend(settings.warnings.iter().map(|warning| format!("{warning}\n")));
    out.trim_end().into()
}

fn section(out: &mut String, title: &str, rows: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) {
    let _ = writeln!(out, "{title}");
    for (left, right) in rows {
        let _ = writeln!(out, "  {:<COLUMN$} {}", left.as_ref(), right.as_ref());
    }
    out.push('\n');
}

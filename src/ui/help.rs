//! The text of `/btw help`.

use std::collections::HashMap;
use std::fmt::Write;

use strum::VariantArray;

use super::pager::Binding;
use crate::base::paths::shown_path;
use crate::command::action::Listing;
use crate::settings::{Key, Store};

const COMMANDS: [(&str, &str); 11] = [
    ("/btw <question>", "ask in a new thread; @path attaches a file"),
    ("/btw --continue …", "follow up on the latest thread"),
    ("/btw --past …", "also read other branches and earlier sessions"),
    ("/btw --fresh …", "send nothing of the conversation"),
    ("/btw --snapshot, --full …", "send the parts that matter, or all of it"),
    ("/btw --model <name> …", "use another model for this thread"),
    ("/btw model, /btw thinking", "show a setting, or save it with a value"),
    ("/btw context, /btw lookups", "the same; reset restores the default"),
    ("/btw hooks", "choose the extensions that see side questions"),
    ("/btw cancel, /btw clear", "stop the answers; forget the threads"),
    ("/btw help", "show this"),
];

const KEYS: [(&str, &str); 5] = [
    ("type, then Enter", "follow up; / lists the actions"),
    ("j k ↑ ↓ Space", "scroll; also PgUp PgDn Home End"),
    ("← →", "earlier or later thread"),
    ("ctrl+r", "recall an earlier question"),
    ("Esc, q", "stop, or close; q does both"),
];

/// Keys that stand in one row.
const BOUND_KEYS: [(&[Binding], &str); 5] = [
    (&[Binding::Toggle], "hide or show, also over a dialog"),
    (&[Binding::Copy, Binding::PasteImage], "copy the answer; paste an image"),
    (&[Binding::Expand], "full height"),
    (&[Binding::SelectModel, Binding::CycleThinking], "model; thinking level"),
    (&[Binding::ExternalEditor], "edit the line, or an opened file"),
];

/// For the panel, where `/` lists the actions. `keys` has the names of the keys that the user has bound.
pub fn in_panel(keys: &HashMap<Binding, String>, store: &Store) -> String {
    let mut out = String::new();
    let names = |bindings: &[Binding]| {
        bindings
            .iter()
            .map(|binding| keys.get(binding).map_or("(no key)", String::as_str))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let bound = BOUND_KEYS.map(|(bindings, purpose)| (names(bindings), purpose));
    section(&mut out, "Keys", KEYS.map(|(key, purpose)| (key.to_owned(), purpose)).into_iter().chain(bound));
    section(&mut out, "Commands", COMMANDS);
    with_settings(out, store)
}

pub fn without_panel(actions: &[Listing], store: &Store) -> String {
    let mut out = String::new();
    section(&mut out, "Commands", COMMANDS);
    let actions = actions.iter().map(|Listing { name, arguments, purpose }| (format!("/{name} {arguments}"), purpose));
    section(&mut out, "Actions, in a terminal's panel", actions);
    with_settings(out, store)
}

fn with_settings(mut out: String, store: &Store) -> String {
    let settings = store.last_read();
    let values = Key::VARIANTS.iter().map(|&key| (key.name(), settings.shown(key)));
    section(&mut out, &format!("Settings, in {}", shown_path(&store.path())), values);
    out.extend(settings.warnings.iter().map(|warning| format!("{warning}\n")));
    out.trim_end().into()
}

fn section(out: &mut String, title: &str, rows: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) {
    let rows = Vec::from_iter(rows);
    let column = rows.iter().map(|(left, _)| left.as_ref().chars().count()).max().unwrap_or(0);
    let _ = writeln!(out, "{title}");
    for (left, right) in rows {
        let _ = writeln!(out, "  {:column$}  {}", left.as_ref(), right.as_ref());
    }
    out.push('\n');
}

//! Writes a tool call as text, and works out what it acts on.

use std::fmt::Write;

use serde_json::{Map, Value};

use super::block::{Block, Kind, Operation, Subject};
use super::clean;
use super::field::Field;

// pi's own name comes first in each list. The others are those of extensions that replace its tools.
const PATH_KEYS: [&str; 3] = ["path", "file_path", "filePath"];
const OLD_TEXT_KEYS: [&str; 4] = ["oldText", "old_text", "old_string", "oldString"];
const EDIT_TOOLS: [&str; 3] = ["edit", "multiedit", "multi_edit"];
/// What a search or a fetch is known by, rather than by where it looks.
const TOPIC_KEYS: [&str; 3] = ["pattern", "query", "url"];
/// Stands between the old texts of one call, which come from different places in the file.
const BETWEEN_OLD_TEXTS: &str = "\n[…]\n";

/// The call's block. An edit's old text comes first as a block of its own, so that no excerpt of it can be shown
/// without a heading that says what it is.
pub fn blocks(part: &impl Field) -> Vec<Block> {
    let Some(name) = part.string(c"name") else { return Vec::new() };
    let mut arguments = part.get(c"arguments").map(|arguments| arguments.json()).unwrap_or_default();
    let call_id = part.string(c"id").unwrap_or_default();
    let mut blocks = Vec::new();
    if operation_on_file(&name, &arguments) == Some(Operation::Edit) {
        let old_text = take_old_texts(&mut arguments).join(BETWEEN_OLD_TEXTS);
        blocks.push(Block { call_id: call_id.clone(), ..Block::new(Kind::OldText, old_text) });
    }
    let subject = subject(&name, &arguments);
    let text = written(&name, &arguments);
    blocks.push(Block { call_id, subject, ..Block::named(Kind::Call, name, text) });
    blocks
}

/// The file that a call changed, from pi's record of a call that one tool made to another.
pub fn nested_change(record: &impl Field) -> Option<String> {
    if record.string(c"status")? != "ok" {
        return None;
    }
    let subject = subject(&record.string(c"name")?, &record.get(c"arguments")?.json())?;
    subject.operation.changes_file().then_some(subject.text)
}

fn operation_on_file(name: &str, arguments: &Value) -> Option<Operation> {
    match name.to_ascii_lowercase().as_str() {
        "read" if arguments["offset"].is_null() && arguments["limit"].is_null() => Some(Operation::Read),
        "read" => Some(Operation::ReadPart),
        "write" => Some(Operation::Write),
        name if EDIT_TOOLS.contains(&name) => Some(Operation::Edit),
        _ => None,
    }
}

fn subject(name: &str, arguments: &Value) -> Option<Subject> {
    let first_of = |keys: &[&str]| keys.iter().find_map(|&key| arguments[key].as_str());
    let subject = |operation, text: &str| Subject { operation, text: clean::writing(text.to_owned()) };
    if let Some(operation) = operation_on_file(name, arguments)
        && let Some(path) = first_of(&PATH_KEYS)
    {
        return Some(subject(operation, path));
    }
    if let Some(command) = arguments["command"].as_str() {
        return Some(subject(Operation::Run, command));
    }
    let first_short = || arguments.as_object()?.values().filter(|value| !is_long(value)).find_map(Value::as_str);
    let text = first_of(&TOPIC_KEYS).or_else(|| first_of(&PATH_KEYS)).or_else(first_short)?;
    Some(subject(Operation::Other, text))
}

fn take_old_texts(arguments: &mut Value) -> Vec<String> {
    let mut texts = Vec::from_iter(take_old_text(arguments));
    let Some(edits) = arguments.get_mut("edits") else { return texts };
    // pi also accepts the list as JSON text, and a single edit in place of the list.
    if let Some(parsed) = edits.as_str().and_then(|text| serde_json::from_str(text).ok()) {
        *edits = parsed;
    }
    match edits {
        Value::Array(edits) => texts.extend(edits.iter_mut().filter_map(take_old_text)),
        edit => texts.extend(take_old_text(edit)),
    }
    texts
}

fn take_old_text(edit: &mut Value) -> Option<String> {
    let fields = edit.as_object_mut()?;
    let key = OLD_TEXT_KEYS.into_iter().find(|&key| fields.get(key).is_some_and(Value::is_string))?;
    serde_json::from_value(fields.shift_remove(key)?).ok()
}

fn written(name: &str, arguments: &Value) -> String {
    let mut text = format!("{name}(");
    match arguments {
        Value::Object(fields) => write_fields(&mut text, fields),
        Value::Null => {}
        other => write_value(&mut text, other),
    }
    text.push(')');
    text
}

fn is_long(value: &Value) -> bool {
    value.is_array() || value.as_str().is_some_and(|text| text.contains('\n'))
}

/// Short values come first, so that a path is not lost behind a file's whole content.
fn write_fields(out: &mut String, fields: &Map<String, Value>) {
    let mut fields: Vec<_> = fields.iter().collect();
    fields.sort_by_key(|(_, value)| is_long(value));
    for (index, (key, value)) in fields.into_iter().enumerate() {
        out.push_str(if index == 0 { "" } else { ", " });
        out.push_str(key);
        out.push_str(": ");
        write_value(out, value);
    }
}

/// Like JSON, except that text stays text: no quotes and no escapes.
fn write_value(out: &mut String, value: &Value) {
    match value {
        Value::String(text) => out.push_str(text),
        Value::Object(fields) => {
            out.push('{');
            write_fields(out, fields);
            out.push('}');
        }
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { ", " });
                write_value(out, item);
            }
            out.push(']');
        }
        other => _ = write!(out, "{other}"),
    }
}

//! Reads pi's session entries into blocks of text. Only the fields named here are ever read, which is
//! what keeps `details`, signatures, thinking and image data out of a snapshot.

use std::ffi::CStr;
use std::fmt::Write;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::passage::Passages;
use super::size::Size;

/// A value in a session entry, read on demand. Anything missing or of the wrong type is `None`.
pub trait Field: Sized {
    fn get(&self, key: &CStr) -> Option<Self>;
    fn text(&self) -> Option<String>;
    fn items(&self) -> Vec<Self>;
    fn json(&self) -> Value;

    fn string(&self, key: &CStr) -> Option<String> {
        self.get(key)?.text()
    }

    fn is_set(&self, key: &CStr) -> bool {
        self.get(key).is_some_and(|value| value.json() == true)
    }
}

impl Field for &Value {
    fn get(&self, key: &CStr) -> Option<Self> {
        Value::get(self, key.to_str().ok()?).filter(|value| !value.is_null())
    }
    fn text(&self) -> Option<String> {
        self.as_str().map(str::to_owned)
    }
    fn items(&self) -> Vec<Self> {
        self.as_array().into_iter().flatten().collect()
    }
    fn json(&self) -> Value {
        (*self).clone()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Instructions,
    Summary,
    BranchSummary,
    User,
    Assistant,
    Call,
    Result,
    Shell,
    Extension,
}

pub struct Block {
    pub kind: Kind,
    /// The tool, the extension's message type, or the section of the system prompt.
    pub name: String,
    pub call_id: String,
    /// For a call that reads or writes a whole file, its path.
    pub file: Option<String>,
    pub failed: bool,
    pub text: String,
    pub size: Size,
    pub passages: OnceLock<Passages>,
}

impl Block {
    pub fn new(kind: Kind, name: String, text: String) -> Self {
        let (call_id, size) = (String::new(), Size::of(&text));
        Self { kind, name, call_id, file: None, failed: false, text, size, passages: OnceLock::new() }
    }

    /// No passages until a corpus has cut it.
    pub fn cut(&self) -> &Passages {
        static UNCUT: Passages = Passages::NONE;
        self.passages.get().unwrap_or(&UNCUT)
    }
}

#[derive(Default)]
pub enum BranchChange {
    #[default]
    None,
    /// The main agent no longer sees what comes before this entry's id.
    Compacts { first_kept: String },
    /// The blocks stand in for those of an earlier entry.
    Edits { target: String },
}

#[derive(Default)]
pub struct Entry {
    pub id: String,
    pub blocks: Vec<Arc<Block>>,
    pub change: BranchChange,
}

impl Entry {
    /// An unknown or malformed entry has no blocks.
    pub fn read(entry: &impl Field) -> Self {
        let (blocks, change) = contents(entry).unwrap_or_default();
        Self { id: entry.string(c"id").unwrap_or_default(), blocks: blocks.into_iter().map(Arc::new).collect(), change }
    }

    /// A prompt that is not laid out as pi's is kept whole.
    pub fn system_prompt(prompt: &str) -> Self {
        let mut blocks = project_sections(prompt);
        if blocks.is_empty() {
            blocks.push(Block::new(Kind::Instructions, "system prompt".into(), prompt.into()));
        }
        Self { blocks: blocks.into_iter().map(Arc::new).collect(), ..Self::default() }
    }
}

fn contents(entry: &impl Field) -> Option<(Vec<Block>, BranchChange)> {
    let summary = |kind| Some(vec![Block::new(kind, String::new(), entry.string(c"summary")?)]);
    Some(match entry.string(c"type")?.as_str() {
        "message" => (message(&entry.get(c"message")?)?, BranchChange::None),
        "custom_message" => (extension(entry)?, BranchChange::None),
        "branch_summary" => (summary(Kind::BranchSummary)?, BranchChange::None),
        "compaction" => {
            let first_kept = entry.string(c"firstKeptEntryId").unwrap_or_default();
            (summary(Kind::Summary)?, BranchChange::Compacts { first_kept })
        }
        "context_edit" => {
            let content = entry.get(c"replacement").map(|edit| edit.get(c"content").unwrap_or(edit));
            let blocks = content.map(|content| reply(&content)).unwrap_or_default();
            (blocks, BranchChange::Edits { target: entry.string(c"targetId")? })
        }
        _ => return None,
    })
}

fn message(message: &impl Field) -> Option<Vec<Block>> {
    let block = match message.string(c"role")?.as_str() {
        "assistant" => return Some(reply(&message.get(c"content")?)),
        "custom" | "hookMessage" => return extension(message),
        "system" => {
            let sections = message.get(c"sections")?;
            let prompt =
                [c"addendum", c"project_context", c"cwd"].map(|name| sections.string(name).unwrap_or_default());
            return Some(project_sections(&prompt.join("\n")));
        }
        "user" => Block::new(Kind::User, String::new(), text_of(&message.get(c"content")?)),
        "toolResult" => {
            let text = message.get(c"content").map(|content| text_of(&content)).filter(|text| !text.is_empty());
            let name = message.string(c"toolName").unwrap_or_default();
            Block {
                call_id: message.string(c"toolCallId").unwrap_or_default(),
                failed: message.is_set(c"isError"),
                ..Block::new(Kind::Result, name, text.unwrap_or_else(|| "(no output)".into()))
            }
        }
        "bashExecution" if !message.is_set(c"excludeFromContext") => {
            let mut text =
                format!("$ {}\n{}", message.string(c"command")?, message.string(c"output").unwrap_or_default());
            if let Some(code) = message.get(c"exitCode").and_then(|code| code.json().as_i64()).filter(|&code| code != 0)
            {
                let _ = write!(text, "\n(exit code {code})");
            }
            Block::new(Kind::Shell, String::new(), text)
        }
        _ => return None,
    };
    Some(vec![block])
}

/// The parts of pi's system prompt that are about this project, not about pi and its tools.
fn project_sections(prompt: &str) -> Vec<Block> {
    let between = |open: &str, close: &str| {
        let rest = prompt.split_once(open)?.1;
        Some(rest.rsplit_once(close).map_or(rest, |(inside, _)| inside))
    };
    let sections = [
        ("working directory", between("<cwd>", "</cwd>").or_else(|| between("Current working directory: ", "\n"))),
        ("project instructions", between("<project_context>", "</project_context>")),
        ("added instructions", between("<addendum>", "</addendum>")),
    ];
    let block =
        |(name, text): (&str, Option<&str>)| Some(Block::new(Kind::Instructions, name.into(), text?.trim().into()));
    sections.into_iter().filter_map(block).collect()
}

fn extension(message: &impl Field) -> Option<Vec<Block>> {
    let name = message.string(c"customType").unwrap_or_default();
    Some(vec![Block::new(Kind::Extension, name, text_of(&message.get(c"content")?))])
}

/// An assistant's content: its text as one block, then a block for each tool call.
fn reply(content: &impl Field) -> Vec<Block> {
    let calls = content.items().into_iter().filter(|part| part.string(c"type").as_deref() == Some("toolCall"));
    let text = Block::new(Kind::Assistant, String::new(), text_of(content));
    std::iter::once(text).chain(calls.filter_map(|part| call(&part))).collect()
}

fn text_of(content: &impl Field) -> String {
    let part_text = |part: &_| match Field::string(part, c"type")?.as_str() {
        "text" => Field::string(part, c"text"),
        "image" => Some("[image]".to_owned()),
        _ => None,
    };
    let joined = || content.items().iter().filter_map(part_text).reduce(|text, more| text + "\n" + &more);
    content.text().or_else(joined).unwrap_or_default()
}

fn call(part: &impl Field) -> Option<Block> {
    let name = part.string(c"name")?;
    let arguments = part.get(c"arguments").map(|arguments| arguments.json()).unwrap_or_default();
    let is_whole_file =
        (name == "read" || name == "write") && arguments["offset"].is_null() && arguments["limit"].is_null();
    let file = arguments["path"].as_str().filter(|_| is_whole_file).map(str::to_owned);
    let mut text = format!("{name}(");
    match &arguments {
        Value::Object(fields) => write_fields(&mut text, fields),
        Value::Null => {}
        other => write_value(&mut text, other),
    }
    text.push(')');
    Some(Block { call_id: part.string(c"id").unwrap_or_default(), file, ..Block::new(Kind::Call, name, text) })
}

/// Short values come first, so that a path is not lost behind a file's whole content.
fn write_fields(out: &mut String, fields: &serde_json::Map<String, Value>) {
    let is_long = |value: &Value| value.is_array() || value.as_str().is_some_and(|text| text.contains('\n'));
    let mut fields: Vec<_> = fields.iter().collect();
    fields.sort_by_key(|(_, value)| is_long(value));
    for (index, (key, value)) in fields.into_iter().enumerate() {
        let _ = write!(out, "{}{key}: ", if index == 0 { "" } else { ", " });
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
        other => out.push_str(&other.to_string()),
    }
}

//! The three tools as the model is told of them, and what its calls mean.

use serde::Serialize;
use serde_json::{Value, json};

use crate::ask::transport::{Tool, ToolCall};

/// A query or a path is a line. More than this is a model that has lost its way.
const MAX_ARGUMENT_CHARS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::IntoStaticStr)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ToolName {
    SearchConversation,
    SearchProject,
    Open,
}

/// One thing that the model looked at.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Lookup {
    pub tool: ToolName,
    /// The query, or what was opened.
    pub input: String,
    /// Where the text that it was given came from: `§12` for an entry, `path` or `path:line` for a file.
    pub sources: Vec<String>,
}

impl ToolName {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// `opens_files` is false where only the conversation may be looked at.
    pub fn declaration(self, opens_files: bool) -> Tool {
        let (description, argument, meaning) = match self {
            Self::SearchConversation => (
                "Searches the whole conversation, the parts that were left out included, by words and not by meaning. \
                 What you were already shown is not repeated.",
                "query",
                "A few words that the text itself would contain, in its language",
            ),
            Self::SearchProject => (
                "Finds the project's files by name and by content, as they are now. Gives path:line.",
                "query",
                "A file's name, or a few distinctive words or identifiers; plain text, not a pattern",
            ),
            Self::Open if opens_files => (
                "Shows what was left out of a conversation entry, a file around a line, or a folder's listing.",
                "ref",
                "An entry's number such as 12, a path, path:line, or . for the project's folder",
            ),
            Self::Open => ("Shows what was left out of a conversation entry.", "ref", "The entry's number, such as 12"),
        };
        let properties = json!({ argument: { "type": "string", "description": meaning } });
        let parameters = json!({ "type": "object", "properties": properties, "required": [argument] });
        Tool { name: self.name(), description, parameters }
    }

    /// A prefix request declares pi's tools, and its four that only read are served too.
    pub fn serving(called: &str) -> Option<Self> {
        match called {
            "search_conversation" => Some(Self::SearchConversation),
            "search_project" | "grep" | "find" => Some(Self::SearchProject),
            "open" | "read" | "ls" => Some(Self::Open),
            _ => None,
        }
    }
}

/// What the call is to search for or open, or why that cannot be told.
pub fn input_of(call: &ToolCall) -> Result<String, String> {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    let field = match call.name.as_str() {
        "open" => "ref",
        "read" | "ls" => "path",
        "grep" | "find" => "pattern",
        _ => "query",
    };
    let input = match &arguments[field] {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    };
    match (call.name.as_str(), arguments["offset"].as_u64()) {
        ("ls", _) if input.is_empty() => Ok(".".into()),
        _ if input.is_empty() => Err(format!(r#"it needs {{"{field}": "…"}}"#)),
        _ if input.chars().count() > MAX_ARGUMENT_CHARS => {
            Err(format!("{field} is over {MAX_ARGUMENT_CHARS} characters"))
        }
        ("read", Some(line)) => Ok(format!("{input}:{line}")),
        _ => Ok(input),
    }
}

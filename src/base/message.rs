//! What is said to a model and by it, and the tools that it may call.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::json;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Part {
    Text {
        text: String,
    },
    Image {
        mime_type: String,
        /// Base64.
        data: String,
    },
}

impl Part {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema.
    #[cfg_attr(test, ts(type = "PiTool['parameters']"))]
    pub parameters: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON as the model wrote it, which need not be valid.
    pub arguments: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(Vec<Part>),
    Assistant(ModelTurn),
    /// The results of all the calls in the turn before it.
    Results(Vec<ToolResult>),
}

/// One reply of the model's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelTurn {
    /// Its text as the user was shown it.
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub original: Original,
}

impl ModelTurn {
    /// Empty for a turn that came through pi.
    pub fn blocks(&self) -> &[Block] {
        match &self.original {
            Original::Direct(blocks) => blocks,
            Original::Pi(_) => &[],
        }
    }
}

/// A reply as the provider gave it, with the signatures that it checks when the reply is sent back. Only the route
/// that received it can replay it.
#[derive(Clone, Debug, PartialEq)]
pub enum Original {
    Direct(Vec<Block>),
    /// pi's `AssistantMessage`.
    Pi(Value),
}

impl Default for Original {
    fn default() -> Self {
        Self::Direct(Vec::new())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub content: BlockContent,
    /// What the protocol wants back with it: a signature, an id, or the name of the field that it came in.
    pub signature: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum BlockContent {
    Text(String),
    Thinking(String),
    /// The call at this place in the turn's list.
    Call(usize),
    /// Something that is sent back whole, such as encrypted reasoning.
    Opaque(Value),
}

impl BlockContent {
    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text(_))
    }

    pub fn is_thinking(&self) -> bool {
        matches!(self, Self::Thinking(_))
    }

    pub fn is_call(&self) -> bool {
        matches!(self, Self::Call(_))
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Opaque(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    pub call_id: String,
    pub tool_name: String,
    pub text: String,
}

impl ToolCall {
    /// The arguments as an object, mended where a model has been sloppy. Empty where they are past mending.
    pub fn fields(&self) -> Map<String, Value> {
        json::object_in(&self.arguments)
    }
}

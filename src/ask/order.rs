//! What passes between Rust and the host for a request through pi.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use crate::context::choice::Transcript;
use crate::model::{Headers, Level, Usage};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    /// The messages that go first: the main conversation's, or else `system`.
    pub prefix: Option<Transcript>,
    pub system: &'static str,
    pub message: String,
    pub max_tokens: Option<usize>,
    pub reasoning: Option<Level>,
    pub shares_cache: bool,
    #[serde(skip)]
    pub reports: UnboundedSender<Report>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Report {
    /// The headers that pi really sends, whose credentials only it may have known.
    Request {
        headers: Headers,
    },
    Response {
        status: u16,
        headers: HashMap<String, String>,
    },
    Prefix {
        messages: Vec<Value>,
    },
    Thinking,
    Text {
        text: String,
    },
    End(End),
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct End {
    pub stop_reason: String,
    pub raw_stop_reason: String,
    pub error_message: String,
    /// The whole answer, for providers that stream no deltas.
    pub text: String,
    pub called_tool: bool,
    pub usage: Usage,
}

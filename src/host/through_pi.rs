//! The transport through pi: the host makes the request and reports what it sees.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::Host;
use crate::ask::choice::{Prefix, Transcript};
use crate::ask::draft::Draft;
use crate::ask::fault::{self, Head};
use crate::ask::transport::{Prompt, Transport};
use crate::ask::{StopReason, Target};
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::{Message, Original, Part, Tool, ToolCall, ToolResult};
use crate::base::model::{Headers, ThinkingLevel, Usage};

/// The same request would fail in these ways again, whatever pi thinks.
const LASTING: [Code; 7] =
    [Code::Auth, Code::Quota, Code::NotFound, Code::Redirect, Code::Refused, Code::ContextOverflow, Code::BadResponse];

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct StreamRequest {
    /// The messages that go first: the main conversation's, or else `system` and `tools`.
    pub prefix: Option<PrefixRequest>,
    pub system: String,
    pub tools: Vec<Tool>,
    pub forbids_calls: bool,
    #[cfg_attr(test, ts(type = "PiMessage[]"))]
    pub messages: Vec<Value>,
    pub max_tokens: Option<usize>,
    #[cfg_attr(test, ts(type = "Exclude<ThinkingLevel, 'off'> | null"))]
    pub reasoning: Option<ThinkingLevel>,
    /// Null where the prompt is not to be written to a cache.
    pub session_id: Option<String>,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PrefixRequest {
    pub transcript: Transcript,
    /// Requests with the same key get the same messages.
    pub key: u32,
    /// It needs the main conversation's cache, and so its session id.
    pub shares_cache: bool,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum StreamEvent {
    /// The headers that pi really sends, whose credentials only it may have known.
    Request {
        headers: Headers,
    },
    Response {
        status: u16,
        headers: HashMap<String, String>,
    },
    /// Bytes have arrived.
    Alive {},
    Thinking {
        text: String,
    },
    Text {
        text: String,
        starts_block: bool,
    },
    End {
        ending: StreamEnd,
    },
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StreamEnd {
    pub stop_reason: String,
    pub raw_stop_reason: String,
    pub error_message: String,
    pub tool_calls: Vec<ToolCall>,
    pub usage: Usage,
    /// The reply, to be sent back in the next request.
    #[cfg_attr(test, ts(type = "unknown"))]
    pub message: Value,
    /// pi's verdicts. An older pi has no second one.
    pub is_overflow: bool,
    pub is_retryable: Option<bool>,
}

pub struct ThroughPi {
    pub host: Arc<dyn Host>,
    /// The key of the prefix that the host has last been asked for, and so still keeps.
    pub kept_prefix: Arc<Mutex<Option<u32>>>,
}

#[async_trait::async_trait]
impl Transport for ThroughPi {
    async fn send(&self, target: &Target, prompt: &Prompt, draft: &mut Draft<'_>) -> Result<()> {
        if let Some(prefix) = prompt.prefix {
            *self.kept_prefix.lock().unwrap_or_else(PoisonError::into_inner) = Some(prefix.key);
        }
        let mut replies = self.host.stream(StreamRequest {
            prefix: prompt.prefix.map(|Prefix { transcript, key, shares_cache, .. }| PrefixRequest {
                transcript,
                key,
                shares_cache,
            }),
            system: prompt.system.clone(),
            tools: prompt.tools.clone(),
            forbids_calls: prompt.forbids_calls,
            messages: prompt.messages.iter().flat_map(|message| in_pis_form(message)).collect(),
            max_tokens: prompt.max_tokens,
            reasoning: Some(target.level()).filter(|&level| level != ThinkingLevel::Off),
            session_id: prompt.session_id.clone(),
        });

        // Where the host does not see the bytes, it cannot tell a stall from keep-alives, and pi's own limits hold.
        let mut idle = Duration::MAX;
        let mut head = Head::default();
        loop {
            let reply = timeout(idle, replies.recv()).await.map_err(|_| fault::stalled(idle))?;
            match reply.ok_or_else(fault::cut_short)?? {
                StreamEvent::Request { headers } => {
                    draft.secrets.add_headers(&headers);
                    idle = target.idle_timeout();
                }
                // Some of pi's providers report the same response again, without its headers.
                StreamEvent::Response { status, headers } if status == head.status && headers.is_empty() => {}
                StreamEvent::Response { status, headers } => {
                    head = Head::new(status, |name| headers.get(name).map(String::as_str));
                }
                StreamEvent::Thinking { text } => draft.think(&text),
                StreamEvent::Text { text, starts_block } => {
                    if starts_block {
                        draft.new_paragraph();
                    }
                    draft.write(&text)?;
                }
                StreamEvent::End { ending } => return finish(ending, &head, draft),
                StreamEvent::Alive {} => {}
            }
            if replies.is_empty() {
                draft.flush();
            }
        }
    }
}

fn in_pis_form(message: &Message) -> Vec<Value> {
    let timestamp = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as f64;
    match message {
        Message::User(parts) => {
            let content = if let [Part::Text { text }] = parts.as_slice() { json!(text) } else { json!(parts) };
            vec![json!({ "role": "user", "content": content, "timestamp": timestamp })]
        }
        Message::Assistant(turn) => match &turn.original {
            Original::Pi(message) => vec![message.clone()],
            Original::Direct(_) => unreachable!("a question starts again when its route changes"),
        },
        Message::Results(results) => {
            let result = |ToolResult { call_id, tool_name, text }: &ToolResult| {
                json!({
                    "role": "toolResult", "toolCallId": call_id, "toolName": tool_name, "content": [Part::text(text)],
                    "isError": false, "timestamp": timestamp,
                })
            };
            results.iter().map(result).collect()
        }
    }
}

fn finish(mut ending: StreamEnd, head: &Head, draft: &mut Draft) -> Result<()> {
    draft.usage = ending.usage;
    draft.original = Original::Pi(ending.message.take());
    draft.tool_calls = std::mem::take(&mut ending.tool_calls);
    draft.stop = Some(match ending.stop_reason.as_str() {
        "stop" | "toolUse" => StopReason::Stop,
        "length" if !ending.is_overflow => StopReason::Length,
        _ => return Err(failure_of(&ending, head)),
    });
    Ok(())
}

/// pi knows its providers' words better, so its verdicts hold wherever ours names no cause that will last.
fn failure_of(ending: &StreamEnd, head: &Head) -> Failure {
    if ending.raw_stop_reason == "refusal" {
        return fault::refusal(&ending.error_message);
    }
    let mut failure = fault::diagnose(head, &ending.error_message);
    if ending.is_overflow {
        failure.code = Code::ContextOverflow;
    }
    if !LASTING.contains(&failure.code) {
        failure.may_pass = ending.is_retryable;
    }
    failure
}

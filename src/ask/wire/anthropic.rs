//! Anthropic's Messages API.

use std::ops::ControlFlow;

use serde::Deserialize;
use serde_json::json;

use super::{Call, Wire, parse, stream_error};
use crate::ask::draft::Draft;
use crate::ask::plan::Plan;
use crate::ask::request::{Request, StopReason};
use crate::ask::{fault, prompt};
use crate::failure::Result;
use crate::model::Level;

/// The API requires a limit, and every Claude model allows this one.
const DEFAULT_MAX_TOKENS: usize = 4096;
/// The API's smallest thinking budget, and what is always left for the answer.
const MIN_BUDGET: usize = 1024;

pub struct Messages;

impl Wire for Messages {
    fn flags(&self) -> &'static [&'static str] {
        &["forceAdaptiveThinking", "supportsMidConvoEffort"]
    }

    fn matches_pi(&self, request: &Request) -> bool {
        let is_subscription_token = request.api_key().is_some_and(|key| key.contains("sk-ant-oat"));
        let model = &request.model;
        !is_subscription_token
            && (model.flag("supportsMidConvoEffort") != Some(true) || model.flag("forceAdaptiveThinking") == Some(true))
    }

    fn call(&self, request: &Request, plan: &Plan) -> Call {
        let (model, level) = (&request.model, request.level());
        let max_tokens = plan.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
        let mut body = json!({
            "model": model.id,
            "system": [{ "type": "text", "text": prompt::SYSTEM }],
            "messages": [{ "role": "user", "content": plan.message }],
            "max_tokens": max_tokens,
            "stream": true,
        });
        let (effort, budget) = match level {
            Level::Minimal => ("low", MIN_BUDGET),
            Level::Low => ("low", 2048),
            Level::Medium => ("medium", 8192),
            _ => ("high", 16_384),
        };
        let effort = model.effort(level).unwrap_or(effort);
        let effort_by_message = model.flag("supportsMidConvoEffort") == Some(true);
        let mut beta = effort_by_message
            .then_some("mid-conversation-output-config-2026-07-01,thinking-binding-controls-2026-08-01");
        if level == Level::Off {
            if model.reasoning {
                body["thinking"] = json!({ "type": "disabled" });
            }
        } else if effort_by_message {
            let binding = json!({ "prefix_mismatch_behavior": "drop_block" });
            body["thinking"] = json!({ "type": "adaptive", "display": "summarized", "block_binding": binding });
            body["output_config"] = json!({ "effort": "low" });
            body["messages"] = json!([body["messages"][0], { "role": "system", "content": [], "output_config": { "effort": effort } }]);
        } else if model.flag("forceAdaptiveThinking") == Some(true) {
            body["thinking"] = json!({ "type": "adaptive", "display": "summarized" });
            body["output_config"] = json!({ "effort": effort });
        } else {
            let budget = budget.min(max_tokens.saturating_sub(MIN_BUDGET)).max(MIN_BUDGET);
            body["thinking"] = json!({ "type": "enabled", "budget_tokens": budget, "display": "summarized" });
            beta = Some("interleaved-thinking-2025-05-14");
        }
        let headers =
            [("anthropic-version", Some("2023-06-01")), ("anthropic-beta", beta), ("x-api-key", request.api_key())];
        let headers = headers.into_iter().filter_map(|(name, value)| Some((name, value?.to_owned()))).collect();
        Call { path: "/v1/messages?beta=true".into(), headers, body }
    }

    fn decode(&self, _: &Request, data: &str, draft: &mut Draft) -> Result<ControlFlow<()>> {
        let event: Event = parse(data)?;
        if let Some(usage) = event.usage.or(event.message.and_then(|message| message.usage)) {
            let known = &mut draft.usage;
            known.input = usage.input_tokens.unwrap_or(known.input);
            known.output = usage.output_tokens.unwrap_or(known.output);
            known.cache_read = usage.cache_read_input_tokens.unwrap_or(known.cache_read);
            known.cache_write = usage.cache_creation_input_tokens.unwrap_or(known.cache_write);
        }
        let part = event.delta.or(event.content_block).unwrap_or_default();
        match (event.kind.as_str(), part.kind.as_deref()) {
            ("message_stop", _) => return Ok(ControlFlow::Break(())),
            ("error", _) => return Err(stream_error(data)),
            (_, Some("text" | "text_delta")) => draft.write(&part.text.unwrap_or_default())?,
            (_, Some("thinking" | "thinking_delta" | "redacted_thinking")) => draft.thinking = true,
            (_, Some("tool_use")) => draft.called_tool = true,
            _ => {}
        }
        match part.stop_reason.as_deref() {
            None => {}
            Some("end_turn" | "stop_sequence" | "tool_use") => draft.stop = Some(StopReason::Stop),
            Some("max_tokens" | "model_context_window_exceeded") => draft.stop = Some(StopReason::Length),
            Some("refusal") => {
                return Err(fault::refusal(
                    &part.stop_details.and_then(|details| details.explanation).unwrap_or_default(),
                ));
            }
            Some(other) => return Err(stream_error(&format!("it stopped with {other}"))),
        }
        Ok(ControlFlow::Continue(()))
    }
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type", default)]
    kind: String,
    message: Option<Message>,
    content_block: Option<Part>,
    delta: Option<Part>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Message {
    usage: Option<Usage>,
}

#[derive(Default, Deserialize)]
struct Part {
    #[serde(rename = "type")]
    kind: Option<String>,
    text: Option<String>,
    stop_reason: Option<String>,
    stop_details: Option<StopDetails>,
}

#[derive(Deserialize)]
struct StopDetails {
    explanation: Option<String>,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u32>,
    output_tokens: Option<u32>,
    cache_read_input_tokens: Option<u32>,
    cache_creation_input_tokens: Option<u32>,
}

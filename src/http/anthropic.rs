//! Anthropic's Messages API.

use std::ops::ControlFlow;

use serde::Deserialize;
use serde_json::json;

use super::wire::{HttpRequest, Wire, only_text, parse, stream_error};
use crate::ask::draft::Draft;
use crate::ask::transport::{Prompt, ToolCall};
use crate::ask::{StopReason, Target, fault};
use crate::failure::Result;
use crate::model::ThinkingLevel;

/// The API requires a limit, and every Claude model allows this one.
const DEFAULT_MAX_TOKENS: usize = 4096;
/// The API's smallest thinking budget, and what is always left for the answer.
const MIN_BUDGET: usize = 1024;

pub struct Messages;

impl Wire for Messages {
    fn flags(&self) -> &'static [&'static str] {
        &["forceAdaptiveThinking", "supportsMidConvoEffort"]
    }

    fn matches_pi(&self, target: &Target) -> bool {
        let is_subscription_token = target.api_key().is_some_and(|key| key.contains("sk-ant-oat"));
        let model = &target.model;
        !is_subscription_token
            && (model.flag("supportsMidConvoEffort") != Some(true) || model.flag("forceAdaptiveThinking") == Some(true))
    }

    fn request(&self, target: &Target, prompt: &Prompt) -> HttpRequest {
        let model = &target.model;
        let level = target.level();
        let max_tokens = prompt.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
        let mut body = json!({
            "model": model.id,
            "system": [{ "type": "text", "text": prompt.system }],
            "messages": [{ "role": "user", "content": only_text(prompt) }],
            "max_tokens": max_tokens,
            "stream": true,
        });
        let (effort, budget) = match level {
            ThinkingLevel::Minimal => ("low", MIN_BUDGET),
            ThinkingLevel::Low => ("low", 2048),
            ThinkingLevel::Medium => ("medium", 8192),
            _ => ("high", 16_384),
        };
        let effort = model.effort(level).unwrap_or(effort);
        let effort_by_message = model.flag("supportsMidConvoEffort") == Some(true);
        let mut beta = effort_by_message
            .then_some("mid-conversation-output-config-2026-07-01,thinking-binding-controls-2026-08-01");
        if level == ThinkingLevel::Off {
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
            [("anthropic-version", Some("2023-06-01")), ("anthropic-beta", beta), ("x-api-key", target.api_key())];
        let headers = headers.into_iter().filter_map(|(name, value)| Some((name, value?.to_owned()))).collect();
        HttpRequest { path: "/v1/messages?beta=true".into(), headers, body }
    }

    fn decode(&self, _: &Target, data: &str, draft: &mut Draft) -> Result<ControlFlow<()>> {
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
            (_, Some("thinking" | "thinking_delta" | "redacted_thinking")) => draft.think(""),
            (_, Some("tool_use")) => draft.tool_calls.push(ToolCall::default()),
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

//! OpenAI's Responses API.

use std::ops::ControlFlow;

use serde::Deserialize;
use serde_json::{Value, json};

use super::completions::Usage;
use super::wire::{HttpRequest, Wire, bearer, only_text, parse, stream_error};
use crate::ask::draft::Draft;
use crate::ask::transport::{Prompt, ToolCall};
use crate::ask::{StopReason, Target, fault};
use crate::failure::Result;
use crate::model::ThinkingLevel;

/// The API refuses a lower limit.
const MIN_OUTPUT_TOKENS: usize = 16;

pub struct Responses;

impl Wire for Responses {
    fn flags(&self) -> &'static [&'static str] {
        &[
            "supportsDeveloperRole",
            "supportsExplicitPromptCacheMode",
            "supportsMaxOutputTokens",
            "supportsMidConvoEffort",
        ]
    }

    fn matches_pi(&self, target: &Target) -> bool {
        let is_chatgpt_login =
            target.base_url().contains("api.openai.com") && !target.api_key().is_some_and(|key| key.starts_with("sk-"));
        !is_chatgpt_login
    }

    fn request(&self, target: &Target, prompt: &Prompt) -> HttpRequest {
        let model = &target.model;
        let level = target.level();
        let as_developer = model.reasoning && model.flag("supportsDeveloperRole") != Some(false);
        let mut input = vec![
            json!({ "role": if as_developer { "developer" } else { "system" }, "content": prompt.system }),
            json!({ "role": "user", "content": [{ "type": "input_text", "text": only_text(prompt) }] }),
        ];
        let mut body = json!({ "model": model.id, "stream": true, "store": false });
        if model.flag("supportsExplicitPromptCacheMode") == Some(true) {
            // With no breakpoints, explicit mode writes no cache.
            body["prompt_cache_options"] = json!({ "mode": "explicit" });
        }
        if let Some(tokens) = prompt.max_tokens.filter(|_| model.flag("supportsMaxOutputTokens") != Some(false)) {
            body["max_output_tokens"] = json!(tokens.max(MIN_OUTPUT_TOKENS));
        }
        if level != ThinkingLevel::Off {
            let mut effort = model.effort(level).unwrap_or(level.name());
            if model.flag("supportsMidConvoEffort") == Some(true) {
                input.push(json!({ "type": "configuration_update", "reasoning": { "effort": effort } }));
                effort = "medium";
            }
            body["reasoning"] = json!({ "effort": effort, "summary": "auto" });
            body["include"] = json!(["reasoning.encrypted_content"]);
        } else if model.reasoning {
            body["reasoning"] = json!({ "effort": model.effort(level).unwrap_or("none") });
        }
        body["input"] = input.into();
        HttpRequest { path: "/responses".into(), headers: bearer(target), body }
    }

    fn decode(&self, _: &Target, data: &str, draft: &mut Draft) -> Result<ControlFlow<()>> {
        if data.trim() == "[DONE]" {
            return Ok(ControlFlow::Break(()));
        }
        let event: Event = parse(data)?;
        let response = event.response.unwrap_or_default();
        match event.kind.strip_prefix("response.").unwrap_or(&event.kind) {
            "output_text.delta" => draft.write(event.delta.as_str().unwrap_or_default())?,
            "reasoning_summary_text.delta" | "reasoning_text.delta" => draft.think(""),
            "output_item.added" => {
                if event.item["type"] == "reasoning" {
                    draft.think("");
                }
                if event.item["type"] == "function_call" {
                    draft.tool_calls.push(ToolCall::default());
                }
            }
            "refusal.done" => return Err(fault::refusal(event.refusal.as_deref().unwrap_or_default())),
            "error" | "" if data.contains("error") => return Err(stream_error(data)),
            "failed" => return Err(stream_error(&response.error.to_string())),
            kind @ ("completed" | "incomplete") => {
                draft.usage = response.usage.map(Into::into).unwrap_or_default();
                draft.stop = Some(match response.incomplete_details["reason"].as_str() {
                    None if kind == "completed" => StopReason::Stop,
                    None | Some("max_output_tokens") => StopReason::Length,
                    Some(other) => return Err(stream_error(&format!("it stopped with {other}"))),
                });
                return Ok(ControlFlow::Break(()));
            }
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    delta: Value,
    item: Value,
    refusal: Option<String>,
    response: Option<Response>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    usage: Option<Usage>,
    error: Value,
    incomplete_details: Value,
}

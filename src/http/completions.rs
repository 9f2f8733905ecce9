//! OpenAI's Chat Completions API, which most other servers also speak.

use std::ops::ControlFlow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::wire::{HttpRequest, Wire, bearer, only_text, parse, stream_error};
use crate::ask::draft::Draft;
use crate::ask::transport::{Prompt, ToolCall};
use crate::ask::{StopReason, Target, fault};
use crate::failure::Result;
use crate::model::{self, ThinkingLevel};

pub struct Completions;

fn thinking_format(target: &Target) -> &str {
    let vendor = ["deepseek", "openrouter"].into_iter().find(|&vendor| target.model.provider == vendor);
    target.model.choice("thinkingFormat").or(vendor).unwrap_or("openai")
}

impl Wire for Completions {
    fn flags(&self) -> &'static [&'static str] {
        &[
            "maxTokensField",
            "supportsDeveloperRole",
            "supportsFinishReason",
            "supportsReasoningEffort",
            "supportsStore",
            "supportsUsageInStreaming",
            "thinkingFormat",
        ]
    }

    fn matches_pi(&self, target: &Target) -> bool {
        matches!(thinking_format(target), "openai" | "openrouter" | "deepseek")
    }

    fn request(&self, target: &Target, prompt: &Prompt) -> HttpRequest {
        let model = &target.model;
        let level = target.level();
        let is_deepseek = model.provider == "deepseek";
        let as_developer = model.reasoning && model.flag("supportsDeveloperRole").unwrap_or(model.provider == "openai");
        let mut body = json!({
            "model": model.id,
            "messages": [
                { "role": if as_developer { "developer" } else { "system" }, "content": prompt.system },
                { "role": "user", "content": only_text(prompt) },
            ],
            "stream": true,
        });
        if model.flag("supportsUsageInStreaming") != Some(false) {
            body["stream_options"] = json!({ "include_usage": true });
        }
        if model.flag("supportsStore").unwrap_or(!is_deepseek) {
            body["store"] = json!(false);
        }
        if let Some(tokens) = prompt.max_tokens {
            let is_old_name = model.choice("maxTokensField").map_or(is_deepseek, |field| field == "max_tokens");
            body[if is_old_name { "max_tokens" } else { "max_completion_tokens" }] = json!(tokens);
        }
        if model.reasoning {
            let thinks = level != ThinkingLevel::Off;
            let mut effort = model.effort(level).or(thinks.then(|| level.name()));
            match thinking_format(target) {
                "openrouter" => body["reasoning"] = json!({ "effort": effort.take().unwrap_or("none") }),
                "deepseek" => {
                    body["thinking"] = json!({ "type": if thinks { "enabled" } else { "disabled" } });
                    effort = effort.filter(|_| thinks);
                }
                _ => {}
            }
            if let Some(effort) = effort.filter(|_| model.flag("supportsReasoningEffort") != Some(false)) {
                body["reasoning_effort"] = json!(effort);
            }
        }
        HttpRequest { path: "/chat/completions".into(), headers: bearer(target), body }
    }

    fn decode(&self, target: &Target, data: &str, draft: &mut Draft) -> Result<ControlFlow<()>> {
        if data.trim() == "[DONE]" {
            if target.model.flag("supportsFinishReason") == Some(false) {
                draft.stop.get_or_insert(StopReason::Stop);
            }
            return Ok(ControlFlow::Break(()));
        }
        let chunk: Chunk = parse(data)?;
        if chunk.error.is_some() {
            return Err(stream_error(data));
        }
        if let Some(usage) = chunk.usage {
            draft.usage = usage.into();
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(ControlFlow::Continue(())) };
        let delta = choice.delta.unwrap_or_default();
        draft.write(&delta.content.unwrap_or_default())?;
        if [delta.reasoning_content, delta.reasoning].iter().flatten().any(|text| !text.is_empty()) {
            draft.think("");
        }
        if delta.tool_calls.is_some_and(|calls| !calls.is_empty()) {
            draft.tool_calls.push(ToolCall::default());
        }
        if delta.refusal.is_some_and(|text| !text.is_empty()) {
            return Err(fault::refusal(""));
        }
        match choice.finish_reason.as_deref() {
            None | Some("") => {}
            Some("stop" | "end" | "tool_calls" | "function_call") => draft.stop = Some(StopReason::Stop),
            Some("length") => draft.stop = Some(StopReason::Length),
            Some(other) => return Err(stream_error(&format!("it stopped with {other}"))),
        }
        Ok(ControlFlow::Continue(()))
    }
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Usage>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<IgnoredAny>>,
}

/// Both of OpenAI's APIs count alike, under different names.
#[derive(Deserialize)]
pub struct Usage {
    prompt_tokens: Option<u32>,
    input_tokens: Option<u32>,
    completion_tokens: Option<u32>,
    output_tokens: Option<u32>,
    prompt_tokens_details: Option<Cached>,
    input_tokens_details: Option<Cached>,
    /// DeepSeek's.
    prompt_cache_hit_tokens: Option<u32>,
    /// OpenRouter's, in US dollars. Others use the name for an object.
    cost: Option<serde_json::Value>,
}

#[derive(Default, Deserialize)]
struct Cached {
    cached_tokens: Option<u32>,
    cache_write_tokens: Option<u32>,
}

impl From<Usage> for model::Usage {
    fn from(usage: Usage) -> Self {
        let cached = usage.prompt_tokens_details.or(usage.input_tokens_details).unwrap_or_default();
        let cache_read = cached.cached_tokens.or(usage.prompt_cache_hit_tokens).unwrap_or(0);
        let cache_write = cached.cache_write_tokens.unwrap_or(0);
        Self {
            input: usage
                .prompt_tokens
                .or(usage.input_tokens)
                .unwrap_or(0)
                .saturating_sub(cache_read)
                .saturating_sub(cache_write),
            output: usage.completion_tokens.or(usage.output_tokens).unwrap_or(0),
            cache_read,
            cache_write,
            cost: usage.cost.and_then(|cost| cost.as_f64()).unwrap_or(0.),
        }
    }
}

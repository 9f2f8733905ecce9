//! Google's Gemini API.

use std::ops::ControlFlow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::wire::{HttpRequest, Wire, only_text, parse, stream_error};
use crate::ask::draft::Draft;
use crate::ask::transport::{Prompt, ToolCall};
use crate::ask::{StopReason, Target, fault};
use crate::failure::Result;
use crate::model::{Model, ThinkingLevel, Usage};

pub struct Gemini;

impl Wire for Gemini {
    fn flags(&self) -> &'static [&'static str] {
        &["thinkingConfig"]
    }

    fn matches_pi(&self, target: &Target) -> bool {
        let model = &target.model;
        let is_declared =
            model.choice("thinkingConfig").is_some_and(|kind| kind == "level" || model.thinking_level_map.is_empty());
        !model.id.contains('/') && (!model.reasoning || is_declared)
    }

    fn request(&self, target: &Target, prompt: &Prompt) -> HttpRequest {
        let model = &target.model;
        let mut config = json!({});
        if let Some(tokens) = prompt.max_tokens {
            config["maxOutputTokens"] = json!(tokens);
        }
        if model.reasoning {
            config["thinkingConfig"] = thinking(model, target.level());
        }
        let body = json!({
            "systemInstruction": { "role": "user", "parts": [{ "text": prompt.system }] },
            "contents": [{ "role": "user", "parts": [{ "text": only_text(prompt) }] }],
            "generationConfig": config,
        });
        let headers = target.api_key().map(|key| ("x-goog-api-key", key.to_owned())).into_iter().collect();
        HttpRequest {
            path: format!("/models/{}:streamGenerateContent?alt=sse", model.id.trim_start_matches("models/")),
            headers,
            body,
        }
    }

    fn decode(&self, _: &Target, data: &str, draft: &mut Draft) -> Result<ControlFlow<()>> {
        let chunk: Chunk = parse(data)?;
        if chunk.error.is_some() {
            return Err(stream_error(data));
        }
        if let Some(reason) = chunk.prompt_feedback["blockReason"].as_str() {
            return Err(fault::refusal(&format!("the prompt was blocked for {reason}")));
        }
        if let Some(counts) = chunk.usage_metadata {
            draft.usage = Usage {
                input: counts.prompt_token_count.saturating_sub(counts.cached_content_token_count),
                output: counts.candidates_token_count.saturating_add(counts.thoughts_token_count),
                cache_read: counts.cached_content_token_count,
                ..Usage::default()
            };
        }
        let candidate = chunk.candidates.into_iter().next().unwrap_or_default();
        for part in candidate.content.parts {
            if part.thought {
                draft.think("");
            }
            if part.function_call.is_some() {
                draft.tool_calls.push(ToolCall::default());
            }
            draft.write(if part.thought { "" } else { &part.text })?;
        }
        match candidate.finish_reason.as_deref() {
            None => {}
            Some("STOP") => draft.stop = Some(StopReason::Stop),
            Some("MAX_TOKENS") => draft.stop = Some(StopReason::Length),
            Some(other) => return Err(stream_error(&format!("it stopped with {other}"))),
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// Gemini 2.5 takes a budget of tokens, within a range for each model; later ones take a level.
fn thinking(model: &Model, level: ThinkingLevel) -> Value {
    let is_2_5 = model.id.contains("2.5-");
    if level == ThinkingLevel::Off {
        return json!({ "thinkingBudget": 0 });
    }
    if model.choice("thinkingConfig").map_or(!is_2_5, |kind| kind == "level") {
        return json!({ "includeThoughts": true, "thinkingLevel": model.effort(level).unwrap_or(level.name()).to_uppercase() });
    }
    let budget = match level {
        _ if !is_2_5 => -1,
        ThinkingLevel::Minimal if model.id.contains("flash-lite") => 512,
        ThinkingLevel::Minimal => 128,
        ThinkingLevel::Low => 2048,
        ThinkingLevel::Medium => 8192,
        _ if model.id.contains("2.5-pro") => 32_768,
        _ => 24_576,
    };
    json!({ "includeThoughts": true, "thinkingBudget": budget })
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Chunk {
    candidates: Vec<Candidate>,
    usage_metadata: Option<Counts>,
    prompt_feedback: Value,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Candidate {
    content: Content,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    parts: Vec<Part>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Part {
    text: String,
    thought: bool,
    function_call: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Counts {
    prompt_token_count: u32,
    cached_content_token_count: u32,
    candidates_token_count: u32,
    thoughts_token_count: u32,
}

//! Google's Gemini API.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::calls::Label;
use super::content::parts;
use super::json::Object;
use super::reply::Reply;
use super::wire::{Event, HttpRequest, Wire};
use crate::ask::transport::Prompt;
use crate::ask::{Target, fault};
use crate::base::failure::{Failure, Result};
use crate::base::message::Tool;
use crate::base::model::{Model, ThinkingLevel, Usage};

/// The thinking budget that leaves the amount to the model.
const MODEL_DECIDES: i32 = -1;

pub struct Gemini;

impl Wire for Gemini {
    fn flags(&self) -> &'static [&'static str] {
        &["thinkingConfig"]
    }

    fn matches_pi(&self, target: &Target) -> bool {
        let model = &target.model;
        if model.id.contains('/') {
            return false;
        }
        if !model.reasoning {
            return true;
        }
        // Where it is not declared, pi works out a model's way of thinking from its id.
        model.choice("thinkingConfig").is_some_and(|kind| kind == "level" || model.thinking_level_map.is_empty())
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
        let parts = parts(
            prompt,
            |text| json!({ "text": text }),
            |mime_type, data| json!({ "inlineData": { "mimeType": mime_type, "data": data } }),
        );
        let mut body = json!({
            "systemInstruction": { "role": "user", "parts": [{ "text": prompt.system }] },
            "contents": [{ "role": "user", "parts": parts }],
            "generationConfig": config,
        });
        if !prompt.tools.is_empty() {
            let declarations: Value = prompt.tools.iter().map(declare).collect();
            body["tools"] = json!([{ "functionDeclarations": declarations }]);
            if prompt.must_answer {
                body["toolConfig"] = json!({ "functionCallingConfig": { "mode": "NONE" } });
            }
        }
        let path = format!("/models/{}:streamGenerateContent?alt=sse", model.id.trim_start_matches("models/"));
        let headers = Vec::from_iter(target.api_key().map(|key| ("x-goog-api-key", key.to_owned())));
        HttpRequest { path, headers, body }
    }

    fn decode(&self, event: &Event, reply: &mut Reply) -> Result<ControlFlow<()>> {
        if let Some(failure) = complaint(event) {
            if failure.status.is_some() {
                return Err(failure);
            }
            // Without a status it counts only if no answer follows.
            if !reply.has_ending() {
                reply.end(Err(failure));
            }
        }
        let counts = event.fields.get("usageMetadata");
        if counts.is_set() {
            reply.draft.usage = usage(&counts.object());
        }
        let candidate = event.fields.get("candidates").first_object();
        for part in candidate.get("content").object().get("parts").items() {
            add_part(&part.object(), reply)?;
        }
        reply.stop(&candidate.get("finishReason").text());
        Ok(ControlFlow::Continue(()))
    }
}

fn declare(tool: &Tool) -> Value {
    json!({ "name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters })
}

/// Gemini 2.5 takes a budget of tokens, within a range for each model; later ones take a level.
fn thinking(model: &Model, level: ThinkingLevel) -> Value {
    let is_2_5 = model.id.contains("2.5-");
    if level == ThinkingLevel::Off {
        return json!({ "thinkingBudget": 0 });
    }
    if model.choice("thinkingConfig").map_or(!is_2_5, |kind| kind == "level") {
        let name = model.effort(level).unwrap_or(level.name()).to_uppercase();
        return json!({ "includeThoughts": true, "thinkingLevel": name });
    }
    let budget = match level {
        _ if !is_2_5 => MODEL_DECIDES,
        ThinkingLevel::Minimal if model.id.contains("flash-lite") => 512,
        ThinkingLevel::Minimal => 128,
        ThinkingLevel::Low => 2048,
        ThinkingLevel::Medium => 8192,
        _ if model.id.contains("2.5-pro") => 32_768,
        _ => 24_576,
    };
    json!({ "includeThoughts": true, "thinkingBudget": budget })
}

fn complaint(event: &Event) -> Option<Failure> {
    if event.has_error() {
        return Some(event.error());
    }
    let reason = event.fields.get("promptFeedback").object().get("blockReason").text();
    (!reason.is_empty()).then(|| fault::refusal(&format!("the prompt was blocked for {reason}")))
}

/// Gemini has no blocks: a run of text ends where thinking or a call comes between.
fn add_part(part: &Object, reply: &mut Reply) -> Result<()> {
    let text = part.get("text");
    if part.get("thought").flag() == Some(true) && text.is_string() {
        reply.think(text);
        reply.start_block()?;
    } else {
        reply.say(text)?;
    }
    let call = part.get("functionCall").object();
    if call.get("name").is_set() {
        // Each part is a whole call of its own, whatever its id.
        let label = Label { name: call.get("name"), ..Label::default() };
        reply.calls().replace(label, call.get("args"));
        reply.start_block()?;
    }
    Ok(())
}

fn usage(counts: &Object) -> Usage {
    let count = |field| counts.get(field).count().unwrap_or(0);
    let cache_read = count("cachedContentTokenCount");
    Usage {
        input: count("promptTokenCount").saturating_sub(cache_read),
        output: count("candidatesTokenCount").saturating_add(count("thoughtsTokenCount")),
        cache_read,
        ..Usage::default()
    }
}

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
use crate::base::message::{Block, BlockContent, Message, Tool, ToolResult};
use crate::base::model::{Model, ThinkingLevel, Usage};

/// The thinking budget that leaves the amount to the model.
const MODEL_DECIDES: i32 = -1;

pub struct Gemini;

impl Wire for Gemini {
    fn flags(&self) -> &'static [&'static str] {
        &["requiresToolCallId", "thinkingConfig"]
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
        let mut body = json!({
            "systemInstruction": { "role": "user", "parts": [{ "text": prompt.system }] },
            "contents": prompt.messages.iter().map(|message| content(message, model)).collect::<Value>(),
            "generationConfig": config,
        });
        if !prompt.tools.is_empty() {
            let declarations: Value = prompt.tools.iter().map(declare).collect();
            body["tools"] = json!([{ "functionDeclarations": declarations }]);
            if prompt.forbids_calls {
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

fn content(message: &Message, model: &Model) -> Value {
    // Gemini 2 refuses an id, and later models need one.
    let is_early = model.id.starts_with("gemini-1") || model.id.starts_with("gemini-2");
    let needs_ids = model.flag("requiresToolCallId").unwrap_or(model.id.starts_with("gemini-") && !is_early);
    let with_id = |mut fields: Value, id: &str| {
        if needs_ids {
            fields["id"] = id.into();
        }
        fields
    };
    match message {
        Message::User(message) => {
            let image = |mime_type: &str, data: &str| json!({ "inlineData": { "mimeType": mime_type, "data": data } });
            json!({ "role": "user", "parts": parts(message, |text| json!({ "text": text }), image) })
        }
        Message::Assistant(turn) => {
            let replayed = |Block { content, signature }: &Block| {
                let mut part = match content {
                    BlockContent::Text(text) | BlockContent::Thinking(text)
                        if text.trim().is_empty() && signature.is_empty() =>
                    {
                        return None;
                    }
                    BlockContent::Text(text) => json!({ "text": text }),
                    BlockContent::Thinking(text) => json!({ "thought": true, "text": text }),
                    BlockContent::Call(place) => {
                        let call = turn.calls.get(*place)?;
                        json!({ "functionCall": with_id(json!({ "name": call.name, "args": call.fields() }), &call.id) })
                    }
                    BlockContent::Opaque(_) => return None,
                };
                if !signature.is_empty() {
                    part["thoughtSignature"] = signature.as_str().into();
                }
                Some(part)
            };
            json!({ "role": "model", "parts": turn.blocks().iter().filter_map(replayed).collect::<Value>() })
        }
        Message::Results(results) => {
            let response = |ToolResult { call_id, tool_name, text }: &ToolResult| json!({ "functionResponse": with_id(json!({ "name": tool_name, "response": { "output": text } }), call_id) });
            json!({ "role": "user", "parts": results.iter().map(response).collect::<Value>() })
        }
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
    let (text, call) = (part.get("text"), part.get("functionCall").object());
    let signature = part.get("thoughtSignature").text();
    if part.get("thought").flag() == Some(true) && text.is_string() {
        reply.think(text);
        reply.sign(BlockContent::is_thinking, &signature);
        reply.new_paragraph()?;
    } else if text.is_string() {
        reply.say(text)?;
        if !signature.is_empty() {
            reply.record_text();
            reply.sign(BlockContent::is_text, &signature);
        }
    }
    if call.get("name").is_set() {
        reply
            .add_whole_call(Label { id: call.get("id"), name: call.get("name"), ..Label::default() }, call.get("args"));
        reply.sign(BlockContent::is_call, &signature);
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

//! Anthropic's Messages API.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::calls::Label;
use super::content::{cache_message, cache_up_to, only_text, parts, text_part};
use super::json::{Json, Object};
use super::reply::Reply;
use super::usage;
use super::wire::{Event, HttpRequest, UNNAMED, Wire};
use crate::ask::transport::Prompt;
use crate::ask::{Target, fault};
use crate::base::failure::Result;
use crate::base::message::{Block, BlockContent, Message, ModelTurn, Part, Tool, ToolResult};
use crate::base::model::{Model, ThinkingLevel};

/// The API requires a limit, and every Claude model allows this one.
const DEFAULT_MAX_TOKENS: usize = 4096;
/// The API's smallest thinking budget, and what is always left for the answer.
const MIN_BUDGET: usize = 1024;

pub struct Messages;

impl Wire for Messages {
    fn flags(&self) -> &'static [&'static str] {
        &[
            "allowEmptySignature",
            "forceAdaptiveThinking",
            "sendSessionAffinityHeaders",
            "supportsCacheControlOnTools",
            "supportsEagerToolInputStreaming",
            "supportsMidConvoEffort",
        ]
    }

    fn matches_pi(&self, target: &Target) -> bool {
        let is_subscription_token = target.api_key().is_some_and(|key| key.contains("sk-ant-oat"));
        if is_subscription_token {
            return false;
        }
        !takes_effort_by_message(&target.model) || is_adaptive(&target.model)
    }

    fn request(&self, target: &Target, prompt: &Prompt) -> HttpRequest {
        let model = &target.model;
        let max_tokens = prompt.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
        let mut system = text_part(&prompt.system);
        if prompt.session_id.is_some() {
            cache_up_to(Some(&mut system));
        }
        let mut body = json!({
            "model": model.id,
            "system": [system],
            "messages": messages(target, prompt),
            "max_tokens": max_tokens,
            "stream": true,
        });
        if !prompt.tools.is_empty() {
            body["tools"] = tools(model, prompt);
            if prompt.forbids_calls {
                body["tool_choice"] = json!({ "type": "none" });
            }
        }
        add_thinking(&mut body, target, max_tokens);
        HttpRequest { path: "/v1/messages?beta=true".into(), headers: headers(target, prompt), body }
    }

    fn decode(&self, event: &Event, reply: &mut Reply) -> Result<ControlFlow<()>> {
        let fields = &event.fields;
        match &*event.kind() {
            "message_start" => count(&fields.get("message").object().get("usage").object(), reply),
            "content_block_start" => start_block(fields.get("index"), &fields.get("content_block").object(), reply)?,
            "content_block_delta" => add_to_block(fields.get("index"), &fields.get("delta").object(), reply)?,
            "message_delta" => {
                count(&fields.get("usage").object(), reply);
                stop(&fields.get("delta").object(), reply);
            }
            "message_stop" => return Ok(ControlFlow::Break(())),
            "error" => return Err(event.error()),
            // A gateway's error, in OpenAI's form. It counts unless an answer follows.
            UNNAMED if event.has_error() && !reply.has_ending() => reply.end(Err(event.error())),
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn may_hold_text(&self, event_name: &str) -> bool {
        matches!(event_name, "content_block_start" | "content_block_delta")
    }
}

fn is_adaptive(model: &Model) -> bool {
    model.flag("forceAdaptiveThinking") == Some(true)
}

fn takes_effort_by_message(model: &Model) -> bool {
    model.flag("supportsMidConvoEffort") == Some(true)
}

fn streams_arguments_eagerly(model: &Model) -> bool {
    model.flag("supportsEagerToolInputStreaming") != Some(false)
}

fn headers(target: &Target, prompt: &Prompt) -> Vec<(&'static str, String)> {
    let model = &target.model;
    let mut betas = Vec::new();
    if !prompt.tools.is_empty() && !streams_arguments_eagerly(model) {
        betas.push("fine-grained-tool-streaming-2025-05-14");
    }
    if takes_effort_by_message(model) {
        betas.extend(["mid-conversation-output-config-2026-07-01", "thinking-binding-controls-2026-08-01"]);
    } else if target.level() != ThinkingLevel::Off && !is_adaptive(model) {
        betas.push("interleaved-thinking-2025-05-14");
    }
    let mut headers = vec![("anthropic-version", "2023-06-01".to_owned())];
    if !betas.is_empty() {
        headers.push(("anthropic-beta", betas.join(",")));
    }
    if let Some(id) = &prompt.session_id {
        match model.flag("sendSessionAffinityHeaders") {
            None | Some(true) if model.provider == "openrouter" => headers.push(("x-session-id", id.clone())),
            Some(true) => headers.push(("x-session-affinity", id.clone())),
            _ => {}
        }
    }
    if let Some(key) = target.api_key() {
        headers.push(("x-api-key", key.to_owned()));
    }
    headers
}

fn messages(target: &Target, prompt: &Prompt) -> Value {
    let result = |result: &ToolResult| json!({ "type": "tool_result", "tool_use_id": result.call_id, "content": result.text, "is_error": false });
    let convert = |message: &Message| match message {
        Message::User(parts) => json!({ "role": "user", "content": content(parts) }),
        Message::Assistant(turn) => {
            let blocks = turn.blocks().iter().filter_map(|block| replayed(block, turn, &target.model));
            json!({ "role": "assistant", "content": blocks.collect::<Value>() })
        }
        Message::Results(results) => {
            json!({ "role": "user", "content": results.iter().map(result).collect::<Value>() })
        }
    };
    let mut messages: Vec<Value> = prompt.messages.iter().map(|message| convert(message)).collect();
    if prompt.session_id.is_some() {
        cache_message(messages.last_mut(), |_| true);
    }
    messages.into()
}

fn content(message: &[Part]) -> Value {
    let image = |mime_type: &str, data: &str| json!({ "type": "image", "source": { "type": "base64", "media_type": mime_type, "data": data } });
    only_text(message).map_or_else(|| parts(message, text_part, image).into(), Value::from)
}

fn replayed(Block { content, signature }: &Block, turn: &ModelTurn, model: &Model) -> Option<Value> {
    let may_be_unsigned = model.flag("allowEmptySignature") == Some(true);
    match content {
        BlockContent::Thinking(text) if !signature.is_empty() || may_be_unsigned && !text.trim().is_empty() => {
            Some(json!({ "type": "thinking", "thinking": text, "signature": signature }))
        }
        // The API refuses thinking without a signature, and blank text.
        BlockContent::Text(text) | BlockContent::Thinking(text) => (!text.trim().is_empty()).then(|| text_part(text)),
        BlockContent::Call(place) => {
            let call = turn.calls.get(*place)?;
            Some(json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.fields() }))
        }
        BlockContent::Opaque(block) => Some(block.clone()),
    }
}

/// Puts `setting` before each of the model's turns, the coming one included.
fn before_each_reply(messages: Value, setting: &Value) -> Value {
    let Value::Array(messages) = messages else { return messages };
    let with_setting =
        |message: Value| if message["role"] == "user" { vec![message, setting.clone()] } else { vec![message] };
    messages.into_iter().flat_map(with_setting).collect()
}

fn tools(model: &Model, prompt: &Prompt) -> Value {
    let declare = |tool: &Tool| {
        let mut declared =
            json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters });
        if streams_arguments_eagerly(model) {
            declared["eager_input_streaming"] = json!(true);
        }
        declared
    };
    let mut tools: Vec<Value> = prompt.tools.iter().map(declare).collect();
    if prompt.session_id.is_some() && model.flag("supportsCacheControlOnTools") != Some(false) {
        cache_up_to(tools.last_mut());
    }
    tools.into()
}

fn add_thinking(body: &mut Value, target: &Target, max_tokens: usize) {
    let model = &target.model;
    let level = target.level();
    let (usual_effort, budget) = match level {
        ThinkingLevel::Off if model.reasoning => {
            body["thinking"] = json!({ "type": "disabled" });
            return;
        }
        ThinkingLevel::Off => return,
        ThinkingLevel::Minimal => ("low", MIN_BUDGET),
        ThinkingLevel::Low => ("low", 2048),
        ThinkingLevel::Medium => ("medium", 8192),
        ThinkingLevel::High | ThinkingLevel::Xhigh | ThinkingLevel::Max => ("high", 16_384),
    };
    let effort = json!({ "effort": model.effort(level).unwrap_or(usual_effort) });
    if takes_effort_by_message(model) {
        let binding = json!({ "prefix_mismatch_behavior": "drop_block" });
        body["thinking"] = json!({ "type": "adaptive", "display": "summarized", "block_binding": binding });
        // The request's own effort is part of what is cached, so it stays the same and a message overrides it.
        body["output_config"] = json!({ "effort": "low" });
        let effort = json!({ "role": "system", "content": [], "output_config": effort });
        body["messages"] = before_each_reply(body["messages"].take(), &effort);
    } else if is_adaptive(model) {
        body["thinking"] = json!({ "type": "adaptive", "display": "summarized" });
        body["output_config"] = effort;
    } else {
        let budget = budget.min(max_tokens.saturating_sub(MIN_BUDGET)).max(MIN_BUDGET);
        body["thinking"] = json!({ "type": "enabled", "budget_tokens": budget, "display": "summarized" });
    }
}

fn start_block(index: Json, block: &Object, reply: &mut Reply) -> Result<()> {
    match &*block.get("type").text() {
        "text" => {
            reply.start_block()?;
            reply.say(block.get("text"))?;
        }
        "thinking" => {
            reply.close_block();
            reply.think(block.get("thinking"));
            reply.sign(BlockContent::is_thinking, &block.get("signature").text());
        }
        "redacted_thinking" => {
            reply.draft.think("");
            reply.keep(json!({ "type": "redacted_thinking", "data": block.get("data").text() }));
        }
        "tool_use" => {
            let label = Label { index, id: block.get("id"), name: block.get("name") };
            reply.set_call(label, block.get("input"));
        }
        _ => {}
    }
    Ok(())
}

fn add_to_block(index: Json, delta: &Object, reply: &mut Reply) -> Result<()> {
    match &*delta.get("type").text() {
        "text_delta" => reply.say(delta.get("text"))?,
        "thinking_delta" => reply.think(delta.get("thinking")),
        "signature_delta" => {
            if let Some(block) = reply.latest(BlockContent::is_thinking) {
                block.signature.push_str(&delta.get("signature").text());
            }
        }
        "input_json_delta" => reply.add_to_call(Label { index, ..Label::default() }, delta.get("partial_json")),
        _ => {}
    }
    Ok(())
}

fn stop(delta: &Object, reply: &mut Reply) {
    match &*delta.get("stop_reason").text() {
        "refusal" => reply.end(Err(fault::refusal(&delta.get("stop_details").object().get("explanation").text()))),
        reason => reply.stop(reason),
    }
}

/// Each event gives only the counts that it knows.
fn count(counts: &Object, reply: &mut Reply) {
    let known = &mut reply.draft.usage;
    known.input = counts.get("input_tokens").count().unwrap_or(known.input);
    known.output = counts.get("output_tokens").count().unwrap_or(known.output);
    known.cache_read = counts.get("cache_read_input_tokens").count().unwrap_or(known.cache_read);
    known.cache_write = counts.get("cache_creation_input_tokens").count().unwrap_or(known.cache_write);
    known.cost = usage::billed(reply.target, counts).unwrap_or(0.);
}

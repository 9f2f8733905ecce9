//! OpenAI's Responses API.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::calls::Label;
use super::content::{bearer, data_url, parts};
use super::json::{Json, Object};
use super::reply::{Reply, stream_error};
use super::usage;
use super::wire::{Event, HttpRequest, UNNAMED, Wire};
use crate::ask::transport::Prompt;
use crate::ask::{StopReason, Target};
use crate::base::failure::{Failure, Result};
use crate::base::message::{Block, BlockContent, Message, ModelTurn, Tool, ToolResult};
use crate::base::model::{Model, ThinkingLevel};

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
            "supportsStrictMode",
        ]
    }

    fn matches_pi(&self, target: &Target) -> bool {
        let has_api_key = target.api_key().is_some_and(|key| key.starts_with("sk-"));
        let is_chatgpt_login = target.base_url().contains("api.openai.com") && !has_api_key;
        !is_chatgpt_login
    }

    fn request(&self, target: &Target, prompt: &Prompt) -> HttpRequest {
        let model = &target.model;
        let level = target.level();
        let mut effort_item = None;
        let mut body = json!({ "model": model.id, "stream": true, "store": false });
        let mut headers = bearer(target);
        if let Some(id) = &prompt.session_id {
            body["prompt_cache_key"] = json!(id);
            let names: &[&str] =
                if model.provider == "openrouter" { &["x-session-id"] } else { &["session-id", "x-client-request-id"] };
            headers.extend(names.iter().map(|&name| (name, id.clone())));
        } else if model.flag("supportsExplicitPromptCacheMode") == Some(true) {
            // With no breakpoints, explicit mode writes no cache.
            body["prompt_cache_options"] = json!({ "mode": "explicit" });
        }
        if let Some(tokens) = prompt.max_tokens
            && model.flag("supportsMaxOutputTokens") != Some(false)
        {
            body["max_output_tokens"] = json!(tokens.max(MIN_OUTPUT_TOKENS));
        }
        if !prompt.tools.is_empty() {
            body["tools"] = prompt.tools.iter().map(|tool| declare(model, tool)).collect();
            if prompt.forbids_calls {
                body["tool_choice"] = json!("none");
            }
        }
        if level != ThinkingLevel::Off {
            let mut effort = model.effort(level).unwrap_or(level.name());
            if model.flag("supportsMidConvoEffort") == Some(true) {
                // The request's own effort is part of what is cached, so it stays the same and an item overrides it.
                effort_item = Some(json!({ "type": "configuration_update", "reasoning": { "effort": effort } }));
                effort = "medium";
            }
            body["reasoning"] = json!({ "effort": effort, "summary": "auto" });
            body["include"] = json!(["reasoning.encrypted_content"]);
        } else if model.reasoning {
            body["reasoning"] = json!({ "effort": model.effort(level).unwrap_or("none") });
        }
        body["input"] = input(model, prompt, effort_item).into();
        HttpRequest { path: "/responses".into(), headers, body }
    }

    fn decode(&self, event: &Event, reply: &mut Reply) -> Result<ControlFlow<()>> {
        let fields = &event.fields;
        let kind = event.kind();
        if kind == "error" || event.has_error() {
            return Err(event.error());
        }
        let index = fields.get("output_index");
        let call = Label { index, ..Label::default() };
        match kind.strip_prefix("response.").unwrap_or_default() {
            "output_item.added" => start_item(index, &fields.get("item").object(), reply)?,
            "output_text.delta" => reply.say(fields.get("delta"))?,
            "reasoning_summary_text.delta" | "reasoning_text.delta" => reply.think(fields.get("delta")),
            "reasoning_summary_part.done" => reply.draft.think("\n\n"),
            "function_call_arguments.delta" => reply.add_to_call(call, fields.get("delta")),
            "function_call_arguments.done" => reply.set_call(call, fields.get("arguments")),
            "refusal.done" => reply.refuse(fields.get("refusal")),
            "output_item.done" => end_item(index, fields.get("item"), reply)?,
            status @ ("completed" | "incomplete" | "failed") => {
                end_response(status, &fields.get("response").object(), reply)?;
                return Ok(ControlFlow::Break(()));
            }
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn may_hold_text(&self, event_name: &str) -> bool {
        event_name == UNNAMED || event_name.starts_with("response.output_")
    }
}

/// `effort_item` goes before each of the model's turns, the coming one included.
fn input(model: &Model, prompt: &Prompt, effort_item: Option<Value>) -> Vec<Value> {
    let as_developer = model.reasoning && model.flag("supportsDeveloperRole") != Some(false);
    let mut items =
        vec![json!({ "role": if as_developer { "developer" } else { "system" }, "content": prompt.system })];
    let text = |text: &str| json!({ "type": "input_text", "text": text });
    let image = |mime_type: &str, data: &str| json!({ "type": "input_image", "detail": "auto", "image_url": data_url(mime_type, data) });
    let result = |result: &ToolResult| json!({ "type": "function_call_output", "call_id": result.call_id, "output": result.text });
    for message in &prompt.messages {
        match message.as_ref() {
            Message::User(message) => items.push(json!({ "role": "user", "content": parts(message, text, image) })),
            Message::Assistant(turn) => {
                items.extend(effort_item.clone());
                items.extend(turn.blocks().iter().filter_map(|block| replayed(block, turn)));
            }
            Message::Results(results) => items.extend(results.iter().map(result)),
        }
    }
    items.extend(effort_item);
    items
}

/// A text's signature is its item's id and phase, and a call's is its item's id. Thinking goes back as its whole item.
fn replayed(Block { content, signature }: &Block, turn: &ModelTurn) -> Option<Value> {
    let (id, phase) = signature.split_once(' ').unwrap_or((signature, ""));
    let mut item = match content {
        BlockContent::Text(text) => {
            let content = json!([{ "type": "output_text", "text": text, "annotations": [] }]);
            json!({ "type": "message", "role": "assistant", "content": content, "status": "completed" })
        }
        BlockContent::Call(place) => {
            let call = turn.calls.get(*place)?;
            let arguments = Value::from(call.fields()).to_string();
            json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments, "status": "completed" })
        }
        BlockContent::Opaque(item) => return item.is_object().then(|| item.clone()),
        BlockContent::Thinking(_) => return None,
    };
    // The API refuses a call's id of any other form.
    if !id.is_empty() && (content.is_text() || id.starts_with("fc_")) {
        item["id"] = id.into();
    }
    if !phase.is_empty() {
        item["phase"] = phase.into();
    }
    Some(item)
}

fn declare(model: &Model, tool: &Tool) -> Value {
    let mut declared = json!({ "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters });
    if model.flag("supportsStrictMode") == Some(true) {
        declared["strict"] = json!(false);
    }
    declared
}

fn call_label<'a>(index: Json<'a>, item: &Object<'a>) -> Label<'a> {
    Label { index, id: item.get("call_id"), name: item.get("name") }
}

fn start_item(index: Json, item: &Object, reply: &mut Reply) -> Result<()> {
    match &*item.get("type").text() {
        "message" => reply.start_block()?,
        "reasoning" => reply.draft.think(""),
        "function_call" => {
            reply.add_to_call(call_label(index, item), item.get("arguments"));
            reply.sign(BlockContent::is_call, &item.get("id").text());
        }
        _ => {}
    }
    Ok(())
}

/// A finished item repeats its deltas, and some servers send nothing else.
fn end_item(index: Json, whole_item: Json, reply: &mut Reply) -> Result<()> {
    let item = &whole_item.object();
    match &*item.get("type").text() {
        "message" => {
            let mut whole = String::new();
            for part in item.get("content").items().map(Json::object) {
                whole.push_str(&part.get("text").text());
                reply.refuse(part.get("refusal"));
            }
            reply.end_block(&whole)?;
            if whole.is_empty() {
                reply.record_text();
            }
            reply.sign(BlockContent::is_text, &format!("{} {}", item.get("id").text(), item.get("phase").text()));
            reply.close_block();
        }
        "reasoning" => reply.keep(serde_json::from_str(whole_item.as_written()).unwrap_or_default()),
        "function_call" => {
            reply.set_call(call_label(index, item), item.get("arguments"));
            // Calls that stream side by side got their ids when they started.
            if let Some(block) = reply.latest(BlockContent::is_call).filter(|block| block.signature.is_empty()) {
                block.signature = item.get("id").text().into();
            }
        }
        _ => {}
    }
    Ok(())
}

/// `named_status` is the one in the event's name.
fn end_response(named_status: &str, response: &Object, reply: &mut Reply) -> Result<()> {
    reply.draft.usage = usage::openai(&response.get("usage").object(), "input_tokens", "output_tokens");
    let status = response.get("status").text();
    if named_status == "failed" || matches!(&*status, "failed" | "cancelled") {
        return Err(failure(response));
    }
    if !reply.has_output() {
        for item in response.get("output").items() {
            end_item(Json::default(), item, reply)?;
        }
    }
    if named_status == "incomplete" || status == "incomplete" {
        reply.end(Ok(StopReason::Length));
        reply.stop(&response.get("incomplete_details").object().get("reason").text());
    } else {
        reply.end(Ok(StopReason::Stop));
    }
    Ok(())
}

fn failure(response: &Object) -> Failure {
    let stated = [response.get("error"), response.get("incomplete_details")].into_iter().find(|why| why.is_set());
    stream_error(stated.unwrap_or_default().as_written())
}

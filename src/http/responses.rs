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
use crate::base::message::Tool;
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
        let mut input = input(model, prompt);
        let mut body = json!({ "model": model.id, "stream": true, "store": false });
        if model.flag("supportsExplicitPromptCacheMode") == Some(true) && !prompt.writes_cache {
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
            if prompt.must_answer {
                body["tool_choice"] = json!("none");
            }
        }
        if level != ThinkingLevel::Off {
            let mut effort = model.effort(level).unwrap_or(level.name());
            if model.flag("supportsMidConvoEffort") == Some(true) {
                // The request's own effort is part of what is cached, so it stays the same and an item overrides it.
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
            "function_call_arguments.delta" => reply.calls().append(call, fields.get("delta")),
            "function_call_arguments.done" => reply.calls().replace(call, fields.get("arguments")),
            "refusal.done" => reply.refuse(fields.get("refusal")),
            "output_item.done" => end_item(index, &fields.get("item").object(), reply)?,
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

fn input(model: &Model, prompt: &Prompt) -> Vec<Value> {
    let as_developer = model.reasoning && model.flag("supportsDeveloperRole") != Some(false);
    let role = if as_developer { "developer" } else { "system" };
    let content = parts(
        prompt,
        |text| json!({ "type": "input_text", "text": text }),
        |mime_type, data| json!({ "type": "input_image", "detail": "auto", "image_url": data_url(mime_type, data) }),
    );
    vec![json!({ "role": role, "content": prompt.system }), json!({ "role": "user", "content": content })]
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
        "function_call" => reply.calls().append(call_label(index, item), item.get("arguments")),
        _ => {}
    }
    Ok(())
}

/// A finished item repeats its deltas, and some servers send nothing else.
fn end_item(index: Json, item: &Object, reply: &mut Reply) -> Result<()> {
    match &*item.get("type").text() {
        "message" => {
            let mut whole = String::new();
            for part in item.get("content").items().map(Json::object) {
                whole.push_str(&part.get("text").text());
                reply.refuse(part.get("refusal"));
            }
            reply.end_block(&whole)?;
        }
        "function_call" => reply.calls().replace(call_label(index, item), item.get("arguments")),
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
            end_item(Json::default(), &item.object(), reply)?;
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

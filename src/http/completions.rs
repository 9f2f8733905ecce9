//! OpenAI's Chat Completions API, which most other servers also speak.

use std::ops::ControlFlow;

use serde_json::{Map, Value, json};

use super::calls::Label;
use super::content::{bearer, cache_message, cache_up_to, data_url, only_text, parts, text_part};
use super::json::Object;
use super::reply::Reply;
use super::usage;
use super::wire::{Event, HttpRequest, Wire};
use crate::ask::Target;
use crate::ask::transport::Prompt;
use crate::base::failure::Result;
use crate::base::message::{Block, BlockContent, Message, ModelTurn, Tool, ToolCall, ToolResult};
use crate::base::model::{Model, ThinkingLevel};

/// Some servers send the same thinking under two of these names.
const THINKING_FIELDS: [&str; 3] = ["reasoning_content", "reasoning", "reasoning_text"];

pub struct Completions;

impl Wire for Completions {
    fn flags(&self) -> &'static [&'static str] {
        &[
            "cacheControlFormat",
            "maxTokensField",
            "requiresReasoningContentOnAssistantMessages",
            "sendSessionAffinityHeaders",
            "supportsDeveloperRole",
            "supportsFinishReason",
            "supportsReasoningEffort",
            "supportsStore",
            "supportsStrictMode",
            "supportsUsageInStreaming",
            "thinkingFormat",
        ]
    }

    fn matches_pi(&self, target: &Target) -> bool {
        matches!(thinking_format(&target.model), "openai" | "openrouter" | "deepseek")
    }

    fn request(&self, target: &Target, prompt: &Prompt) -> HttpRequest {
        let model = &target.model;
        let is_deepseek = model.provider == "deepseek";
        let mut body = json!({ "model": model.id, "messages": messages(model, prompt), "stream": true });
        if model.flag("supportsUsageInStreaming") != Some(false) {
            body["stream_options"] = json!({ "include_usage": true });
        }
        if model.flag("supportsStore").unwrap_or(!is_deepseek) {
            body["store"] = json!(false);
        }
        if let Some(tokens) = prompt.max_tokens {
            let has_old_name = model.choice("maxTokensField").map_or(is_deepseek, |field| field == "max_tokens");
            let field = if has_old_name { "max_tokens" } else { "max_completion_tokens" };
            body[field] = json!(tokens);
        }
        if let Some(id) = prompt.session_id.as_ref().filter(|_| model.base_url.contains("api.openai.com")) {
            body["prompt_cache_key"] = json!(id);
        }
        if !prompt.tools.is_empty() {
            body["tools"] = tools(model, prompt);
            if prompt.forbids_calls {
                body["tool_choice"] = json!("none");
            }
        }
        if model.reasoning {
            add_thinking(&mut body, model, target.level());
        }
        HttpRequest { path: "/chat/completions".into(), headers: headers(target, prompt), body }
    }

    fn decode(&self, event: &Event, reply: &mut Reply) -> Result<ControlFlow<()>> {
        if event.has_error() {
            return Err(event.error());
        }
        let choice = event.fields.get("choices").first_object();
        // Kimi puts the usage inside the choice.
        if let Some(counts) = [event.fields.get("usage"), choice.get("usage")].into_iter().find(|usage| usage.is_set())
        {
            count(&counts.object(), reply);
        }
        add_delta(&choice.get("delta").object(), reply)?;
        reply.stop(&choice.get("finish_reason").text());
        Ok(ControlFlow::Continue(()))
    }

    fn states_its_ending(&self, target: &Target) -> bool {
        target.model.flag("supportsFinishReason") != Some(false)
    }
}

fn thinking_format(model: &Model) -> &str {
    match (model.choice("thinkingFormat"), model.provider.as_str()) {
        (Some(format), _) => format,
        (None, vendor @ ("deepseek" | "openrouter")) => vendor,
        (None, _) => "openai",
    }
}

/// Most servers cache unasked. Claude behind a gateway must be asked, in Anthropic's way.
fn asks_for_cache(model: &Model, prompt: &Prompt) -> bool {
    let is_claude_on_openrouter = model.provider == "openrouter" && model.id.starts_with("anthropic/");
    let must_ask = model.choice("cacheControlFormat").map_or(is_claude_on_openrouter, |format| format == "anthropic");
    prompt.session_id.is_some() && must_ask
}

fn messages(model: &Model, prompt: &Prompt) -> Value {
    let as_developer = model.reasoning && model.flag("supportsDeveloperRole").unwrap_or(model.provider == "openai");
    let role = if as_developer { "developer" } else { "system" };
    let mut messages = vec![json!({ "role": role, "content": prompt.system })];
    let image =
        |mime_type: &str, data: &str| json!({ "type": "image_url", "image_url": { "url": data_url(mime_type, data) } });
    let result =
        |result: &ToolResult| json!({ "role": "tool", "content": result.text, "tool_call_id": result.call_id });
    for message in &prompt.messages {
        match message.as_ref() {
            Message::User(message) => {
                let content = only_text(message).map_or_else(|| parts(message, text_part, image).into(), Value::from);
                messages.push(json!({ "role": "user", "content": content }));
            }
            Message::Assistant(turn) => messages.push(replayed(turn, model)),
            Message::Results(results) => messages.extend(results.iter().map(result)),
        }
    }
    if asks_for_cache(model, prompt) {
        // Gateways take the mark only on text.
        let is_text = |part: &Value| part["type"] == "text";
        cache_message(messages.first_mut(), is_text);
        cache_message(messages.last_mut(), is_text);
    }
    messages.into()
}

fn replayed(turn: &ModelTurn, model: &Model) -> Value {
    let (mut text, mut thinking, mut field, mut details) = (String::new(), String::new(), "", Vec::new());
    for Block { content, signature } in turn.blocks() {
        match content {
            BlockContent::Text(piece) => text.push_str(piece),
            BlockContent::Thinking(piece) => {
                thinking.push_str(piece);
                field = signature;
            }
            BlockContent::Opaque(detail) => details.push(detail.clone()),
            BlockContent::Call(_) => {}
        }
    }
    let mut message = json!({ "role": "assistant", "content": Some(&text).filter(|text| !text.trim().is_empty()) });
    if !details.is_empty() {
        message["reasoning_details"] = details.into();
    } else if !thinking.trim().is_empty() {
        message[field] = thinking.into();
    }
    let needs_reasoning =
        model.flag("requiresReasoningContentOnAssistantMessages").unwrap_or(model.provider == "deepseek");
    if needs_reasoning && model.reasoning && message["reasoning_content"].is_null() {
        message["reasoning_content"] = "".into();
    }
    if !turn.calls.is_empty() {
        let call = |call: &ToolCall| {
            let function = json!({ "name": call.name, "arguments": Value::from(call.fields()).to_string() });
            json!({ "id": call.id, "type": "function", "function": function })
        };
        message["tool_calls"] = turn.calls.iter().map(call).collect();
    }
    message
}

fn headers(target: &Target, prompt: &Prompt) -> Vec<(&'static str, String)> {
    let mut headers = bearer(target);
    let names: &[&str] = match (target.model.flag("sendSessionAffinityHeaders"), target.model.provider.as_str()) {
        (None | Some(true), "openrouter") => &["x-session-id"],
        (Some(true), _) => &["session_id", "x-client-request-id", "x-session-affinity"],
        _ => &[],
    };
    headers.extend(names.iter().filter_map(|&name| Some((name, prompt.session_id.clone()?))));
    headers
}

fn tools(model: &Model, prompt: &Prompt) -> Value {
    let declare = |tool: &Tool| {
        let mut function = json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
        if model.flag("supportsStrictMode") == Some(true) {
            function["strict"] = json!(false);
        }
        json!({ "type": "function", "function": function })
    };
    let mut tools: Vec<Value> = prompt.tools.iter().map(declare).collect();
    if asks_for_cache(model, prompt) {
        cache_up_to(tools.last_mut());
    }
    tools.into()
}

fn add_thinking(body: &mut Value, model: &Model, level: ThinkingLevel) {
    let thinks = level != ThinkingLevel::Off;
    let effort = model.effort(level).or(thinks.then(|| level.name()));
    match thinking_format(model) {
        "openrouter" => {
            body["reasoning"] = json!({ "effort": effort.unwrap_or("none") });
            return;
        }
        "deepseek" if !thinks => {
            body["thinking"] = json!({ "type": "disabled" });
            return;
        }
        "deepseek" => body["thinking"] = json!({ "type": "enabled" }),
        _ => {}
    }
    if let Some(effort) = effort
        && model.flag("supportsReasoningEffort") != Some(false)
    {
        body["reasoning_effort"] = json!(effort);
    }
}

fn add_delta(delta: &Object, reply: &mut Reply) -> Result<()> {
    if let Some(field) = THINKING_FIELDS.iter().find(|field| delta.get(field).is_string() && delta.get(field).is_set())
    {
        reply.think(delta.get(field));
        reply.sign(BlockContent::is_thinking, field);
    }
    for detail in delta.get("reasoning_details").items() {
        add_reasoning_detail(serde_json::from_str(detail.as_written()).unwrap_or_default(), reply);
    }
    reply.say(delta.get("content"))?;
    reply.refuse(delta.get("refusal"));
    for call in delta.get("tool_calls").items() {
        let call = call.object();
        let function = call.get("function").object();
        let label = Label { index: call.get("index"), id: call.get("id"), name: function.get("name") };
        reply.add_to_call(label, function.get("arguments"));
    }
    Ok(())
}

/// OpenRouter streams signed reasoning in pieces, and wants each block of it back whole.
fn add_reasoning_detail(detail: Map<String, Value>, reply: &mut Reply) {
    let field = match detail.get("type").and_then(Value::as_str) {
        Some("reasoning.text") => "text",
        Some("reasoning.summary") => "summary",
        Some(_) => return reply.keep(detail.into()),
        None => return,
    };
    let continues = |last: &Map<String, Value>| {
        last.get("type") == detail.get("type") && last.get("index").zip(detail.get("index")).is_none_or(|(a, b)| a == b)
    };
    match reply.latest(BlockContent::is_opaque).map(|block| &mut block.content) {
        Some(BlockContent::Opaque(Value::Object(last))) if continues(last) => {
            for (name, value) in detail {
                match (last.entry(&name).or_insert(Value::Null), value) {
                    (Value::String(text), Value::String(more)) if name == field || text.is_empty() => {
                        text.push_str(&more)
                    }
                    (missing @ Value::Null, value) => *missing = value,
                    _ => {}
                }
            }
        }
        _ => reply.keep(detail.into()),
    }
}

fn count(counts: &Object, reply: &mut Reply) {
    reply.draft.usage = usage::openai(counts, "prompt_tokens", "completion_tokens");
    reply.draft.usage.cost = usage::billed(reply.target, counts).unwrap_or(0.);
}

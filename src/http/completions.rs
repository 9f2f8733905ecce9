//! OpenAI's Chat Completions API, which most other servers also speak.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::calls::Label;
use super::content::{bearer, cache_up_to, data_url, only_text, parts, text_part};
use super::json::Object;
use super::reply::Reply;
use super::usage;
use super::wire::{Event, HttpRequest, Wire};
use crate::ask::Target;
use crate::ask::transport::Prompt;
use crate::base::failure::Result;
use crate::base::message::Tool;
use crate::base::model::{Model, ThinkingLevel};

/// Some servers send the same thinking under two of these names.
const THINKING_FIELDS: [&str; 3] = ["reasoning_content", "reasoning", "reasoning_text"];

pub struct Completions;

impl Wire for Completions {
    fn flags(&self) -> &'static [&'static str] {
        &[
            "cacheControlFormat",
            "maxTokensField",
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
        if !prompt.tools.is_empty() {
            body["tools"] = tools(model, prompt);
            if prompt.must_answer {
                body["tool_choice"] = json!("none");
            }
        }
        if model.reasoning {
            add_thinking(&mut body, model, target.level());
        }
        HttpRequest { path: "/chat/completions".into(), headers: bearer(target), body }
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
    prompt.writes_cache && must_ask
}

fn messages(model: &Model, prompt: &Prompt) -> Value {
    let as_developer = model.reasoning && model.flag("supportsDeveloperRole").unwrap_or(model.provider == "openai");
    let role = if as_developer { "developer" } else { "system" };
    let mut parts = parts(
        prompt,
        text_part,
        |mime_type, data| json!({ "type": "image_url", "image_url": { "url": data_url(mime_type, data) } }),
    );
    if asks_for_cache(model, prompt) {
        let mut system = text_part(&prompt.system);
        cache_up_to(Some(&mut system));
        // Gateways take the mark only on text.
        cache_up_to(parts.iter_mut().rfind(|part| part["type"] == "text"));
        return json!([{ "role": role, "content": [system] }, { "role": "user", "content": parts }]);
    }
    let content = only_text(prompt).map_or(Value::from(parts), Value::from);
    json!([{ "role": role, "content": prompt.system }, { "role": "user", "content": content }])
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
    let mut thoughts = THINKING_FIELDS.iter().map(|field| delta.get(field));
    if let Some(thinking) = thoughts.find(|thinking| thinking.is_string() && thinking.is_set()) {
        reply.think(thinking);
    }
    reply.say(delta.get("content"))?;
    reply.refuse(delta.get("refusal"));
    for call in delta.get("tool_calls").items() {
        let call = call.object();
        let function = call.get("function").object();
        let label = Label { index: call.get("index"), id: call.get("id"), name: function.get("name") };
        reply.calls().append(label, function.get("arguments"));
    }
    Ok(())
}

fn count(counts: &Object, reply: &mut Reply) {
    reply.draft.usage = usage::openai(counts, "prompt_tokens", "completion_tokens");
    reply.draft.usage.cost = usage::billed(reply.target, counts).unwrap_or(0.);
}

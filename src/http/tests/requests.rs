//! What each protocol sends for tools, several parts and a cache write.

use serde_json::{Value, json};

use super::{ANTHROPIC, COMPLETIONS, GEMINI, RESPONSES, target};
use crate::ask::transport::Prompt;
use crate::base::message::{Message, Part, Tool};
use crate::http::{request, wire};

fn body(api: &str, model: Value, prompt: &Prompt) -> Value {
    wire::for_api(api).unwrap().request(&target(model), prompt).body
}

fn plain() -> Prompt {
    Prompt {
        system: "rules".into(),
        messages: vec![Message::User(vec![Part::text("why?")]).into()],
        ..Prompt::default()
    }
}

fn with_tool() -> Prompt {
    Prompt { tools: vec![Tool { name: "open", description: "Opens", parameters: schema() }], ..plain() }
}

fn with_image() -> Prompt {
    let image = Part::Image { mime_type: "image/png".into(), data: "AAAA".into() };
    Prompt {
        messages: vec![Message::User(vec![Part::text("one"), Part::text(" \n"), Part::text("two"), image]).into()],
        ..plain()
    }
}

fn schema() -> Value {
    json!({ "type": "object", "properties": { "ref": { "type": "string" } }, "required": ["ref"] })
}

/// The JSON pointers of the objects that are marked for the cache.
fn marked(value: &Value, path: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) if fields.contains_key("cache_control") => return vec![path.into()],
        Value::Object(fields) => fields.iter().map(|(name, child)| (name.clone(), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(name, child)| marked(child, &format!("{path}/{name}"))).collect()
}

#[test]
fn forbidding_calls_adds_a_tool_choice_and_changes_nothing_else() {
    let function = json!({ "name": "open", "description": "Opens", "parameters": schema() });
    for (api, tool, choice_field, choice) in [
        (
            ANTHROPIC,
            json!({ "name": "open", "description": "Opens", "input_schema": schema(), "eager_input_streaming": true }),
            "tool_choice",
            json!({ "type": "none" }),
        ),
        (COMPLETIONS, json!({ "type": "function", "function": function }), "tool_choice", json!("none")),
        (
            RESPONSES,
            json!({ "type": "function", "name": "open", "description": "Opens", "parameters": schema() }),
            "tool_choice",
            json!("none"),
        ),
        (
            GEMINI,
            json!({ "functionDeclarations": [{ "name": "open", "description": "Opens", "parametersJsonSchema": schema() }] }),
            "toolConfig",
            json!({ "functionCallingConfig": { "mode": "NONE" } }),
        ),
    ] {
        let mut expected = body(api, json!({}), &plain());
        assert_eq!(body(api, json!({}), &Prompt { forbids_calls: true, ..plain() }), expected, "{api} without tools");
        expected["tools"] = json!([tool]);
        assert_eq!(body(api, json!({}), &with_tool()), expected, "{api}");
        expected[choice_field] = choice;
        assert_eq!(body(api, json!({}), &Prompt { forbids_calls: true, ..with_tool() }), expected, "{api}");
    }
}

#[test]
fn a_declaration_follows_the_models_flags() {
    for (api, flag, value, pointer, expected) in [
        (COMPLETIONS, "supportsStrictMode", true, "/tools/0/function/strict", Some(&json!(false))),
        (RESPONSES, "supportsStrictMode", true, "/tools/0/strict", Some(&json!(false))),
        (ANTHROPIC, "supportsEagerToolInputStreaming", false, "/tools/0/eager_input_streaming", None),
    ] {
        assert_eq!(body(api, json!({ "compat": { flag: value } }), &with_tool()).pointer(pointer), expected, "{api}");
    }
}

#[test]
fn text_and_images_go_in_one_message_without_blank_parts() {
    let url = "data:image/png;base64,AAAA";
    let typed = |kind, image| json!([{ "type": kind, "text": "one" }, { "type": kind, "text": "two" }, image]);
    let source = json!({ "type": "base64", "media_type": "image/png", "data": "AAAA" });
    for (api, pointer, expected) in [
        (ANTHROPIC, "/messages/0/content", typed("text", json!({ "type": "image", "source": source }))),
        (
            COMPLETIONS,
            "/messages/1/content",
            typed("text", json!({ "type": "image_url", "image_url": { "url": url } })),
        ),
        (
            RESPONSES,
            "/input/1/content",
            typed("input_text", json!({ "type": "input_image", "detail": "auto", "image_url": url })),
        ),
        (
            GEMINI,
            "/contents/0/parts",
            json!([{ "text": "one" }, { "text": "two" }, { "inlineData": { "mimeType": "image/png", "data": "AAAA" } }]),
        ),
    ] {
        let seeing = body(api, json!({ "input": ["text", "image"] }), &with_image());
        assert_eq!(seeing.pointer(pointer), Some(&expected), "{api}");
    }
}

#[test]
fn a_cache_write_is_asked_for_only_where_it_must_be() {
    let prompt = Prompt { messages: with_image().messages, ..with_tool() };
    let claude_on_openrouter = json!({ "provider": "openrouter", "id": "anthropic/claude" });
    let through_gateway = vec!["/messages/0/content/0", "/messages/1/content/1", "/tools/0"];
    for (api, model, expected) in [
        (ANTHROPIC, json!({}), vec!["/system/0", "/messages/0/content/2", "/tools/0"]),
        (
            ANTHROPIC,
            json!({ "compat": { "supportsCacheControlOnTools": false } }),
            vec!["/system/0", "/messages/0/content/2"],
        ),
        (COMPLETIONS, claude_on_openrouter, through_gateway.clone()),
        (COMPLETIONS, json!({ "compat": { "cacheControlFormat": "anthropic" } }), through_gateway),
        (COMPLETIONS, json!({ "provider": "openrouter" }), vec![]),
        (RESPONSES, json!({}), vec![]),
        (GEMINI, json!({}), vec![]),
    ] {
        assert!(marked(&body(api, model.clone(), &prompt), "").is_empty(), "{api} {model}");
        let writing = body(api, model.clone(), &Prompt { session_id: Some("id".into()), ..prompt.clone() });
        assert_eq!(marked(&writing, ""), expected, "{api} {model}");
    }
    let one_text = body(ANTHROPIC, json!({}), &Prompt { session_id: Some("id".into()), ..plain() });
    assert_eq!(marked(&one_text, ""), ["/system/0", "/messages/0/content/0"]);
}

#[test]
fn a_model_that_caches_unless_told_not_to_is_not_told_when_a_write_is_wanted() {
    let model = json!({ "compat": { "supportsExplicitPromptCacheMode": true } });
    for (writes_cache, expected) in [(false, json!({ "mode": "explicit" })), (true, Value::Null)] {
        assert_eq!(
            body(RESPONSES, model.clone(), &Prompt { session_id: writes_cache.then(|| "id".into()), ..plain() })["prompt_cache_options"],
            expected
        );
    }
}

#[test]
fn a_login_in_the_base_url_becomes_a_header() {
    let target = target(json!({ "baseUrl": "http://me:p%40ss@127.0.0.1:1/v1" }));
    let request = request::build(&target, wire::for_api(COMPLETIONS).unwrap().request(&target, &plain())).unwrap();
    assert_eq!(request.url().as_str(), "http://127.0.0.1:1/v1/chat/completions");
    assert_eq!(request.headers()["authorization"], "Basic bWU6cEBzcw==");
}

//! Models and conversations for the tests.

use serde_json::{Value, json};

use crate::base::model::Model;
use crate::context::{Conversation, Entry};

pub fn model() -> Model {
    model_with(json!({}))
}

/// pi's description of `mock/m1`, with these fields added or replaced.
pub fn model_json(fields: Value) -> Value {
    let mut model =
        json!({ "id": "m1", "provider": "mock", "api": "openai-completions", "baseUrl": "http://127.0.0.1:1/v1" });
    model.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    model
}

pub fn model_with(fields: Value) -> Model {
    serde_json::from_value(model_json(fields)).unwrap()
}

fn message(message: Value) -> Value {
    json!({ "type": "message", "message": message })
}

pub fn user(text: &str) -> Value {
    message(json!({ "role": "user", "content": text }))
}

pub fn assistant(text: &str) -> Value {
    message(json!({ "role": "assistant", "content": [{ "type": "text", "text": text }] }))
}

/// A call and its result.
pub fn tool(name: &str, arguments: Value, output: &str) -> [Value; 2] {
    let call = json!({ "type": "toolCall", "id": "call", "name": name, "arguments": arguments });
    [
        message(json!({ "role": "assistant", "content": [call] })),
        message(json!({ "role": "toolResult", "toolCallId": "call", "toolName": name, "content": output })),
    ]
}

/// A reply that thinks first.
pub fn thoughtful(thinking: &str, text: &str) -> Value {
    let content = json!([{ "type": "thinking", "thinking": thinking }, { "type": "text", "text": text }]);
    message(json!({ "role": "assistant", "content": content }))
}

/// A `!` run that worked.
pub fn shell(command: &str, output: &str) -> Value {
    message(json!({ "role": "bashExecution", "command": command, "output": output, "exitCode": 0 }))
}

/// `entry` with these fields of its message added or replaced.
pub fn with_message(mut entry: Value, fields: Value) -> Value {
    entry["message"].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    entry
}

pub fn compaction(summary: &str, first_kept: &str) -> Value {
    json!({ "type": "compaction", "summary": summary, "firstKeptEntryId": first_kept })
}

/// Without a replacement, the target is removed.
pub fn context_edit(target: &str, replacement: Option<&str>) -> Value {
    let replacement = replacement.map(|content| json!({ "content": content }));
    json!({ "type": "context_edit", "targetId": target, "replacement": replacement })
}

/// The entries get the ids `e0`, `e1` and so on.
pub fn conversation(entries: impl IntoIterator<Item = Value>) -> Conversation {
    grown(&Conversation::default(), entries)
}

/// A clone of `conversation` with more entries, whose ids count on.
pub fn grown(conversation: &Conversation, entries: impl IntoIterator<Item = Value>) -> Conversation {
    let mut conversation = conversation.clone();
    for mut entry in entries {
        entry["id"] = json!(format!("e{}", conversation.entry_count()));
        conversation.push(Entry::read(&&entry));
    }
    conversation
}

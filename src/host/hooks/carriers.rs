//! The messages and the request body in which our texts are shown to other extensions' hooks. None is ever sent.
//!
//! Each text is shown once, in the role that it would have in a main request. A redactor that counts what it finds
//! then counts no more than it would there.

use std::collections::HashMap;
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::base::message::Part;
use crate::base::model::Model;
use crate::lookup::guard::AgentCall;

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// With the images that go with the text.
    User(Vec<Part>),
    Assistant,
    Result(AgentCall),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Carried {
    pub role: Role,
    /// None once a hook has removed it.
    pub text: Option<String>,
}

impl Carried {
    pub fn new(role: Role, text: &str) -> Self {
        Self { role, text: Some(text.into()) }
    }

    pub fn from_user(text: &str) -> Self {
        Self::new(Role::User(Vec::new()), text)
    }
}

/// Hooks merge, move, cut and add to what they are given, so each text carries its number with it.
pub struct Marks {
    start: String,
    end: String,
}

impl Marks {
    pub fn new() -> Self {
        // Short and of letters only, so that no redactor takes a mark for a secret.
        let word: String = std::iter::repeat_with(fastrand::lowercase).take(6).collect();
        Self { start: format!("{word} text "), end: format!("\n{word} end") }
    }

    pub fn around(&self, number: usize, text: &str) -> String {
        format!("{}{}\n{text}{}", self.start, in_letters(number), self.end)
    }

    pub fn are_in(&self, message: &Value) -> bool {
        strings_in(message).into_iter().any(|text| text.starts_with(&self.start))
    }

    /// Gives a function for the text of each number. One whose end was cut off is what is left of it.
    pub fn find_in<'a>(&self, strings: impl IntoIterator<Item = &'a str>) -> impl Fn(usize) -> Option<&'a str> {
        let pieces = strings.into_iter().flat_map(|string| string.split(&self.start).skip(1));
        let numbered = |piece: &'a str| {
            let (number, rest) = piece.split_once('\n')?;
            Some((number.trim(), rest.split(&self.end).next()?))
        };
        let found: HashMap<&str, &str> = pieces.filter_map(numbered).collect();
        move |number| found.get(in_letters(number).as_str()).copied()
    }
}

fn in_letters(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}

pub fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}

/// pi's messages for one text, which the last of them holds. A result follows its call.
pub fn messages(role: &Role, text: &str) -> Vec<Value> {
    let timestamp = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as f64;
    // An extension that follows a real provider's replies has no business with these.
    let assistant = |part: Value, stop_reason: &str| {
        let cost = json!({ "input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0 });
        let usage = json!({ "input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 0, "cost": cost });
        json!({
            "role": "assistant", "content": [part], "api": "btw", "provider": "btw", "model": "btw",
            "usage": usage, "stopReason": stop_reason, "timestamp": timestamp,
        })
    };
    match role {
        Role::User(images) => {
            let content = [&[Part::text(text)], images.as_slice()].concat();
            vec![json!({ "role": "user", "content": content, "timestamp": timestamp })]
        }
        Role::Assistant => vec![assistant(text_part(text), "stop")],
        Role::Result(AgentCall { tool_name, tool_call_id, input }) => vec![
            assistant(
                json!({ "type": "toolCall", "id": tool_call_id, "name": tool_name, "arguments": input }),
                "toolUse",
            ),
            json!({
                "role": "toolResult", "toolCallId": tool_call_id, "toolName": tool_name, "content": [text_part(text)],
                "isError": false, "timestamp": timestamp,
            }),
        ],
    }
}

/// A request's body in the model's protocol. pi cannot be asked to build it, because an extension's provider may
/// send what it is given without showing any hook.
pub fn body<'a>(model: &Model, system: &str, texts: impl Iterator<Item = (&'a Role, String)>) -> Value {
    let id = &model.id;
    let turns = |turn: fn(&Role, String) -> Vec<Value>| texts.flat_map(move |(role, text)| turn(role, text));
    let mut body = json!({ "model": id, "stream": true });
    let (field, turns): (&str, Vec<Value>) = match model.api.as_str() {
        api if api.starts_with("google") => {
            body = json!({ "model": id, "config": { "systemInstruction": system } });
            ("contents", turns(google).collect())
        }
        api if api.starts_with("bedrock") => {
            body = json!({ "modelId": id, "system": [{ "text": system }] });
            ("messages", turns(bedrock).collect())
        }
        "anthropic-messages" => {
            body["system"] = json!([text_part(system)]);
            ("messages", turns(anthropic).collect())
        }
        api if api.ends_with("responses") => ("input", system_message(system).chain(turns(responses)).collect()),
        _ => ("messages", system_message(system).chain(turns(completions)).collect()),
    };
    body[field] = turns.into();
    body
}

fn system_message(system: &str) -> impl Iterator<Item = Value> {
    std::iter::once(json!({ "role": "system", "content": system }))
}

fn text_part(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn google(role: &Role, text: String) -> Vec<Value> {
    match role {
        Role::User(_) => vec![json!({ "role": "user", "parts": [{ "text": text }] })],
        Role::Assistant => vec![json!({ "role": "model", "parts": [{ "text": text }] })],
        Role::Result(AgentCall { tool_name: name, input, .. }) => vec![
            json!({ "role": "model", "parts": [{ "functionCall": { "name": name, "args": input } }] }),
            json!({ "role": "user", "parts": [{ "functionResponse": { "name": name, "response": { "output": text } } }] }),
        ],
    }
}

fn bedrock(role: &Role, text: String) -> Vec<Value> {
    match role {
        Role::User(_) => vec![json!({ "role": "user", "content": [{ "text": text }] })],
        Role::Assistant => vec![json!({ "role": "assistant", "content": [{ "text": text }] })],
        Role::Result(AgentCall { tool_name: name, tool_call_id: id, input }) => {
            let result = json!({ "toolUseId": id, "content": [{ "text": text }], "status": "success" });
            vec![
                json!({ "role": "assistant", "content": [{ "toolUse": { "toolUseId": id, "name": name, "input": input } }] }),
                json!({ "role": "user", "content": [{ "toolResult": result }] }),
            ]
        }
    }
}

fn anthropic(role: &Role, text: String) -> Vec<Value> {
    match role {
        Role::User(_) => vec![json!({ "role": "user", "content": [text_part(&text)] })],
        Role::Assistant => vec![json!({ "role": "assistant", "content": [text_part(&text)] })],
        Role::Result(AgentCall { tool_name: name, tool_call_id: id, input }) => {
            let result = json!({ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": false });
            vec![
                json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": id, "name": name, "input": input }] }),
                json!({ "role": "user", "content": [result] }),
            ]
        }
    }
}

fn responses(role: &Role, text: String) -> Vec<Value> {
    match role {
        Role::User(_) => vec![json!({ "role": "user", "content": [{ "type": "input_text", "text": text }] })],
        Role::Assistant => {
            vec![
                json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] }),
            ]
        }
        Role::Result(AgentCall { tool_name: name, tool_call_id: id, input }) => vec![
            json!({ "type": "function_call", "call_id": id, "name": name, "arguments": input.to_string() }),
            json!({ "type": "function_call_output", "call_id": id, "output": text }),
        ],
    }
}

fn completions(role: &Role, text: String) -> Vec<Value> {
    match role {
        Role::User(_) => vec![json!({ "role": "user", "content": [text_part(&text)] })],
        Role::Assistant => vec![json!({ "role": "assistant", "content": text })],
        Role::Result(AgentCall { tool_name: name, tool_call_id: id, input }) => {
            let call =
                json!({ "id": id, "type": "function", "function": { "name": name, "arguments": input.to_string() } });
            vec![
                json!({ "role": "assistant", "content": null, "tool_calls": [call] }),
                json!({ "role": "tool", "tool_call_id": id, "content": text }),
            ]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_found_again_whatever_a_hook_does_around_it() {
        let marks = Marks::new();
        let (first, second) = (marks.around(0, "one\ntwo"), marks.around(11, "three"));
        let cut = &first[..first.len() - "wo".len() - marks.end.len()];
        for (strings, expected) in [
            (vec![second.clone(), first.clone()], [Some("one\ntwo"), Some("three")]),
            (vec![format!("a note\n{first} and\n{second}\nanother")], [Some("one\ntwo"), Some("three")]),
            (vec![format!("{cut}{second}")], [Some("one\nt"), Some("three")]),
            (vec![cut.into()], [Some("one\nt"), None]),
            (vec!["[removed]".into()], [None, None]),
        ] {
            assert_eq!([0, 11].map(marks.find_in(strings.iter().map(String::as_str))), expected, "{strings:?}");
        }
    }
}

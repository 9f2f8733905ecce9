//! What the protocols' requests have in common.

use serde_json::{Value, json};

use crate::ask::Target;
use crate::base::message::Part;

/// The parts of a user's message, each in the form that a protocol gives it. `image` gets a MIME type and base64.
pub fn parts(message: &[Part], text: impl Fn(&str) -> Value, image: impl Fn(&str, &str) -> Value) -> Vec<Value> {
    let convert = |part: &Part| match part {
        // Anthropic and Gemini refuse a blank part.
        Part::Text { text: words } if words.trim().is_empty() => None,
        Part::Text { text: words } => Some(text(words)),
        Part::Image { mime_type, data } => Some(image(mime_type, data)),
    };
    message.iter().filter_map(convert).collect()
}

/// The message, if it can go as a plain string, which every compatible server takes.
pub fn only_text(message: &[Part]) -> Option<&str> {
    match message {
        [Part::Text { text }] => Some(text),
        _ => None,
    }
}

pub fn text_part(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

pub fn data_url(mime_type: &str, data: &str) -> String {
    format!("data:{mime_type};base64,{data}")
}

/// Asks, in Anthropic's way, for the request to be cached as far as the end of `last`.
pub fn cache_up_to(last: Option<&mut Value>) {
    if let Some(last) = last {
        last["cache_control"] = json!({ "type": "ephemeral" });
    }
}

/// The same for the last part of a message that `takes_mark` accepts.
pub fn cache_message(message: Option<&mut Value>, takes_mark: fn(&Value) -> bool) {
    let Some(content) = message.map(|message| &mut message["content"]) else { return };
    if let Some(text) = content.as_str() {
        *content = json!([text_part(text)]);
    }
    cache_up_to(content.as_array_mut().and_then(|parts| parts.iter_mut().rfind(|part| takes_mark(part))));
}

pub fn bearer(target: &Target) -> Vec<(&'static str, String)> {
    Vec::from_iter(target.api_key().map(|key| ("authorization", format!("Bearer {key}"))))
}

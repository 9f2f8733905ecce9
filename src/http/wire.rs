//! What each protocol's file provides: it builds a request and decodes an event, with no I/O.

use std::ops::ControlFlow;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{anthropic, completions, google, responses};
use crate::ask::Target;
use crate::ask::draft::Draft;
use crate::ask::fault::{self, Head};
use crate::ask::transport::Prompt;
use crate::failure::{Code, Failure, Result};
use crate::question::Part;

pub struct HttpRequest {
    /// Follows the base URL.
    pub path: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

pub trait Wire: Sync {
    /// The `compat` flags that `request` and `decode` follow.
    fn flags(&self) -> &'static [&'static str];

    /// Whether `request` sends what pi would, given that every flag is known.
    fn matches_pi(&self, target: &Target) -> bool;

    fn request(&self, target: &Target, prompt: &Prompt) -> HttpRequest;

    /// Breaks at the protocol's last event.
    fn decode(&self, target: &Target, data: &str, draft: &mut Draft) -> Result<ControlFlow<()>>;
}

pub const ALL: [(&str, &dyn Wire); 4] = [
    ("anthropic-messages", &anthropic::Messages),
    ("openai-completions", &completions::Completions),
    ("openai-responses", &responses::Responses),
    ("google-generative-ai", &google::Gemini),
];

pub fn for_api(api: &str) -> Option<&'static dyn Wire> {
    ALL.into_iter().find(|(name, _)| *name == api).map(|(_, wire)| wire)
}

pub fn parse<T: DeserializeOwned>(data: &str) -> Result<T> {
    serde_json::from_str(data).map_err(|error| Failure::new(Code::BadResponse, format!("a malformed event ({error})")))
}

/// An error sent inside a stream that began with status 200.
pub fn stream_error(data: &str) -> Failure {
    fault::diagnose(&Head::default(), data)
}

pub fn bearer(target: &Target) -> Vec<(&'static str, String)> {
    target.api_key().map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
}

pub fn only_text(prompt: &Prompt) -> &str {
    match prompt.message.as_slice() {
        [Part::Text { text }] => text,
        _ => unreachable!("a message has one text"),
    }
}

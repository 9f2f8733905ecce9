//! One file a protocol: build a request, decode an event, no I/O.

mod anthropic;
mod completions;
mod google;
mod responses;

use std::ops::ControlFlow;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::draft::Draft;
use super::fault::{self, Head};
use super::plan::Plan;
use super::request::Request;
use crate::failure::{Code, Failure, Result};

pub struct Call {
    /// Follows the base URL.
    pub path: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

pub trait Wire: Sync {
    /// The `compat` flags that `call` and `decode` follow.
    fn flags(&self) -> &'static [&'static str];

    /// Whether `call` sends what pi would, given that every flag is known.
    fn matches_pi(&self, request: &Request) -> bool;

    fn call(&self, request: &Request, plan: &Plan) -> Call;

    /// Breaks at the protocol's last event.
    fn decode(&self, request: &Request, data: &str, draft: &mut Draft) -> Result<ControlFlow<()>>;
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

fn parse<T: DeserializeOwned>(data: &str) -> Result<T> {
    serde_json::from_str(data).map_err(|error| Failure::new(Code::BadResponse, format!("a malformed event ({error})")))
}

/// An error sent inside a stream that began with status 200.
fn stream_error(data: &str) -> Failure {
    fault::diagnose(&Head::default(), data)
}

fn bearer(request: &Request) -> Vec<(&'static str, String)> {
    request.api_key().map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
}

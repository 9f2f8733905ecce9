//! What each protocol's file provides: it builds a request and decodes an event, with no I/O.

use std::borrow::Cow;
use std::ops::ControlFlow;

use serde_json::Value;

use super::json::Object;
use super::reply::{Reply, reported_error};
use super::{anthropic, completions, google, responses};
use crate::ask::Target;
use crate::ask::transport::Prompt;
use crate::base::failure::{Failure, Result};

/// The name of an event that has no `event:` line.
pub const UNNAMED: &str = "message";

pub trait Wire: Sync {
    /// The `compat` flags that `request` and `decode` follow.
    fn flags(&self) -> &'static [&'static str];

    /// Whether `request` sends what pi would, given that every flag is known.
    fn matches_pi(&self, target: &Target) -> bool;

    fn request(&self, target: &Target, prompt: &Prompt) -> HttpRequest;

    /// Breaks at the protocol's last event.
    fn decode(&self, event: &Event, reply: &mut Reply) -> Result<ControlFlow<()>>;

    /// Whether an answer would have a gap without the event of this name. Any other is skipped if it is malformed.
    fn may_hold_text(&self, event_name: &str) -> bool {
        event_name == UNNAMED
    }

    /// Whether the server says why it stopped. If not, an answer is complete when its stream ends.
    fn states_its_ending(&self, _: &Target) -> bool {
        true
    }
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

pub struct HttpRequest {
    /// Follows the base URL.
    pub path: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

/// A server-sent event whose data is a JSON object.
pub struct Event<'a> {
    pub name: &'a str,
    pub data: &'a str,
    pub fields: Object<'a>,
}

impl Event<'_> {
    /// Servers state it in the data, as the event's name, or both.
    pub fn kind(&self) -> Cow<'_, str> {
        let stated = self.fields.get("type").text();
        if stated.is_empty() { self.name.into() } else { stated }
    }

    pub fn has_error(&self) -> bool {
        self.fields.get("error").is_set()
    }

    pub fn error(&self) -> Failure {
        reported_error(&self.fields, self.data)
    }
}

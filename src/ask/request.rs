//! What goes into a side question, what is reported while it runs, and what comes out.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::order::Order;
use crate::context::choice::{Main, Mode};
use crate::context::{Conversation, Query};
use crate::model::{Headers, Level, Model, Usage};

/// pi's default.
const IDLE_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub model: Model,
    pub question: String,
    #[serde(default)]
    pub auth: Auth,
    #[serde(default)]
    pub thinking_level: Level,
    #[serde(default)]
    pub history: Vec<Turn>,
    pub idle_timeout_ms: Option<u64>,
    /// Present inside pi, where a request can go through pi.
    pub host: Option<Host>,
}

impl Request {
    pub fn base_url(&self) -> &str {
        self.auth.base_url.as_deref().unwrap_or(&self.model.base_url).trim().trim_end_matches('/')
    }

    pub fn api_key(&self) -> Option<&str> {
        self.auth.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty())
    }

    pub fn level(&self) -> Level {
        self.model.clamp(self.thinking_level)
    }

    pub fn idle_timeout(&self) -> Duration {
        match self.idle_timeout_ms {
            Some(0) => Duration::MAX,
            millis => millis.map_or(IDLE_TIMEOUT, Duration::from_millis),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Auth {
    pub api_key: Option<String>,
    pub headers: Headers,
    pub base_url: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub question: String,
    pub answer: String,
}

/// What pi knows about how its own request for this model would be made.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Host {
    /// The provider is in pi's catalogue rather than only in models.json.
    pub built_in: bool,
    /// Something other than the model shapes the request: a login, an extension, a proxy, a setting, an old pi.
    pub customised: bool,
    /// How pi introduces itself.
    pub identity: Headers,
}

/// Where the context comes from.
pub enum Background {
    Given(String),
    Session { conversation: Conversation, query: Box<Query>, mode: Mode, main: Main },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ContextUsed {
    /// Never `auto`.
    pub kind: Mode,
    /// Characters of the conversation that were sent.
    pub chars: usize,
    pub total: usize,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Event {
    /// A request is about to go out.
    Asking {
        model: String,
        context: ContextUsed,
        sent: String,
    },
    /// The next few of the main conversation's messages, which went first.
    Prefix {
        sent: String,
    },
    Warning {
        text: String,
    },
    Thinking,
    Delta {
        text: String,
    },
    Retry {
        seconds: f64,
        reason: String,
    },
    /// The host is to send this through pi.
    #[serde(skip_deserializing)]
    Relay(Order),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StopReason {
    Stop,
    Length,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub text: String,
    pub stop_reason: StopReason,
    pub usage: Usage,
    pub model: String,
    pub context: ContextUsed,
}

//! The model that a question goes to, and how to reach it.

use std::time::Duration;

use reqwest::Url;
use serde::Deserialize;

use crate::base::model::{self, Headers, Model, ThinkingLevel};

/// pi's default.
const IDLE_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase", default)]
pub struct Auth {
    pub api_key: Option<String>,
    #[serde(deserialize_with = "model::headers")]
    #[cfg_attr(test, ts(as = "Option<Headers>", optional))]
    pub headers: Headers,
    pub base_url: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Target {
    pub model: Model,
    pub auth: Auth,
    /// As asked for. [`Self::level`] is the one that is used.
    pub thinking_level: ThinkingLevel,
    /// Zero waits for ever.
    pub idle_timeout_ms: Option<u64>,
    /// How pi introduces itself. Empty outside pi.
    pub identity: Headers,
    /// The credentials are a subscription's.
    pub is_login: bool,
}

impl Target {
    pub fn base_url(&self) -> &str {
        self.auth.base_url.as_deref().unwrap_or(&self.model.base_url).trim().trim_end_matches('/')
    }

    pub fn api_key(&self) -> Option<&str> {
        self.auth.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty())
    }

    pub fn level(&self) -> ThinkingLevel {
        self.model.clamp(self.thinking_level)
    }

    /// It is at an address that no public service has.
    pub fn is_own_server(&self) -> bool {
        let Ok(url) = Url::parse(self.base_url()) else { return false };
        let is_private_name =
            |name: &str| !name.contains('.') || [".local", ".lan", ".internal"].iter().any(|end| name.ends_with(end));
        url.domain().is_none_or(is_private_name)
    }

    /// Whether the provider charges extra for writing a prompt to its cache, and can be asked not to.
    pub fn can_skip_cache_write(&self) -> bool {
        let model = &self.model;
        let has_explicit_mode =
            model.api == "openai-responses" && model.flag("supportsExplicitPromptCacheMode") == Some(true);
        // ChatGPT's login takes no cache options, and finds its cache by the session id alone.
        model.is_claude_like() || has_explicit_mode && !self.is_login
    }

    pub fn idle_timeout(&self) -> Duration {
        match self.idle_timeout_ms {
            None => IDLE_TIMEOUT,
            Some(0) => Duration::MAX,
            Some(millis) => Duration::from_millis(millis),
        }
    }
}

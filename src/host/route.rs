//! Whether Rust is known to send what pi would. This is an allow-list: anything unknown goes through pi.

use reqwest::Url;
use serde::Deserialize;

use super::facts::PiVersion;
use crate::ask::Target;
use crate::base::model::Headers;
use crate::http::is_loopback;
use crate::http::wire::{self, Wire};

/// Providers of pi's catalogue whose requests Rust reproduces, with their hosts.
const VENDORS: [(&str, &str); 5] = [
    ("anthropic", "api.anthropic.com"),
    ("openai", "api.openai.com"),
    ("google", "generativelanguage.googleapis.com"),
    ("openrouter", "openrouter.ai"),
    ("deepseek", "api.deepseek.com"),
];

/// Fields of pi's `Model` that do not reach a text-only request.
const IDLE_FIELDS: [&str; 6] = ["name", "type", "input", "inputLimits", "rank", "label"];

/// `compat` flags that matter only to temperature, or to refinements of tools and caching that a side request does
/// not use.
const IDLE_FLAGS: [&str; 13] = [
    "supportsAdditionalTools",
    "supportsCacheControlOnTools",
    "supportsEagerToolInputStreaming",
    "supportsLongCacheRetention",
    "supportsMessageThreads",
    "supportsMidConvoSystemMessages",
    "supportsMidConvoToolChanges",
    "supportsOpenAIGrammarTools",
    "supportsStrictMode",
    "supportsStrictTools",
    "supportsTemperature",
    "supportsToolSearch",
    "requiresToolsWithToolHistory",
];

const OTHER_FETCH_APIS: [&str; 3] = ["azure-openai-responses", "google-interactions", "mistral-conversations"];

/// Proxies, and what the vendors' SDKs read by themselves.
const SHAPING_VARIABLES: [&str; 7] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "OPENAI_ORG_ID",
    "OPENAI_PROJECT_ID",
    "OPENAI_CUSTOM_HEADERS",
    "ANTHROPIC_CUSTOM_HEADERS",
];

/// What pi knows about how its own request for a model would be made.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RouteFacts {
    /// The provider is in pi's catalogue rather than only in models.json.
    pub is_built_in: bool,
    /// An extension has registered something for the provider.
    pub is_customised: bool,
    /// That includes its own code for making requests.
    pub has_own_stream: bool,
    /// An extension has replaced the global `fetch`, or what it sends with.
    pub is_fetch_replaced: bool,
    pub is_login: bool,
    /// The credentials come with environment variables of their own.
    pub has_own_variables: bool,
    pub has_thinking_budgets: bool,
    /// The names of the environment variables that are not empty.
    pub variables: Vec<String>,
    /// How pi introduces itself.
    pub identity: Headers,
}

impl RouteFacts {
    /// Whether something other than the model shapes pi's request.
    fn shapes_the_request(&self) -> bool {
        let is_shaping = |name: &String| SHAPING_VARIABLES.iter().any(|shaping| shaping.eq_ignore_ascii_case(name));
        self.is_customised
            || self.is_fetch_replaced
            || self.is_login
            || self.has_own_variables
            || self.has_thinking_budgets
            || self.variables.iter().any(is_shaping)
    }
}

/// The protocol to speak directly, if the request need not go through pi.
pub fn direct(target: &Target, facts: &RouteFacts, version: &PiVersion) -> Option<&'static dyn Wire> {
    let wire = wire::for_api(&target.model.api)?;
    // Rust's requests are checked against pi 1.11's, and a new major version may change anything.
    if !matches!(version.major_minor(), (1, 11..)) {
        return None;
    }
    if facts.shapes_the_request() || target.api_key().is_none() {
        return None;
    }
    if !is_known_service(target, facts) || !is_known_model(target, wire) {
        return None;
    }
    wire.matches_pi(target).then_some(wire)
}

/// pi recognises many services by their name or address, and treats each its own way.
fn is_known_service(target: &Target, facts: &RouteFacts) -> bool {
    let vendor = VENDORS.iter().find(|(provider, _)| *provider == target.model.provider);
    if facts.is_built_in && vendor.is_none() {
        return false;
    }
    let Ok(url) = Url::parse(target.base_url()) else { return false };
    // A proxy's path can hold a service's host name, which pi would find there.
    if url.path().contains('.') || url.query().is_some() || !url.username().is_empty() {
        return false;
    }
    let host = url.host_str().unwrap_or_default();
    vendor.is_some_and(|(_, vendor_host)| *vendor_host == host) || target.is_own_server()
}

fn is_known_model(target: &Target, wire: &dyn Wire) -> bool {
    let is_known_flag = |flag: &String| IDLE_FLAGS.contains(&flag.as_str()) || wire.flags().contains(&flag.as_str());
    target.model.other.keys().all(|field| IDLE_FIELDS.contains(&field.as_str()))
        && target.model.compat.keys().all(is_known_flag)
}

/// Whether pi's own code makes the request, with `fetch`. Only then is it known how to get ready for it.
pub fn is_sent_by_fetch(target: &Target, facts: &RouteFacts) -> bool {
    let api = target.model.api.as_str();
    !facts.has_own_stream && (wire::for_api(api).is_some() || OTHER_FETCH_APIS.contains(&api))
}

/// Where a connection may be opened ahead of a question.
pub fn origin_to_warm_up(base_url: &Url, facts: &RouteFacts) -> Option<String> {
    let is_offline = facts.variables.iter().any(|name| name == "PI_OFFLINE");
    let is_allowed = base_url.scheme() == "https" && (!is_offline || is_loopback(base_url));
    is_allowed.then(|| base_url.origin().ascii_serialization())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::ask::Auth;
    use crate::samples;

    fn goes_direct(model: Value, api_key: &str, facts: &RouteFacts, version: &str) -> bool {
        let auth = Auth { api_key: Some(api_key.into()), ..Auth::default() };
        let target = Target { model: samples::model_with(model), auth, ..Target::default() };
        direct(&target, facts, &PiVersion(version.into())).is_some()
    }

    #[test]
    fn a_model_that_rust_does_not_know_goes_through_pi() {
        let plain = &RouteFacts::default();
        assert!(goes_direct(json!({}), "key", plain, "1.11.0"));
        for (model, api_key) in [
            (json!({ "compat": { "someNewFlag": true } }), "key"),
            (json!({ "compat": { "thinkingFormat": "qwen" } }), "key"),
            (json!({ "samplingParams": { "top_k": 20 } }), "key"),
            (json!({ "baseUrl": "http://127.0.0.1:1/proxy/api.x.ai/v1" }), "key"),
            (json!({ "baseUrl": "https://gateway.example.com/v1" }), "key"),
            (json!({ "api": "some-new-api" }), "key"),
            (json!({ "api": "anthropic-messages" }), "sk-ant-oat01-token"),
            (json!({ "api": "google-generative-ai", "reasoning": true }), "key"),
            (json!({}), ""),
        ] {
            assert!(!goes_direct(model.clone(), api_key, plain, "1.11.0"), "{model}");
        }
    }

    #[test]
    fn a_connection_is_opened_early_only_to_an_https_origin_and_offline_only_to_loopback() {
        let offline = RouteFacts { variables: vec!["PI_OFFLINE".into()], ..RouteFacts::default() };
        for (base_url, facts, expected) in [
            ("https://user:pass@api.example.com/v1?key=k", &RouteFacts::default(), Some("https://api.example.com")),
            ("http://api.example.com/v1", &RouteFacts::default(), None),
            ("https://api.example.com/v1", &offline, None),
            ("https://localhost:8443/v1", &offline, Some("https://localhost:8443")),
        ] {
            assert_eq!(origin_to_warm_up(&Url::parse(base_url).unwrap(), facts).as_deref(), expected);
        }
    }

    #[test]
    fn whatever_else_shapes_pis_request_sends_ours_through_pi() {
        let plain = RouteFacts::default;
        for facts in [
            RouteFacts { is_built_in: true, ..plain() },
            RouteFacts { is_customised: true, ..plain() },
            RouteFacts { is_fetch_replaced: true, ..plain() },
            RouteFacts { is_login: true, ..plain() },
            RouteFacts { has_own_variables: true, ..plain() },
            RouteFacts { has_thinking_budgets: true, ..plain() },
            RouteFacts { variables: vec!["https_proxy".into()], ..plain() },
        ] {
            assert!(!goes_direct(json!({}), "key", &facts, "1.11.0"), "{facts:?}");
        }
        for (version, expected) in [("0.87.0", false), ("1.9.0", false), ("1.12.3", true), ("2.0.0", false)] {
            assert_eq!(goes_direct(json!({}), "key", &plain(), version), expected, "{version}");
        }
    }
}

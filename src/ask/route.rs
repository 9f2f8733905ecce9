//! Whether Rust is known to send what pi would. This is an allow-list: anything unknown goes through pi.

use std::net::IpAddr;

use reqwest::Url;

use super::request::{Host, Request};
use super::wire::{self, Wire};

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

/// `compat` flags that matter only to tools, caching, temperature or replayed turns. A snapshot request has none.
const IDLE_FLAGS: [&str; 24] = [
    "allowEmptySignature",
    "cacheControlFormat",
    "promptCacheKeyMode",
    "requiresAssistantAfterToolResult",
    "requiresNonNullAssistantContent",
    "requiresReasoningContentOnAssistantMessages",
    "requiresThinkingAsText",
    "requiresToolCallId",
    "requiresToolResultName",
    "requiresToolsWithToolHistory",
    "sendSessionAffinityHeaders",
    "sessionAffinityFormat",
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
];

/// The protocol to speak directly, if the request need not go through pi.
pub fn direct(request: &Request) -> Option<&'static dyn Wire> {
    let wire = wire::for_api(&request.model.api)?;
    request.host.as_ref().is_none_or(|host| matches_pi(request, host, wire)).then_some(wire)
}

fn matches_pi(request: &Request, host: &Host, wire: &dyn Wire) -> bool {
    let model = &request.model;
    let vendor = VENDORS.iter().find(|(provider, _)| *provider == model.provider);
    // pi recognises many services by their address, and treats each its own way.
    let known_address = Url::parse(request.base_url()).is_ok_and(|url| {
        let name = url.host_str().unwrap_or_default();
        let is_plain = !url.path().contains('.') && url.query().is_none() && url.username().is_empty();
        is_plain && (vendor.is_some_and(|(_, host)| *host == name) || is_own_server(name))
    });
    !host.customised
        && (vendor.is_some() || !host.built_in)
        && known_address
        && request.api_key().is_some()
        && model.other.keys().all(|field| IDLE_FIELDS.contains(&field.as_str()))
        && model.compat.keys().all(|flag| IDLE_FLAGS.contains(&flag.as_str()) || wire.flags().contains(&flag.as_str()))
        && wire.matches_pi(request)
}

/// An address that no public service has.
fn is_own_server(host: &str) -> bool {
    host.parse::<IpAddr>().is_ok()
        || !host.contains('.')
        || [".local", ".lan", ".internal"].iter().any(|end| host.ends_with(end))
}

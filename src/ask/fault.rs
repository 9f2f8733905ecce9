//! Names what went wrong from a status and a provider's words, and says what to do about it.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::failure::{Code, Failure};
use crate::printable::one_line;

/// Room for any provider's explanation, not for a stack trace.
const MESSAGE_CHARS: usize = 600;

const OVERFLOW: &[&str] = &[
    "context length",
    "context_length",
    "context window",
    "context_window",
    "context size",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "input token count",
    "maximum prompt length",
    "reduce the length",
    "input length",
    "token limit",
];
const QUOTA: &[&str] = &[
    "insufficient_quota",
    "current quota",
    "credit balance",
    "insufficient balance",
    "billing_",
    "usage limit",
    "usage_limit",
    "余额不足",
];
/// For errors that come inside a stream or from a provider's own code, with no status. The first match counts.
const WITHOUT_STATUS: &[(Code, &[&str])] = &[
    (Code::RateLimited, &["rate limit", "rate_limit", "too many requests", "throttl"]),
    (Code::ContextOverflow, OVERFLOW),
    (Code::Quota, QUOTA),
    (Code::Auth, &["api key", "authentication", "unauthorized", "not configured", "oauth"]),
    (Code::Refused, &["refusal", "content_filter", "safety", "prohibited", "recitation", "blocklist", "sensitive"]),
    (Code::ServerError, &["overloaded", "server_error", "server error", "api_error", "unavailable", "internal"]),
    (Code::Timeout, &["timed out", "timeout"]),
    (
        Code::Network,
        &["connection", "network", "fetch failed", "terminated", "socket", "econn", "ended without", "ended before"],
    ),
    (Code::BadResponse, &["json", "could not parse"]),
];

/// The start of a response.
#[derive(Clone, Debug, Default)]
pub struct Head {
    pub status: u16,
    pub is_html: bool,
    pub retry_after: Option<Duration>,
}

impl Head {
    pub fn new<'a>(status: u16, header: impl Fn(&str) -> Option<&'a str>) -> Self {
        let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
        let date =
            |text| Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
        Self {
            status,
            is_html: header("content-type").is_some_and(|kind| kind.contains("html")),
            retry_after: header("retry-after").and_then(|text| seconds(text).or_else(|| date(text))),
        }
    }
}

/// The failure that an error body, an error event or pi's error text stands for.
pub fn diagnose(head: &Head, body: &str) -> Failure {
    let json = embedded_json(body);
    let status = Some(head.status).filter(|&status| status >= 300).or_else(|| stated_status(body, json.as_ref()));
    let lower = body.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let is_html = says(&["<html", "<!doctype"]) || head.is_html && json.is_none();
    let code = match status {
        Some(300..400) => Code::Redirect,
        Some(402) => Code::Quota,
        // Gemini calls a limit per minute a quota too, and then says when to come back.
        Some(400 | 403 | 429) if says(QUOTA) && !says(&["retry in"]) => Code::Quota,
        Some(401 | 403) => Code::Auth,
        Some(400) if says(&["api key not valid", "api_key_invalid"]) => Code::Auth,
        Some(404) => Code::NotFound,
        Some(429) => Code::RateLimited,
        Some(status) if status == 413 || says(OVERFLOW) => Code::ContextOverflow,
        Some(408 | 500..) => Code::ServerError,
        Some(_) => Code::BadRequest,
        None if is_html => Code::BadResponse,
        None => WITHOUT_STATUS.iter().find(|(_, phrases)| says(phrases)).map_or(Code::Provider, |&(code, _)| code),
    };
    let message = match code {
        Code::Redirect => String::new(),
        _ if is_html => "an HTML page came back instead of an answer".to_owned(),
        _ => json.as_ref().and_then(stated_message).unwrap_or_else(|| body.to_owned()),
    };
    Failure { status, retry_after: head.retry_after, ..Failure::new(code, message) }
}

fn embedded_json(text: &str) -> Option<Value> {
    serde_json::Deserializer::from_str(&text[text.find('{')?..]).into_iter().next()?.ok()
}

fn stated_status(text: &str, json: Option<&Value>) -> Option<u16> {
    let coded = json.and_then(|json| json["error"]["code"].as_u64().or(json["code"].as_u64()));
    let leading = || text.split([' ', ':']).next()?.parse().ok();
    coded.or_else(leading).filter(|status| (400..600).contains(status)).map(|status| status as u16)
}

/// Gateways wrap one another's errors, sometimes as JSON inside a string.
fn stated_message(json: &Value) -> Option<String> {
    match json {
        Value::String(text) => {
            Some(embedded_json(text).and_then(|inner| stated_message(&inner)).unwrap_or_else(|| text.clone()))
        }
        _ => ["error", "message", "detail", "msg"].iter().find_map(|key| stated_message(json.get(key)?)),
    }
}

pub fn refusal(reason: &str) -> Failure {
    Failure::new(Code::Refused, reason)
}

pub fn cut_short() -> Failure {
    Failure::new(Code::Network, "the stream ended before the answer did")
}

pub fn stalled(after: Duration) -> Failure {
    Failure::new(Code::Timeout, format!("nothing came for {} s", after.as_secs_f64()))
}

/// What happened, in a few words.
pub fn headline(failure: &Failure) -> String {
    let words = wording(failure.code).0;
    failure.status.map_or_else(|| words.to_owned(), |status| format!("{words} (HTTP {status})"))
}

/// One line: the model, what happened, the provider's words, and what to do.
pub fn explain(failure: &Failure, model: &str) -> String {
    let detail = one_line(&failure.message, MESSAGE_CHARS);
    let detail = detail.trim_end_matches(['.', '。']);
    let line = format!(
        "{model} {}{}{detail}. {}",
        headline(failure),
        if detail.is_empty() { "" } else { ": " },
        wording(failure.code).1
    );
    one_line(&line, usize::MAX)
}

fn wording(code: Code) -> (&'static str, &'static str) {
    const AGAIN: &str = "Ask again, or choose another model.";
    match code {
        Code::Auth => ("was denied", "Check the API key, or log in again."),
        Code::NotFound => ("was not found", "Check the model's id and base URL."),
        Code::Quota => ("is out of quota", "Add credit, or choose another model."),
        Code::RateLimited => ("is rate limited", "Wait a little, or choose another model."),
        Code::ServerError => ("had a server error", AGAIN),
        Code::Network => ("could not be reached", "Check the network, the proxy and the base URL."),
        Code::Timeout => ("stalled", AGAIN),
        Code::Incomplete => ("broke off", "Ask again."),
        Code::BadRequest => ("rejected the request", "Check the model's settings, or choose another model."),
        Code::BadResponse => ("sent something unreadable", "Check the base URL and the API type."),
        Code::ContextOverflow => ("has too small a window", "Shorten the question, or choose a larger model."),
        Code::Refused => ("refused to answer", "Rephrase the question, or choose another model."),
        Code::EmptyAnswer => ("gave an empty answer", AGAIN),
        Code::ToolCall => ("stopped to call a tool, which /btw never runs", "Ask again with a snapshot."),
        Code::Redirect => {
            ("redirects to another origin, where nothing was sent", "If you trust it, make it the base URL.")
        }
        Code::TooLarge => ("sent too much", "Ask for less."),
        Code::InvalidArgument | Code::UnsupportedApi | Code::NoModel | Code::Settings => ("cannot be used", ""),
        Code::Provider | Code::Internal => ("failed", AGAIN),
    }
}

//! Turns a status and a provider's words into a failure.

mod cause;
mod wait;
mod wording;

use std::time::Duration;

use cause::Complaint;
pub use cause::words;
use serde_json::Value;
pub use wording::{explain, headline};

use crate::base::failure::{Code, Failure};

/// Stands in place of a page, which nobody wants to read as markup.
pub const HTML_PAGE: &str = "an HTML page came back instead of an answer";

/// Starts the message of a timeout before any connection.
pub const NO_CONNECTION: &str = "no connection was made";

/// The start of a response.
#[derive(Clone, Debug, Default)]
pub struct Head {
    pub status: u16,
    pub is_html: bool,
    pub retry_after: Option<Duration>,
}

impl Head {
    pub fn new<'a>(status: u16, header: impl Fn(&str) -> Option<&'a str>) -> Self {
        let is_html = header("content-type").is_some_and(|kind| kind.contains("html"));
        Self { status, is_html, retry_after: wait::in_headers(header) }
    }
}

/// The failure that an error body, an error event or pi's error text stands for.
pub fn diagnose(head: &Head, body: &str) -> Failure {
    let json = embedded_json(body);
    let own_code = json.as_ref().and_then(stated_code);
    let status = if head.status >= 300 { Some(head.status) } else { stated_status(body, own_code) };
    let is_html = (json.is_none() && head.is_html) || looks_like_html(body);
    let wait = wait::in_words(body);
    // The words of a page are its menus and scripts.
    let words = if is_html { String::new() } else { cause::words(body) };
    let code = Complaint { status, own_code, words, states_a_wait: wait.is_some(), is_html }.cause();
    let message = match code {
        Code::Redirect => String::new(),
        _ if is_html => HTML_PAGE.to_owned(),
        _ => json.as_ref().and_then(stated_message).unwrap_or_else(|| body.to_owned()),
    };
    Failure { status, retry_after: head.retry_after.or(wait), ..Failure::new(code, message) }
}

fn looks_like_html(body: &str) -> bool {
    let body = body.to_ascii_lowercase();
    body.contains("<html") || body.contains("<!doctype")
}

fn embedded_json(text: &str) -> Option<Value> {
    let from_brace = &text[text.find('{')?..];
    serde_json::Deserializer::from_str(from_brace).into_iter().next()?.ok()
}

/// An HTTP status or a number of the provider's own.
fn stated_code(json: &Value) -> Option<u64> {
    let number = |code: &Value| code.as_u64().or_else(|| code.as_str()?.parse().ok());
    number(&json["error"]["code"]).or_else(|| number(&json["code"]))
}

/// The status that an error gives as its code or as its first word.
fn stated_status(text: &str, code: Option<u64>) -> Option<u16> {
    let first_word = text.split([' ', ':']).next().and_then(|word| word.parse().ok());
    let status = [code, first_word].into_iter().flatten().find(|status| (400..600).contains(status))?;
    status.try_into().ok()
}

/// Gateways wrap one another's errors, sometimes as JSON inside a string.
fn stated_message(json: &Value) -> Option<String> {
    let Value::String(text) = json else {
        return ["error", "message", "detail", "msg"].iter().find_map(|key| stated_message(json.get(key)?));
    };
    let inner = embedded_json(text).and_then(|inner| stated_message(&inner));
    inner.or_else(|| Some(text.clone())).filter(|message| !message.is_empty())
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

#[cfg(test)]
mod tests;

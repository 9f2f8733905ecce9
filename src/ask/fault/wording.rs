//! Says to the user what went wrong, and what to do about it.

use crate::base::failure::{Code, Failure};
use crate::base::printable::one_line;

/// Room for any provider's explanation, not for a stack trace.
const MESSAGE_CHARS: usize = 600;

/// What happened, in a few words.
pub fn headline(failure: &Failure) -> String {
    let (happened, _) = wording(failure.code);
    match failure.status {
        Some(status) => format!("{happened} (HTTP {status})"),
        None => happened.to_owned(),
    }
}

/// One line: the model, what happened, the provider's words, and what to do.
pub fn explain(failure: &Failure, model: &str) -> String {
    let detail = one_line(&failure.message, MESSAGE_CHARS);
    let detail = detail.trim_end_matches(['.', '。']);
    let colon = if detail.is_empty() { "" } else { ": " };
    let (_, advice) = wording(failure.code);
    let line = format!("{model} {}{colon}{detail}. {advice}", headline(failure));
    one_line(&line, usize::MAX)
}

/// What happened, and what to do.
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
        Code::ToolCall => ("stopped to call a tool, which /btw never runs", AGAIN),
        Code::Redirect => {
            ("redirects to another origin, where nothing was sent", "If you trust it, make it the base URL.")
        }
        Code::TooLarge => ("sent too much", "Ask for less."),
        Code::InvalidArgument | Code::UnsupportedApi | Code::NoModel | Code::Hook | Code::Settings => {
            ("cannot be used", "")
        }
        Code::Provider | Code::Internal => ("failed", AGAIN),
    }
}

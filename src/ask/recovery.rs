//! What to do after a request has failed.

use std::time::Duration;

use super::answer::ContextUsed;
use super::fault::{self, NO_CONNECTION};
use crate::ask::choice::DOES_NOT_FIT;
use crate::base::failure::{Code, Failure};
use crate::base::question::Mode;

/// Someone is watching, so the first retry comes quickly and there are only two.
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
/// Nobody waits longer than this for a side question.
pub const MAX_RETRY_AFTER: Duration = Duration::from_secs(30);
/// For one question, whatever combines: rounds, retries and changes of plan.
pub const MAX_REQUESTS: usize = 10;
/// A shorter context fits any model's window.
const MIN_HALVED_CHARS: usize = 8000;
const TOOL_WORDS: [&str; 6] = ["tool", "function call", "functioncall", "functions", "工具", "函数"];
/// With one of those, these say that the model or the server takes no tools.
const UNSUPPORTED_WORDS: [&str; 12] = [
    "not support",
    "n't support",
    "unsupported",
    "no endpoints",
    "requires",
    "not enabled",
    "not allowed",
    "not permitted",
    "unknown",
    "unrecognized",
    "不支持",
    "未开启",
];
/// With one of those, these say that the model wrote a call that the server could not read.
const GARBLED_WORDS: [&str; 4] = ["malformed", "pars", "failed to call", "use failed"];
pub const PREFIX_REFUSED: &str = "The request with the full conversation failed, so a snapshot was used.";

/// The request that failed, and what was tried before it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attempt {
    pub context: ContextUsed,
    pub was_halved: bool,
    /// It went direct, and pi could send it too.
    pub can_go_through_pi: bool,
    /// It declared the look-up tools.
    pub has_tools: bool,
    /// It held the results of look-ups.
    pub has_lookups: bool,
    /// The user has seen some of its text, which another request could not continue.
    pub has_text: bool,
    /// How often it had been retried, and how many requests the question has made in all.
    pub retries: usize,
    pub requests: usize,
}

impl Attempt {
    fn may_halve(self) -> bool {
        self.context.kind == Mode::Snapshot && !self.was_halved
    }
}

#[derive(Debug, PartialEq)]
pub enum Recovery {
    GiveUp,
    UseSnapshot { warning: &'static str },
    Halve,
    DropTools { are_unsupported: bool },
    GoThroughPi,
    Wait(Duration),
}

pub fn recover(failure: &Failure, attempt: Attempt) -> Recovery {
    if attempt.has_text || attempt.requests >= MAX_REQUESTS {
        return Recovery::GiveUp;
    }
    match (failure.code, attempt.context.kind) {
        (Code::Hook | Code::Refused | Code::TooLarge, _) => Recovery::GiveUp,
        (Code::Timeout, _) if attempt.can_go_through_pi && failure.message.starts_with(NO_CONNECTION) => {
            Recovery::GoThroughPi
        }
        (Code::RateLimited | Code::Timeout, _) => retry(failure, attempt.retries),
        (Code::ContextOverflow, Mode::Full) => Recovery::UseSnapshot { warning: DOES_NOT_FIT },
        (Code::ContextOverflow, _) if attempt.may_halve() => Recovery::Halve,
        (Code::ContextOverflow, _) | (Code::Quota, Mode::Full) => Recovery::GiveUp,
        // A prefix goes another way than pi's own request does: never over its WebSocket, for one.
        (_, Mode::Full) => Recovery::UseSnapshot { warning: PREFIX_REFUSED },
        _ => from_trouble_with_tools(failure, attempt).unwrap_or_else(|| from_other_trouble(failure, attempt)),
    }
}

fn from_other_trouble(failure: &Failure, attempt: Attempt) -> Recovery {
    match failure.code {
        // Servers word an overflow in any way and any language.
        Code::BadRequest if attempt.may_halve() && attempt.context.chars >= MIN_HALVED_CHARS => Recovery::Halve,
        Code::BadRequest | Code::EmptyAnswer if attempt.has_tools && attempt.has_lookups => DROP_TOOLS_ONCE,
        _ if attempt.can_go_through_pi && pi_might_succeed(failure) => Recovery::GoThroughPi,
        _ => retry(failure, attempt.retries),
    }
}

const DROP_TOOLS_ONCE: Recovery = Recovery::DropTools { are_unsupported: false };

/// Servers have trouble with tools under all kinds of status, but they say so. None if this one does not.
fn from_trouble_with_tools(failure: &Failure, attempt: Attempt) -> Option<Recovery> {
    let words = fault::words(&failure.message);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    if !attempt.has_tools || !says(&TOOL_WORDS) || matches!(failure.code, Code::Auth | Code::Quota) {
        return None;
    }
    Some(if says(&GARBLED_WORDS) || failure.code == Code::ServerError && !says(&UNSUPPORTED_WORDS) {
        if attempt.retries == 0 { Recovery::Wait(RETRY_DELAYS[0]) } else { DROP_TOOLS_ONCE }
    } else {
        Recovery::DropTools { are_unsupported: says(&UNSUPPORTED_WORDS) }
    })
}

fn pi_might_succeed(failure: &Failure) -> bool {
    let is_refused = failure.status.is_some_and(|status| (400..=404).contains(&status));
    let is_blank = failure.code == Code::EmptyAnswer && failure.message.is_empty();
    is_refused
        || is_blank
        || matches!(failure.code, Code::Network | Code::BadRequest | Code::BadResponse | Code::InvalidArgument)
}

fn retry(failure: &Failure, retries: usize) -> Recovery {
    if !failure.may_pass.unwrap_or(matches!(failure.code, Code::RateLimited | Code::ServerError | Code::Network)) {
        return Recovery::GiveUp;
    }
    let Some(&usual_delay) = RETRY_DELAYS.get(retries) else { return Recovery::GiveUp };
    let delay = failure.retry_after.unwrap_or(usual_delay);
    if delay > MAX_RETRY_AFTER { Recovery::GiveUp } else { Recovery::Wait(delay) }
}

#[cfg(test)]
mod tests {
    use super::Recovery::*;
    use super::*;

    const fn context(kind: Mode, chars: usize) -> ContextUsed {
        ContextUsed { kind, chars, total: chars }
    }

    const SNAPSHOT: Attempt = Attempt {
        context: context(Mode::Snapshot, 100),
        was_halved: false,
        can_go_through_pi: false,
        has_tools: true,
        has_text: false,
        has_lookups: false,
        retries: 0,
        requests: 1,
    };
    const PREFIX: Attempt = Attempt { context: context(Mode::Full, 100), has_tools: false, ..SNAPSHOT };
    const DIRECT: Attempt = Attempt { can_go_through_pi: true, ..SNAPSHOT };

    #[test]
    fn each_failure_has_one_recovery() {
        for (code, attempt, expected) in [
            (Code::ServerError, DIRECT, Wait(Duration::from_millis(500))),
            (Code::Network, Attempt { retries: 1, ..SNAPSHOT }, Wait(Duration::from_secs(2))),
            (Code::RateLimited, Attempt { retries: 2, ..SNAPSHOT }, GiveUp),
            (Code::ServerError, Attempt { has_text: true, ..SNAPSHOT }, GiveUp),
            (Code::Quota, DIRECT, GiveUp),
            (Code::Network, DIRECT, GoThroughPi),
            (Code::BadResponse, DIRECT, GoThroughPi),
            (Code::EmptyAnswer, DIRECT, GoThroughPi),
            (Code::BadRequest, SNAPSHOT, GiveUp),
            (Code::ContextOverflow, DIRECT, Halve),
            (Code::ContextOverflow, Attempt { was_halved: true, ..SNAPSHOT }, GiveUp),
            (Code::ContextOverflow, Attempt { context: context(Mode::Fresh, 0), ..SNAPSHOT }, GiveUp),
            (Code::ContextOverflow, PREFIX, UseSnapshot { warning: DOES_NOT_FIT }),
            (Code::Provider, PREFIX, UseSnapshot { warning: PREFIX_REFUSED }),
            (Code::RateLimited, PREFIX, Wait(Duration::from_millis(500))),
            (Code::Hook, PREFIX, GiveUp),
            (Code::BadRequest, Attempt { context: context(Mode::Snapshot, 40_000), ..DIRECT }, Halve),
            (
                Code::BadRequest,
                Attempt { context: context(Mode::Snapshot, 20_000), was_halved: true, ..SNAPSHOT },
                GiveUp,
            ),
            (Code::BadRequest, Attempt { has_lookups: true, ..DIRECT }, DROP_TOOLS_ONCE),
            (Code::EmptyAnswer, Attempt { has_lookups: true, ..DIRECT }, DROP_TOOLS_ONCE),
            (Code::RateLimited, Attempt { requests: MAX_REQUESTS, ..SNAPSHOT }, GiveUp),
        ] {
            assert_eq!(recover(&Failure::new(code, ""), attempt), expected, "{code:?} after {attempt:?}");
        }
    }

    #[test]
    fn a_refusal_goes_through_pi_unless_it_is_about_the_tools() {
        for (code, status, message, expected) in [
            (Code::Auth, 403, "missing header", GoThroughPi),
            (Code::NotFound, 404, "no such route", GoThroughPi),
            (Code::NotFound, 404, "No endpoints support tool use", DropTools { are_unsupported: true }),
            (Code::Timeout, 0, "no connection was made in 10 s", GoThroughPi),
            (Code::Timeout, 0, "nothing arrived for 300 s", GiveUp),
            (Code::ServerError, 500, "tools param requires a template", DropTools { are_unsupported: true }),
            (Code::BadRequest, 400, "该模型不支持函数调用", DropTools { are_unsupported: true }),
            (Code::BadRequest, 400, "gemma does not support tools", DropTools { are_unsupported: true }),
            (Code::BadRequest, 400, "messages.2: tool_use ids must be unique", DROP_TOOLS_ONCE),
            (Code::ServerError, 504, "FUNCTION_INVOCATION_TIMEOUT", Wait(RETRY_DELAYS[0])),
            (Code::Provider, 0, "it stopped with MALFORMED_FUNCTION_CALL", Wait(RETRY_DELAYS[0])),
            (Code::ServerError, 500, "error parsing tool call", Wait(RETRY_DELAYS[0])),
        ] {
            assert_eq!(
                recover(&Failure { status: Some(status), ..Failure::new(code, message) }, DIRECT),
                expected,
                "{message}"
            );
        }
    }

    #[test]
    fn pis_verdict_on_retrying_overrides_ours() {
        for (code, may_pass, expected) in
            [(Code::Provider, true, Wait(RETRY_DELAYS[0])), (Code::RateLimited, false, GiveUp)]
        {
            assert_eq!(recover(&Failure { may_pass: Some(may_pass), ..Failure::new(code, "") }, SNAPSHOT), expected);
        }
    }

    #[test]
    fn the_providers_wait_is_kept_up_to_a_limit() {
        for (seconds, expected) in [(0, Wait(Duration::ZERO)), (30, Wait(MAX_RETRY_AFTER)), (31, GiveUp)] {
            let retry_after = Some(Duration::from_secs(seconds));
            let failure = Failure { retry_after, ..Failure::new(Code::RateLimited, "") };
            assert_eq!(recover(&failure, SNAPSHOT), expected);
        }
    }
}

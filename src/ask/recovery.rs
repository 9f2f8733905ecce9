//! What to do after a request has failed.

use std::time::Duration;

use crate::context::choice::DOES_NOT_FIT;
use crate::failure::{Code, Failure};
use crate::question::Mode;

/// Someone is watching, so the first retry comes quickly and there are only two.
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
/// Nobody waits longer than this for a side question.
pub const MAX_RETRY_AFTER: Duration = Duration::from_secs(30);

/// The request that failed, and what was tried before it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attempt {
    pub context: Mode,
    pub was_halved: bool,
    /// It went direct, and pi could send it too.
    pub can_go_through_pi: bool,
    /// The user has seen some of its text, which another request could not continue.
    pub has_text: bool,
    pub retries: usize,
}

#[derive(Debug, PartialEq)]
pub enum Recovery {
    GiveUp,
    UseSnapshot { warning: Option<&'static str> },
    Halve,
    GoThroughPi,
    Wait(Duration),
}

pub fn recover(failure: &Failure, attempt: Attempt) -> Recovery {
    if attempt.has_text {
        return Recovery::GiveUp;
    }
    let is_prefix = attempt.context == Mode::Full;
    match failure.code {
        Code::ToolCall if is_prefix => Recovery::UseSnapshot { warning: None },
        Code::ContextOverflow if is_prefix => Recovery::UseSnapshot { warning: Some(DOES_NOT_FIT) },
        Code::ContextOverflow if attempt.context == Mode::Snapshot && !attempt.was_halved => Recovery::Halve,
        // pi may know a way that Rust does not.
        Code::Network | Code::BadRequest | Code::InvalidArgument if attempt.can_go_through_pi => Recovery::GoThroughPi,
        Code::RateLimited | Code::ServerError | Code::Network => retry(failure, attempt.retries),
        _ => Recovery::GiveUp,
    }
}

fn retry(failure: &Failure, retries: usize) -> Recovery {
    let Some(&usual_delay) = RETRY_DELAYS.get(retries) else { return Recovery::GiveUp };
    let delay = failure.retry_after.unwrap_or(usual_delay);
    if delay > MAX_RETRY_AFTER { Recovery::GiveUp } else { Recovery::Wait(delay) }
}

#[cfg(test)]
mod tests {
    use super::Recovery::*;
    use super::*;

    #[test]
    fn each_failure_has_one_recovery() {
        let snapshot = Attempt { context: Mode::Snapshot, ..Attempt::default() };
        let prefix = Attempt { context: Mode::Full, ..snapshot };
        let direct = Attempt { can_go_through_pi: true, ..snapshot };
        for (code, attempt, expected) in [
            (Code::ServerError, snapshot, Wait(Duration::from_millis(500))),
            (Code::Network, Attempt { retries: 1, ..snapshot }, Wait(Duration::from_secs(2))),
            (Code::RateLimited, Attempt { retries: 2, ..snapshot }, GiveUp),
            (Code::ServerError, Attempt { has_text: true, ..snapshot }, GiveUp),
            (Code::Quota, direct, GiveUp),
            (Code::Network, direct, GoThroughPi),
            (Code::BadRequest, direct, GoThroughPi),
            (Code::BadRequest, snapshot, GiveUp),
            (Code::ContextOverflow, snapshot, Halve),
            (Code::ContextOverflow, Attempt { was_halved: true, ..snapshot }, GiveUp),
            (Code::ContextOverflow, Attempt { context: Mode::Fresh, ..snapshot }, GiveUp),
            (Code::ContextOverflow, prefix, UseSnapshot { warning: Some(DOES_NOT_FIT) }),
            (Code::ToolCall, prefix, UseSnapshot { warning: None }),
            (Code::ToolCall, snapshot, GiveUp),
        ] {
            assert_eq!(recover(&Failure::new(code, ""), attempt), expected, "{code:?} after {attempt:?}");
        }
    }

    #[test]
    fn the_providers_wait_is_kept_up_to_a_limit() {
        for (seconds, expected) in [(0, Wait(Duration::ZERO)), (30, Wait(MAX_RETRY_AFTER)), (31, GiveUp)] {
            let retry_after = Some(Duration::from_secs(seconds));
            let failure = Failure { retry_after, ..Failure::new(Code::RateLimited, "") };
            assert_eq!(recover(&failure, Attempt::default()), expected);
        }
    }
}

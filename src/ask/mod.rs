//! Asks one side question. Planning, retries and the verdict on an answer are written here once, above both
//! routes. To abort, drop the future: that closes the socket.

mod direct;
pub mod draft;
pub mod fault;
mod http;
pub mod order;
mod plan;
mod prompt;
mod relay;
mod request;
mod route;
pub mod secrets;
pub mod stream;
pub mod wire;

use std::time::Duration;

use draft::Draft;
pub use plan::prompt_room;
use plan::{Plan, Planner};
pub use request::{Answer, Background, ContextUsed, Event, Request, StopReason, Turn};
use secrets::Secrets;

use crate::context::Size;
use crate::context::choice::{DOES_NOT_FIT, Mode};
use crate::failure::{Code, Failure, Result};

/// Room for a pasted log or a source file.
const MAX_QUESTION_CHARS: usize = 100_000;
/// Several times the largest window.
const MAX_CONTEXT_BYTES: usize = 16 << 20;
/// Someone is watching, so the first retry comes quickly and there are only two.
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
const MAX_RETRY_AFTER: Duration = Duration::from_secs(30);

pub async fn complete(request: &Request, background: &Background, report: &dyn Fn(Event)) -> Result<Answer> {
    check(request, background)?;
    let planner = Planner::new(request, background);
    let (mut plan, warning) = planner.first();
    let warn = |text: &str| report(Event::Warning { text: text.into() });
    warning.into_iter().for_each(warn);

    let mut wire = route::direct(request);
    let (mut delays, mut halved) = (RETRY_DELAYS.into_iter(), false);
    loop {
        // Planning does not yield, so an abort that came meanwhile is seen here, before anything is sent.
        tokio::task::yield_now().await;
        let mut draft = Draft::new(Secrets::of(request), report);
        announce(request, &plan, &draft);
        let sent = match wire.filter(|_| plan.prefix.is_none()) {
            Some(wire) => direct::send(wire, request, &plan, &mut draft).await,
            None => relay::send(request, &plan, &mut draft).await,
        };
        draft.close();
        let failure = match sent.and_then(|()| verdict(&draft, plan.max_tokens.unwrap_or(request.model.max_tokens))) {
            Ok(stop_reason) => return Ok(answer(request, &plan, draft, stop_reason)),
            Err(failure) => failure,
        };

        let may_relay = request.host.is_some() && wire.is_some() && plan.prefix.is_none();
        match failure.code {
            _ if !draft.text.is_empty() => return Err(final_failure(failure, request, draft)),
            Code::ToolCall if plan.prefix.is_some() => plan = planner.snapshot(),
            Code::ContextOverflow if plan.prefix.is_some() => {
                warn(DOES_NOT_FIT);
                plan = planner.snapshot();
            }
            Code::ContextOverflow if !halved && plan.context.kind == Mode::Snapshot => {
                (plan, halved) = (planner.halved(&plan), true)
            }
            // pi may know a way that Rust does not. After a lost connection, that is the first retry.
            Code::Network if may_relay => (wire, _) = (None, delays.next()),
            Code::BadRequest | Code::InvalidArgument if may_relay => wire = None,
            Code::RateLimited | Code::ServerError | Code::Network => {
                let delay = delays.next().map(|delay| failure.retry_after.unwrap_or(delay));
                let Some(delay) = delay.filter(|&delay| delay <= MAX_RETRY_AFTER) else {
                    return Err(final_failure(failure, request, draft));
                };
                report(Event::Retry { seconds: delay.as_secs_f64(), reason: fault::headline(&failure) });
                tokio::time::sleep(delay).await;
            }
            _ => return Err(final_failure(failure, request, draft)),
        }
    }
}

pub fn check_length(question: &str) -> Result<()> {
    match Size::of(question).chars {
        ..=MAX_QUESTION_CHARS => Ok(()),
        chars => Err(Failure::new(
            Code::TooLarge,
            format!("The question has {chars} characters; the limit is {MAX_QUESTION_CHARS}."),
        )),
    }
}

fn check(request: &Request, background: &Background) -> Result<()> {
    check_length(&request.question)?;
    if request.question.trim().is_empty() {
        return Err(Failure::new(Code::InvalidArgument, "The question is empty."));
    }
    if matches!(background, Background::Given(text) if text.len() > MAX_CONTEXT_BYTES) {
        return Err(Failure::new(Code::TooLarge, "conversationContext is over the limit of 16 MiB."));
    }
    if request.host.is_none() && wire::for_api(&request.model.api).is_none() {
        let known = wire::ALL.map(|(api, _)| api).join(", ");
        let why = format!(
            "its API, {}, is not one of {known}. Inside pi, askSideQuestion reaches every API",
            request.model.api
        );
        let failure = Failure::new(Code::UnsupportedApi, why);
        return Err(Failure { message: fault::explain(&failure, &request.model.label()), ..failure });
    }
    Ok(())
}

fn announce(request: &Request, plan: &Plan, draft: &Draft) {
    let system = if plan.prefix.is_none() { prompt::shown("system", prompt::SYSTEM) } else { String::new() };
    let sent = draft.secrets.mask_text(&(system + &prompt::shown("user", &plan.message)));
    (draft.report)(Event::Asking { model: request.model.id.clone(), context: plan.context, sent });
}

/// Whether a stream that ended without an error holds a whole answer.
fn verdict(draft: &Draft, max_tokens: usize) -> Result<StopReason> {
    let stated = draft.stop.ok_or_else(fault::cut_short)?;
    // llama.cpp's Responses API calls an answer complete when it has only run out of tokens.
    let is_at_limit = max_tokens > 0 && draft.usage.output as usize == max_tokens;
    match if is_at_limit { StopReason::Length } else { stated } {
        _ if draft.called_tool => Err(Failure::new(Code::ToolCall, "")),
        StopReason::Length if draft.text.is_empty() => {
            Err(Failure::new(Code::EmptyAnswer, "its output limit ran out before any text"))
        }
        StopReason::Stop if draft.text.is_empty() => Err(Failure::new(Code::EmptyAnswer, "")),
        stop => Ok(stop),
    }
}

fn answer(request: &Request, plan: &Plan, draft: Draft, stop_reason: StopReason) -> Answer {
    let mut usage = draft.usage;
    if usage.cost == 0. {
        usage.cost = request.model.cost.of(&usage);
    }
    Answer { text: draft.text, stop_reason, usage, model: request.model.label(), context: plan.context }
}

fn final_failure(mut failure: Failure, request: &Request, draft: Draft) -> Failure {
    failure.message = draft.secrets.mask_error(&failure.message);
    if let Some(wait) = failure.retry_after.filter(|&wait| wait > MAX_RETRY_AFTER) {
        failure.message = format!("it asks for a wait of {} s. {}", wait.as_secs(), failure.message);
    }
    if !draft.text.is_empty() {
        if matches!(failure.code, Code::Network | Code::BadResponse | Code::ServerError | Code::Provider) {
            failure.code = Code::Incomplete;
        }
        failure.partial_text = Some(draft.text);
    }
    Failure { message: fault::explain(&failure, &request.model.label()), ..failure }
}

//! Asks one side question. Planning, retries and the verdict on an answer are written here once, above every
//! transport. To abort, drop the future: that closes the socket.

mod answer;
pub mod draft;
pub mod fault;
mod plan;
pub mod prompt;
mod recovery;
pub mod secrets;
mod target;
pub mod transport;

use std::sync::Arc;

pub use answer::{Answer, ContextUsed, OnProgress, Progress, Sent, StopReason};
use draft::Draft;
pub use plan::{Background, prompt_room};
use plan::{Plan, Planner};
use recovery::{Attempt, MAX_RETRY_AFTER, Recovery, recover};
use secrets::Secrets;
pub use target::{Auth, Target};
use transport::Transport;

use crate::failure::{Code, Failure, Result};
use crate::question::Question;
use crate::runtime::blocking;

/// The ways to the model.
pub struct Transports {
    /// Used for whatever it can send, until it fails in a way that `pi` might not.
    pub direct: Option<Box<dyn Transport>>,
    pub pi: Option<Box<dyn Transport>>,
}

impl Transports {
    fn for_plan(&self, plan: &Plan) -> &dyn Transport {
        let direct = self.direct.as_ref().filter(|_| plan.prompt.prefix.is_none());
        direct.or(self.pi.as_ref()).expect("outside pi there is a direct transport and no prefix").as_ref()
    }
}

pub async fn complete(
    question: Question,
    target: Target,
    background: Background,
    mut transports: Transports,
    on_progress: OnProgress<'_>,
) -> Result<Answer> {
    question.check()?;
    let planner = Arc::new(Planner::new(question, target.clone(), background));
    let (mut plan, warning) = planned(&planner, Planner::first).await;
    if let Some(warning) = warning {
        on_progress(Progress::Warning(warning.into()));
    }

    let mut attempt = Attempt::default();
    loop {
        let mut draft = Draft::new(Secrets::of(&target), on_progress);
        let sent = Box::new(Sent { prompt: plan.prompt.clone(), secrets: draft.secrets.clone() });
        on_progress(Progress::Asking { model: target.model.label(), context: plan.context, sent });
        let outcome = transports.for_plan(&plan).send(&target, &plan.prompt, &mut draft).await;
        draft.close();
        let max_tokens = plan.prompt.max_tokens.unwrap_or(target.model.max_tokens);
        let failure = match outcome.and_then(|()| verdict(&draft, max_tokens)) {
            Ok(stop_reason) => return Ok(answer(&target, &plan, draft, stop_reason)),
            Err(failure) => failure,
        };

        attempt.context = plan.context.kind;
        attempt.has_text = !draft.text.is_empty();
        attempt.can_go_through_pi =
            transports.direct.is_some() && transports.pi.is_some() && plan.prompt.prefix.is_none();
        match recover(&failure, attempt) {
            Recovery::GiveUp => return Err(final_failure(failure, &target, draft)),
            Recovery::UseSnapshot { warning } => {
                if let Some(warning) = warning {
                    on_progress(Progress::Warning(warning.into()));
                }
                plan = planned(&planner, Planner::snapshot).await;
            }
            Recovery::Halve => {
                plan = planned(&planner, move |planner| planner.halved(&plan)).await;
                attempt.was_halved = true;
            }
            Recovery::GoThroughPi => {
                transports.direct = None;
                // After a lost connection, the request through pi is the first retry.
                attempt.retries += usize::from(failure.code == Code::Network);
            }
            Recovery::Wait(delay) => {
                on_progress(Progress::Retry { delay, reason: fault::headline(&failure) });
                tokio::time::sleep(delay).await;
                attempt.retries += 1;
            }
        }
    }
}

async fn planned<T: Send + 'static>(planner: &Arc<Planner>, plan: impl FnOnce(&Planner) -> T + Send + 'static) -> T {
    let planner = planner.clone();
    blocking(move || plan(&planner)).await
}

/// Whether a stream that ended without an error holds a whole answer.
fn verdict(draft: &Draft, max_tokens: usize) -> Result<StopReason> {
    let stated = draft.stop.ok_or_else(fault::cut_short)?;
    if !draft.tool_calls.is_empty() {
        return Err(Failure::new(Code::ToolCall, ""));
    }
    // llama.cpp's Responses API calls an answer complete when it has only run out of tokens.
    let is_at_limit = max_tokens > 0 && draft.usage.output as usize == max_tokens;
    let stop = if is_at_limit { StopReason::Length } else { stated };
    if !draft.text.is_empty() {
        return Ok(stop);
    }
    let cause = if stop == StopReason::Length { "its output limit ran out before any text" } else { "" };
    Err(Failure::new(Code::EmptyAnswer, cause))
}

fn answer(target: &Target, plan: &Plan, draft: Draft, stop_reason: StopReason) -> Answer {
    let mut usage = draft.usage;
    if usage.cost == 0. {
        usage.cost = target.model.cost.of(&usage);
    }
    Answer { text: draft.text, stop_reason, usage, model: target.model.label(), context: plan.context }
}

fn final_failure(mut failure: Failure, target: &Target, draft: Draft) -> Failure {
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
    Failure { message: fault::explain(&failure, &target.model.label()), ..failure }
}

#[cfg(test)]
pub mod scripted;
#[cfg(test)]
mod tests;

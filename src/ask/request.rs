//! One round's request, with its retries.

use std::sync::atomic::{AtomicBool, Ordering};

use super::answer::{Progress, Sent, StopReason};
use super::draft::Draft;
use super::fault;
use super::lessons::Lesson;
use super::plan::Planner;
use super::recovery::{Attempt, MAX_RETRY_AFTER, PREFIX_REFUSED, Recovery, recover};
use super::rounds::Asking;
use super::secrets::Secrets;
use super::transport::Prompt;
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::ToolCall;
use crate::base::model::Usage;

pub struct Round {
    pub stop_reason: StopReason,
    pub tool_calls: Vec<ToolCall>,
    pub usage: Usage,
}

impl Asking<'_> {
    pub(super) async fn request(&mut self) -> Result<Round> {
        let mut retries = 0;
        loop {
            let prompt = self.prompt();
            let text_before = self.text.len();
            let failure = match self.send(&prompt).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let attempt = Attempt {
                context: self.plan.context.kind,
                was_halved: self.was_halved,
                can_go_through_pi: self.goes_direct(&prompt) && self.transports.pi.is_some(),
                has_tools: !prompt.tools.is_empty(),
                has_text: self.text.len() > text_before,
                retries,
            };
            match recover(&failure, attempt) {
                Recovery::GiveUp => return Err(with_long_wait_named(failure)),
                Recovery::UseSnapshot { warning } => {
                    let may_pass = matches!(failure.code, Code::ServerError | Code::Network);
                    self.learn(|lesson| lesson.prefix_fails |= warning == PREFIX_REFUSED && !may_pass);
                    self.warn(warning);
                    self.replan(Planner::snapshot).await;
                }
                Recovery::Halve => {
                    let chars = self.plan.context.chars;
                    self.replan(move |planner| planner.halved(chars)).await;
                    self.was_halved = true;
                }
                Recovery::DropTools => {
                    self.learn(|lesson| lesson.rejects_tools = true);
                    self.warn("This model takes no tools, so it can look nothing up.");
                    self.drop_tools();
                }
                Recovery::GoThroughPi => {
                    self.learn(|lesson| lesson.needs_pi = true);
                    self.transports.direct = None;
                    // After a lost connection, the request through pi is the first retry.
                    retries += usize::from(failure.code == Code::Network);
                }
                Recovery::Wait(delay) => {
                    (self.on_progress)(Progress::Retry { delay, reason: fault::headline(&failure) });
                    tokio::time::sleep(delay).await;
                    retries += 1;
                }
            }
        }
    }

    /// Adds the reply's text and usage to the answer's, however it ends.
    async fn send(&mut self, prompt: &Prompt) -> Result<Round> {
        let target = self.planner.target.clone();
        let secrets = Secrets::of(&target);
        let sent = Box::new(Sent { prompt: prompt.clone(), secrets: secrets.clone() });
        (self.on_progress)(Progress::Asking { context: self.plan.context, sent });

        // What the model said before a look-up has been shown, and stays as a paragraph of its own.
        let gap = if self.text.is_empty() { "" } else { "\n\n" };
        let is_first_delta = AtomicBool::new(true);
        let report = self.on_progress;
        let on_progress = |progress| match progress {
            Progress::Delta(text) if is_first_delta.swap(false, Ordering::Relaxed) => {
                report(Progress::Delta(format!("{gap}{text}")))
            }
            other => report(other),
        };
        let mut draft = Draft::new(secrets, &on_progress);
        let transport = if self.goes_direct(prompt) { &self.transports.direct } else { &self.transports.pi };
        let transport = transport.as_ref().expect("outside pi there is a direct transport and no prefix");
        let outcome = transport.send(&target, prompt, &mut draft).await;
        draft.close();

        if !draft.text.is_empty() {
            self.text.extend([gap, &draft.text]);
        }
        let mut usage = draft.usage;
        if usage.cost == 0. {
            usage.cost = target.model.cost.of(&usage);
        }
        self.usage += usage;
        match outcome.and_then(|()| verdict(&draft, prompt.max_tokens.unwrap_or(target.model.max_tokens))) {
            Ok(stop_reason) => {
                self.note_cache_miss(&usage);
                Ok(Round { stop_reason, tool_calls: draft.tool_calls, usage })
            }
            Err(failure) => Err(Failure { message: draft.secrets.mask_error(&failure.message), ..failure }),
        }
    }

    fn note_cache_miss(&mut self, usage: &Usage) {
        let is_reported = usage.prompt() > 0;
        if is_reported && (usage.cache_read as usize) < std::mem::take(&mut self.plan.cached) / 2 {
            let is_prefix = self.plan.prompt.prefix.is_some();
            self.learn(|lesson| if is_prefix { lesson.prefix_fails = true } else { lesson.repeating_fails = true });
        }
    }

    fn goes_direct(&self, prompt: &Prompt) -> bool {
        self.transports.direct.is_some() && prompt.prefix.is_none()
    }

    fn learn(&self, change: impl FnOnce(&mut Lesson)) {
        self.lessons.learn(&self.planner.target.model.label(), change);
    }

    fn warn(&self, text: &str) {
        (self.on_progress)(Progress::Warning(text.into()));
    }
}

/// Whether a stream that ended without an error holds a whole reply.
fn verdict(draft: &Draft, max_tokens: usize) -> Result<StopReason> {
    let stated = draft.stop.ok_or_else(fault::cut_short)?;
    // llama.cpp's Responses API calls an answer complete when it has only run out of tokens.
    let is_at_limit = max_tokens > 0 && draft.usage.output as usize == max_tokens;
    let stop = if is_at_limit { StopReason::Length } else { stated };
    if !draft.text.is_empty() || !draft.tool_calls.is_empty() {
        return Ok(stop);
    }
    let cause = if stop == StopReason::Length { "its output limit ran out before any text" } else { "" };
    Err(Failure::new(Code::EmptyAnswer, cause))
}

fn with_long_wait_named(mut failure: Failure) -> Failure {
    if let Some(wait) = failure.retry_after.filter(|&wait| wait > MAX_RETRY_AFTER) {
        failure.message = format!("it asks for a wait of {} s. {}", wait.as_secs(), failure.message);
    }
    failure
}

//! Sends one question's requests, and keeps what they add up to: the text that was shown, and the usage.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::answer::{OnProgress, Progress, Sent, StopReason};
use super::draft::Draft;
use super::lessons::{Lesson, Lessons};
use super::plan::Plan;
use super::secrets::Secrets;
use super::transport::Prompt;
use super::{Target, Transports, fault};
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::{ModelTurn, ToolCall};
use crate::base::model::Usage;

/// A whole reply to one request.
pub struct Round {
    pub turn: ModelTurn,
    /// The reply was only calls, written as text. These are the ones that could be read.
    pub written_calls: Option<Vec<ToolCall>>,
    pub stop_reason: StopReason,
    pub usage: Usage,
    pub sent_at: Instant,
}

pub struct Sender<'a> {
    target: Arc<Target>,
    transports: Transports,
    lessons: Lessons,
    on_progress: OnProgress<'a>,
    text: String,
    /// Each request's, in order.
    usages: Vec<Usage>,
}

impl<'a> Sender<'a> {
    pub fn new(target: Arc<Target>, mut transports: Transports, lessons: Lessons, on_progress: OnProgress<'a>) -> Self {
        if lessons.about(&target.model.label()).needs_pi {
            transports.direct = None;
        }
        Self { target, transports, lessons, on_progress, text: String::new(), usages: Vec::new() }
    }

    /// A failure comes with whether the user has seen any of the reply's text.
    pub async fn send(
        &mut self,
        prompt: &Prompt,
        plan: &mut Plan,
        expects_calls: bool,
    ) -> std::result::Result<Round, (Failure, bool)> {
        let secrets = Secrets::of(&self.target);
        let sent = Box::new(Sent { prompt: prompt.clone(), secrets: secrets.clone() });
        self.report(Progress::Asking { context: plan.context, sent });

        // What the model said before a look-up has been shown, and stays as a paragraph of its own.
        let earlier = self.text.clone();
        let gap = if earlier.is_empty() { "" } else { "\n\n" };
        let is_first_delta = AtomicBool::new(true);
        let report = self.on_progress;
        let on_progress = |progress| match progress {
            Progress::Delta(text) if is_first_delta.swap(false, Ordering::Relaxed) => {
                report(Progress::Delta(format!("{gap}{text}")))
            }
            Progress::TakeBack { .. } => {
                is_first_delta.store(true, Ordering::Relaxed);
                report(Progress::TakeBack { kept: earlier.clone() });
            }
            other => report(other),
        };
        let mut draft = Draft::new(secrets, &on_progress);
        draft.expect(expects_calls, self.lesson().thinks_untagged);
        let transport = if self.goes_direct(prompt) { &self.transports.direct } else { &self.transports.pi };
        let transport = transport.as_ref().expect("outside pi there is a direct transport and no prefix");
        let sent_at = Instant::now();
        let outcome = transport.send(&self.target, prompt, &mut draft).await;
        let written_calls = draft.close();

        let has_text = !draft.text.is_empty();
        if has_text {
            self.text.extend([gap, &draft.text]);
        }
        let usage = self.count(draft.usage);
        self.learn(|lesson| {
            lesson.thinks_untagged = draft.had_untagged_thinking();
            lesson.has_called_tools |= !draft.tool_calls.is_empty();
        });
        let max_tokens = prompt.max_tokens.unwrap_or(self.target.model.max_tokens);
        let stop_reason =
            outcome.and_then(|()| verdict(&draft, written_calls.is_some(), max_tokens)).map_err(|failure| {
                (Failure { message: draft.secrets.mask_error(&failure.message), ..failure }, has_text)
            })?;
        self.note_cache_miss(&usage, plan);
        let turn = ModelTurn { text: draft.text, calls: draft.tool_calls, original: draft.original };
        Ok(Round { turn, written_calls, stop_reason, usage, sent_at })
    }

    pub fn target(&self) -> Arc<Target> {
        self.target.clone()
    }

    pub fn requests(&self) -> usize {
        self.usages.len()
    }

    pub fn first_usage(&self) -> Usage {
        self.usages.first().copied().unwrap_or_default()
    }

    pub fn has_used_cache(&self) -> bool {
        self.usages.iter().any(|usage| usage.cached() > 0)
    }

    pub fn into_text_and_usage(self) -> (String, Usage) {
        let usage = self.total_usage();
        (self.text, usage)
    }

    pub fn goes_direct(&self, prompt: &Prompt) -> bool {
        self.transports.direct.is_some() && prompt.prefix.is_none()
    }

    pub fn can_go_through_pi(&self, prompt: &Prompt) -> bool {
        self.goes_direct(prompt) && self.transports.pi.is_some()
    }

    pub fn go_through_pi(&mut self) {
        self.learn(|lesson| lesson.needs_pi = true);
        self.transports.direct = None;
    }

    pub fn lesson(&self) -> Lesson {
        self.lessons.about(&self.target.model.label())
    }

    pub fn learn(&self, change: impl FnOnce(&mut Lesson)) {
        self.lessons.learn(&self.target.model.label(), change);
    }

    pub fn report(&self, progress: Progress) {
        (self.on_progress)(progress);
    }

    pub fn warn(&self, text: &str) {
        self.report(Progress::Warning(text.into()));
    }

    /// Gives a request's usage its price, and reports what the question has used so far.
    fn count(&mut self, mut usage: Usage) -> Usage {
        let prices = &self.target.model.cost;
        if usage.cost == 0. {
            usage.cost = prices.of(&usage);
        }
        self.usages.push(usage);
        let total = self.total_usage();
        self.report(Progress::Used(Usage { cost: if prices.covers(&total) { total.cost } else { 0. }, ..total }));
        usage
    }

    fn total_usage(&self) -> Usage {
        let mut total = Usage::default();
        for &usage in &self.usages {
            total += usage;
        }
        total
    }

    fn note_cache_miss(&self, usage: &Usage, plan: &mut Plan) {
        let expected = std::mem::take(&mut plan.cached);
        if usage.prompt() > 0 && (usage.cache_read as usize) < expected / 2 {
            let is_follow_up = plan.prompt.messages.len() > 1;
            self.learn(|lesson| if is_follow_up { lesson.repeating_fails = true } else { lesson.prefix_fails = true });
        }
    }
}

/// Whether a stream that ended without an error holds a whole reply.
fn verdict(draft: &Draft, has_written_calls: bool, max_tokens: usize) -> Result<StopReason> {
    let stated = draft.stop.ok_or_else(fault::cut_short)?;
    // llama.cpp's Responses API calls an answer complete when it has only run out of tokens.
    let is_at_limit = max_tokens > 0 && draft.usage.output as usize == max_tokens;
    let stop = if is_at_limit { StopReason::Length } else { stated };
    if !draft.text.is_empty() || !draft.tool_calls.is_empty() || has_written_calls {
        return Ok(stop);
    }
    let cause = if stop == StopReason::Length { "its output limit ran out before any text" } else { "" };
    Err(Failure::new(Code::EmptyAnswer, cause))
}

//! The rounds of one question. Each repeats the request before it and adds what was looked up, as the user's text.

use std::sync::Arc;
use std::time::Instant;

use super::answer::{Answer, OnProgress, Progress, StopReason};
use super::follow_up::Continuation;
use super::lessons::Lessons;
use super::plan::{Background, Plan, Planner};
use super::request::Round;
use super::transport::Prompt;
use super::{Job, Transports, fault, prompt, window};
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::Part;
use crate::base::message::ToolCall;
use crate::base::model::Usage;
use crate::base::question::Mode;
use crate::base::runtime::blocking;
use crate::base::size::Size;
use crate::lookup::{Lookup, Lookups};

/// Search, open, and one more try. By then the user has waited four times for the provider.
const MAX_ROUNDS: usize = 3;
const MAX_CALLS: usize = 4;
const ROUND_CHARS: usize = 16_000;
/// What a call's tags and notes come to, besides its input.
const CALL_OVERHEAD_CHARS: usize = 160;

pub struct Asking<'a> {
    pub planner: Planner,
    pub plan: Plan,
    pub transports: Transports,
    pub lessons: Lessons,
    pub on_progress: OnProgress<'a>,
    /// Each round's results, which follow the plan's message.
    pub results: Vec<String>,
    pub must_answer: bool,
    pub was_halved: bool,
    /// The text and the usage of all of the question's requests so far.
    pub text: String,
    pub usage: Usage,
    lookups: Option<Lookups>,
    looked_at: Vec<Lookup>,
}

impl<'a> Asking<'a> {
    pub async fn start(job: Job, on_progress: OnProgress<'a>) -> Result<Self> {
        let Job { question, target, background, mut transports, lookups, lessons } = job;
        let lesson = lessons.about(&target.model.label());
        if lesson.needs_pi {
            transports.direct = None;
        }
        let planner = Planner {
            question: Arc::new(question),
            target: Arc::new(target),
            background: Arc::new(background),
            tools: lookups.as_ref().filter(|_| !lesson.rejects_tools).map(Lookups::tools).unwrap_or_default(),
            can_read: lookups.as_ref().is_some_and(|lookups| lookups.files.is_some()),
        };
        let planning = planner.clone();
        let (plan, warning) = blocking(move || planning.first(lesson)).await?;
        if let Some(warning) = warning {
            on_progress(Progress::Warning(warning.into()));
        }
        Ok(Self {
            planner,
            plan,
            transports,
            lessons,
            on_progress,
            results: Vec::new(),
            must_answer: false,
            was_halved: false,
            text: String::new(),
            usage: Usage::default(),
            lookups,
            looked_at: Vec::new(),
        })
    }

    pub async fn finish(mut self) -> Result<Answer> {
        match self.run().await {
            Ok(stop_reason) => Ok(Answer {
                text: self.text,
                stop_reason,
                is_cost_known: self.planner.target.model.cost.covers(&self.usage),
                usage: self.usage,
                model: self.planner.target.model.label(),
                context: self.plan.context,
                lookups: self.looked_at,
            }),
            Err(mut failure) => {
                if !self.text.is_empty() {
                    if matches!(failure.code, Code::Network | Code::BadResponse | Code::ServerError | Code::Provider) {
                        failure.code = Code::Incomplete;
                    }
                    failure.partial_text = Some(self.text);
                }
                if failure.code != Code::Hook {
                    failure.message = fault::explain(&failure, &self.planner.target.model.label());
                }
                Err(failure)
            }
        }
    }

    pub async fn replan(&mut self, plan: impl FnOnce(&Planner) -> Plan + Send + 'static) {
        let planner = self.planner.clone();
        self.plan = blocking(move || plan(&planner)).await;
    }

    pub fn drop_tools(&mut self) {
        self.planner.tools.clear();
        self.plan.prompt.tools.clear();
        self.plan.prompt.system = prompt::system(false);
    }

    async fn run(&mut self) -> Result<StopReason> {
        loop {
            let sent_at = Instant::now();
            let Round { stop_reason, tool_calls, usage } = self.request().await?;
            if tool_calls.is_empty() {
                self.offer_continuation(usage, sent_at);
                return Ok(stop_reason);
            }
            let is_prefix = self.plan.prompt.prefix.is_some();
            let is_served = |call| self.lookups.as_ref().is_some_and(|lookups| lookups.can_stand_in_for(call));
            if is_prefix && (self.must_answer || !tool_calls.iter().all(is_served)) {
                // The call is never run. Without pi's tools in sight, the model reaches for the look-ups.
                self.replan(Planner::snapshot).await;
            } else if !is_prefix && self.plan.prompt.tools.is_empty() {
                return Err(Failure::new(Code::ToolCall, ""));
            } else if self.must_answer {
                self.drop_tools();
            } else {
                self.look_up(&tool_calls).await?;
            }
        }
    }

    async fn look_up(&mut self, calls: &[ToolCall]) -> Result<()> {
        let Some(lookups) = &self.lookups else { return Ok(()) };
        let room = self.room_for_results();
        let served = calls.len().min(MAX_CALLS);
        // In a small window, a third of what is left is kept for another round.
        let round = Size::limit(ROUND_CHARS - CALL_OVERHEAD_CHARS, room * 2 / 3);
        let mut results = String::new();
        for (index, call) in calls[..served].iter().enumerate() {
            let (mut lookup, call) = match lookups.understand(call) {
                Ok(understood) => understood,
                Err(reason) => {
                    results += &prompt::lookup(&call.name, "", &reason);
                    continue;
                }
            };
            (self.on_progress)(Progress::LookingUp(lookup.clone()));
            // What an earlier call has not used goes to the later ones.
            let share = (round - Size::of(&results)).share(1. / (served - index) as f32);
            let limit = share - Size::of(&lookup.input) - Size::limit(CALL_OVERHEAD_CHARS, CALL_OVERHEAD_CHARS / 3);
            let findings = call.run(lookups, limit, &mut self.plan.shown).await?;
            results += &prompt::lookup(lookup.tool, &lookup.input, &findings.text);
            lookup.sources = findings.sources;
            self.looked_at.push(lookup);
        }
        if calls.len() > MAX_CALLS {
            results += &format!("\nOnly the first {MAX_CALLS} calls were run.");
        }
        let is_out_of_room = room.saturating_sub(Size::of(&results).tokens()) < window::MIN_TOKENS;
        self.must_answer = self.results.len() + 1 == MAX_ROUNDS || is_out_of_room;
        self.results.push(results + prompt::after_lookups(!self.must_answer));
        Ok(())
    }

    /// In tokens.
    fn room_for_results(&self) -> usize {
        let prefix = self.plan.prompt.prefix.map_or(0, |prefix| prefix.tokens);
        let used = prefix + window::size_of(&self.prompt()).tokens() + Size::of(prompt::after_lookups(false)).tokens();
        window::prompt_room(self.planner.target.model.context_window).saturating_sub(used).min(ROUND_CHARS * 4)
    }

    /// The next request.
    pub fn prompt(&self) -> Prompt {
        let mut prompt = self.plan.prompt.clone();
        prompt.message.extend(self.results.iter().map(Part::text));
        if prompt.prefix.is_none() {
            prompt.must_answer = self.must_answer && !prompt.tools.is_empty();
            // Some providers count the room asked for the answer towards an overflow.
            let most = if self.was_halved { window::MAX_ANSWER_ROOM } else { usize::MAX };
            prompt.max_tokens = window::answer_room(&self.planner.target.model, &prompt).map(|tokens| tokens.min(most));
        }
        prompt
    }

    fn offer_continuation(&self, usage: Usage, sent_at: Instant) {
        let Background::Session(session) = self.planner.background.as_ref() else { return };
        if self.plan.context.kind != Mode::Snapshot {
            return;
        }
        (self.on_progress)(Progress::Continuable(Arc::new(Continuation {
            model: self.planner.target.model.label(),
            generation: session.generation,
            prompt: self.prompt(),
            context: self.plan.context,
            shown: self.plan.shown.clone(),
            usage,
            sent_at,
            turns_before: self.planner.question.history.len(),
            attachments: self.planner.question.attachments.clone(),
        })));
    }
}

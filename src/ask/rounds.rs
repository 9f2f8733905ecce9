//! The rounds of one question. Each is a request, the model's calls, and their results.

use std::sync::Arc;

use super::answer::{Answer, OnProgress, Progress, StopReason};
use super::dialogue::{Dialogue, Found};
use super::follow_up::Continuation;
use super::lessons::Lesson;
use super::plan::{Background, Plan, Planner};
use super::recovery::{Attempt, MAX_REQUESTS, MAX_RETRY_AFTER, PREFIX_REFUSED, Recovery, recover};
use super::sender::{Round, Sender};
use super::transport::Prompt;
use super::{Job, fault, prompt, window};
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::{Message, ToolCall};
use crate::base::runtime::blocking;
use crate::base::size::Size;
use crate::lookup::{Lookup, Lookups};

/// Search, open, and one more try. By then the user has waited four times for the provider.
const MAX_ROUNDS: usize = 3;
const MAX_CALLS: usize = 4;
const ROUND_CHARS: usize = 16_000;
/// With only this many requests left, they are kept for the answer and its retries.
const REQUESTS_FOR_THE_ANSWER: usize = 4;

pub struct Asking<'a> {
    planner: Planner,
    dialogue: Dialogue,
    sender: Sender<'a>,
    lookups: Option<Lookups>,
    looked_at: Vec<Lookup>,
    session_id: String,
    rounds: usize,
    must_answer: bool,
    /// The size of the context that was too large, if one was.
    halved_from: Option<usize>,
}

impl<'a> Asking<'a> {
    pub async fn start(job: Job, on_progress: OnProgress<'a>) -> Result<Self> {
        let Job { question, target, background, transports, lookups, lessons, session_id } = job;
        let sender = Sender::new(Arc::new(target), transports, lessons, on_progress);
        let lesson = sender.lesson();
        let planner = Planner {
            question: Arc::new(question),
            target: sender.target(),
            background: Arc::new(background),
            tools: lookups.as_ref().filter(|_| !lesson.rejects_tools).map(Lookups::tools).unwrap_or_default(),
            can_read: lookups.as_ref().is_some_and(|lookups| lookups.files.is_some()),
            goes_direct: sender.goes_direct(&Prompt::default()),
        };
        let planning = planner.clone();
        let (plan, warning) = blocking(move || planning.first(lesson)).await?;
        if let Some(warning) = warning {
            sender.warn(warning);
        }
        Ok(Self {
            dialogue: Dialogue::new(plan, planner.question.text.clone()),
            planner,
            sender,
            lookups,
            looked_at: Vec::new(),
            session_id,
            rounds: 0,
            must_answer: false,
            halved_from: None,
        })
    }

    pub async fn finish(mut self) -> Result<Answer> {
        let outcome = self.run().await;
        let model = &self.planner.target.model;
        let (text, usage) = self.sender.into_text_and_usage();
        match outcome {
            Ok(stop_reason) => Ok(Answer {
                text,
                stop_reason,
                usage,
                model: model.label(),
                context: self.dialogue.plan.context,
                lookups: self.looked_at,
            }),
            Err(mut failure) => {
                if !text.is_empty() {
                    if matches!(failure.code, Code::Network | Code::BadResponse | Code::ServerError | Code::Provider) {
                        failure.code = Code::Incomplete;
                    }
                    failure.partial_text = Some(text);
                }
                if failure.code != Code::Hook {
                    failure.message = fault::explain(&failure, &model.label());
                }
                Err(failure)
            }
        }
    }

    async fn run(&mut self) -> Result<StopReason> {
        loop {
            let (prompt, round) = self.request().await?;
            let calls = match &round.written_calls {
                Some(written) => written.clone(),
                None if round.turn.calls.is_empty() => return Ok(self.offer_continuation(prompt, round)),
                None => round.turn.calls.clone(),
            };
            let is_prefix = prompt.prefix.is_some();
            if !is_prefix && prompt.tools.is_empty() || self.sender.requests() == MAX_REQUESTS {
                return Err(Failure::new(Code::ToolCall, ""));
            }
            let is_served = |call| self.lookups.as_ref().is_some_and(|lookups| lookups.can_stand_in_for(call));
            if self.must_answer || calls.is_empty() {
                self.drop_tools().await;
            } else if is_prefix && !calls.iter().all(is_served) {
                // The call is never run. Without pi's tools in sight, the model reaches for the look-ups.
                self.restart().await;
            } else {
                self.look_up(round, &calls).await?;
            }
        }
    }

    /// One round's request, with its retries.
    async fn request(&mut self) -> Result<(Prompt, Round)> {
        let mut retries = 0;
        loop {
            let prompt = self.prompt();
            let expects_calls = prompt.prefix.is_some() || self.lookups.is_some();
            let (failure, has_text) = match self.sender.send(&prompt, &mut self.dialogue.plan, expects_calls).await {
                Ok(round) => return Ok((prompt, round)),
                Err(failed) => failed,
            };
            let attempt = Attempt {
                context: self.dialogue.plan.context,
                was_halved: self.halved_from.is_some(),
                can_go_through_pi: self.sender.can_go_through_pi(&prompt),
                has_tools: !prompt.tools.is_empty(),
                has_lookups: self.dialogue.has_lookups(),
                has_text,
                retries,
                requests: self.sender.requests(),
            };
            match recover(&failure, attempt) {
                Recovery::GiveUp => return Err(with_long_wait_named(failure)),
                Recovery::UseSnapshot { warning } => {
                    let may_pass = matches!(failure.code, Code::ServerError | Code::Network);
                    self.sender.learn(|lesson| lesson.prefix_fails |= warning == PREFIX_REFUSED && !may_pass);
                    self.sender.warn(warning);
                    self.restart().await;
                }
                Recovery::Halve => {
                    self.halved_from = Some(self.dialogue.plan.context.chars);
                    self.dialogue.halve_results();
                    self.restart().await;
                }
                Recovery::DropTools { are_unsupported } => {
                    self.note_trouble_with_tools(are_unsupported);
                    self.drop_tools().await;
                }
                Recovery::GoThroughPi => {
                    self.sender.go_through_pi();
                    // After a lost connection, the request through pi is the first retry.
                    retries += usize::from(failure.code == Code::Network);
                    if self.dialogue.has_turns() {
                        self.restart().await;
                    }
                }
                Recovery::Wait(delay) => {
                    self.sender.report(Progress::Retry { delay, reason: fault::headline(&failure) });
                    tokio::time::sleep(delay).await;
                    retries += 1;
                }
            }
        }
    }

    fn note_trouble_with_tools(&self, are_unsupported: bool) {
        if are_unsupported && !self.sender.lesson().has_called_tools {
            self.sender.learn(|lesson: &mut Lesson| lesson.rejects_tools = true);
            self.sender.warn("This model takes no tools, so it can look nothing up.");
        } else if !self.must_answer {
            self.sender.warn("The provider failed on a look-up, so the model answers with what it has.");
        }
    }

    async fn drop_tools(&mut self) {
        self.planner.tools.clear();
        self.must_answer = true;
        self.restart().await;
    }

    /// Starts again from a snapshot, keeping what was found.
    async fn restart(&mut self) {
        let (planner, halved_from) = (self.planner.clone(), self.halved_from);
        let plan: Plan =
            blocking(move || halved_from.map_or_else(|| planner.snapshot(), |chars| planner.halved(chars))).await;
        self.dialogue.restart(plan, !self.must_answer);
    }

    async fn look_up(&mut self, round: Round, calls: &[ToolCall]) -> Result<()> {
        let Some(lookups) = &self.lookups else { return Ok(()) };
        let room = self.room_for_results();
        let served = calls.len().min(MAX_CALLS);
        // In a small window, a third of what is left is kept for another round.
        let mut left = Size::limit(ROUND_CHARS, room * 2 / 3);
        let mut found = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            let too_many = || format!("Not run: at most {MAX_CALLS} calls are served at a time.");
            let understood = if index < served { lookups.understand(call) } else { Err(too_many()) };
            let (mut lookup, call) = match understood {
                Ok(understood) => understood,
                Err(text) => {
                    found.push(Found { tool: call.name.clone(), input: String::new(), text });
                    continue;
                }
            };
            self.sender.report(Progress::LookingUp(lookup.clone()));
            // What an earlier call has not used goes to the later ones.
            let limit = left.share(1. / (served - index) as f32);
            let findings = call.run(lookups, limit, &mut self.dialogue.plan.shown).await?;
            left = left - Size::of(&findings.text);
            found.push(Found { tool: lookup.tool.into(), input: lookup.input.clone(), text: findings.text });
            lookup.sources = findings.sources;
            lookup.refusal = findings.refusal;
            self.sender.report(Progress::LookedUp(lookup.clone()));
            self.looked_at.push(lookup);
        }

        self.rounds += 1;
        let used: Size = found.iter().map(|found| Size::of(&found.text)).sum();
        self.must_answer = self.rounds == MAX_ROUNDS || room.saturating_sub(used.tokens()) < window::MIN_TOKENS;
        self.dialogue.add_round(round.turn, found, !self.must_answer);
        if MAX_REQUESTS - self.sender.requests() <= REQUESTS_FOR_THE_ANSWER && !self.must_answer {
            self.drop_tools().await;
        }
        Ok(())
    }

    /// In tokens.
    fn room_for_results(&self) -> usize {
        let prompt = self.dialogue.prompt();
        let ending = prompt::after_lookups(&self.planner.question.text, false);
        let used =
            prompt.prefix.map_or(0, |prefix| prefix.tokens) + (window::size_of(&prompt) + Size::of(&ending)).tokens();
        window::prompt_room(self.planner.target.model.context_window).saturating_sub(used).min(ROUND_CHARS * 4)
    }

    /// The next request.
    fn prompt(&self) -> Prompt {
        let mut prompt = self.dialogue.prompt();
        let target = &self.planner.target;
        // Most questions end in one request. One that has gone on, or that follows another, is likely to go on again.
        let has_gone_on =
            self.dialogue.has_turns() || self.session().is_some_and(|session| session.continuation.is_some());
        prompt.session_id = (has_gone_on || !target.can_skip_cache_write()).then(|| self.session_id.clone());
        if prompt.prefix.is_none() {
            // Another tool choice makes providers drop their cache. A model that calls anyway is asked without tools.
            prompt.forbids_calls = self.must_answer && !prompt.tools.is_empty() && !self.sender.has_used_cache();
            // Some providers count the room asked for the answer towards an overflow.
            let most = if self.halved_from.is_some() { window::MAX_ANSWER_ROOM } else { usize::MAX };
            prompt.max_tokens = window::answer_room(&target.model, &prompt).map(|tokens| tokens.min(most));
        }
        prompt
    }

    fn session(&self) -> Option<&super::Session> {
        match self.planner.background.as_ref() {
            Background::Session(session) => Some(session),
            Background::Given(_) => None,
        }
    }

    fn offer_continuation(&self, mut prompt: Prompt, round: Round) -> StopReason {
        if let Some(session) = self.session() {
            let went_direct = self.sender.goes_direct(&prompt);
            prompt.messages.push(Message::Assistant(round.turn).into());
            self.sender.report(Progress::Continuable(Arc::new(Continuation {
                model: self.planner.target.model.label(),
                level: self.planner.target.level(),
                generation: session.generation,
                went_direct,
                prompt,
                context: self.dialogue.plan.context,
                shown: self.dialogue.plan.shown.clone(),
                usage: round.usage,
                cached_before_thinking: self.sender.first_usage().cached(),
                sent_at: round.sent_at,
                turns_before: self.planner.question.history.len(),
                attachments: self.planner.question.attachments.clone(),
            })));
        }
        round.stop_reason
    }
}

fn with_long_wait_named(mut failure: Failure) -> Failure {
    if let Some(wait) = failure.retry_after.filter(|&wait| wait > MAX_RETRY_AFTER) {
        failure.message = format!("it asks for a wait of {} s. {}", wait.as_secs(), failure.message);
    }
    failure
}

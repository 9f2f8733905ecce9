//! A follow-up that repeats its thread's last request, which the provider has cached, and adds only what is new.

use std::time::Instant;

use super::answer::ContextUsed;
use super::lessons::Lesson;
use super::plan::{Plan, Planner, Session};
use super::transport::Prompt;
use super::{prompt, window};
use crate::base::model::{Rates, Usage};
use crate::base::question::{Attachment, Mode};
use crate::base::size::Size;
use crate::context::{SNAPSHOT_CHARS, Shown};

/// The most that a follow-up is told of what has happened since, and of what its own words match.
const UPDATE_CHARS: usize = 12_000;
/// Providers cache no shorter prompt.
const MIN_CACHED_TOKENS: usize = 1024;

/// A thread's last request, as it was answered.
#[derive(Debug)]
pub struct Continuation {
    /// `provider/id`.
    pub model: String,
    /// The [`Session::generation`] that its text came from.
    pub generation: u64,
    pub prompt: Prompt,
    pub context: ContextUsed,
    pub shown: Shown,
    pub usage: Usage,
    pub sent_at: Instant,
    /// How many turns of the thread came before it.
    pub turns_before: usize,
    pub attachments: Vec<Attachment>,
}

impl Planner {
    /// None where that is not possible, or would cost more than a new snapshot.
    pub(super) fn repeated(&self, session: &Session, lesson: Lesson) -> Option<Plan> {
        let last = session.continuation.as_deref()?;
        if lesson.repeating_fails || !self.follows(last, session) || !self.is_cached(last, session) {
            return None;
        }
        let room = window::prompt_room(self.target.model.context_window)
            .checked_sub(window::size_of(&last.prompt).tokens())?;
        let mut shown = last.shown.clone();
        let update = session.conversation.update(&session.query, Size::limit(UPDATE_CHARS, room / 3), &mut shown);
        let answer = prompt::earlier_answer(&self.question.history.last()?.answer);
        let attached = self.question.attachments.iter().filter(|attachment| !last.attachments.contains(attachment));
        let before = format!("\n\n{answer}{}", prompt::conversation(&update));
        let added = prompt::message(before, attached, &prompt::question(&self.question.text));

        let added_size = window::size_of_parts(&added);
        let rates = Rates::of(&self.target.model, last.usage.prompt(), false);
        let cost =
            window::size_of(&last.prompt).chars as f64 * rates.cache_read + added_size.chars as f64 * rates.cache_write;
        let new_snapshot = (self.total().min(SNAPSHOT_CHARS) + added_size.chars - Size::of(&update).chars) as f64;
        // The same part of the window stays free for look-ups as a new snapshot would leave.
        let fits = added_size.tokens() + window::MIN_TOKENS <= room;
        if !fits || cost > new_snapshot * rates.input {
            return None;
        }
        let message = [last.prompt.message.clone(), added].concat();
        let chars = last.context.chars + Size::of(&update).chars;
        Some(Plan {
            prompt: Prompt { message, must_answer: false, writes_cache: true, ..last.prompt.clone() },
            context: ContextUsed { kind: Mode::Snapshot, chars, total: self.total() },
            shown,
            cached: last.usage.prompt(),
        })
    }

    fn follows(&self, last: &Continuation, session: &Session) -> bool {
        last.context.kind == Mode::Snapshot
            && last.generation == session.generation
            && last.model == self.target.model.label()
            && last.prompt.tools == self.tools
            && last.turns_before + 1 == self.question.history.len()
            && session.conversation.still_holds(&last.shown)
    }

    fn is_cached(&self, last: &Continuation, session: &Session) -> bool {
        let model = &self.target.model;
        if last.usage.prompt() < MIN_CACHED_TOKENS || last.sent_at.elapsed() >= model.cache_lifetime() {
            return false;
        }
        if last.usage.cached() > 0 {
            return true;
        }
        if model.caches_only_on_request() {
            return false;
        }
        let main = session.main.last.as_ref().filter(|main| main.model == last.model);
        // llama.cpp, Ollama and vLLM all keep their last prompt.
        model.cost.cache_read > 0. || main.is_some_and(|main| main.usage.cached() > 0) || self.target.is_own_server()
    }
}

//! A follow-up repeats its thread's last request, which the provider has cached, and adds the answer and the new
//! question as messages.

use std::time::Instant;

use super::answer::ContextUsed;
use super::lessons::Lesson;
use super::plan::{Plan, Planner, Session};
use super::price::{Rates, Tokens};
use super::transport::Prompt;
use super::{prompt, window};
use crate::base::message::Message;
use crate::base::model::{ThinkingLevel, Usage};
use crate::base::question::{Attachment, Mode};
use crate::base::size::Size;
use crate::context::{SNAPSHOT_CHARS, Shown};

/// The most that a follow-up is told of what has happened since, and of what its own words match.
const UPDATE_CHARS: usize = 12_000;
/// A thread keeps all that it has looked up, so it may cost more than a new snapshot before it starts over with one.
const MAX_COST_IN_SNAPSHOTS: usize = 2;

/// A thread's last request, with its answer.
#[derive(Debug)]
pub struct Continuation {
    /// `provider/id`.
    pub model: String,
    pub level: ThinkingLevel,
    /// The [`Session::generation`] that its text came from.
    pub generation: u64,
    pub went_direct: bool,
    /// The last of its messages is the answer.
    pub prompt: Prompt,
    pub context: ContextUsed,
    pub shown: Shown,
    pub usage: Usage,
    /// The tokens that the first request for its question read from the cache or wrote to it.
    pub cached_before_thinking: usize,
    pub sent_at: Instant,
    /// How many turns of the thread came before it.
    pub turns_before: usize,
    pub attachments: Vec<Attachment>,
}

impl Planner {
    /// None where the request cannot be repeated, does not fit, or would cost too much.
    pub(super) fn repeated(&self, session: &Session, lesson: Lesson) -> Option<Plan> {
        let last = session.continuation.as_deref().filter(|last| self.follows(last, session))?;
        let prefix_tokens = last.prompt.prefix.map_or(0, |prefix| prefix.tokens);
        let repeated_tokens = prefix_tokens + window::size_of(&last.prompt).tokens();
        let room = window::prompt_room(self.target.model.context_window).checked_sub(repeated_tokens)?;
        let update_limit = Size::limit(UPDATE_CHARS, room / 3);
        let is_full = last.context.kind == Mode::Full;
        if is_full && !session.conversation.size_since(&last.shown).fits(update_limit) {
            return None;
        }

        let mut shown = last.shown.clone();
        let update = session.conversation.update(&session.query, update_limit, &mut shown);
        let attached = self.question.attachments.iter().filter(|attachment| !last.attachments.contains(attachment));
        let added = match last.prompt.prefix {
            Some(_) => prompt::message(
                prompt::supplement(&update) + &self.now(),
                attached,
                &prompt::aside(&self.question.text, self.can_read),
            ),
            None => prompt::message(
                prompt::conversation(&update) + &self.now(),
                attached,
                &prompt::question(&self.question.text),
            ),
        };
        let added_tokens = window::size_of_parts(&added).tokens();
        let cached = if lesson.repeating_fails { 0 } else { self.cached_tokens(last, repeated_tokens) };
        let tokens = Tokens { cached, new: repeated_tokens - cached + added_tokens };
        if added_tokens + window::MIN_TOKENS > room
            || session.mode != Mode::Full && !self.is_affordable(tokens, added_tokens)
        {
            return None;
        }
        let messages = [last.prompt.messages.clone(), vec![Message::User(added).into()]].concat();
        let chars = last.context.chars + Size::of(&update).chars;
        Some(Plan {
            prompt: Prompt { messages, ..last.prompt.clone() },
            context: ContextUsed { kind: last.context.kind, chars, total: self.total() },
            shown,
            // A provider that reports no counts cannot be seen to miss.
            cached: cached.min(last.usage.cached()),
        })
    }

    fn follows(&self, last: &Continuation, session: &Session) -> bool {
        let can_be_sent = match last.prompt.prefix {
            Some(prefix) => session.main.kept_prefix == Some(prefix.key),
            None => last.went_direct == self.goes_direct && last.prompt.tools == self.tools,
        };
        let has_same_mode =
            session.mode == last.context.kind || session.mode == Mode::Auto && last.context.kind != Mode::Fresh;
        can_be_sent
            && has_same_mode
            && last.generation == session.generation
            && (&last.model, last.level) == (&self.target.model.label(), self.target.level())
            && last.turns_before + 1 == self.question.history.len()
            // An attachment that has been replaced, or that a hook now hides, must not be sent again.
            && last.attachments.iter().all(|attachment| self.question.attachments.contains(attachment))
            && session.conversation.still_holds(&last.shown)
    }

    /// How many of the `repeated` tokens the provider is expected to have cached.
    fn cached_tokens(&self, last: &Continuation, repeated: usize) -> usize {
        let model = &self.target.model;
        let was_written = last.prompt.session_id.is_some() || last.prompt.prefix.is_some();
        // Servers with no price, such as Ollama and vLLM, keep their last prompt, and some do not say so.
        let caches = last.usage.cached() > 0 || model.cost.cache_read > 0. || model.cost.input == 0.;
        if !was_written || !caches || last.sent_at.elapsed() >= model.cache_lifetime() {
            return 0;
        }
        // A user's message makes most models drop the thinking of the turn before, and what follows it leaves the cache.
        let drops_thinking = last.level != ThinkingLevel::Off && model.is_claude_like() && !model.keeps_thinking();
        if drops_thinking { last.cached_before_thinking.min(repeated) } else { repeated }
    }

    fn is_affordable(&self, tokens: Tokens, added: usize) -> bool {
        let rates = Rates::of(&self.target.model, tokens.cached + tokens.new, false);
        let snapshots = MAX_COST_IN_SNAPSHOTS * Size::of_ascii(SNAPSHOT_CHARS).tokens();
        rates.spare_tokens(tokens, rates.uncached(snapshots + added)).is_some()
    }
}

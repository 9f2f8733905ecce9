//! Turns a question and its background into one prompt that fits the model's window.

use super::answer::ContextUsed;
use super::prompt;
use super::target::Target;
use super::transport::Prompt;
use crate::context::choice::{Choice, MainRequests, Situation};
use crate::context::{Conversation, Query, SNAPSHOT_CHARS, Shown, Size};
use crate::question::{Mode, Part, Question};

/// pi takes this many tokens off the window before it sizes a reply. A prompt that eats into them gets a
/// one-token answer.
const WINDOW_MARGIN: usize = 4096;
/// Kept for the answer: an eighth of the window, up to a long answer with some thinking.
const MAX_ANSWER_ROOM: usize = 8192;
/// However little room is left, this much context and answer is tried, and the provider has the last word.
const MIN_TOKENS: usize = 256;
/// About a dozen turns of a thread.
const THREAD_CHARS: usize = 24_000;

/// Tokens that a window leaves for context and question.
pub fn prompt_room(window: usize) -> usize {
    if window == 0 {
        return usize::MAX;
    }
    (usable(window) - (window / 8).min(MAX_ANSWER_ROOM)).saturating_sub(Size::of(prompt::SYSTEM).tokens())
}

fn usable(window: usize) -> usize {
    window - WINDOW_MARGIN.min(window / 2)
}

/// Where the context comes from.
pub enum Background {
    Given(String),
    Session { conversation: Conversation, query: Box<Query>, mode: Mode, main: MainRequests },
}

pub struct Plan {
    pub prompt: Prompt,
    pub context: ContextUsed,
}

pub struct Planner {
    question: String,
    target: Target,
    background: Background,
    thread: String,
    /// Tokens of the question and its thread.
    asked: usize,
    /// Tokens left for context.
    room: usize,
}

impl Planner {
    pub fn new(question: Question, target: Target, background: Background) -> Self {
        let room = prompt_room(target.model.context_window);
        let thread = prompt::thread(&question.history, Size::limit(THREAD_CHARS, room / 3));
        let asked = (Size::of(&thread) + Size::of(&question.text)).tokens();
        let room = room.saturating_sub(asked).max(MIN_TOKENS);
        Self { question: question.text, target, background, thread, asked, room }
    }

    /// The plan to try first, and why it is not the one asked for.
    pub fn first(&self) -> (Plan, Option<&'static str>) {
        let Background::Session { conversation, query, mode, main } = &self.background else {
            return (self.snapshot(), None);
        };
        let model = &self.target.model;
        let level = self.target.level();
        match (Situation { conversation, main, model, level, asked: self.asked, room: self.room }).choose(*mode) {
            Choice::Nothing => (self.standalone(Mode::Fresh, ""), None),
            Choice::Snapshot(why) => (self.snapshot(), why),
            Choice::Prefix(prefix) => {
                let supplement = conversation.supplement(prefix.end, query, prefix.room, &mut Shown::default());
                let message = vec![Part::text(prompt::after_prefix(&supplement, &self.thread, &self.question))];
                let prompt = Prompt { prefix: Some(prefix), message, ..Prompt::default() };
                let chars = conversation.current_size().chars;
                (Plan { prompt, context: ContextUsed { kind: Mode::Full, chars, total: self.total() } }, None)
            }
        }
    }

    pub fn snapshot(&self) -> Plan {
        match &self.background {
            Background::Given(text) => self.standalone(Mode::Snapshot, text),
            Background::Session { conversation, query, .. } => self.standalone(
                Mode::Snapshot,
                &conversation.snapshot(query, Size::limit(SNAPSHOT_CHARS, self.room), &mut Shown::default()),
            ),
        }
    }

    /// A snapshot of half the size of the one in `plan`.
    pub fn halved(&self, plan: &Plan) -> Plan {
        let half = match &self.background {
            Background::Given(text) => format!("[…]\n{}", &text[text.ceil_char_boundary(text.len() / 2)..]),
            Background::Session { conversation, query, .. } => {
                conversation.snapshot(query, Size::limit(plan.context.chars / 2, self.room / 2), &mut Shown::default())
            }
        };
        let mut halved = self.standalone(Mode::Snapshot, &half);
        // Some providers count the room asked for the answer towards the overflow.
        halved.prompt.max_tokens = plan.prompt.max_tokens.map(|tokens| tokens.min(MAX_ANSWER_ROOM));
        halved
    }

    fn standalone(&self, kind: Mode, context: &str) -> Plan {
        let model = &self.target.model;
        let message = prompt::standalone(context, &self.thread, &self.question);
        let left =
            usable(model.context_window).saturating_sub((Size::of(prompt::SYSTEM) + Size::of(&message)).tokens());
        let left = if model.context_window == 0 { usize::MAX } else { left.max(MIN_TOKENS) };
        let prompt = Prompt {
            system: prompt::SYSTEM.into(),
            message: vec![Part::text(message)],
            max_tokens: Some(model.max_tokens.min(left)).filter(|&tokens| tokens > 0),
            ..Prompt::default()
        };
        Plan { prompt, context: ContextUsed { kind, chars: Size::of(context).chars, total: self.total() } }
    }

    fn total(&self) -> usize {
        match &self.background {
            Background::Given(text) => Size::of(text).chars,
            Background::Session { conversation, .. } => conversation.chars(),
        }
    }
}

//! Turns a request and its background into one prompt that fits the model's window.

use super::prompt;
use super::request::{Background, ContextUsed, Request};
use crate::context::choice::{Choice, Mode, Prefix, Situation};
use crate::context::{SNAPSHOT_CHARS, Size};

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

pub struct Plan {
    /// The message that ends in the question.
    pub message: String,
    /// Without one, the message follows [`prompt::SYSTEM`].
    pub prefix: Option<Prefix>,
    /// Unset for a prefix, whose thinking budget must come out as the main request's did.
    pub max_tokens: Option<usize>,
    pub context: ContextUsed,
}

pub struct Planner<'a> {
    request: &'a Request,
    background: &'a Background,
    thread: String,
    asked: usize,
    room: usize,
}

impl<'a> Planner<'a> {
    pub fn new(request: &'a Request, background: &'a Background) -> Self {
        let room = prompt_room(request.model.context_window);
        let thread = prompt::thread(&request.history, Size::limit(THREAD_CHARS, room / 3));
        let asked = (Size::of(&thread) + Size::of(&request.question)).tokens();
        Self { request, background, thread, asked, room: room.saturating_sub(asked).max(MIN_TOKENS) }
    }

    /// The plan to try first, and why it is not the one asked for.
    pub fn first(&self) -> (Plan, Option<&'static str>) {
        let Background::Session { conversation, query, mode, main } = self.background else {
            return (self.snapshot(), None);
        };
        let (model, level) = (&self.request.model, self.request.level());
        match (Situation { conversation, main, model, level, asked: self.asked, room: self.room }).choose(*mode) {
            Choice::Nothing => (self.standalone(Mode::Fresh, ""), None),
            Choice::Snapshot(why) => (self.snapshot(), why),
            Choice::Prefix(prefix) => {
                let beyond = conversation.beyond(prefix.end, query, prefix.room);
                let message = prompt::after_prefix(&beyond, &self.thread, &self.request.question);
                let context =
                    ContextUsed { kind: Mode::Full, chars: conversation.current_size().chars, total: self.total() };
                (Plan { message, prefix: Some(prefix), max_tokens: None, context }, None)
            }
        }
    }

    pub fn snapshot(&self) -> Plan {
        match self.background {
            Background::Given(text) => self.standalone(Mode::Snapshot, text),
            Background::Session { conversation, query, .. } => {
                self.standalone(Mode::Snapshot, &conversation.snapshot(query, Size::limit(SNAPSHOT_CHARS, self.room)))
            }
        }
    }

    /// A snapshot of half the size of the one in `plan`.
    pub fn halved(&self, plan: &Plan) -> Plan {
        let half = match self.background {
            Background::Given(text) => format!("[…]\n{}", &text[text.ceil_char_boundary(text.len() / 2)..]),
            Background::Session { conversation, query, .. } => {
                conversation.snapshot(query, Size::limit(plan.context.chars / 2, self.room / 2))
            }
        };
        let halved = self.standalone(Mode::Snapshot, &half);
        // Some providers count the room asked for the answer towards the overflow.
        Plan { max_tokens: plan.max_tokens.map(|tokens| tokens.min(MAX_ANSWER_ROOM)), ..halved }
    }

    fn standalone(&self, kind: Mode, context: &str) -> Plan {
        let model = &self.request.model;
        let message = prompt::standalone(context, &self.thread, &self.request.question);
        let left =
            usable(model.context_window).saturating_sub((Size::of(prompt::SYSTEM) + Size::of(&message)).tokens());
        let left = if model.context_window == 0 { usize::MAX } else { left.max(MIN_TOKENS) };
        let max_tokens = Some(model.max_tokens.min(left)).filter(|&tokens| tokens > 0);
        let context = ContextUsed { kind, chars: Size::of(context).chars, total: self.total() };
        Plan { message, prefix: None, max_tokens, context }
    }

    fn total(&self) -> usize {
        match self.background {
            Background::Given(text) => Size::of(text).chars,
            Background::Session { conversation, .. } => conversation.chars(),
        }
    }
}

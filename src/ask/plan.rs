//! Turns a question and its background into a first prompt that fits the model's window.

use std::sync::Arc;

use super::answer::ContextUsed;
use super::follow_up::Continuation;
use super::lessons::Lesson;
use super::target::Target;
use super::transport::Prompt;
use super::{prompt, window};
use crate::ask::choice::{Choice, MainRequests, Prefix, Situation};
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::{Message, Tool};
use crate::base::question::{Mode, Question};
use crate::base::size::Size;
use crate::context::{Conversation, Query, SNAPSHOT_CHARS, Shown};

/// About a dozen turns of a thread.
const THREAD_CHARS: usize = 24_000;
/// The part of a small window that a snapshot leaves for what is looked up.
const LOOKUP_SHARE: f32 = 0.3;

/// Where the context comes from.
pub enum Background {
    Given(String),
    Session(Box<Session>),
}

#[derive(Default)]
pub struct Session {
    pub conversation: Conversation,
    pub query: Query,
    pub mode: Mode,
    /// What the first request is told of the project and of the past.
    pub briefing: String,
    /// The time, and what the agent is doing.
    pub now: String,
    pub main: MainRequests,
    /// Changes when other extensions' hooks start to hide other text. Nothing of an earlier one is sent again.
    pub generation: u64,
    /// The thread's last request, which a follow-up may repeat.
    pub continuation: Option<Arc<Continuation>>,
}

pub struct Plan {
    pub prompt: Prompt,
    pub context: ContextUsed,
    pub shown: Shown,
    /// Tokens of the prompt that are expected to come from the provider's cache.
    pub cached: usize,
}

#[derive(Clone)]
pub struct Planner {
    pub question: Arc<Question>,
    pub target: Arc<Target>,
    pub background: Arc<Background>,
    pub tools: Vec<Tool>,
    /// pi's own tools for reading are served, so a prefix request may call them.
    pub can_read: bool,
    /// Requests without a prefix take the direct route.
    pub goes_direct: bool,
}

impl Planner {
    /// The plan to try first, and why it is not the one asked for.
    pub fn first(&self, lesson: Lesson) -> Result<(Plan, Option<&'static str>)> {
        self.check_attachments()?;
        let Background::Session(session) = self.background.as_ref() else { return Ok((self.snapshot(), None)) };
        if let Some(plan) = self.repeated(session, lesson) {
            return Ok((plan, None));
        }
        Ok(match self.choice(session, lesson) {
            Choice::Nothing => (self.standalone(Mode::Fresh, "", Shown::default()), None),
            Choice::Prefix(prefix) => (self.after_prefix(session, prefix), None),
            Choice::Snapshot(why) => (self.snapshot(), why),
        })
    }

    pub fn choice(&self, session: &Session, lesson: Lesson) -> Choice {
        let situation = Situation {
            conversation: &session.conversation,
            main: &session.main,
            model: &self.target.model,
            level: self.target.level(),
            asked: window::size_of(&Prompt {
                messages: self.prompt_with("", &session.briefing).messages,
                ..Prompt::default()
            }),
            overhead: window::size_of(&Prompt { messages: Vec::new(), ..self.bare_prompt() }),
            room: self.room(),
            prefix_fails: lesson.prefix_fails,
        };
        situation.choose(session.mode)
    }

    pub fn snapshot(&self) -> Plan {
        match self.background.as_ref() {
            Background::Given(text) => self.standalone(Mode::Snapshot, text, Shown::default()),
            Background::Session(session) => {
                self.snapshot_of(session, Size::limit(SNAPSHOT_CHARS, self.snapshot_room()))
            }
        }
    }

    /// A snapshot of half the size of one that had `chars`.
    pub fn halved(&self, chars: usize) -> Plan {
        match self.background.as_ref() {
            Background::Given(text) => {
                let half = format!("[…]\n{}", &text[text.ceil_char_boundary(text.len() / 2)..]);
                self.standalone(Mode::Snapshot, &half, Shown::default())
            }
            Background::Session(session) => self.snapshot_of(session, Size::limit(chars / 2, self.snapshot_room() / 2)),
        }
    }

    /// Tokens that the window leaves for context.
    pub fn room(&self) -> usize {
        let used = window::size_of(&self.bare_prompt()).tokens();
        window::prompt_room(self.target.model.context_window).saturating_sub(used).max(window::MIN_TOKENS)
    }

    pub fn snapshot_room(&self) -> usize {
        let kept = if self.tools.is_empty() { 0. } else { LOOKUP_SHARE };
        (self.room() as f32 * (1. - kept)) as usize
    }

    /// The user chose these, so they are never cut to fit.
    fn check_attachments(&self) -> Result<()> {
        let tokens = window::size_of(&self.bare_prompt()).tokens();
        let room = window::prompt_room(self.target.model.context_window);
        if self.question.attachments.is_empty() || tokens <= room {
            return Ok(());
        }
        let model = self.target.model.label();
        let message = format!(
            "The question and its attachments come to about {tokens} tokens, and {model} has room for {room}. \
             Attach less, such as @path:10-40, or choose a larger model."
        );
        Err(Failure::new(Code::TooLarge, message))
    }

    fn snapshot_of(&self, session: &Session, limit: Size) -> Plan {
        let mut shown = Shown::default();
        let briefing = Some(session.briefing.as_str()).filter(|briefing| Size::of(briefing).fits(limit.share(0.5)));
        let briefing = briefing.unwrap_or_default();
        let snapshot = session.conversation.snapshot(&session.query, limit - Size::of(briefing), &mut shown);
        Plan { prompt: self.prompt_with(&snapshot, briefing), ..self.standalone(Mode::Snapshot, &snapshot, shown) }
    }

    fn after_prefix(&self, session: &Session, prefix: Prefix) -> Plan {
        let mut shown = Shown::default();
        let supplement = session.conversation.supplement(prefix.end, &session.query, prefix.room, &mut shown);
        let before =
            prompt::supplement(&supplement) + &prompt::briefing(&session.briefing) + &self.thread() + &self.now();
        let message =
            prompt::message(before, &self.question.attachments, &prompt::aside(&self.question.text, self.can_read));
        let chars = session.conversation.current_size().chars;
        Plan {
            prompt: Prompt { prefix: Some(prefix), messages: vec![Message::User(message).into()], ..Prompt::default() },
            context: ContextUsed { kind: Mode::Full, chars, total: self.total() },
            shown,
            cached: prefix.cached,
        }
    }

    fn standalone(&self, kind: Mode, context: &str, shown: Shown) -> Plan {
        let context_used = ContextUsed { kind, chars: Size::of(context).chars, total: self.total() };
        Plan { prompt: self.prompt_with(context, ""), context: context_used, shown, cached: 0 }
    }

    fn bare_prompt(&self) -> Prompt {
        self.prompt_with("", "")
    }

    fn prompt_with(&self, context: &str, briefing: &str) -> Prompt {
        let before = prompt::conversation(context) + &prompt::briefing(briefing) + &self.thread() + &self.now();
        let message = prompt::message(before, &self.question.attachments, &prompt::question(&self.question.text));
        Prompt {
            system: prompt::system(!self.tools.is_empty()),
            tools: self.tools.clone(),
            messages: vec![Message::User(message).into()],
            ..Prompt::default()
        }
    }

    fn thread(&self) -> String {
        let room = window::prompt_room(self.target.model.context_window);
        prompt::thread(&self.question.history, Size::limit(THREAD_CHARS, room / 3))
    }

    pub(super) fn now(&self) -> String {
        match self.background.as_ref() {
            Background::Given(_) => String::new(),
            Background::Session(session) => prompt::now(&session.now),
        }
    }

    pub fn total(&self) -> usize {
        match self.background.as_ref() {
            Background::Given(text) => Size::of(text).chars,
            Background::Session(session) => session.conversation.chars(),
        }
    }
}

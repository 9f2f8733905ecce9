//! The side conversations of one session, as plain data. Each thread asks one question at a time.

pub mod export;
pub mod history;
pub mod shelf;
mod turn;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Instant, SystemTime};

pub use turn::{OTHER_BRANCH, State, Turn};

use crate::ask::{Continuation, new_session_id};
use crate::base::model::ThinkingLevel;
use crate::base::question::{Mode, Question};
use crate::context::Conversation;

/// More than anyone pages through. The oldest makes way.
const MAX_THREADS: usize = 50;

/// A turn's number among all of its session's, from 1.
pub type TurnId = u32;

/// What overrides btw.json for one thread, or for one question of an extension.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub mode: Option<Mode>,
    /// `provider/id`.
    pub model: Option<String>,
    pub thinking_level: Option<ThinkingLevel>,
    /// Look-ups also reach other branches and earlier sessions.
    pub reaches_past: bool,
}

pub struct Thread {
    /// When it was started, which also tells a saved thread from the others.
    pub created: SystemTime,
    pub turns: Vec<Turn>,
    pub overrides: Overrides,
    /// Providers find a thread's cache by this.
    pub session_id: String,
    /// Its last request, which a follow-up may repeat.
    pub continuation: Option<Arc<Continuation>>,
}

impl Thread {
    pub fn new() -> Self {
        Self {
            created: SystemTime::now(),
            turns: Vec::new(),
            overrides: Overrides::default(),
            session_id: new_session_id(),
            continuation: None,
        }
    }

    pub fn cost(&self) -> f64 {
        self.turns.iter().map(|turn| turn.usage.cost).sum()
    }

    /// The turns before a turn's question was first asked. A retry is not shown the earlier attempts, so that it is a
    /// second opinion.
    pub fn before_question_of(&self, id: TurnId) -> &[Turn] {
        let first_attempt = self.turns.iter().rposition(|turn| turn.id <= id && !turn.is_retry);
        &self.turns[..first_attempt.unwrap_or(0)]
    }

    /// What a turn asks.
    pub fn question_of(&self, id: TurnId) -> Option<Question> {
        let index = self.turns.iter().position(|turn| turn.id == id)?;
        Some(question(&self.turns[index].question, self.before_question_of(id), &self.turns[..=index]))
    }

    /// A question that follows all the turns, and is none of them.
    pub fn next_question(&self, text: &str) -> Question {
        question(text, &self.turns, &self.turns)
    }
}

fn question(text: &str, history: &[Turn], attaching: &[Turn]) -> Question {
    let history = history.iter().map(Turn::as_exchange).collect();
    let mut question = Question { text: text.into(), history, attachments: Vec::new() };
    for attachment in attaching.iter().flat_map(|turn| &turn.attachments) {
        question.attach(attachment.clone());
    }
    question
}

impl Default for Thread {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Default)]
pub struct Threads {
    all: VecDeque<Thread>,
    current: usize,
    last_turn: TurnId,
}

impl Threads {
    /// Gives the turns their ids. The newest thread is current.
    pub fn of(all: impl IntoIterator<Item = Thread>) -> Self {
        let mut all: VecDeque<Thread> = all.into_iter().collect();
        let mut last_turn = 0;
        for turn in all.iter_mut().flat_map(|thread| &mut thread.turns) {
            last_turn += 1;
            turn.id = last_turn;
        }
        Self { current: all.len().saturating_sub(1), all, last_turn }
    }

    /// Forgets every thread. No later turn gets the id of one that was forgotten.
    pub fn clear(&mut self) {
        *self = Self { last_turn: self.last_turn, ..Self::default() };
    }

    /// Queues a question in the current thread.
    pub fn ask(&mut self, question: String, now: Instant) -> &mut Turn {
        self.last_turn += 1;
        let turn = Turn::new(self.last_turn, question, now);
        let turns = &mut self.current_mut().turns;
        turns.push(turn);
        turns.last_mut().expect("a turn was just added")
    }

    /// After `/tree`, an answer may be about work that is no longer there.
    pub fn mark_other_branches(&mut self, conversation: &Conversation) {
        for turn in self.all_turns_mut() {
            turn.is_on_other_branch = turn.leaf.as_ref().is_some_and(|leaf| !conversation.contains(leaf));
        }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Thread> + ExactSizeIterator {
        self.all.iter()
    }

    pub fn current_index(&self) -> usize {
        self.current
    }

    pub fn current(&self) -> Option<&Thread> {
        self.all.get(self.current)
    }

    /// Starts a thread if there is none.
    pub fn current_mut(&mut self) -> &mut Thread {
        if self.all.is_empty() {
            self.start_thread();
        }
        &mut self.all[self.current]
    }

    /// Whether that changed the current thread.
    pub fn select(&mut self, index: usize) -> bool {
        let is_other = index < self.count() && index != self.current;
        if is_other {
            self.current = index;
        }
        is_other
    }

    /// The turns of the current thread. There are none when there is no thread.
    pub fn turns(&self) -> &[Turn] {
        self.current().map_or(&[], |thread| &thread.turns)
    }

    /// The turn of the current thread that the status line is about.
    pub fn active(&self) -> Option<&Turn> {
        self.turns().iter().find(|turn| turn.is_running()).or(self.turns().last())
    }

    pub fn all_turns(&self) -> impl DoubleEndedIterator<Item = &Turn> {
        self.all.iter().flat_map(|thread| &thread.turns)
    }

    pub fn all_turns_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Turn> {
        self.all.iter_mut().flat_map(|thread| &mut thread.turns)
    }

    pub fn any_running(&self) -> bool {
        self.all_turns().any(Turn::is_running)
    }

    pub fn turn(&self, id: TurnId) -> Option<&Turn> {
        self.all_turns().rfind(|turn| turn.id == id)
    }

    pub fn turn_mut(&mut self, id: TurnId) -> Option<&mut Turn> {
        self.all_turns_mut().rfind(|turn| turn.id == id)
    }

    pub fn thread_of(&self, id: TurnId) -> Option<&Thread> {
        self.all.iter().rfind(|thread| thread.turns.iter().any(|turn| turn.id == id))
    }

    pub fn thread_of_mut(&mut self, id: TurnId) -> Option<&mut Thread> {
        self.all.iter_mut().rfind(|thread| thread.turns.iter().any(|turn| turn.id == id))
    }

    /// An earlier thread in which nothing was asked is dropped.
    pub fn start_thread(&mut self) {
        self.all.retain(|thread| !thread.turns.is_empty());
        if self.all.len() >= MAX_THREADS {
            self.all.pop_front();
        }
        self.all.push_back(Thread::new());
        self.current = self.all.len() - 1;
    }

    /// The first queued turn of each thread that is not busy.
    pub fn due(&self) -> Vec<TurnId> {
        let idle = self.all.iter().filter(|thread| !thread.turns.iter().any(Turn::is_running));
        let queued = idle.filter_map(|thread| thread.turns.iter().find(|turn| turn.state == State::Queued));
        queued.map(|turn| turn.id).collect()
    }

    /// Whether there was anything to stop.
    pub fn stop_all(&mut self) -> bool {
        let was_running = self.any_running();
        self.all_turns_mut().for_each(Turn::stop);
        was_running
    }

    pub fn stop_current(&mut self) {
        if let Some(thread) = self.all.get_mut(self.current) {
            thread.turns.iter_mut().for_each(Turn::stop);
        }
    }
}

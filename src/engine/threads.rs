//! The side conversations of one session. Each thread asks one question at a time.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use super::RequestId;
use super::launch::Repeatable;
use super::turn::{State, Turn};
use crate::model::ThinkingLevel;
use crate::question::{Mode, Question};

/// More than anyone pages through. The oldest makes way.
pub const MAX_THREADS: usize = 50;
/// More sessions than anyone goes back to in one run of pi.
const MAX_SHELVED: usize = 20;

/// The threads of sessions that have ended, by session id. They belong to the process, so they outlive `/reload`.
static SHELF: Mutex<VecDeque<(String, Threads)>> = Mutex::new(VecDeque::new());

pub struct Thread {
    /// It also tells a saved thread from the others.
    pub created: SystemTime,
    pub turns: Vec<Turn>,
    /// These three override btw.json for this thread. The model is `provider/id`.
    pub mode: Option<Mode>,
    pub model: Option<String>,
    pub thinking_level: Option<ThinkingLevel>,
    pub repeatable: Option<Repeatable>,
}

impl Thread {
    pub fn new() -> Self {
        Self {
            created: SystemTime::now(),
            turns: Vec::new(),
            mode: None,
            model: None,
            thinking_level: None,
            repeatable: None,
        }
    }

    pub fn cost(&self) -> f64 {
        self.turns.iter().map(Turn::cost).sum()
    }

    /// What a turn asks. A retry is not shown the earlier attempts, so that it is a second opinion.
    pub fn question_of(&self, id: RequestId) -> Option<Question> {
        let index = self.turns.iter().position(|turn| turn.id == id)?;
        let first_attempt = self.turns[..=index].iter().rposition(|turn| !turn.is_retry).unwrap_or(0);
        let mut question = Question { text: self.turns[index].question.clone(), ..Question::default() };
        question.history = self.turns[..first_attempt].iter().map(Turn::as_exchange).collect();
        for attachment in self.turns[..=index].iter().flat_map(|turn| &turn.attachments) {
            question.attach(attachment.clone());
        }
        Some(question)
    }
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
}

impl Threads {
    /// The newest is current.
    pub fn of(all: impl IntoIterator<Item = Thread>) -> Self {
        let all: VecDeque<Thread> = all.into_iter().collect();
        Self { current: all.len().saturating_sub(1), all }
    }

    pub fn shelve(self, session_id: &str) {
        let mut shelf = SHELF.lock().unwrap_or_else(PoisonError::into_inner);
        if self.count() > 0 {
            shelf.push_front((session_id.into(), self));
            shelf.truncate(MAX_SHELVED);
        }
    }

    pub fn unshelve(session_id: &str) -> Option<Self> {
        let mut shelf = SHELF.lock().unwrap_or_else(PoisonError::into_inner);
        let index = shelf.iter().position(|(id, _)| id == session_id)?;
        shelf.remove(index).map(|(_, threads)| threads)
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

    /// The current thread's; none when there is no thread.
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

    pub fn turn(&self, id: RequestId) -> Option<&Turn> {
        self.all_turns().rfind(|turn| turn.id == id)
    }

    pub fn turn_mut(&mut self, id: RequestId) -> Option<&mut Turn> {
        self.all_turns_mut().rfind(|turn| turn.id == id)
    }

    pub fn thread_of(&self, id: RequestId) -> Option<&Thread> {
        self.all.iter().rfind(|thread| thread.turns.iter().any(|turn| turn.id == id))
    }

    pub fn thread_of_mut(&mut self, id: RequestId) -> Option<&mut Thread> {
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
    pub fn due(&self) -> Vec<RequestId> {
        let idle = self.all.iter().filter(|thread| !thread.turns.iter().any(Turn::is_running));
        let queued = idle.filter_map(|thread| thread.turns.iter().find(|turn| turn.state == State::Queued));
        queued.map(|turn| turn.id).collect()
    }

    pub fn stop_current(&mut self) {
        if let Some(thread) = self.all.get_mut(self.current) {
            thread.turns.iter_mut().for_each(Turn::stop);
        }
    }
}

//! The side conversations of one session. Each thread asks one question at a time.

use std::collections::VecDeque;
use std::time::Instant;

use super::RequestId;
use super::turn::{State, Turn};
use crate::question::{Mode, Question};

/// More than anyone pages through. The oldest makes way.
const MAX_THREADS: usize = 50;

#[derive(Default)]
pub struct Threads {
    all: VecDeque<Vec<Turn>>,
    current: usize,
}

impl Threads {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn current_index(&self) -> usize {
        self.current
    }

    /// Whether that changed the current thread.
    pub fn select(&mut self, index: usize) -> bool {
        let is_other = index < self.count() && index != self.current;
        if is_other {
            self.current = index;
        }
        is_other
    }

    /// The current thread; empty when there is none.
    pub fn turns(&self) -> &[Turn] {
        self.all.get(self.current).map_or(&[], Vec::as_slice)
    }

    /// The turn of the current thread that the status line is about.
    pub fn active(&self) -> Option<&Turn> {
        self.turns().iter().find(|turn| turn.is_running()).or(self.turns().last())
    }

    pub fn any_running(&self) -> bool {
        self.all.iter().flatten().any(Turn::is_running)
    }

    pub fn turn(&self, id: RequestId) -> Option<&Turn> {
        self.all.iter().flatten().rev().find(|turn| turn.id == id)
    }

    pub fn turn_mut(&mut self, id: RequestId) -> Option<&mut Turn> {
        self.all.iter_mut().flatten().rev().find(|turn| turn.id == id)
    }

    pub fn start_thread(&mut self) {
        if self.all.len() == MAX_THREADS {
            self.all.pop_front();
        }
        self.all.push_back(Vec::new());
        self.current = self.all.len() - 1;
    }

    pub fn push(&mut self, turn: Turn) {
        if self.all.is_empty() {
            self.start_thread();
        }
        self.all[self.current].push(turn);
    }

    pub fn take_last_turn(&mut self) -> Option<Turn> {
        self.all.get_mut(self.current)?.pop()
    }

    /// The first queued turn of each thread that is not busy.
    pub fn due(&self) -> Vec<RequestId> {
        let idle = self.all.iter().filter(|turns| !turns.iter().any(Turn::is_running));
        idle.filter_map(|turns| turns.iter().find(|turn| turn.state == State::Queued)).map(|turn| turn.id).collect()
    }

    /// Marks a turn as running, and gives what it asks.
    pub fn start(&mut self, id: RequestId, now: Instant) -> Option<(Question, Option<Mode>)> {
        let turns = self.all.iter_mut().find(|turns| turns.iter().any(|turn| turn.id == id))?;
        let index = turns.iter().position(|turn| turn.id == id)?;
        let history = turns[..index].iter().filter_map(Turn::as_history).collect();
        let turn = &mut turns[index];
        turn.start(now);
        Some((Question { text: turn.question.clone(), history }, turn.mode))
    }

    pub fn stop_current(&mut self) {
        for turn in self.all.get_mut(self.current).into_iter().flatten() {
            turn.stop();
        }
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

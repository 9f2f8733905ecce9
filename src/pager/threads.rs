//! The side conversations of one session, in memory only. Each thread asks one question at a time.

use std::collections::VecDeque;
use std::time::Instant;

use super::protocol::{Effect, TurnId};
use super::turn::{State, Turn};
use crate::context::choice::Mode;

const MAX_THREADS: usize = 50;

#[derive(Default)]
pub struct Threads {
    all: VecDeque<Vec<Turn>>,
    pub current: usize,
    last_id: TurnId,
}

impl Threads {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// The current thread; empty when there is none.
    pub fn turns(&self) -> &[Turn] {
        self.all.get(self.current).map_or(&[], Vec::as_slice)
    }

    pub fn turns_mut(&mut self) -> &mut [Turn] {
        self.all.get_mut(self.current).map_or(&mut [], Vec::as_mut_slice)
    }

    /// The turn of the current thread that the status line is about.
    pub fn active(&self) -> Option<&Turn> {
        self.turns().iter().find(|turn| turn.is_running()).or(self.turns().last())
    }

    pub fn any_running(&self) -> bool {
        self.all.iter().flatten().any(Turn::is_running)
    }

    /// A turn that was stopped or forgotten is not found, so late news of it is dropped.
    pub fn running(&mut self, id: TurnId) -> Option<&mut Turn> {
        self.all.iter_mut().flatten().rev().find(|turn| turn.id == id && turn.is_running())
    }

    pub fn start_thread(&mut self, effects: &mut Vec<Effect>) {
        if self.all.len() == MAX_THREADS {
            self.all.pop_front().into_iter().for_each(|mut oldest| stop(&mut oldest, effects));
        }
        self.all.push_back(Vec::new());
        self.current = self.all.len() - 1;
    }

    pub fn ask(&mut self, question: String, mode: Option<Mode>, now: Instant, effects: &mut Vec<Effect>) {
        if self.all.is_empty() {
            self.start_thread(effects);
        }
        self.last_id += 1;
        self.all[self.current].push(Turn::new(self.last_id, question, mode, now));
        self.advance(now, effects);
    }

    /// Replaces the thread's last turn.
    pub fn ask_again(&mut self, mode: Option<Mode>, now: Instant, effects: &mut Vec<Effect>) {
        if let Some(mut last) = self.all.get_mut(self.current).and_then(Vec::pop) {
            stop(std::slice::from_mut(&mut last), effects);
            self.ask(last.question, mode.or(last.mode), now, effects);
        }
    }

    /// Starts each queued turn whose time has come.
    pub fn advance(&mut self, now: Instant, effects: &mut Vec<Effect>) {
        for turns in self.all.iter_mut().filter(|turns| !turns.iter().any(Turn::is_running)) {
            let Some(index) = turns.iter().position(|turn| turn.state == State::Queued) else { continue };
            let history = turns[..index].iter().filter_map(Turn::as_history).collect();
            let turn = &mut turns[index];
            turn.start(now);
            effects.push(Effect::Ask { turn: turn.id, question: turn.question.clone(), history, context: turn.mode });
        }
    }

    pub fn stop_current(&mut self, effects: &mut Vec<Effect>) {
        stop(self.turns_mut(), effects);
    }

    pub fn clear(&mut self, effects: &mut Vec<Effect>) {
        self.all.drain(..).for_each(|mut turns| stop(&mut turns, effects));
        self.current = 0;
    }
}

fn stop(turns: &mut [Turn], effects: &mut Vec<Effect>) {
    for turn in turns.iter_mut().filter(|turn| turn.is_running() || turn.state == State::Queued) {
        effects.push(Effect::Abort { turn: turn.id });
        turn.state = State::Stopped;
    }
}

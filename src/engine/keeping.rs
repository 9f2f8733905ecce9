//! Keeps a session's threads: in memory when the session ends, and on disk if the user has asked for that.

use super::history::History;
use super::threads::Threads;
use super::turn::Turn;
use super::{Engine, RequestId};
use crate::context::Conversation;
use crate::failure::{Code, Failure, Result};
use crate::{runtime, settings};

impl Engine {
    pub(super) fn restore_threads(&mut self) {
        let Some(session) = &self.options.session else { return };
        if let Some(threads) = Threads::unshelve(&session.id) {
            self.threads = threads;
        } else if let Some(history) = self.history_if_wanted() {
            match history.load(self.now) {
                Ok(threads) => self.threads = Threads::of(threads),
                Err(problem) => self.output(self.reporter().warning(&problem)),
            }
        }
        for turn in self.threads.all_turns_mut() {
            self.last_request += 1;
            turn.id = self.last_request;
        }
    }

    pub(super) fn save_turn(&mut self, id: RequestId) {
        let Some((thread, turn)) = self.threads.thread_of(id).zip(self.threads.turn(id)) else { return };
        let Some(history) = self.history_if_wanted() else { return };
        let saved = history.add(thread, turn);
        let Some(turn) = self.threads.turn_mut(id) else { return };
        turn.is_saved = saved.is_ok();
        if let Err(problem) = saved {
            turn.warnings.push(problem.clone());
            if !self.has_panel() {
                self.output(self.reporter().warning(&problem));
            }
        }
    }

    pub(super) fn end_session(&mut self) {
        self.threads.all_turns_mut().for_each(Turn::stop);
        self.follow_threads();
        let threads = std::mem::take(&mut self.threads);
        if let Some(session) = &self.options.session {
            threads.shelve(&session.id);
        }
        self.pager.forget();
        self.release_all();
        self.conversation = Conversation::default();
        self.filtered = Default::default();
        crate::http::close_idle();
    }

    /// The file goes too, also if it is from a time when `history` was on.
    pub(super) fn clear_threads(&mut self) -> Result<()> {
        self.threads = Threads::default();
        self.pager.forget();
        runtime::give_memory_back();
        self.history()
            .map_or(Ok(()), |history| history.delete())
            .map_err(|problem| Failure::new(Code::Settings, problem))
    }

    /// After `/tree`, an answer may be about work that is no longer there.
    pub(super) fn mark_other_branches(&mut self) {
        for turn in self.threads.all_turns_mut() {
            turn.is_on_other_branch = turn.leaf.as_ref().is_some_and(|leaf| !self.conversation.contains(leaf));
        }
        self.pager.changed();
    }

    fn history(&self) -> Option<History> {
        let session = self.options.session.as_ref().filter(|session| session.can_be_resumed)?;
        Some(History::of(&self.options.agent_dir, &session.id))
    }

    fn history_if_wanted(&self) -> Option<History> {
        self.history().filter(|_| settings::read(&self.options.agent_dir).history)
    }
}

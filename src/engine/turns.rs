//! A session's threads at work. A queued turn gets a request when its time comes, a stopped one loses it, and an
//! ended one is saved if the user has asked for that.

use std::collections::BTreeSet;
use std::time::Instant;

use super::mailbox::{Mailbox, Wake};
use super::protocol::SessionFacts;
use super::requests::{News, Requests};
use crate::ask::Progress;
use crate::base::failure::{Code, Failure, Result};
use crate::base::runtime;
use crate::host::Asked;
use crate::settings::Store;
use crate::thread::history::{History, SavedThread};
use crate::thread::{State, Thread, Threads, Turn, TurnId, shelf};

pub struct Turns {
    threads: Threads,
    /// The turns that were queued or running at the last look.
    open: BTreeSet<TurnId>,
    /// Turns to save once the session can be resumed, which it cannot until pi has written its file.
    postponed: Vec<TurnId>,
    is_in_panel: bool,
    store: Store,
    pub session: SessionFacts,
    /// None for a session that cannot be resumed.
    history: Option<History>,
    mailbox: Mailbox<FromDisk>,
}

enum FromDisk {
    Restored(Result<Vec<Thread>>),
    Saved(TurnId, Result<Saving>),
    AllSaved,
}

#[derive(Clone, PartialEq)]
enum Saving {
    Done,
    /// `history` is off, or the turn is forgotten.
    Unwanted,
    Postponed,
}

/// What the front end has to pass on.
pub enum Event {
    /// btw.json has been read and the threads are back, unless this says why not.
    Ready(Option<Failure>),
    /// Nothing more will happen to this turn. It could not be saved if this says why.
    Settled(TurnId, Option<Failure>),
    /// The session has ended, and all that was to be saved is on disk.
    Ended,
}

impl Turns {
    pub fn new(session: SessionFacts, is_in_panel: bool, store: Store, wake: &Wake) -> Self {
        let history = session.file.is_some().then(|| History::of(store.folder(), &session.id));
        let shelved = shelf::take(&session.id);
        let mailbox = Mailbox::new(wake);
        let to_load = history.clone().filter(|_| shelved.is_none());
        let reading = store.clone();
        let restore = move || match (reading.read().history, to_load) {
            (true, Some(history)) => history.load(Instant::now()).map_err(of_history),
            _ => Ok(Vec::new()),
        };
        mailbox.post_after(restore, FromDisk::Restored);
        let threads = shelved.unwrap_or_default();
        Self { threads, open: BTreeSet::new(), postponed: Vec::new(), is_in_panel, store, session, history, mailbox }
    }

    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    /// Turns that are queued or stopped through this take effect at the next [`Self::catch_up`].
    pub fn threads_mut(&mut self) -> &mut Threads {
        &mut self.threads
    }

    pub fn hear(&mut self, id: TurnId, news: News, now: Instant) {
        match (news, self.threads.thread_of_mut(id)) {
            (News::Progress(Progress::Continuable(continuation)), Some(thread)) => {
                thread.continuation = Some(continuation);
            }
            (news, _) => match (news, self.threads.turn_mut(id).filter(|turn| turn.is_running())) {
                (News::Progress(progress), Some(turn)) => turn.progress(progress, now),
                (News::Ended(outcome), Some(turn)) => turn.end(&outcome, now),
                _ => {}
            },
        }
    }

    pub fn catch_up(&mut self, requests: &mut Requests, now: Instant) -> Vec<Event> {
        let events = self.mailbox.take().into_iter().map(|message| self.take_in(message)).collect();
        self.wind_up_ended(requests);
        for id in self.threads.due() {
            self.start(id, requests, now);
        }
        events
    }

    /// Forgets the threads. The result deletes their file, also if that is from a time when `history` was on.
    pub fn clear(&mut self) -> impl FnOnce() -> Result<()> + use<> {
        self.threads.clear();
        runtime::give_memory_back();
        let history = self.history.clone();
        move || history.map_or(Ok(()), |history| history.delete().map_err(of_history))
    }

    pub fn end_session(&mut self, requests: &mut Requests) {
        self.threads.stop_all();
        self.save_postponed();
        self.wind_up_ended(requests);
        shelf::put(&self.session.id, std::mem::take(&mut self.threads));
        self.mailbox.post_after(|| Ok(()), |_| FromDisk::AllSaved);
    }

    fn start(&mut self, id: TurnId, requests: &mut Requests, now: Instant) {
        let Some(thread) = self.threads.thread_of(id) else { return };
        let question = thread.question_of(id).unwrap_or_default();
        let asked = Asked::after(thread, thread.before_question_of(id), question, self.is_in_panel);
        requests.start(id, Asked { may_attach: true, ..asked });
        if let Some(turn) = self.threads.turn_mut(id) {
            turn.start(now);
        }
    }

    /// Cancels and saves the turns that have ended, were stopped, or are forgotten.
    fn wind_up_ended(&mut self, requests: &mut Requests) {
        let is_open = |turn: &Turn| turn.is_running() || turn.state == State::Queued;
        self.open.extend(self.threads.all_turns().filter(|turn| is_open(turn)).map(|turn| turn.id));
        let ended: Vec<TurnId> = self.open.extract_if(.., |&id| !self.threads.turn(id).is_some_and(is_open)).collect();
        for id in ended {
            requests.cancel(id);
            self.save_postponed();
            self.save(id);
        }
    }

    /// pi may have written the session's file since.
    pub fn save_postponed(&mut self) {
        for id in std::mem::take(&mut self.postponed) {
            self.save(id);
        }
    }

    fn save(&self, id: TurnId) {
        let turn = self.threads.thread_of(id).zip(self.threads.turn(id));
        let record = turn.map(|(thread, turn)| SavedThread::of(thread, turn));
        let (store, history, session_file) = (self.store.clone(), self.history.clone(), self.session.file.clone());
        let save = move || match history.zip(record).filter(|_| store.read().history) {
            None => Ok(Saving::Unwanted),
            Some(_) if !session_file.is_some_and(|file| file.exists()) => Ok(Saving::Postponed),
            Some((history, record)) => history.add(record).map(|()| Saving::Done).map_err(of_history),
        };
        self.mailbox.post_after(save, move |outcome| FromDisk::Saved(id, outcome));
    }

    fn take_in(&mut self, message: FromDisk) -> Event {
        match message {
            FromDisk::Restored(Ok(threads)) => {
                if !threads.is_empty() {
                    self.threads = Threads::of(threads);
                }
                Event::Ready(None)
            }
            FromDisk::Restored(Err(failure)) => Event::Ready(Some(failure)),
            FromDisk::Saved(id, outcome) => {
                self.postponed.extend((outcome == Ok(Saving::Postponed)).then_some(id));
                if let Some(turn) = self.threads.turn_mut(id) {
                    turn.is_saved = outcome == Ok(Saving::Done);
                    turn.warnings.extend(outcome.clone().err().map(|failure| failure.message));
                }
                Event::Settled(id, outcome.err())
            }
            FromDisk::AllSaved => Event::Ended,
        }
    }
}

fn of_history(problem: String) -> Failure {
    Failure::new(Code::Settings, problem)
}

//! The running requests of one session. Each is a background task, whose calls to pi and whose news pass through here.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::line::{FromRequest, HostReply, Line, OnReply};
use super::mailbox::{Mailbox, Wake};
use super::protocol::Effect;
use crate::ask::{Answer, Progress};
use crate::base::failure::Result;
use crate::base::runtime::{self, Task};
use crate::context::Conversation;
use crate::host::hooks::Candidate;
use crate::host::{Asked, Shared, launch};
use crate::thread::Overrides;

/// The front end chooses it: a turn's id, or a ticket. Neither is ever zero.
pub type RequestId = u32;

/// The request that only prepares for a question that is being typed.
const PREPARATION: RequestId = 0;
/// The request of `/btw hooks`. Its answer is what to tell the user.
pub const HOOKS_REVIEW: RequestId = RequestId::MAX;
/// The request of `/fork`. Its answer is the new session's file.
pub const FORK: RequestId = RequestId::MAX - 1;
/// The request that drafts a message for `/tell`.
pub const DRAFT: RequestId = RequestId::MAX - 2;
/// While a question is typed, the connection is touched this often: pi's pool drops one that is idle for 4 s.
const PREPARE_INTERVAL: Duration = Duration::from_secs(3);

/// What a front end hears of a request.
pub enum News {
    Progress(Progress),
    /// The user is to tick these extensions. Dropping the sender says that they have left the list.
    ShowList(Vec<Candidate>, oneshot::Sender<Vec<Candidate>>),
    Ended(Result<Answer>),
}

pub struct Requests {
    shared: Shared,
    conversation: Conversation,
    running: BTreeMap<RequestId, Running>,
    mailbox: Mailbox<(RequestId, FromRequest)>,
    last_call: u32,
    prepared_at: Option<Instant>,
    effects: Vec<Effect>,
}

/// Dropping it cancels the request.
struct Running {
    _task: Task,
    /// Its calls to pi that await a reply, by number.
    calls: HashMap<u32, OnReply>,
}

impl Requests {
    pub fn new(shared: Shared, wake: &Wake) -> Self {
        Self {
            shared,
            conversation: Conversation::default(),
            running: BTreeMap::new(),
            mailbox: Mailbox::new(wake),
            last_call: 0,
            prepared_at: None,
            effects: Vec::new(),
        }
    }

    pub fn cwd(&self) -> &Path {
        &self.shared.cwd
    }

    pub fn conversation(&self) -> &Conversation {
        &self.conversation
    }

    pub fn conversation_mut(&mut self) -> &mut Conversation {
        &mut self.conversation
    }

    pub fn start(&mut self, id: RequestId, asked: Asked) {
        let line = self.line(id);
        let work = launch::answer(line.clone(), self.shared.clone(), asked);
        self.add(id, runtime::start(work, move |outcome| line.tell(News::Ended(outcome))));
    }

    pub fn review_hooks(&mut self, is_in_panel: bool) {
        self.start_errand(
            HOOKS_REVIEW,
            launch::review_hooks(self.line(HOOKS_REVIEW), self.shared.clone(), is_in_panel),
        );
    }

    pub fn fork(&mut self, asked: Asked, last_answer: String) {
        self.start_errand(FORK, launch::fork(self.line(FORK), self.shared.clone(), asked, last_answer));
    }

    pub fn is_running(&self, id: RequestId) -> bool {
        self.running.contains_key(&id)
    }

    /// A question is being typed in a thread with these overrides.
    pub fn prepare(&mut self, overrides: Overrides, now: Instant) {
        if self.running.contains_key(&PREPARATION) || self.prepared_at.is_some_and(|at| now - at < PREPARE_INTERVAL) {
            return;
        }
        self.prepared_at = Some(now);
        let line = self.line(PREPARATION);
        let work = launch::prepare(line.clone(), self.shared.clone(), overrides);
        // If it fails, the question will meet the same problem and name it.
        self.add(PREPARATION, runtime::start(work, move |_| line.tell(News::Ended(Ok(Answer::default())))));
    }

    pub fn cancel(&mut self, id: RequestId) {
        if self.running.remove(&id).is_some() {
            self.effects.push(Effect::Release { request: id });
        }
    }

    /// Gives the ids of the questions that it has cancelled.
    pub fn cancel_all(&mut self) -> Vec<RequestId> {
        self.cancel(PREPARATION);
        let ids: Vec<RequestId> = self.running.keys().copied().collect();
        for &id in &ids {
            self.cancel(id);
        }
        ids
    }

    /// Gives back all that the session's questions have kept.
    pub fn end_session(&mut self) {
        self.cancel_all();
        self.conversation = Conversation::default();
        self.shared = Shared::new(self.shared.store.clone(), self.shared.cwd.clone());
        crate::http::close_idle();
    }

    pub fn pass_reply(&mut self, id: RequestId, call: u32, mut reply: HostReply) {
        if let HostReply::Facts(facts) = &mut reply {
            facts.conversation = self.conversation.clone();
        }
        let Some(calls) = self.running.get_mut(&id).map(|running| &mut running.calls) else { return };
        if calls.get_mut(&call).is_some_and(|on_reply| !on_reply(reply)) {
            calls.remove(&call);
        }
    }

    /// Passes the requests' calls on to pi, and gives their news. What one said just before it was cancelled is
    /// dropped.
    pub fn take_news(&mut self) -> Vec<(RequestId, News)> {
        let mut all_news = Vec::new();
        for (id, message) in self.mailbox.take() {
            let Some(running) = self.running.get_mut(&id) else { continue };
            match message {
                FromRequest::Call(what, on_reply) => {
                    self.last_call += 1;
                    running.calls.insert(self.last_call, on_reply);
                    self.effects.push(Effect::Call { request: id, call: self.last_call, what });
                }
                FromRequest::News(news) => {
                    if matches!(news, News::Ended(_)) {
                        self.cancel(id);
                    }
                    if id != PREPARATION {
                        all_news.push((id, news));
                    }
                }
            }
        }
        all_news
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub(super) fn line(&self, request: RequestId) -> Arc<Line> {
        Arc::new(Line {
            request,
            address: self.mailbox.address(),
            is_preparing: [PREPARATION, HOOKS_REVIEW].contains(&request),
        })
    }

    /// Starts work that asks no model. It ends with an answer that has only a text.
    fn start_errand(&mut self, id: RequestId, work: impl Future<Output = Result<String>> + Send + 'static) {
        self.cancel(id);
        let line = self.line(id);
        let as_answer = |text| Answer { text, ..Answer::default() };
        self.add(id, runtime::start(work, move |outcome| line.tell(News::Ended(outcome.map(as_answer)))));
    }

    fn add(&mut self, id: RequestId, task: Task) {
        self.running.insert(id, Running { _task: task, calls: HashMap::new() });
    }
}

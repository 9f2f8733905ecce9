//! The life of a request: the host gathers facts, a task asks the model, and its news goes to whoever asked.

use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use super::facts::{self, Facts};
use super::host::{HostCall, HostReply, Notice};
use super::launch::Launch;
use super::threads::Thread;
use super::turn::Turn;
use super::{Effect, Engine, RequestId, Ticket};
use crate::ask::{Answer, Progress};
use crate::failure::{Code, Failure, Result};
use crate::model::ModelName;
use crate::question::{Exchange, Mode, Question};
use crate::runtime::{self, Task};
use crate::settings::{self, Settings};
use crate::ui::pager::PanelEffect;
use crate::ui::report::Reporter;

/// While a question is typed, the connection is touched this often: pi's pool drops one that is idle for 4 s.
const PREPARE_INTERVAL: Duration = Duration::from_secs(3);

/// Who hears the answer. The first two also keep it in a thread.
pub enum Asker {
    Panel,
    Command {
        ticket: Ticket,
        reporter: Reporter,
    },
    Extension {
        ticket: Ticket,
    },
    /// The question is still being typed, and the request only prepares for it.
    Nobody,
}

pub struct Request {
    asker: Asker,
    stage: Stage,
}

enum Stage {
    Gathering(Box<Pending>),
    Running {
        _task: Task,
        /// How many calls it has made to the host, and where replies to the latest go.
        calls: u32,
        replies: Option<UnboundedSender<HostReply>>,
    },
}

#[derive(Clone)]
struct Pending {
    /// An extension's. A turn's is made once the branch has been read, which says what to mark in its thread.
    question: Option<Question>,
    /// btw.json, with the thread's or the caller's choices over it.
    settings: Settings,
    /// The user chose the model for this thread, so no other may stand in for it.
    is_model_chosen: bool,
    /// Why the session's model stands in for the one in btw.json.
    problem: Option<String>,
}

impl Pending {
    fn gather(&self, request: RequestId, asker: &Asker) -> Effect {
        let is_preparing = matches!(asker, Asker::Nobody);
        Effect::Gather { request, model: self.settings.model.clone(), runs_hooks: self.settings.hooks, is_preparing }
    }
}

impl Engine {
    pub(super) fn start_turn(&mut self, id: RequestId, asker: Asker) {
        let pending = self.pending_in(self.threads.thread_of(id));
        if let Some(turn) = self.threads.turn_mut(id) {
            turn.start(self.now);
        }
        self.start_request(id, asker, pending);
    }

    pub(super) fn prepare(&mut self) {
        let is_preparing = self.requests.values().any(|request| matches!(request.asker, Asker::Nobody));
        if is_preparing || self.prepared_at.is_some_and(|at| self.now - at < PREPARE_INTERVAL) {
            return;
        }
        self.prepared_at = Some(self.now);
        self.last_request += 1;
        let pending = self.pending_in(self.threads.current().filter(|_| self.pager.is_open()));
        self.start_request(self.last_request, Asker::Nobody, pending);
    }

    fn pending_in(&self, thread: Option<&Thread>) -> Pending {
        let mut settings = settings::read(&self.options.agent_dir);
        let chosen = thread.and_then(|thread| ModelName::parse(thread.model.as_ref()?));
        let is_model_chosen = chosen.is_some();
        settings.model = chosen.or(settings.model);
        settings.context = thread.and_then(|thread| thread.mode).unwrap_or(settings.context);
        settings.thinking_level = thread.and_then(|thread| thread.thinking_level).or(settings.thinking_level);
        Pending { question: None, settings, is_model_chosen, problem: None }
    }

    pub(super) fn ask_for_extension(
        &mut self,
        ticket: Ticket,
        text: String,
        history: Vec<Exchange>,
        mode: Option<Mode>,
    ) {
        let mut pending = self.pending_in(None);
        pending.settings.context = mode.unwrap_or(pending.settings.context);
        pending.question = Some(Question { text, history, ..Question::default() });
        self.last_request += 1;
        self.start_request(self.last_request, Asker::Extension { ticket }, pending);
    }

    pub(super) fn abort(&mut self, aborted: Ticket) {
        let is_aborted = |request: &Request| matches!(request.asker, Asker::Extension { ticket } if ticket == aborted);
        if let Some((&id, _)) = self.requests.iter().find(|(_, request)| is_aborted(request)) {
            self.release(id);
        }
    }

    /// Ends the requests of turns that were stopped or forgotten, and starts the turns whose time has come.
    pub(super) fn follow_threads(&mut self) {
        let mut orphans = Vec::new();
        for (&id, request) in &self.requests {
            let has_turn = matches!(request.asker, Asker::Panel | Asker::Command { .. });
            if has_turn && !self.threads.turn(id).is_some_and(Turn::is_running) {
                orphans.push(id);
            }
        }
        for id in orphans {
            self.save_turn(id);
            if let Some(Asker::Command { ticket, .. }) = self.release(id) {
                self.effects.push(Effect::Finished { ticket, drops_old_reply: false });
            }
        }
        for id in self.threads.due() {
            self.start_turn(id, Asker::Panel);
        }
    }

    fn start_request(&mut self, id: RequestId, asker: Asker, mut pending: Pending) {
        self.effects.push(pending.gather(id, &asker));
        let warnings = std::mem::take(&mut pending.settings.warnings);
        self.requests.insert(id, Request { asker, stage: Stage::Gathering(Box::new(pending)) });
        for warning in warnings {
            self.progress(id, Progress::Warning(warning));
        }
    }

    pub(super) fn gathered(&mut self, id: RequestId, facts: Facts) {
        let Some(Request { stage: Stage::Gathering(pending), asker }) = self.requests.get_mut(&id) else { return };
        if let Some(name) = pending.settings.model.take()
            && let Some(problem) = facts::problem_with(facts.found.as_ref())
        {
            if pending.is_model_chosen {
                let message = format!("{} {problem}. Choose another model.", name.label());
                return self.settle(id, Err(Failure::new(Code::NoModel, message)));
            }
            pending.problem = Some(format!("{} in btw.json {problem}.", name.label()));
            return self.effects.push(pending.gather(id, asker));
        }
        let pending = pending.clone();
        match self.launch(id, *pending, facts) {
            Ok(task) => {
                if let Some(request) = self.requests.get_mut(&id) {
                    request.stage = Stage::Running { _task: task, calls: 0, replies: None };
                }
            }
            Err(failure) => self.settle(id, Err(failure)),
        }
    }

    fn launch(&mut self, id: RequestId, pending: Pending, mut facts: Facts) -> Result<Task> {
        let found = facts::usable(facts.found.take(), pending.problem.as_deref())?;
        self.conversation.check_limits()?;
        if let Some(problem) = pending.problem {
            let warning = format!("{problem} Using the session's model, {}.", found.model.label());
            self.progress(id, Progress::Warning(warning));
        }
        self.mark_other_branches();
        if let Some(turn) = self.threads.turn_mut(id) {
            turn.leaf = self.conversation.leaf_id().map(Into::into);
            turn.model = found.model.label();
        }

        let host = self.mailbox.host_for(id);
        let launch = Launch {
            host: host.clone(),
            facts,
            found,
            settings: pending.settings,
            cwd: self.options.cwd.clone(),
            conversation: self.conversation.clone(),
            filtered: self.filtered.clone(),
            lessons: self.lessons.clone(),
        };
        let thread = self.threads.thread_of(id);
        let is_users = thread.is_some();
        let repeatable = thread.and_then(|thread| thread.repeatable.clone());
        Ok(match pending.question.or_else(|| thread?.question_of(id)) {
            Some(question) => runtime::start(launch.answer(question, is_users, repeatable), move |outcome| {
                host.notify(Notice::Done(outcome))
            }),
            None => runtime::start(launch.prepare(), move |_| host.notify(Notice::Prepared)),
        })
    }

    /// What a request said just before it was stopped is dropped, since the request is no longer found.
    pub(super) fn read_mailbox(&mut self) {
        for (id, notice) in self.mailbox.take() {
            match notice {
                Notice::Call(what, sender) => self.call_host(id, what, sender),
                Notice::Progress(progress) => self.progress(id, progress),
                Notice::Repeatable(repeatable) => {
                    if let Some(thread) = self.threads.thread_of_mut(id) {
                        thread.repeatable = Some(repeatable);
                    }
                }
                Notice::Done(outcome) => self.settle(id, outcome),
                Notice::Prepared => _ = self.release(id),
            }
        }
    }

    fn call_host(&mut self, id: RequestId, what: HostCall, sender: UnboundedSender<HostReply>) {
        if let Some(Request { stage: Stage::Running { calls, replies, .. }, .. }) = self.requests.get_mut(&id) {
            *calls += 1;
            *replies = Some(sender);
            self.effects.push(Effect::Call { request: id, call: *calls, what });
        }
    }

    pub(super) fn pass_reply(&mut self, id: RequestId, call: u32, reply: HostReply) {
        if let Some(Request { stage: Stage::Running { calls, replies: Some(replies), .. }, .. }) =
            self.requests.get(&id)
            && *calls == call
        {
            // The request may have stopped listening, as it does after a timeout.
            let _ = replies.send(reply);
        }
    }

    fn progress(&mut self, id: RequestId, progress: Progress) {
        let Some(request) = self.requests.get_mut(&id) else { return };
        match (&mut request.asker, &progress) {
            (Asker::Panel, Progress::Delta(_)) if self.threads.turn(id).is_some_and(|turn| !turn.has_text()) => {
                self.pager.perform(PanelEffect::DrawNow);
            }
            (Asker::Panel, _) => self.pager.changed(),
            (Asker::Command { reporter, .. }, _) => {
                let outputs = reporter.progress(&progress);
                self.output(outputs);
            }
            (&mut Asker::Extension { ticket }, Progress::Delta(text)) => {
                self.effects.push(Effect::Delta { ticket, text: text.clone() });
            }
            (&mut Asker::Extension { ticket }, Progress::Warning(text)) => {
                self.effects.push(Effect::Warning { ticket, text: text.clone() });
            }
            (Asker::Extension { .. } | Asker::Nobody, _) => {}
        }
        if let Some(turn) = self.threads.turn_mut(id) {
            turn.progress(progress, self.now);
        }
    }

    pub(super) fn settle(&mut self, id: RequestId, outcome: Result<Answer>) {
        let Some(asker) = self.release(id) else { return };
        if let Some(turn) = self.threads.turn_mut(id) {
            turn.end(&outcome, self.now);
            self.pager.answer_ended(turn.is_complete());
            self.save_turn(id);
        }
        match (asker, outcome) {
            (Asker::Panel | Asker::Nobody, _) => {}
            (Asker::Command { ticket, reporter }, outcome) => {
                self.output(match outcome {
                    Ok(answer) => reporter.answered(answer),
                    Err(failure) => reporter.failed(&failure),
                });
                self.finish_command(ticket);
            }
            (Asker::Extension { ticket }, Ok(answer)) => self.effects.push(Effect::Answered { ticket, answer }),
            (Asker::Extension { ticket }, Err(failure)) => self.effects.push(Effect::Failed { ticket, failure }),
        }
    }

    pub(super) fn release_all(&mut self) {
        while let Some(&id) = self.requests.keys().next() {
            self.release(id);
        }
    }

    /// Dropping the request cancels its task.
    fn release(&mut self, id: RequestId) -> Option<Asker> {
        let request = self.requests.remove(&id)?;
        self.effects.push(Effect::Release { request: id });
        Some(request.asker)
    }
}

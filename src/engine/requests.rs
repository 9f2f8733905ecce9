//! The life of a request: the host gathers facts, a task asks the model, and its news goes to whoever asked.

use tokio::sync::mpsc::UnboundedSender;

use super::facts::{self, Facts};
use super::host::{HostCall, HostReply, Notice};
use super::through_pi::ThroughPi;
use super::turn::Turn;
use super::{Effect, Engine, RequestId, Ticket, route};
use crate::ask::transport::Transport;
use crate::ask::{self, Answer, Background, Progress, Target, Transports};
use crate::context::Query;
use crate::context::choice::MainRequests;
use crate::failure::{Code, Failure, Result};
use crate::http::Direct;
use crate::model::ModelName;
use crate::question::{Exchange, Mode, Question};
use crate::runtime::{self, Task};
use crate::settings::{self, Settings};
use crate::ui::pager::PanelEffect;
use crate::ui::report::Reporter;

/// Who hears the answer. The first two also keep it in a thread.
pub enum Asker {
    Panel,
    Command { ticket: Ticket, reporter: Reporter },
    Extension { ticket: Ticket },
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

impl Engine {
    pub(super) fn start_turn(&mut self, id: RequestId, asker: Asker) {
        let mut settings = settings::read(&self.options.agent_dir);
        let Some(thread) = self.threads.thread_of(id) else { return };
        let chosen = thread.model.as_deref().and_then(ModelName::parse);
        let is_model_chosen = chosen.is_some();
        settings.model = chosen.or(settings.model);
        settings.context = thread.mode.unwrap_or(settings.context);
        settings.thinking_level = thread.thinking_level.or(settings.thinking_level);
        if let Some(turn) = self.threads.turn_mut(id) {
            turn.start(self.now);
        }
        self.start_request(id, asker, Pending { question: None, settings, is_model_chosen, problem: None });
    }

    pub(super) fn ask_for_extension(
        &mut self,
        ticket: Ticket,
        text: String,
        history: Vec<Exchange>,
        mode: Option<Mode>,
    ) {
        let mut settings = settings::read(&self.options.agent_dir);
        settings.context = mode.unwrap_or(settings.context);
        let question = Some(Question { text, history, ..Question::default() });
        self.last_request += 1;
        let pending = Pending { question, settings, is_model_chosen: false, problem: None };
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
            let has_turn = !matches!(request.asker, Asker::Extension { .. });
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
        self.effects.push(Effect::Gather { request: id, model: pending.settings.model.clone() });
        let warnings = std::mem::take(&mut pending.settings.warnings);
        self.requests.insert(id, Request { asker, stage: Stage::Gathering(Box::new(pending)) });
        for warning in warnings {
            self.progress(id, Progress::Warning(warning));
        }
    }

    pub(super) fn gathered(&mut self, id: RequestId, facts: Facts) {
        let Some(Request { stage: Stage::Gathering(pending), .. }) = self.requests.get_mut(&id) else { return };
        if let Some(name) = pending.settings.model.take()
            && let Some(problem) = facts::problem_with(facts.found.as_ref())
        {
            if pending.is_model_chosen {
                let message = format!("{} {problem}. Choose another model.", name.label());
                return self.settle(id, Err(Failure::new(Code::NoModel, message)));
            }
            pending.problem = Some(format!("{} in btw.json {problem}.", name.label()));
            return self.effects.push(Effect::Gather { request: id, model: None });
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

    fn launch(&mut self, id: RequestId, pending: Pending, facts: Facts) -> Result<Task> {
        let in_flight = facts.in_flight();
        let found = facts::usable(facts.found, pending.problem.as_deref())?;
        self.conversation.check_limits()?;
        if let Some(problem) = pending.problem {
            let warning = format!("{problem} Using the session's model, {}.", found.model.label());
            self.progress(id, Progress::Warning(warning));
        }

        let target = Target {
            model: found.model,
            auth: found.auth.unwrap_or_default(),
            thinking_level: pending.settings.thinking_level.unwrap_or(facts.thinking_level),
            idle_timeout_ms: facts.idle_timeout_ms.map(u64::from),
            identity: found.route.identity.clone(),
        };
        let host = self.mailbox.host_for(id);
        let wire = route::direct(&target, &found.route, &facts.pi_version);
        let transports = Transports {
            direct: wire.map(|wire| Box::new(Direct::new(wire)) as Box<dyn Transport>),
            pi: Some(Box::new(ThroughPi(host.clone()))),
        };
        self.mark_other_branches();
        if let Some(turn) = self.threads.turn_mut(id) {
            turn.leaf = self.conversation.leaf_id().map(Into::into);
        }
        let question = pending.question.or_else(|| self.threads.thread_of(id)?.question_of(id)).unwrap_or_default();
        let query = Query { system_prompt: Some(facts.system_prompt), in_flight, ..Query::of(&question) };
        let background = Background::Session {
            conversation: self.conversation.clone(),
            query: Box::new(query),
            mode: pending.settings.context,
            main: MainRequests { can_replay: facts.pi_version.can_replay(), last: facts.last_request },
        };

        let reporting = host.clone();
        let work = async move {
            let on_progress = |progress| reporting.notify(Notice::Progress(progress));
            ask::complete(question, target, background, transports, &on_progress).await
        };
        Ok(runtime::start(work, move |outcome| host.notify(Notice::Done(outcome))))
    }

    /// What a request said just before it was stopped is dropped, since the request is no longer found.
    pub(super) fn read_mailbox(&mut self) {
        for (id, notice) in self.mailbox.take() {
            match notice {
                Notice::Call(what, sender) => self.call_host(id, what, sender),
                Notice::Progress(progress) => self.progress(id, progress),
                Notice::Done(outcome) => self.settle(id, outcome),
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
            (Asker::Extension { .. }, _) => {}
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
            (Asker::Panel, _) => {}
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

    /// Dropping the request cancels its task.
    fn release(&mut self, id: RequestId) -> Option<Asker> {
        let request = self.requests.remove(&id)?;
        self.effects.push(Effect::Release { request: id });
        Some(request.asker)
    }
}

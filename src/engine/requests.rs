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
use crate::failure::Result;
use crate::http::Direct;
use crate::model::{ModelName, ThinkingLevel};
use crate::question::{Exchange, Mode, Question};
use crate::runtime::{self, Task};
use crate::settings;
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
    Gathering(Pending),
    Running {
        _task: Task,
        /// How many calls it has made to the host, and where replies to the latest go.
        calls: u32,
        replies: Option<UnboundedSender<HostReply>>,
    },
}

#[derive(Clone)]
struct Pending {
    question: Question,
    mode: Mode,
    thinking_level: Option<ThinkingLevel>,
    /// The model that btw.json names, until it turns out to have a `problem`.
    model: Option<ModelName>,
    problem: Option<String>,
}

impl Engine {
    pub(super) fn queue_turn(&mut self, question: String, mode: Option<Mode>) -> RequestId {
        self.last_request += 1;
        self.threads.push(Turn::new(self.last_request, question, mode, self.now));
        self.last_request
    }

    pub(super) fn start_turn(&mut self, id: RequestId, asker: Asker) {
        if let Some((question, mode)) = self.threads.start(id, self.now) {
            self.start_request(id, asker, question, mode);
        }
    }

    pub(super) fn ask_for_extension(
        &mut self,
        ticket: Ticket,
        text: String,
        history: Vec<Exchange>,
        mode: Option<Mode>,
    ) {
        self.last_request += 1;
        self.start_request(self.last_request, Asker::Extension { ticket }, Question { text, history }, mode);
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
            if let Some(Asker::Command { ticket, .. }) = self.release(id) {
                self.effects.push(Effect::Finished { ticket, drops_old_reply: false });
            }
        }
        for id in self.threads.due() {
            self.start_turn(id, Asker::Panel);
        }
    }

    fn start_request(&mut self, id: RequestId, asker: Asker, question: Question, mode: Option<Mode>) {
        let settings = settings::read(&self.options.agent_dir);
        self.effects.push(Effect::Gather { request: id, model: settings.model.clone() });
        let pending = Pending {
            question,
            mode: mode.unwrap_or(settings.context),
            thinking_level: settings.thinking_level,
            model: settings.model,
            problem: None,
        };
        self.requests.insert(id, Request { asker, stage: Stage::Gathering(pending) });
        for warning in settings.warnings {
            self.progress(id, Progress::Warning(warning));
        }
    }

    pub(super) fn gathered(&mut self, id: RequestId, facts: Facts) {
        let Some(Request { stage: Stage::Gathering(pending), .. }) = self.requests.get_mut(&id) else { return };
        if let Some(problem) = pending.model.take().and_then(|name| facts::problem_with(&name, facts.found.as_ref())) {
            pending.problem = Some(problem);
            return self.effects.push(Effect::Gather { request: id, model: None });
        }
        let pending = pending.clone();
        match self.launch(id, pending, facts) {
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
            thinking_level: pending.thinking_level.unwrap_or(facts.thinking_level),
            idle_timeout_ms: facts.idle_timeout_ms.map(u64::from),
            identity: found.route.identity.clone(),
        };
        let host = self.mailbox.host_for(id);
        let wire = route::direct(&target, &found.route, &facts.pi_version);
        let transports = Transports {
            direct: wire.map(|wire| Box::new(Direct::new(wire)) as Box<dyn Transport>),
            pi: Some(Box::new(ThroughPi(host.clone()))),
        };
        let question = pending.question;
        let query = Query { system_prompt: Some(facts.system_prompt), in_flight, ..Query::of(&question) };
        let background = Background::Session {
            conversation: self.conversation.clone(),
            query: Box::new(query),
            mode: pending.mode,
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
                self.pager.draw_now();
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

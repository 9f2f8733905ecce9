//! The engine of one pi session: inputs in, effects out. It owns the command, the threads and the running requests.
//!
//! It lives on the JavaScript thread, is told the time, and never touches pi or the terminal; the host does that
//! when an [`Effect`] asks. The panel, `-p`, JSON, RPC and `askSideQuestion` differ only in who hears the answer.

pub mod action;
mod attach;
mod choosing;
pub mod command;
mod dispatch;
pub mod facts;
mod handover;
mod history;
mod hooks;
mod host;
mod keeping;
mod last_prompt;
mod launch;
mod mentions;
mod models;
mod panel;
mod protocol;
mod requests;
mod route;
mod sources;
pub mod spelling;
pub mod threads;
mod through_pi;
pub mod turn;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use dispatch::Parked;
use facts::MainState;
use hooks::FilteredBranch;
use host::Mailbox;
pub use host::Wake;
pub use protocol::{Effect, EngineOptions, Input, RequestId, Ticket};
use requests::Request;
use threads::Threads;

use crate::ask::Lessons;
use crate::context::Conversation;
use crate::failure::{Code, Failure, catching};
use crate::question::Attachment;
use crate::ui::markdown::Ruler;
use crate::ui::pager::{Binding, Frame, Pager, Viewport};

pub struct Engine {
    options: EngineOptions,
    /// The host keeps this up to date with pi's branch.
    pub conversation: Conversation,
    filtered: Arc<tokio::sync::Mutex<FilteredBranch>>,
    lessons: Lessons,
    main: MainState,
    threads: Threads,
    pager: Pager,
    requests: BTreeMap<RequestId, Request>,
    last_request: RequestId,
    mailbox: Mailbox,
    parked: Vec<Parked>,
    /// The arguments of every command so far, under `-p`.
    asked: Vec<String>,
    prepared_at: Option<Instant>,
    /// The time of the input that is being handled.
    now: Instant,
    effects: Vec<Effect>,
}

impl Engine {
    pub fn new(options: EngineOptions, wake: Wake, now: Instant) -> Self {
        let mut engine = Self {
            pager: Pager::new(options.keys.get(&Binding::Toggle).cloned().unwrap_or_default()),
            options,
            conversation: Conversation::default(),
            filtered: Arc::default(),
            lessons: Lessons::default(),
            main: MainState::default(),
            threads: Threads::default(),
            requests: BTreeMap::new(),
            last_request: 0,
            mailbox: Mailbox::new(wake),
            parked: Vec::new(),
            asked: Vec::new(),
            prepared_at: None,
            now,
            effects: Vec::new(),
        };
        engine.restore_threads();
        engine
    }

    pub fn handle(&mut self, input: Input, now: Instant) -> Vec<Effect> {
        self.now = now;
        match input {
            Input::Command { ticket, arguments, attached } => {
                self.command(ticket, arguments, Attachment::from_prompt(attached))
            }
            Input::Ask { ticket, question, history, mode } => self.ask_for_extension(ticket, question, history, mode),
            Input::Abort { ticket } => self.abort(ticket),
            Input::Models { catalogue } => self.models_listed(&catalogue),
            Input::Typing {} => self.prepare(),
            Input::BranchRead {} => self.mark_other_branches(),
            Input::Gathered { request, facts } => self.gathered(request, *facts),
            Input::Reply { request, call, reply } => self.pass_reply(request, call, reply),
            Input::HostFailed { request, message } => self.settle(request, Err(Failure::new(Code::Provider, message))),
            Input::Prefix { request, messages, body } => self.show_sent(request, messages, body),
            Input::Main { state } => {
                self.main = state;
                self.pager.changed();
            }
            Input::Panel { input } => self.panel_input(input),
            Input::Wake {} => self.read_mailbox(),
            Input::End {} => self.end_session(),
        }
        self.follow_threads();
        self.take_effects()
    }

    pub fn render(&mut self, viewport: &Viewport, ruler: &Ruler, now: Instant) -> Frame {
        let main = self.main.label();
        catching(|| self.pager.render(&self.threads, &main, viewport, ruler, now)).unwrap_or_else(|panic| {
            self.pager.restart(&panic.message);
            self.pager.render(&self.threads, &main, viewport, ruler, now)
        })
    }

    /// After a panic, the pager's state cannot be trusted. The threads are only data, and are kept.
    pub fn recover(&mut self, failure: &Failure) -> Vec<Effect> {
        self.pager.restart(&failure.message);
        if !self.has_panel() {
            while let Some(&request) = self.requests.keys().next() {
                self.settle(request, Err(failure.clone()));
            }
        }
        self.take_effects()
    }

    fn take_effects(&mut self) -> Vec<Effect> {
        let for_panel = self.pager.take_effects(&self.threads);
        if self.has_panel() {
            // The panel goes first, so that it is on its way to the screen while a request is prepared.
            self.effects.splice(..0, for_panel.into_iter().map(|effect| Effect::Panel { effect }));
        }
        std::mem::take(&mut self.effects)
    }
}

#[cfg(test)]
mod tests;
#[cfg(test)]
mod typescript;

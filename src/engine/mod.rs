//! The engine of one pi session: inputs in, effects out.
//!
//! It lives on pi's thread, is told the time, and never touches pi, the terminal or the disk. The host does what an
//! [`Effect`] asks, and background work reports through a mailbox. [`requests`] runs the questions, and one front end
//! asks them and shows the answers.

mod callers;
mod commands;
mod line;
mod live;
mod mailbox;
mod panel;
mod plain;
mod protocol;
mod requests;
mod turns;

use std::any::Any;
use std::time::Instant;

use callers::Callers;
pub use mailbox::Wake;
use panel::Panel;
use plain::Plain;
use protocol::FrontOptions;
pub use protocol::{Effect, EngineOptions, Input};
use requests::{News, RequestId, Requests};

use crate::base::failure::Failure;
use crate::context::Conversation;
use crate::host::Shared;
use crate::host::models::Catalogue;
use crate::settings::Store;
use crate::ui::markdown::Ruler;
use crate::ui::pager::{Frame, Viewport};
use crate::ui::report::{Output, PiMode};

/// Asks pi for its models. That takes it some time, so it is called only once a name is to be resolved.
pub type ListModels<'a> = &'a dyn Fn() -> Catalogue;

/// Whoever asks the questions and hears the answers: the panel, a mode without a terminal, or other extensions.
trait FrontEnd: Any {
    /// An input that is not the running requests' own. A front end ignores those that its host never sends.
    fn handle(&mut self, input: Input, step: &mut Step);

    fn hear(&mut self, request: RequestId, news: News, step: &mut Step);

    /// Runs after every input, to act on what has changed and on what background work has finished.
    fn catch_up(&mut self, _step: &mut Step) {}

    /// Runs after a panic, which may have left the front end's state half changed.
    fn recover(&mut self, failure: &Failure, step: &mut Step) {
        for request in step.requests.cancel_all() {
            self.hear(request, News::Ended(Err(failure.clone())), step);
        }
    }

    fn render(&mut self, _viewport: &Viewport, _ruler: &Ruler, _now: Instant) -> Frame {
        Frame::default()
    }
}

/// What a front end works with while one input is handled.
struct Step<'a> {
    requests: &'a mut Requests,
    list_models: ListModels<'a>,
    now: Instant,
    effects: Vec<Effect>,
}

impl Step<'_> {
    fn output(&mut self, outputs: Vec<Output>) {
        self.effects.extend(outputs.into_iter().map(|output| Effect::Output { output }));
    }
}

pub struct Engine {
    requests: Requests,
    front: Box<dyn FrontEnd>,
}

impl Engine {
    /// A command's engine takes no input but `wake` until it has said that it is ready.
    pub fn new(EngineOptions { agent_dir, cwd, front }: EngineOptions, wake: Wake) -> Self {
        let store = Store::beside(&agent_dir);
        let front: Box<dyn FrontEnd> = match front {
            FrontOptions::Extension {} => Box::new(Callers),
            FrontOptions::Command(options) if options.mode == PiMode::Tui => {
                Box::new(Panel::new(options, store.clone(), &wake))
            }
            FrontOptions::Command(options) => Box::new(Plain::new(options, store.clone(), &wake)),
        };
        Self { requests: Requests::new(Shared::new(store, cwd), &wake), front }
    }

    /// The host keeps this up to date with pi's branch.
    pub fn conversation_mut(&mut self) -> &mut Conversation {
        self.requests.conversation_mut()
    }

    pub fn handle(&mut self, input: Input, list_models: ListModels, now: Instant) -> Vec<Effect> {
        self.step(list_models, now, |front, step| match input {
            Input::Reply { request, call, reply } => step.requests.pass_reply(request, call, reply),
            Input::Wake {} => {}
            Input::End {} => {
                front.handle(input, step);
                step.requests.end_session();
            }
            _ => front.handle(input, step),
        })
    }

    pub fn render(&mut self, viewport: &Viewport, ruler: &Ruler, now: Instant) -> Frame {
        self.front.render(viewport, ruler, now)
    }

    pub fn recover(&mut self, failure: &Failure, now: Instant) -> Vec<Effect> {
        self.step(&Catalogue::default, now, |front, step| front.recover(failure, step))
    }

    fn step(
        &mut self,
        list_models: ListModels,
        now: Instant,
        work: impl FnOnce(&mut dyn FrontEnd, &mut Step),
    ) -> Vec<Effect> {
        let mut step = Step { requests: &mut self.requests, list_models, now, effects: Vec::new() };
        work(self.front.as_mut(), &mut step);
        loop {
            self.front.catch_up(&mut step);
            let news = step.requests.take_news();
            if news.is_empty() {
                break;
            }
            for (request, news) in news {
                self.front.hear(request, news, &mut step);
            }
        }
        // The front end goes first, so that the panel is on its way to the screen while a request is prepared.
        let mut effects = step.effects;
        effects.extend(self.requests.take_effects());
        effects
    }
}

#[cfg(test)]
mod tests;
#[cfg(test)]
mod typescript;

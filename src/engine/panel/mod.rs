//! The front end of a terminal: it does what the pager's keys and the actions ask for.

mod actions;
mod agent;
mod asking;
mod choose;
mod command;
mod context;
mod fork;
mod sent;
mod sources;
mod take_out;

use std::collections::HashMap;
use std::time::Instant;

pub use actions::listings;
use context::{Context, Continuation};

use super::mailbox::{Mailbox, Wake};
use super::protocol::{CommandOptions, Effect, Input};
use super::requests::{DRAFT, FORK, HOOKS_REVIEW, News, RequestId};
use super::turns::{Event, Turns};
use super::{FrontEnd, Step};
use crate::ask::Progress;
use crate::base::failure::{Failure, Result, catching};
use crate::base::question::Attachment;
use crate::host::now::MainState;
use crate::settings::Store;
use crate::thread::TurnId;
use crate::ui::markdown::Ruler;
use crate::ui::pager::{Binding, Checklist, Frame, Intent, Pager, PanelEffect, Scene, Viewport};
use crate::ui::report::{PiMode, Reporter};

pub struct Panel {
    pager: Pager,
    turns: Turns,
    store: Store,
    /// The names of the keys that the user has bound.
    keys: HashMap<Binding, String>,
    main: MainState,
    /// What actions have left to do once their work on the disk is done.
    continuations: Mailbox<Continuation>,
}

impl Panel {
    pub fn new(CommandOptions { session, keys, .. }: CommandOptions, store: Store, wake: &Wake) -> Self {
        Self {
            pager: Pager::new(keys.get(&Binding::Toggle).cloned().unwrap_or_default(), listings()),
            turns: Turns::new(session, true, store.clone(), wake),
            store,
            keys,
            main: MainState::default(),
            continuations: Mailbox::new(wake),
        }
    }

    #[cfg(test)]
    pub fn threads_mut(&mut self) -> &mut crate::thread::Threads {
        self.turns.threads_mut()
    }

    fn hear_of_turn(&mut self, id: TurnId, news: News, step: &mut Step) {
        let threads = self.turns.threads_mut();
        match &news {
            News::Progress(Progress::Started { .. }) => threads.mark_other_branches(step.requests.conversation()),
            News::Progress(Progress::Delta(_)) if threads.turn(id).is_some_and(|turn| !turn.has_text()) => {
                self.pager.perform(PanelEffect::DrawNow);
                return self.turns.hear(id, news, step.now);
            }
            _ => {}
        }
        let has_ended = matches!(news, News::Ended(_));
        self.turns.hear(id, news, step.now);
        if has_ended && let Some(turn) = self.turns.threads().turn(id) {
            self.pager.answer_ended(turn.is_complete());
        }
        self.pager.changed();
    }

    /// A failure is shown in the panel if that is open, and otherwise in pi's transcript.
    fn run(&mut self, step: &mut Step, work: impl FnOnce(&mut Context) -> Result<()>) {
        let Self { pager, turns, store, keys, main, continuations } = self;
        match work(&mut Context { pager, turns, store, keys, main, continuations, step }) {
            Ok(()) => {}
            Err(failure) if self.pager.is_open() => self.pager.complain(&failure.message),
            Err(failure) => step.output(Reporter::new(PiMode::Tui).failed(&failure)),
        }
    }
}

fn carry_out(cx: &mut Context, intent: Intent) -> Result<()> {
    match intent {
        // A line that leads to nothing is put back, so that a slip costs no typing.
        Intent::Submit(line) => return actions::run_line(cx, &line).inspect_err(|_| cx.pager.set_line(&line)),
        Intent::Run(line) => return actions::run_line(cx, &line),
        Intent::SwitchSession(file) => return fork::switch(cx, file),
        Intent::Recall(question) => cx.pager.set_line(&question),
        Intent::Perform(effect) => cx.pager.perform(effect),
        Intent::OpenSource(source) => return sources::open(cx, source),
        Intent::Overwrite(path) => take_out::overwrite(cx, path),
        Intent::Stop => {
            cx.threads_mut().stop_current();
            cx.step.requests.cancel(DRAFT);
        }
        Intent::ShowThread(index) => choose::show_thread(cx, index),
    }
    Ok(())
}

impl FrontEnd for Panel {
    fn handle(&mut self, input: Input, step: &mut Step) {
        match input {
            Input::Command { ticket, arguments, attached } => {
                self.pager.guard_keys(step.now);
                self.run(step, |cx| command::run(cx, &arguments, Attachment::from_prompt(attached)));
                step.effects.push(Effect::Finished { ticket, drops_old_reply: false });
            }
            Input::Panel { input } => {
                if let Some(intent) = self.pager.handle(input, self.turns.threads(), step.now) {
                    self.run(step, |cx| carry_out(cx, intent));
                }
            }
            Input::Typing {} => {
                let thread = self.turns.threads().current().filter(|_| self.pager.is_open());
                step.requests.prepare(thread.map(|thread| thread.overrides.clone()).unwrap_or_default(), step.now);
            }
            Input::BranchRead {} => {
                self.turns.threads_mut().mark_other_branches(step.requests.conversation());
                self.pager.changed();
            }
            Input::Prefix { request, messages, body } => self.run(step, |cx| sent::show(cx, request, messages, body)),
            Input::Main { state } => {
                self.main = state;
                self.turns.save_postponed();
                self.pager.changed();
            }
            Input::End {} => {
                self.turns.end_session(step.requests);
                self.pager.forget();
            }
            _ => {}
        }
    }

    fn hear(&mut self, id: RequestId, news: News, step: &mut Step) {
        let reporter = Reporter::new(PiMode::Tui);
        match news {
            News::ShowList(candidates, sender) => {
                self.pager.show_layer(Checklist::new(candidates, sender, id != HOOKS_REVIEW));
            }
            News::Ended(draft) if id == DRAFT => self.run(step, |cx| agent::drafted(cx, draft?)),
            News::Ended(file) if id == FORK => self.run(step, |cx| fork::saved(cx, file?.text)),
            _ if ![HOOKS_REVIEW, DRAFT, FORK].contains(&id) => self.hear_of_turn(id, news, step),
            News::Progress(Progress::Warning(text)) => step.output(reporter.warning(&text)),
            News::Ended(Ok(said)) if !said.text.is_empty() => step.output(reporter.message(&said.text)),
            News::Ended(Err(failure)) => step.output(reporter.failed(&failure)),
            _ => {}
        }
    }

    fn catch_up(&mut self, step: &mut Step) {
        for continuation in self.continuations.take() {
            self.run(step, continuation);
        }
        for event in self.turns.catch_up(step.requests, step.now) {
            match event {
                Event::Ready(problem) => {
                    if let Some(failure) = problem {
                        step.output(Reporter::new(PiMode::Tui).warning(&failure.message));
                    }
                    step.effects.push(Effect::Ready);
                }
                Event::Settled(..) => self.pager.changed(),
                Event::Ended => step.effects.push(Effect::Ended),
            }
        }
        self.run(step, |cx| {
            sources::find_cited_files(cx);
            Ok(())
        });
        let effects = self.pager.take_effects(self.turns.threads(), step.now);
        step.effects.extend(effects.into_iter().map(|effect| Effect::Panel { effect }));
    }

    /// The threads are only data, and are kept with their requests.
    fn recover(&mut self, failure: &Failure, _: &mut Step) {
        self.pager.restart(&failure.message);
    }

    fn render(&mut self, viewport: &Viewport, ruler: &Ruler, now: Instant) -> Frame {
        let scene =
            Scene { threads: self.turns.threads(), main: &self.main.label(viewport.is_asking), viewport, ruler, now };
        catching(|| self.pager.render(&scene)).unwrap_or_else(|panic| {
            self.pager.restart(&panic.message);
            self.pager.render(&scene)
        })
    }
}

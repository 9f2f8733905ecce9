//! The front end of `-p`, JSON and RPC, where a command lasts until its answer has been reported.

use std::collections::HashMap;

use super::live::Live;
use super::mailbox::{Mailbox, Wake};
use super::panel::listings;
use super::protocol::{CommandOptions, Effect, Input, Ticket};
use super::requests::{HOOKS_REVIEW, News, RequestId};
use super::turns::{Event, Turns};
use super::{FrontEnd, Step, commands};
use crate::ask::Progress;
use crate::base::failure::{Failure, Result};
use crate::base::question::Attachment;
use crate::command::Command;
use crate::command::last_prompt::is_last_prompt;
use crate::command::spelling::arguments_of;
use crate::host::now::MainState;
use crate::settings::{Key, Store};
use crate::thread::TurnId;
use crate::ui::help;
use crate::ui::report::{Output, PiMode, Reporter};

pub struct Plain {
    mode: PiMode,
    store: Store,
    turns: Turns,
    /// The command that waits for each turn.
    waiting: HashMap<TurnId, Waiting>,
    /// What commands have to say once their work on the disk is done.
    finished: Mailbox<(Ticket, Result<Vec<Output>>)>,
    /// The `/btw hooks` that is under way.
    reviewing: Option<Ticket>,
    print_run: PrintRun,
    /// What is piped in goes with the first prompt, which is yet to come.
    expects_piped_text: bool,
    live: Option<Live>,
}

struct Waiting {
    ticket: Ticket,
    /// None once the end of the answer has been reported.
    reporter: Option<Reporter>,
}

/// What tells whether `pi -p` is about to print an old reply after ours.
struct PrintRun {
    /// The prompts on pi's command line.
    prompts: Vec<String>,
    /// The arguments of every command so far.
    asked: Vec<String>,
    /// The agent has been run. Its reply is then one that the user asked for.
    has_agent_run: bool,
}

impl Plain {
    pub fn new(
        CommandOptions { mode, session, prompts, is_piped, .. }: CommandOptions,
        store: Store,
        wake: &Wake,
    ) -> Self {
        Self {
            mode,
            turns: Turns::new(session, false, store.clone(), wake),
            store,
            waiting: HashMap::new(),
            finished: Mailbox::new(wake),
            reviewing: None,
            expects_piped_text: is_piped
                && mode != PiMode::Rpc
                && prompts.first().is_some_and(|prompt| arguments_of(prompt).is_some()),
            live: (mode == PiMode::Rpc).then(|| Live::new(wake)),
            print_run: PrintRun { prompts, asked: Vec::new(), has_agent_run: false },
        }
    }

    fn run(&mut self, ticket: Ticket, arguments: &str, attachments: Vec<Attachment>, step: &mut Step) -> Result<()> {
        let (store, reporter) = (self.store.clone(), self.reporter());
        let is_pipe_empty = std::mem::take(&mut self.expects_piped_text) && attachments.is_empty();
        match commands::resolve(arguments, step.list_models)? {
            Command::Ask(flagged) | Command::SaveModelOrAsk(_, flagged) => {
                if is_pipe_empty {
                    step.output(reporter.warning("The pipe into pi was empty, so the question goes without it."));
                }
                let threads = self.turns.threads_mut();
                commands::choose_thread(threads, &flagged)?;
                if let Some(turn) = commands::ask(threads, flagged, step.now) {
                    turn.attachments = attachments;
                    self.waiting.insert(turn.id, Waiting { ticket, reporter: Some(reporter) });
                }
            }
            Command::Open if self.mode == PiMode::Rpc => step.effects.push(Effect::AskUser { ticket }),
            Command::Open => return Err(Failure::invalid("Add a question: /btw <question>")),
            Command::Help => {
                self.finish_after(ticket, move || {
                    store.read();
                    Ok(reporter.message(&help::without_panel(&listings(), &store)))
                });
            }
            Command::Clear => {
                let delete = self.turns.clear();
                self.finish_after(ticket, move || delete().map(|()| reporter.message(commands::CLEARED)));
            }
            Command::Cancel => self.cancel(ticket, step),
            Command::Hooks => {
                if let Some(earlier) = self.reviewing.replace(ticket) {
                    self.finish(earlier, Ok(Vec::new()), step);
                }
                step.requests.review_hooks(false);
            }
            Command::Show(key) => {
                let mut more = String::new();
                if key == Key::Model {
                    let names: Vec<String> = (step.list_models)().models.into_iter().map(|model| model.name).collect();
                    more = format!("\nUsable models:\n{}", names.join("\n"));
                }
                self.finish_after(ticket, move || Ok(commands::show_setting(&store, key, &more, &reporter)));
            }
            Command::Save(key, value) => {
                self.finish_after(ticket, move || commands::save_setting(&store, key, value.as_deref(), &reporter));
            }
        }
        Ok(())
    }

    fn cancel(&mut self, ticket: Ticket, step: &mut Step) {
        let was_running = self.turns.threads_mut().stop_all();
        self.show_progress(step);
        for reporter in self.waiting.values_mut().filter_map(|waiting| waiting.reporter.take()) {
            step.output(reporter.cancelled());
        }
        let said = if was_running { Vec::new() } else { self.reporter().message(commands::NOTHING_TO_CANCEL) };
        self.finish(ticket, Ok(said), step);
    }

    fn show_progress(&mut self, step: &mut Step) {
        if let Some(live) = &mut self.live {
            step.output(live.update(self.turns.threads(), step.now));
        }
    }

    fn finish_after(&self, ticket: Ticket, work: impl FnOnce() -> Result<Vec<Output>> + Send + 'static) {
        self.finished.post_after(work, move |outcome| (ticket, outcome));
    }

    fn finish(&self, ticket: Ticket, outcome: Result<Vec<Output>>, step: &mut Step) {
        step.output(outcome.unwrap_or_else(|failure| self.reporter().failed(&failure)));
        let PrintRun { prompts, asked, has_agent_run } = &self.print_run;
        step.effects
            .push(Effect::Finished { ticket, drops_old_reply: !has_agent_run && is_last_prompt(prompts, asked) });
    }

    fn reporter(&self) -> Reporter {
        Reporter::new(self.mode)
    }
}

impl FrontEnd for Plain {
    fn handle(&mut self, input: Input, step: &mut Step) {
        match input {
            Input::Command { ticket, arguments, attached } => {
                if self.mode == PiMode::Print {
                    self.print_run.asked.push(arguments.trim().into());
                }
                if let Err(failure) = self.run(ticket, &arguments, Attachment::from_prompt(attached), step) {
                    self.finish(ticket, Err(failure), step);
                }
            }
            Input::Main { state } => {
                self.print_run.has_agent_run = state != MainState::Idle;
                self.turns.save_postponed();
            }
            Input::End {} => {
                self.print_run.asked.clear();
                self.turns.end_session(step.requests);
            }
            _ => {}
        }
    }

    fn hear(&mut self, id: RequestId, news: News, step: &mut Step) {
        if id == HOOKS_REVIEW {
            match news {
                News::Progress(Progress::Warning(text)) => step.output(self.reporter().warning(&text)),
                News::Ended(said) => {
                    if let Some(ticket) = self.reviewing.take() {
                        self.finish(ticket, said.map(|said| self.reporter().message(&said.text)), step);
                    }
                }
                _ => {}
            }
            return;
        }
        let outputs = self.waiting.get_mut(&id).and_then(|Waiting { reporter, .. }| match &news {
            News::Progress(progress) => reporter.as_mut().map(|reporter| reporter.progress(progress)),
            News::Ended(Ok(answer)) => reporter.take().map(|reporter| reporter.answered(answer.clone())),
            News::Ended(Err(failure)) => reporter.take().map(|reporter| reporter.failed(failure)),
            News::ShowList(..) => None,
        });
        self.turns.hear(id, news, step.now);
        // A host never shows an answer twice: it has left the widget by the time that it is reported.
        self.show_progress(step);
        step.output(outputs.unwrap_or_default());
    }

    fn catch_up(&mut self, step: &mut Step) {
        let warning = |problem: Option<Failure>, reporter: Reporter| {
            problem.map(|failure| reporter.warning(&failure.message)).unwrap_or_default()
        };
        for event in self.turns.catch_up(step.requests, step.now) {
            match event {
                Event::Ready(problem) => {
                    step.output(warning(problem, self.reporter()));
                    step.effects.push(Effect::Ready);
                }
                Event::Settled(id, problem) => {
                    if let Some(Waiting { ticket, .. }) = self.waiting.remove(&id) {
                        self.finish(ticket, Ok(warning(problem, self.reporter())), step);
                    }
                }
                Event::Ended => step.effects.push(Effect::Ended),
            }
        }
        self.show_progress(step);
        for (ticket, outcome) in self.finished.take() {
            self.finish(ticket, outcome, step);
        }
    }
}

//! Carries out the `/btw` command.

use super::command::{self, Command};
use super::facts::MainState;
use super::last_prompt::is_last_prompt;
use super::requests::Asker;
use super::{Effect, Engine, Ticket};
use crate::failure::{Failure, Result};
use crate::printable::printable;
use crate::question::Mode;
use crate::settings::{self, Key};
use crate::ui::report::{Output, PiMode, Reporter};

impl Engine {
    /// A command that the panel gave has no ticket: nobody waits for it.
    pub(super) fn command(&mut self, ticket: Option<Ticket>, arguments: String) {
        if self.options.mode == PiMode::Print {
            self.asked.push(arguments.trim().into());
        }
        if command::needs_models(&arguments) {
            self.needing_models.push((ticket, arguments));
            self.effects.push(Effect::ListModels);
        } else {
            self.run_command(ticket, &arguments, &[]);
        }
    }

    pub(super) fn models_listed(&mut self, models: &[String]) {
        for (ticket, arguments) in std::mem::take(&mut self.needing_models) {
            self.run_command(ticket, &arguments, models);
        }
    }

    pub(super) fn user_answered(&mut self, ticket: Ticket, question: String) {
        if question.trim().is_empty() {
            self.finish_command(ticket);
        } else {
            self.ask_and_report(ticket, question, None);
        }
    }

    pub(super) fn finish_command(&mut self, ticket: Ticket) {
        // A reply that the agent gave in this run is one that the user asked for.
        let drops_old_reply = self.main == MainState::Idle && is_last_prompt(&self.options.prompts, &self.asked);
        self.effects.push(Effect::Finished { ticket, drops_old_reply });
    }

    pub(super) fn has_panel(&self) -> bool {
        self.options.mode == PiMode::Tui
    }

    pub(super) fn output(&mut self, outputs: Vec<Output>) {
        self.effects.extend(outputs.into_iter().map(|output| Effect::Output { output }));
    }

    fn run_command(&mut self, ticket: Option<Ticket>, arguments: &str, models: &[String]) {
        let done = match (command::parse(arguments, models), ticket) {
            (Ok(Command::Ask { question, mode }), Some(ticket)) if !self.has_panel() => {
                return self.ask_and_report(ticket, question, mode);
            }
            (Ok(Command::Open), Some(ticket)) if self.options.mode == PiMode::Rpc => {
                return self.effects.push(Effect::AskUser { ticket });
            }
            (command, _) => command.and_then(|command| self.run_at_once(command, models)),
        };
        if let Err(failure) = done {
            self.output(self.reporter().failed(&failure));
        }
        if let Some(ticket) = ticket {
            self.finish_command(ticket);
        }
    }

    fn run_at_once(&mut self, command: Command, models: &[String]) -> Result<()> {
        match command {
            Command::Ask { question, mode } => self.ask_in_new_thread(question, mode),
            Command::Open if self.has_panel() => self.open_latest_thread(),
            Command::Open => return Err(Failure::invalid("Add a question: /btw <question>")),
            Command::Clear => {
                self.clear_threads();
                self.output(self.reporter().message("Side threads cleared."));
            }
            Command::Show(Key::Model) if self.has_panel() => {
                let current = settings::read(&self.options.agent_dir).value(Key::Model);
                self.pager.pick_model(models.to_vec(), current.unwrap_or_default());
            }
            Command::Show(Key::Model) => {
                self.show_setting(Key::Model, &format!("\nUsable models:\n{}", models.join("\n")))
            }
            Command::Show(key) => self.show_setting(key, ""),
            Command::Save(key, value) => {
                settings::save(&self.options.agent_dir, key, value.as_deref())?;
                self.show_setting(key, "");
            }
        }
        Ok(())
    }

    fn show_setting(&mut self, key: Key, more: &str) {
        let settings = settings::read(&self.options.agent_dir);
        for warning in &settings.warnings {
            self.output(self.reporter().warning(warning));
        }
        let value = settings.value(key).unwrap_or_else(|| "the session's".into());
        self.output(self.reporter().message(&printable(&format!("/btw {}: {value}{more}", key.name()))));
    }

    fn ask_and_report(&mut self, ticket: Ticket, question: String, mode: Option<Mode>) {
        self.threads.start_thread();
        let id = self.queue_turn(question, mode);
        self.start_turn(id, Asker::Command { ticket, reporter: self.reporter() });
    }

    pub(super) fn clear_threads(&mut self) {
        self.threads.clear();
        self.pager.forget();
    }

    fn reporter(&self) -> Reporter {
        Reporter::new(self.options.mode)
    }
}

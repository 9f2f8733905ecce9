//! Carries out the `/btw` command.

use super::command::{self, Command};
use super::facts::MainState;
use super::last_prompt::is_last_prompt;
use super::models::Catalogue;
use super::requests::Asker;
use super::{Effect, Engine, Ticket};
use crate::failure::{Failure, Result};
use crate::printable::printable;
use crate::question::Attachment;
use crate::settings::{self, Key};
use crate::ui::help;
use crate::ui::pager::Intent;
use crate::ui::report::{Output, PiMode, Reporter};

/// What waits for the list of models.
pub enum Parked {
    Command { ticket: Ticket, arguments: String, attachments: Vec<Attachment> },
    Intent(Intent),
}

impl Engine {
    pub(super) fn command(&mut self, ticket: Ticket, arguments: String, attachments: Vec<Attachment>) {
        if self.options.mode == PiMode::Print {
            self.asked.push(arguments.trim().into());
        }
        self.pager.guard_keys(self.now);
        let needs_models = command::needs_models(&arguments);
        self.run_or_park(Parked::Command { ticket, arguments, attachments }, needs_models);
    }

    pub(super) fn run_or_park(&mut self, work: Parked, needs_models: bool) {
        if needs_models {
            self.parked.push(work);
            self.effects.push(Effect::ListModels);
        } else {
            self.run(work, &Catalogue::default());
        }
    }

    pub(super) fn models_listed(&mut self, catalogue: &Catalogue) {
        for work in std::mem::take(&mut self.parked) {
            self.run(work, catalogue);
        }
    }

    fn run(&mut self, work: Parked, catalogue: &Catalogue) {
        match work {
            Parked::Intent(intent) => self.run_intent(intent, catalogue),
            Parked::Command { ticket, arguments, attachments } => {
                if let Err(failure) = self.run_command(&arguments, attachments, Some(ticket), catalogue) {
                    self.output(self.reporter().failed(&failure));
                    self.finish_command(ticket);
                }
            }
        }
    }

    /// A command that was typed in the panel has no ticket: nobody waits for it.
    pub(super) fn run_command(
        &mut self,
        arguments: &str,
        attachments: Vec<Attachment>,
        ticket: Option<Ticket>,
        catalogue: &Catalogue,
    ) -> Result<()> {
        let command = command::parse(arguments, &catalogue.models)?;
        match (command, ticket) {
            (Command::Ask(flagged), Some(ticket)) if !self.has_panel() => {
                if let Some(id) = self.ask_in_new_thread(flagged, attachments, catalogue)? {
                    self.start_turn(id, Asker::Command { ticket, reporter: self.reporter() });
                }
                return Ok(());
            }
            (Command::Open, Some(ticket)) if self.options.mode == PiMode::Rpc => {
                self.effects.push(Effect::AskUser { ticket });
                return Ok(());
            }
            (Command::Ask(flagged), _) => {
                self.ask_in_new_thread(flagged, attachments, catalogue)?;
                self.pager.show();
            }
            (Command::Open, _) if !self.has_panel() => return Err(Failure::invalid("Add a question: /btw <question>")),
            (Command::Open, _) => {
                self.show_thread(self.threads.count().saturating_sub(1));
                self.pager.show();
            }
            (Command::Help, _) if self.has_panel() => {
                self.show_help();
                self.pager.show();
            }
            (Command::Help, _) => self.say(&help::text(&self.options.keys, &self.options.agent_dir)),
            (Command::Clear, _) => {
                self.clear_threads()?;
                self.say("Side threads cleared.");
            }
            (Command::Show(Key::Model), _) if self.has_panel() => self.list_models_to_save(catalogue),
            (Command::Show(Key::Model), _) => {
                let names: Vec<&str> = catalogue.models.iter().map(|model| model.name.as_str()).collect();
                self.show_setting(Key::Model, &format!("\nUsable models:\n{}", names.join("\n")));
            }
            (Command::Show(key), _) => self.show_setting(key, ""),
            (Command::Save(key, value), _) => self.save_setting(key, value.as_deref())?,
        }
        if let Some(ticket) = ticket {
            self.finish_command(ticket);
        }
        Ok(())
    }

    pub(super) fn finish_command(&mut self, ticket: Ticket) {
        // A reply that the agent gave in this run is one that the user asked for.
        let drops_old_reply = self.main == MainState::Idle && is_last_prompt(&self.options.prompts, &self.asked);
        self.effects.push(Effect::Finished { ticket, drops_old_reply });
    }

    pub(super) fn save_setting(&mut self, key: Key, value: Option<&str>) -> Result<()> {
        settings::save(&self.options.agent_dir, key, value)?;
        self.show_setting(key, "");
        Ok(())
    }

    fn show_setting(&mut self, key: Key, more: &str) {
        let settings = settings::read(&self.options.agent_dir);
        for warning in &settings.warnings {
            self.output(self.reporter().warning(warning));
        }
        self.say(&format!("/btw {}: {}{more}", key.name(), settings.shown(key)));
    }

    fn say(&mut self, text: &str) {
        self.output(self.reporter().message(&printable(text)));
    }

    pub(super) fn has_panel(&self) -> bool {
        self.options.mode == PiMode::Tui
    }

    pub(super) fn output(&mut self, outputs: Vec<Output>) {
        self.effects.extend(outputs.into_iter().map(|output| Effect::Output { output }));
    }

    pub(super) fn reporter(&self) -> Reporter {
        Reporter::new(self.options.mode)
    }
}

//! The panel as a front end: does what the user's keys and actions ask for.

use serde_json::Value;

use super::action::{self, Action};
use super::command::flags::Flagged;
use super::dispatch::Parked;
use super::models::{self, Catalogue};
use super::turn::Turn;
use super::{Effect, Engine, RequestId};
use crate::failure::{Failure, Result};
use crate::question::Attachment;
use crate::settings::Key;
use crate::ui::pager::{Intent, PanelInput};
use crate::ui::{help, sent};

impl Engine {
    pub(super) fn panel_input(&mut self, input: PanelInput) {
        let Some(intent) = self.pager.handle(input, &self.threads, self.now) else { return };
        let needs_models = match &intent {
            Intent::Submit(line) => super::command::needs_models(line),
            Intent::Act(action) => matches!(action, Action::Model(_)),
            other => *other == Intent::CycleThinking,
        };
        self.run_or_park(Parked::Intent(intent), needs_models);
    }

    /// A line that leads to nothing is put back, so that a slip costs no typing.
    pub(super) fn run_intent(&mut self, intent: Intent, catalogue: &Catalogue) {
        let done = match intent {
            Intent::Submit(line) => {
                let done = action::parse(&line).and_then(|action| self.act(action, catalogue));
                done.inspect_err(|_| self.pager.set_line(&line))
            }
            Intent::Act(action) => self.act(action, catalogue),
            Intent::CycleThinking => self.cycle_thinking(catalogue),
            Intent::SaveModel(name) => {
                self.save_setting(Key::Model, Some(name.as_str()).filter(|&name| name != "reset"))
            }
            Intent::OpenSource(source) => self.open_source(&source),
            Intent::Overwrite(path) => self.write_thread(&path, true),
            Intent::Stop => return self.threads.stop_current(),
            Intent::ShowThread(index) => return self.show_thread(index),
            Intent::Nothing => return,
        };
        if let Err(failure) = done {
            self.pager.complain(&failure.message);
        }
    }

    fn act(&mut self, action: Action, catalogue: &Catalogue) -> Result<()> {
        match action {
            Action::Ask(flagged) if flagged.question.is_empty() => return Err(Failure::invalid("Add a question.")),
            Action::Ask(flagged) => _ = self.ask_in_current_thread(flagged, catalogue)?,
            Action::New(flagged) => _ = self.ask_in_new_thread(flagged, Vec::new(), catalogue)?,
            Action::Retry(flagged) => self.retry(flagged, catalogue)?,
            Action::Copy(what) => self.copy(what)?,
            Action::Insert { whole_thread } => self.insert(whole_thread)?,
            Action::Save(path) => self.save_thread(path)?,
            Action::Model(None) => self.list_models_for_thread(catalogue),
            Action::Model(Some(name)) => self.choose_model(&name, catalogue)?,
            Action::Threads => self.list_threads(),
            Action::Find(text) => self.pager.find(text),
            Action::Sources => self.list_sources()?,
            Action::Sent => self.fetch_sent()?,
            Action::Help => self.show_help(),
            Action::Command(arguments) => self.run_command(&arguments, Vec::new(), None, catalogue)?,
        }
        Ok(())
    }

    /// Gives the new turn's id, unless there is no question yet.
    pub(super) fn ask_in_new_thread(
        &mut self,
        mut flagged: Flagged,
        attachments: Vec<Attachment>,
        catalogue: &Catalogue,
    ) -> Result<Option<RequestId>> {
        // A mistake must leave the current thread on screen.
        flagged.model = full_name(flagged.model, catalogue)?;
        self.threads.start_thread();
        self.pager.show_latest_turn(&self.threads);
        let turn = self.ask_in_current_thread(flagged, catalogue)?;
        Ok(turn.map(|turn| {
            turn.attachments = attachments;
            turn.id
        }))
    }

    /// The flags hold for the thread from now on.
    fn ask_in_current_thread(&mut self, flagged: Flagged, catalogue: &Catalogue) -> Result<Option<&mut Turn>> {
        let model = full_name(flagged.model, catalogue)?;
        let thread = self.threads.current_mut();
        thread.mode = flagged.mode.or(thread.mode);
        thread.model = model.or(thread.model.take());
        if flagged.question.is_empty() {
            return Ok(None);
        }
        self.last_request += 1;
        let is_queued = thread.turns.iter().any(Turn::is_running);
        thread.turns.push(Turn::new(self.last_request, flagged.question, self.now));
        // A queued follow-up must not pull the view away from the answer that is being read.
        if is_queued {
            self.pager.confirm("Queued: it goes when this answer ends", self.now);
        } else {
            self.pager.show_latest_turn(&self.threads);
        }
        Ok(self.threads.turn_mut(self.last_request))
    }

    fn retry(&mut self, flagged: Flagged, catalogue: &Catalogue) -> Result<()> {
        let last = self.threads.turns().last().ok_or_else(|| Failure::invalid("Nothing has been asked yet."))?;
        let again = Flagged { question: last.question.clone(), model: full_name(flagged.model, catalogue)?, ..flagged };
        self.threads.stop_current();
        if let Some(turn) = self.ask_in_current_thread(again, catalogue)? {
            turn.is_retry = true;
        }
        Ok(())
    }

    pub(super) fn show_thread(&mut self, index: usize) {
        if self.threads.select(index) {
            self.pager.show_latest_turn(&self.threads);
        }
    }

    pub(super) fn show_help(&mut self) {
        self.pager.show_sheet("help", help::text(&self.options.keys, &self.options.agent_dir), None);
    }

    fn fetch_sent(&mut self) -> Result<()> {
        let latest = self.pager.turns_in_view(&self.threads).find_map(|turn| Some((turn.id, turn.sent.as_ref()?)));
        let (id, sent) = latest.ok_or_else(|| Failure::invalid("No request of this thread is in memory."))?;
        if sent.prompt.prefix.is_some() {
            self.effects.push(Effect::FetchPrefix { request: id });
        } else {
            self.show_sent(id, None, None);
        }
        Ok(())
    }

    pub(super) fn show_sent(&mut self, id: RequestId, prefix: Option<Vec<Value>>, body: Option<String>) {
        if let Some(request) = self.threads.turn(id).and_then(|turn| turn.sent.as_ref()) {
            let text = match body {
                Some(body) => sent::body(request, &body),
                None => sent::text(request, prefix.as_deref()),
            };
            self.pager.show_sheet("sent to the model", text, None);
        }
    }
}

fn full_name(typed: Option<String>, catalogue: &Catalogue) -> Result<Option<String>> {
    typed.map(|typed| Ok(models::find(&typed, &catalogue.models)?.name.clone())).transpose()
}

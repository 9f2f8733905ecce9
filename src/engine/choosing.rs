//! Choosing a model, a thinking level or a thread.

use super::Engine;
use super::action::Action;
use super::models::{self, Catalogue, ListedModel};
use super::threads::Thread;
use crate::failure::{Failure, Result};
use crate::model::ModelName;
use crate::settings;
use crate::ui::pager::status::{ago, dollars};
use crate::ui::pager::{Intent, Menu, Row};

impl Engine {
    /// For `/btw model`, which saves the choice.
    pub(super) fn list_models_to_save(&mut self, catalogue: &Catalogue) {
        let saved = settings::read(&self.options.agent_dir).model.map(|name| name.label());
        let save = |name: &str| Intent::SaveModel(name.into());
        let mut reset = Row::new("reset", "use the session's model", save("reset"));
        reset.is_current = saved.is_none();
        let rows = std::iter::once(reset).chain(model_rows(catalogue, saved.as_deref(), save));
        self.pager.show_menu(Menu::new("choose a model", rows.collect()));
    }

    pub(super) fn list_models_for_thread(&mut self, catalogue: &Catalogue) {
        let current = self.current_model(catalogue);
        let rows = model_rows(catalogue, current.as_deref(), |name| Intent::Act(Action::Model(Some(name.into()))));
        self.pager.show_menu(Menu::new("a model for this thread", rows));
    }

    pub(super) fn choose_model(&mut self, typed: &str, catalogue: &Catalogue) -> Result<()> {
        let name = models::find(typed, &catalogue.models)?.name.clone();
        let hint = if self.threads.turns().is_empty() { "" } else { "; /retry asks it the last question" };
        self.pager.confirm(&format!("This thread now uses {name}{hint}"), self.now);
        self.threads.current_mut().model = Some(name);
        Ok(())
    }

    pub(super) fn cycle_thinking(&mut self, catalogue: &Catalogue) -> Result<()> {
        let model = models::find(&self.current_model(catalogue).unwrap_or_default(), &catalogue.models)?;
        if model.levels.len() < 2 {
            return Err(Failure::invalid(format!("{} has no thinking levels to choose from.", model.name)));
        }
        let saved = settings::read(&self.options.agent_dir).thinking_level;
        let thread = self.threads.current_mut();
        let level = model.level_after(thread.thinking_level.or(saved).unwrap_or(catalogue.session_level));
        thread.thinking_level = Some(level);
        self.pager.confirm(&format!("Thinking level for this thread: {}", level.name()), self.now);
        Ok(())
    }

    pub(super) fn list_threads(&mut self) {
        let row = |(index, thread): (usize, &Thread)| {
            let detail = [ago(thread.created), dollars(thread.cost())].join("  ");
            let mut row = Row::new(&thread.turns.first()?.question, &detail, Intent::ShowThread(index));
            row.is_current = index == self.threads.current_index();
            for turn in &thread.turns {
                row.also_found_by(&turn.question);
                row.also_found_by(&turn.answer);
            }
            Some(row)
        };
        let rows = self.threads.iter().enumerate().rev().filter_map(row).collect();
        let title = match dollars(self.threads.iter().map(Thread::cost).sum()) {
            total if total.is_empty() => "threads".into(),
            total => format!("threads · {total} spent on side questions"),
        };
        self.pager.show_menu(Menu::new(title, rows));
    }

    fn current_model(&self, catalogue: &Catalogue) -> Option<String> {
        let of_thread = self.threads.current().and_then(|thread| thread.model.clone());
        let saved = || settings::read(&self.options.agent_dir).model.as_ref().map(ModelName::label);
        of_thread.or_else(saved).or_else(|| catalogue.session_model.clone())
    }
}

/// pi's scoped models come first.
fn model_rows(catalogue: &Catalogue, current: Option<&str>, choice: impl Fn(&str) -> Intent) -> Vec<Row> {
    let mut models: Vec<&ListedModel> = catalogue.models.iter().collect();
    models.sort_by_key(|model| !model.is_scoped);
    let row = |model: &ListedModel| {
        let mut row = Row::new(&model.name, &model.price(), choice(&model.name));
        row.is_current = current == Some(&model.name);
        row
    };
    models.into_iter().map(row).collect()
}

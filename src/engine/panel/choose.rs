//! Choosing a model, a thinking level, a thread or an earlier question.

use std::collections::HashSet;

use super::context::Context;
use crate::base::failure::{Failure, Result};
use crate::base::model::ModelName;
use crate::base::printable::printable;
use crate::command::action::Invocation;
use crate::engine::commands::whole_name;
use crate::host::models::{self, Catalogue, ListedModel};
use crate::thread::Thread;
use crate::ui::pager::status::{ago, dollars};
use crate::ui::pager::{Intent, Menu, Row};

/// For `/btw model`, which saves the choice.
pub fn model_to_save(cx: &mut Context) {
    let saved = cx.store.last_read().model.map(|name| name.label());
    let mut reset = Row::new("reset", "use the session's model", Intent::Run("/btw model reset".into()));
    reset.is_current = saved.is_none();
    let rows = std::iter::once(reset).chain(model_rows(&(cx.step.list_models)(), saved.as_deref(), "/btw model"));
    cx.pager.show_layer(Menu::new("choose a model", rows.collect()));
}

pub fn model(cx: &mut Context, Invocation { arguments, .. }: Invocation) -> Result<()> {
    if arguments.is_empty() {
        let catalogue = (cx.step.list_models)();
        let rows = model_rows(&catalogue, current_model(cx, &catalogue).as_deref(), "/model");
        cx.pager.show_layer(Menu::new("a model for this thread", rows));
        return Ok(());
    }
    let name = whole_name(arguments, cx.step.list_models)?;
    let hint = if cx.threads().turns().is_empty() { "" } else { "; /retry asks it the last question" };
    cx.confirm(&format!("This thread now uses {name}{hint}"));
    cx.threads_mut().current_mut().overrides.model = Some(name);
    Ok(())
}

/// Without a level, it goes on to the next.
pub fn thinking(cx: &mut Context, Invocation { arguments, .. }: Invocation) -> Result<()> {
    let catalogue = (cx.step.list_models)();
    let model = models::find(&current_model(cx, &catalogue).unwrap_or_default(), &catalogue.models)?;
    if model.levels.len() < 2 {
        return Err(Failure::invalid(format!("{} has no thinking levels to choose from.", model.name)));
    }
    let saved = cx.store.last_read().thinking_level;
    let overrides = &mut cx.threads_mut().current_mut().overrides;
    let level = match model.levels.iter().find(|level| level.name().eq_ignore_ascii_case(arguments)) {
        Some(&level) => level,
        None if arguments.is_empty() => {
            model.level_after(overrides.thinking_level.or(saved).unwrap_or(catalogue.session_level))
        }
        None => {
            let levels: Vec<&str> = model.levels.iter().map(|level| level.name()).collect();
            return Err(Failure::invalid(format!("The levels of {} are {}.", model.name, levels.join(", "))));
        }
    };
    overrides.thinking_level = Some(level);
    cx.confirm(&format!("Thinking level for this thread: {}", level.name()));
    Ok(())
}

pub fn question(cx: &mut Context, _: Invocation) -> Result<()> {
    let mut listed = HashSet::new();
    let questions = cx.threads().all_turns().rev().map(|turn| &turn.question).filter(|text| listed.insert(*text));
    let rows: Vec<Row> = questions.map(|text| Row::new(text, "", Intent::Recall(printable(text).into()))).collect();
    if rows.is_empty() {
        return Err(Failure::invalid("Nothing has been asked yet."));
    }
    cx.pager.show_layer(Menu::new("earlier questions", rows));
    Ok(())
}

pub fn thread(cx: &mut Context, _: Invocation) -> Result<()> {
    let threads = cx.threads();
    let row = |(index, thread): (usize, &Thread)| {
        let detail = [ago(thread.created), dollars(thread.cost())].join("  ");
        let mut row = Row::new(&thread.turns.first()?.question, &detail, Intent::ShowThread(index));
        row.is_current = index == threads.current_index();
        for turn in &thread.turns {
            row.also_found_by(&turn.question);
            row.also_found_by(&turn.answer);
        }
        Some(row)
    };
    let rows = threads.iter().enumerate().rev().filter_map(row).collect();
    let title = match dollars(threads.iter().map(Thread::cost).sum()) {
        total if total.is_empty() => "threads".into(),
        total => format!("threads · {total} spent on side questions"),
    };
    cx.pager.show_layer(Menu::new(title, rows));
    Ok(())
}

pub fn show_thread(cx: &mut Context, index: usize) {
    if cx.threads_mut().select(index) {
        cx.show_latest_turn();
    }
}

fn current_model(cx: &Context, catalogue: &Catalogue) -> Option<String> {
    let of_thread = cx.threads().current().and_then(|thread| thread.overrides.model.clone());
    let saved = || cx.store.last_read().model.as_ref().map(ModelName::label);
    of_thread.or_else(saved).or_else(|| catalogue.session_model.clone())
}

/// Each row runs `command` with its model's name. pi's scoped models come first.
fn model_rows(catalogue: &Catalogue, current: Option<&str>, command: &str) -> Vec<Row> {
    let mut models: Vec<&ListedModel> = catalogue.models.iter().collect();
    models.sort_by_key(|model| !model.is_scoped);
    let row = |model: &ListedModel| {
        let mut row = Row::new(&model.name, &model.price(), Intent::Run(format!("{command} {}", model.name)));
        row.is_current = current == Some(&model.name);
        row
    };
    models.into_iter().map(row).collect()
}

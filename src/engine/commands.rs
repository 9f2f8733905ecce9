//! What `/btw` does in the same way with a panel and without: it resolves models' names, queues questions, and shows
//! or saves settings.

use std::time::Instant;

use super::ListModels;
use crate::base::failure::{Failure, Result};
use crate::command::flags::Flagged;
use crate::command::{self, Command};
use crate::host::models;
use crate::settings::{Key, Store};
use crate::thread::{Threads, Turn};
use crate::ui::report::{Output, Reporter};

pub const CLEARED: &str = "Side threads cleared.";
pub const NOTHING_TO_CANCEL: &str = "No side question is running.";
const NOTHING_TO_CONTINUE: &str = "This session has no side thread to continue, so nothing was sent. Threads outlast pi only with \"history\": true in btw.json.";

/// What the words after `/btw` mean, with any model in them by its whole name. It is never `SaveModelOrAsk`.
pub fn resolve(arguments: &str, list_models: ListModels) -> Result<Command> {
    Ok(match command::parse(arguments)? {
        Command::SaveModelOrAsk(name, _) if list_models().models.iter().any(|model| model.name == name) => {
            Command::Save(Key::Model, Some(name))
        }
        Command::Ask(flagged) | Command::SaveModelOrAsk(_, flagged) => {
            Command::Ask(resolve_flags(flagged, list_models)?)
        }
        Command::Save(Key::Model, Some(typed)) => Command::Save(Key::Model, Some(whole_name(&typed, list_models)?)),
        other => other,
    })
}

pub fn resolve_flags(flagged: Flagged, list_models: ListModels) -> Result<Flagged> {
    let model = flagged.model.map(|typed| whole_name(&typed, list_models)).transpose()?;
    Ok(Flagged { model, ..flagged })
}

pub fn whole_name(typed: &str, list_models: ListModels) -> Result<String> {
    Ok(models::find(typed, &list_models().models)?.name.clone())
}

/// Makes the thread current that the words after `/btw` are for: a new one, or with `--continue` the latest.
pub fn choose_thread(threads: &mut Threads, flagged: &Flagged) -> Result<()> {
    if flagged.continues {
        let latest = threads.iter().rposition(|thread| !thread.turns.is_empty());
        threads.select(latest.ok_or_else(|| Failure::invalid(NOTHING_TO_CONTINUE))?);
    } else {
        threads.start_thread();
    }
    Ok(())
}

/// Queues the question, if there is one, in the current thread. The resolved flags hold for that thread from now on.
pub fn ask(threads: &mut Threads, flagged: Flagged, now: Instant) -> Option<&mut Turn> {
    let overrides = &mut threads.current_mut().overrides;
    overrides.mode = flagged.mode.or(overrides.mode);
    overrides.model = flagged.model.or(overrides.model.take());
    overrides.reaches_past |= flagged.reaches_past;
    (!flagged.question.is_empty()).then(|| threads.ask(flagged.question, now))
}

/// What to tell the user of a setting, with `more` after it. It reads btw.json, so it is not for pi's thread.
pub fn show_setting(store: &Store, key: Key, more: &str, reporter: &Reporter) -> Vec<Output> {
    let settings = store.read();
    let warnings = settings.warnings.iter().flat_map(|warning| reporter.warning(warning));
    warnings.chain(reporter.message(&format!("/btw {}: {}{more}", key.name(), settings.shown(key)))).collect()
}

/// It writes btw.json, so it is not for pi's thread.
pub fn save_setting(store: &Store, key: Key, value: Option<&str>, reporter: &Reporter) -> Result<Vec<Output>> {
    store.save(key, value)?;
    Ok(show_setting(store, key, "", reporter))
}

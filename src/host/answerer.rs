//! Which model answers: the thread's, or btw.json's, or else the session's.

use super::facts::{Facts, FoundModel};
use super::{Host, Reply};
use crate::ask::Progress;
use crate::base::failure::{Code, Failure, Result};
use crate::base::model::ModelName;
use crate::settings::Settings;

/// Facts that pi was asked for before btw.json had been read again, on the guess that it is unchanged. pi then
/// gathers them at once, ahead of drawing the panel.
pub struct EarlyFacts {
    guess: Settings,
    facts: Reply<Box<Facts>>,
}

impl EarlyFacts {
    pub fn ask(host: &dyn Host, guess: Settings) -> Self {
        Self { facts: host.facts(guess.model.clone(), guess.hooks), guess }
    }
}

/// The model that `settings` names, with pi's facts about it. Where btw.json's cannot answer, the session's stands
/// in with a warning. None stands in for a model that the user chose for the thread.
pub async fn find(
    host: &dyn Host,
    early: EarlyFacts,
    settings: &Settings,
    is_chosen: bool,
) -> Result<(FoundModel, Facts)> {
    let mut facts = early.facts.await?;
    if (early.guess.model, early.guess.hooks) != (settings.model.clone(), settings.hooks) {
        facts = host.facts(settings.model.clone(), settings.hooks).await?;
    }
    let name = settings.model.as_ref().map(ModelName::label);
    let Some((name, problem)) = name.zip(problem_with(facts.found.as_ref())) else { return usable(facts, "") };
    if is_chosen {
        return Err(Failure::new(Code::NoModel, format!("{name} {problem}. Choose another model.")));
    }
    let problem = format!("{name} in btw.json {problem}. ");
    let (found, facts) = usable(host.facts(None, settings.hooks).await?, &problem)?;
    host.report(Progress::Warning(format!("{problem}Using the session's model, {}.", found.model.label())));
    Ok((found, facts))
}

/// Why a model that was asked for by name cannot answer. It completes a sentence that starts with the name.
fn problem_with(found: Option<&FoundModel>) -> Option<&'static str> {
    match found {
        None => Some("is not a model that pi knows"),
        Some(found) if !found.has_credentials => Some("has no credentials"),
        Some(found) if found.auth.is_none() => Some("has credentials that pi could not resolve"),
        Some(_) => None,
    }
}

/// pi stands in a model of the provider `unknown` when none is selected.
fn usable(mut facts: Box<Facts>, earlier_problem: &str) -> Result<(FoundModel, Facts)> {
    match facts.found.take() {
        Some(found) if found.model.provider != "unknown" => Ok((found, *facts)),
        _ => {
            Err(Failure::new(Code::NoModel, format!("{earlier_problem}No model is selected. Use /login, then /model.")))
        }
    }
}

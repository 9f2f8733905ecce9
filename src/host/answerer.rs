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
    guess: Option<ModelName>,
    facts: Reply<Box<Facts>>,
}

impl EarlyFacts {
    pub fn ask(host: &dyn Host, guess: Option<ModelName>) -> Self {
        Self { facts: host.facts(guess.clone()), guess }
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
    if early.guess != settings.model {
        facts = host.facts(settings.model.clone()).await?;
    }
    let name = settings.model.as_ref().map(ModelName::label);
    let Some((name, problem)) = name.zip(problem_with(facts.found.as_ref())) else { return usable(facts, "") };
    if is_chosen {
        return Err(Failure::new(Code::NoModel, format!("{name} {problem}. Choose another model.")));
    }
    let problem = format!("{name} in btw.json {problem}. ");
    let (found, facts) = usable(host.facts(None).await?, &problem)?;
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use crate::base::question::Question;
    use crate::host::Asked;
    use crate::host::scripted::Scripted;
    use crate::thread::Overrides;

    #[tokio::test]
    async fn a_saved_model_that_cannot_answer_gives_way_to_the_sessions_and_a_chosen_one_does_not() {
        let host = Arc::new(Scripted::new(json!({ "model": "mock/nope" })));
        assert_eq!(host.ask("why?").await.unwrap().model, "mock/m1");
        let warning = "mock/nope in btw.json is not a model that pi knows. Using the session's model, mock/m1.";
        assert_eq!(*host.warnings.lock().unwrap(), [warning]);

        let question = Question { text: "why?".into(), ..Question::default() };
        let overrides = Overrides { model: Some("other/haiku".into()), ..Overrides::default() };
        let failure = host.ask_as(Asked { question, overrides, ..Asked::default() }).await.unwrap_err();
        assert_eq!(failure.message, "other/haiku is not a model that pi knows. Choose another model.");
    }

    #[tokio::test]
    async fn with_no_model_at_all_both_problems_are_named() {
        let host =
            Arc::new(Scripted { facts: json!({ "found": null }), ..Scripted::new(json!({ "model": "mock/nope" })) });
        let message =
            "mock/nope in btw.json is not a model that pi knows. No model is selected. Use /login, then /model.";
        assert_eq!(host.ask("why?").await.unwrap_err().message, message);
    }
}

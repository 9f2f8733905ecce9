//! Asks the user which extensions may see side questions, and saves the answer.

use std::time::Duration;

use super::selection::{Candidate, Loaded};
use crate::ask::Progress;
use crate::base::failure::{Code, Failure, Result};
use crate::base::printable::one_line;
use crate::base::runtime::after_earlier_work;
use crate::host::Host;
use crate::settings::{HookChoice, Store};

pub const WHY: &str = "Other extensions can hide or block what pi sends. Those that are ticked will also see your side \
    questions, and filter them. The rest will know nothing of them.";
/// Time to read a list. A host that shows no dialogs must not keep the question for ever.
const DIALOG_PATIENCE: Duration = Duration::from_secs(60);

/// How the user can be asked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// With a list to tick.
    Panel,
    /// With one yes or no.
    Dialog,
    Nobody,
}

/// Waits until each extension is decided, where anyone can be asked. Gives the choice as it then is.
pub async fn decide(host: &dyn Host, reach: Reach, loaded: &Loaded, store: &Store) -> Result<HookChoice> {
    let choice = store.last_read().hooks;
    let proposal = loaded.undecided(&choice);
    if proposal.is_empty() {
        return Ok(choice);
    }
    let names = || proposal.iter().map(|candidate| candidate.name.as_str()).collect::<Vec<_>>().join(", ");
    let decided = match reach {
        Reach::Panel => host.show_list(proposal.clone()).await?,
        Reach::Dialog => {
            let message =
                format!("{WHY}\n\n{}\n\nYes saves this in btw.json, where you can change it.", listing(&proposal));
            let is_accepted = host.confirm("Which extensions may see /btw?", &message, DIALOG_PATIENCE).await?;
            is_accepted.then(|| proposal.clone())
        }
        Reach::Nobody => {
            host.report(Progress::Warning(format!(
                "These extensions see this question, because you have not chosen for them yet: {}. \
                 Choose with /btw hooks in a terminal.",
                names()
            )));
            return Ok(choice);
        }
    };
    let Some(decided) = decided else {
        let message = format!(
            r#"Nothing was sent, because you have not chosen whether these extensions may see side questions: {}. Ask again to choose, or set "hooks" in btw.json."#,
            one_line(&names(), 400)
        );
        return Err(Failure::new(Code::Hook, message));
    };
    Ok(save(host, store, &decided).await)
}

/// `/btw hooks`. Gives what to tell the user, which is nothing if they have left the list.
pub async fn review(host: &dyn Host, reach: Reach, loaded: &Loaded, store: &Store) -> Result<String> {
    let mut choice = store.last_read().hooks;
    let candidates = loaded.candidates(&choice);
    if candidates.is_empty() {
        return Ok("No other extension can hide or block text, so there is nothing to choose.".into());
    }
    match reach {
        Reach::Panel => match host.show_list(candidates).await? {
            Some(decided) => choice = save(host, store, &decided).await,
            None => return Ok(String::new()),
        },
        Reach::Dialog => choice = decide(host, reach, loaded, store).await?,
        Reach::Nobody => {}
    }
    let undecided = if loaded.undecided(&choice).is_empty() { "" } else { "\nSome of this is only a proposal so far." };
    Ok(format!("The ticked extensions see side questions:\n{}{undecided}", listing(&loaded.candidates(&choice))))
}

async fn save(host: &dyn Host, store: &Store, decided: &[Candidate]) -> HookChoice {
    let decisions: Vec<(String, bool)> = decided.iter().map(|decided| (decided.name.clone(), decided.is_on)).collect();
    let saving = store.clone();
    let saved = after_earlier_work(move || {
        let saved = saving.save_hooks(&decisions);
        saving.read();
        saved
    });
    if let Err(failure) = saved.await {
        host.report(Progress::Warning(failure.message));
    }
    store.last_read().hooks
}

fn listing(candidates: &[Candidate]) -> String {
    let line = |Candidate { name, about, is_on }: &Candidate| {
        let about = if about.is_empty() { String::new() } else { format!(": {}", one_line(about, 60)) };
        format!("[{}] {}{about}", if *is_on { "x" } else { " " }, one_line(name, 80))
    };
    candidates.iter().map(line).collect::<Vec<_>>().join("\n")
}

//! What a first request is told of the project unasked, to save a round: the state of the work tree, and the passages
//! that clearly match the question.

mod index;
mod passages;
mod state;
mod survey;

use std::time::Duration;

use passages::Room;
pub use survey::Survey;

use super::files::Files;
use super::guard::AgentCall;
use super::secrets::masked;
use super::text;
use crate::base::failure::Result;
use crate::base::runtime::blocking;
use crate::base::size::Size;

const PASSAGES_CHARS: usize = 5600;
/// All that a question adds which may be about nothing in the project.
const UNRELATED_CHARS: usize = 2900;
/// Nobody notices the first. The second is for a question that came whole, and is less than a round takes.
const PATIENCE_IF_TYPED: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_millis(300);
/// This part of the patience is kept for reading the best files.
const PART_FOR_PASSAGES: f32 = 0.25;
const MAX_FILES: usize = 16;
/// Of a longer question, such as one with a pasted log, only the start is matched.
const QUESTION_CHARS: usize = 400;
const PASSAGES_HEADING: &str = "\nPassages that share words with the question, and may not answer it:\n";

/// Empty outside a work tree. The caller has checked that no extension watches the agent's tools.
pub async fn gather(survey: &Survey, files: &Files, question: &str, room: Size) -> Result<String> {
    let project = files.project.clone();
    if project.git.is_none() || files.is_read_replaced {
        return Ok(String::new());
    }
    let patience = if survey.was_typed() { PATIENCE_IF_TYPED } else { PATIENCE };
    let deadline = tokio::time::Instant::now() + patience;
    let state = survey.state(&project, patience.mul_f32(1. - PART_FOR_PASSAGES)).await.unwrap_or_default();
    // A diff is cut before a guard could see its files whole.
    let state = if files.is_guarded() { state.summary } else { state.summary + &state.diff };
    let state = room.start_of(&state).to_owned();
    if !survey.may_use_index() {
        return screened(files, state).await;
    }
    let used = Size::of(&state) + Size::of(PASSAGES_HEADING);
    let room =
        Room { if_clear: (room - used).at_most(PASSAGES_CHARS), otherwise: room.at_most(UNRELATED_CHARS) - used };

    let question = Size::limit(QUESTION_CHARS, usize::MAX).start_of(question).to_owned();
    let (surveyed, words) = (survey.clone(), question.clone());
    let matching = blocking(move || {
        let mut index = surveyed.index();
        let asked = index.weigh(&words);
        let read = |path| Some((project.name_of(path), text::read(path, text::MAX_SEARCHED_MIB).ok()?));
        let best = index.best(&asked, MAX_FILES);
        let texts: Vec<(String, String)> = best.iter().filter_map(|path| read(path)).collect();
        let shown = passages::best(&mut index, &words, &asked, &texts, room).files;
        (
            asked,
            shown
                .into_iter()
                .map(|file| texts[file].clone())
                .map(|(name, text)| (name.clone(), masked(&name, text)))
                .collect::<Vec<_>>(),
        )
    });
    let Ok((asked, mut texts)) = tokio::time::timeout_at(deadline, matching).await else {
        return screened(files, state).await;
    };
    if files.is_guarded() {
        let filtered = files.let_through(texts.clone()).await?;
        texts = texts.into_iter().zip(filtered).filter_map(|((name, _), text)| Some((name, text.ok()?))).collect();
    }
    let survey = survey.clone();
    let passages = blocking(move || passages::best(&mut survey.index(), &question, &asked, &texts, room).text).await;
    screened(files, if passages.is_empty() { state } else { [&state, PASSAGES_HEADING, &passages].concat() }).await
}

/// Names and messages may hold what a redactor hides, too.
async fn screened(files: &Files, text: String) -> Result<String> {
    if text.is_empty() || !files.is_guarded() {
        return Ok(text);
    }
    let call = AgentCall::new("bash", serde_json::json!({ "command": "git status" }));
    Ok(files.guard.screen_one(call, text).await?.unwrap_or_default())
}

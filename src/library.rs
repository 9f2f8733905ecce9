//! The two functions that callers outside pi get. `index.d.ts` is their manual.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;

use crate::ask::{self, Answer, Auth, Background, Job, Lessons, OnProgress, Session, Target, Transports, fault};
use crate::base::failure::{Code, Failure, Result};
use crate::base::model::{Model, ThinkingLevel};
use crate::base::question::{self, Exchange, Mode, Question};
use crate::base::runtime::blocking;
use crate::base::size::Size;
use crate::context::{Conversation, Query, SNAPSHOT_CHARS, Shown};
use crate::http::{self, Direct};
use crate::lookup::Lookups;
use crate::lookup::briefing::Survey;
use crate::lookup::files::Files;
use crate::lookup::guard::NoGuard;
use crate::lookup::past::Past;
use crate::lookup::project::Project;

/// Several times the largest window.
const MAX_CONTEXT_BYTES: usize = 16 << 20;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ContextOptions {
    question: Option<String>,
    max_chars: Option<usize>,
    context_window: Option<usize>,
    system_prompt: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SideQuestionRequest {
    model: Model,
    question: String,
    conversation_context: Option<String>,
    root: Option<PathBuf>,
    past_sessions: Option<PathBuf>,
    system_prompt: Option<String>,
    #[serde(default)]
    auth: Auth,
    #[serde(default)]
    thinking_level: ThinkingLevel,
    #[serde(default)]
    history: Vec<Exchange>,
    idle_timeout_ms: Option<u64>,
}

pub async fn build_conversation_context(conversation: Conversation, options: ContextOptions) -> Result<String> {
    conversation.check_limits()?;
    let question = options.question.unwrap_or_default();
    question::check_length(&question)?;
    let room = ask::context_room(options.context_window.unwrap_or(0)).saturating_sub(Size::of(&question).tokens());
    let limit = Size::limit(options.max_chars.unwrap_or(SNAPSHOT_CHARS), room);
    let query = Query { question, system_prompt: options.system_prompt, ..Query::default() };
    Ok(blocking(move || conversation.snapshot(&query, limit, &mut Shown::default())).await)
}

/// `conversation` is the request's `entries`, read.
pub async fn complete_side_question(
    request: SideQuestionRequest,
    conversation: Option<Conversation>,
    on_progress: OnProgress<'_>,
) -> Result<Answer> {
    let wire = http::wire::for_api(&request.model.api).ok_or_else(|| unsupported(&request.model))?;
    let question = Question { text: request.question, history: request.history, ..Question::default() };
    let (background, lookups) = match (request.conversation_context, conversation) {
        (Some(text), _) if text.len() > MAX_CONTEXT_BYTES => {
            return Err(Failure::new(Code::TooLarge, "conversationContext is over the limit of 16 MiB."));
        }
        (Some(text), _) => (Background::Given(text), None),
        (None, Some(conversation)) => {
            conversation.check_limits()?;
            let cwd = request.root.as_ref().map(|root| root.to_string_lossy().into());
            let query = Query { system_prompt: request.system_prompt, cwd, ..Query::of(&question) };
            let lookups = Lookups {
                conversation: conversation.clone(),
                query: query.clone(),
                past: request.past_sessions.map(|folder| Past {
                    folder,
                    cwd: None,
                    file: None,
                    branch: Conversation::default(),
                    guard: Arc::new(NoGuard),
                }),
                files: files_at(request.root).await?,
            };
            question.check()?;
            let briefing =
                lookups.briefing(Some(&Survey::default()), ask::briefing_room(request.model.context_window)).await?;
            let session = Session { conversation, query, briefing, mode: Mode::Snapshot, ..Session::default() };
            (Background::Session(Box::new(session)), Some(lookups))
        }
        (None, None) => return Err(Failure::invalid("request: expected entries, or conversationContext as a string")),
    };
    let target = Target {
        model: request.model,
        auth: request.auth,
        thinking_level: request.thinking_level,
        idle_timeout_ms: request.idle_timeout_ms,
        ..Target::default()
    };
    let transports = Transports { direct: Some(Box::new(Direct::new(wire))), pi: None };
    let session_id = ask::new_session_id();
    let job = Job { question, target, background, transports, lookups, lessons: Lessons::default(), session_id };
    ask::complete(job, on_progress).await
}

async fn files_at(root: Option<PathBuf>) -> Result<Option<Files>> {
    let Some(root) = root else { return Ok(None) };
    let project = blocking(move || Project::at(&root, None)).await;
    let project = project.map_err(|error| Failure::invalid(format!("request.root: expected a folder ({error})")))?;
    Ok(Some(Files { project, is_read_replaced: false, guard: Arc::new(NoGuard) }))
}

fn unsupported(model: &Model) -> Failure {
    let known = http::wire::ALL.map(|(api, _)| api).join(", ");
    let why = format!("its API, {}, is not one of {known}. Inside pi, askSideQuestion reaches every API", model.api);
    let failure = Failure::new(Code::UnsupportedApi, why);
    Failure { message: fault::explain(&failure, &model.label()), ..failure }
}

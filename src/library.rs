//! The two functions that callers outside pi get. `index.d.ts` is their manual.

use serde::Deserialize;

use crate::ask::{self, Answer, Auth, Background, OnProgress, Target, Transports, fault};
use crate::context::{Conversation, Query, SNAPSHOT_CHARS, Shown, Size};
use crate::failure::{Code, Failure, Result};
use crate::http::{self, Direct};
use crate::model::{Model, ThinkingLevel};
use crate::question::{self, Exchange, Question};
use crate::runtime::blocking;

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
    conversation_context: String,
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
    let room = ask::prompt_room(options.context_window.unwrap_or(0)).saturating_sub(Size::of(&question).tokens());
    let limit = Size::limit(options.max_chars.unwrap_or(SNAPSHOT_CHARS), room);
    let query = Query { question, system_prompt: options.system_prompt, ..Query::default() };
    Ok(blocking(move || conversation.snapshot(&query, limit, &mut Shown::default())).await)
}

pub async fn complete_side_question(request: SideQuestionRequest, on_progress: OnProgress<'_>) -> Result<Answer> {
    if request.conversation_context.len() > MAX_CONTEXT_BYTES {
        return Err(Failure::new(Code::TooLarge, "conversationContext is over the limit of 16 MiB."));
    }
    let wire = http::wire::for_api(&request.model.api).ok_or_else(|| unsupported(&request.model))?;
    let transports = Transports { direct: Some(Box::new(Direct::new(wire))), pi: None };
    let question = Question { text: request.question, history: request.history, ..Question::default() };
    let target = Target {
        model: request.model,
        auth: request.auth,
        thinking_level: request.thinking_level,
        idle_timeout_ms: request.idle_timeout_ms,
        ..Target::default()
    };
    ask::complete(question, target, Background::Given(request.conversation_context), transports, on_progress).await
}

fn unsupported(model: &Model) -> Failure {
    let known = http::wire::ALL.map(|(api, _)| api).join(", ");
    let why = format!("its API, {}, is not one of {known}. Inside pi, askSideQuestion reaches every API", model.api);
    let failure = Failure::new(Code::UnsupportedApi, why);
    Failure { message: fault::explain(&failure, &model.label()), ..failure }
}

//! Exports that read a conversation and ask about it.

use std::time::{Duration, Instant};

use napi::bindgen_prelude::*;
use napi_derive::napi;
use serde::Deserialize;

use super::job::{self, Listener};
use super::value::{Js, invalid, returned};
use crate::ask::{self, Background, Event, Request};
use crate::context::{self, Entry, Field, Query, SNAPSHOT_CHARS, Size};
use crate::failure;

/// Reading stops after this long, so that the event loop gets a turn well within one frame.
const SLICE: Duration = Duration::from_millis(4);

#[napi]
pub struct Conversation {
    inner: context::Conversation,
    follows_branch: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct SnapshotOptions {
    question: Option<String>,
    max_chars: Option<usize>,
    context_window: Option<usize>,
    system_prompt: Option<String>,
}

#[napi]
impl Conversation {
    /// One that follows a branch forgets, on each read, the entries that the branch no longer starts with.
    #[napi(constructor)]
    pub fn new(follows_branch: bool) -> Self {
        Self { inner: context::Conversation::default(), follows_branch }
    }

    #[napi]
    pub fn clear(&mut self) {
        self.inner = context::Conversation::default();
    }

    /// Reads some of the entries not seen yet. True once all are read.
    #[napi]
    pub fn read<'a>(&mut self, env: &'a Env, entries: Unknown) -> Result<Unknown<'a>> {
        returned(env, || {
            let (entries, started) = (Js(entries), Instant::now());
            let length = entries.length().ok_or_else(|| invalid("entries: expected an array"))? as usize;
            if self.follows_branch {
                self.inner.rewind_to(|index| entries.at(index as u32)?.string(c"id"));
            }
            self.inner.check_limits(length)?;
            while self.inner.entry_count() < length && started.elapsed() < SLICE {
                self.inner.push(
                    entries.at(self.inner.entry_count() as u32).map(|entry| Entry::read(&entry)).unwrap_or_default(),
                );
            }
            Ok(self.inner.entry_count() >= length)
        })
    }

    #[napi]
    pub fn prepare<'a>(&self, env: &'a Env, system_prompt: String) -> Result<Object<'a>> {
        let conversation = self.inner.clone();
        job::start(env, None, || {
            Ok((silent(), async move |_: &dyn Fn(Event)| {
                conversation.prepare(&Query { system_prompt: Some(system_prompt), ..Query::default() });
                Ok(())
            }))
        })
    }

    /// For the library, and the last use of this conversation.
    #[napi]
    pub fn snapshot<'a>(&mut self, env: &'a Env, options: Unknown) -> Result<Object<'a>> {
        // JavaScript's collector cannot see how large this is, so it must not be left for it to free.
        let conversation = std::mem::take(&mut self.inner);
        let options = Js(options);
        job::start(env, options.get(c"signal"), || {
            let SnapshotOptions { question, max_chars, context_window, system_prompt } =
                options.parse::<Option<_>>("options")?.unwrap_or_default();
            let question = question.unwrap_or_default();
            ask::check_length(&question)?;
            let room = ask::prompt_room(context_window.unwrap_or(0)).saturating_sub(Size::of(&question).tokens());
            let limit = Size::limit(max_chars.unwrap_or(SNAPSHOT_CHARS), room);
            let query = Query { question, system_prompt, ..Query::default() };
            Ok((silent(), async move |_: &dyn Fn(Event)| Ok(conversation.snapshot(&query, limit))))
        })
    }

    /// Asks from inside pi. `on_event` gets a second argument with an order to relay: the function to report to.
    #[napi]
    pub fn ask<'a>(
        &self,
        env: &'a Env,
        request: Unknown,
        session: Unknown,
        on_event: FunctionRef<FnArgs<(Unknown<'static>, Option<Unknown<'static>>)>, Unknown<'static>>,
    ) -> Result<Object<'a>> {
        let (conversation, request, session) = (self.inner.clone(), Js(request), Js(session));
        job::start(env, request.get(c"signal"), || {
            let request: Request = request.parse("request")?;
            let query = Query {
                question: request.question.clone(),
                thread: request
                    .history
                    .last()
                    .map(|turn| format!("{} {}", turn.question, turn.answer))
                    .unwrap_or_default(),
                system_prompt: session.string(c"systemPrompt"),
                in_flight: session
                    .get(c"inFlight")
                    .iter()
                    .flat_map(Field::items)
                    .map(|entry| Entry::read(&entry))
                    .collect(),
            };
            let (mode, main) =
                (session.field(c"context")?.unwrap_or_default(), session.field(c"main")?.unwrap_or_default());
            let background = Background::Session { conversation, query: Box::new(query), mode, main };
            let listener: Listener = Box::new(move |env, event| {
                let report = if let Event::Relay(order) = &event { Some(reporter(env, order)?) } else { None };
                let call: Function<FnArgs<(Unknown, Option<Unknown>)>, Unknown> =
                    Function::from_unknown(on_event.borrow_back(env)?.to_unknown())?;
                call.apply((), (env.to_js_value(&event)?, report).into()).map(drop)
            });
            Ok((listener, async move |report: &dyn Fn(Event)| ask::complete(&request, &background, report).await))
        })
    }
}

#[napi]
pub fn complete_side_question<'a>(env: &'a Env, request: Unknown) -> Result<Object<'a>> {
    let argument = Js(request);
    job::start(env, argument.get(c"signal"), || {
        let request = Request { host: None, ..argument.parse("request")? };
        let context = argument
            .string(c"conversationContext")
            .ok_or_else(|| invalid("request.conversationContext: expected a string"))?;
        let listener = argument.get(c"onDelta").map(delta_listener).transpose()?.unwrap_or_else(silent);
        Ok((listener, async move |report: &dyn Fn(Event)| {
            ask::complete(&request, &Background::Given(context), report).await
        }))
    })
}

fn silent() -> Listener {
    Box::new(|_, _| Ok(()))
}

fn delta_listener(on_delta: Js) -> failure::Result<Listener> {
    let function = Some(on_delta).filter(|value| value.kind() == ValueType::Function);
    let function = function.and_then(|value| FunctionRef::<String, Unknown<'static>>::from_unknown(value.0).ok());
    let function = function.ok_or_else(|| invalid("request.onDelta: expected a function"))?;
    Ok(Box::new(move |env, event| match event {
        Event::Delta { text } => function.borrow_back(env)?.apply((), text).map(drop),
        _ => Ok(()),
    }))
}

fn reporter<'a>(env: &'a Env, order: &ask::order::Order) -> Result<Unknown<'a>> {
    let reports = order.reports.clone();
    let report = env.create_function_from_closure::<(), _, _>("report", move |context| {
        let report = Js(context.first_arg()?).parse("report").map_err(|failure| Error::from_reason(failure.message))?;
        Ok(reports.send(report).is_ok())
    })?;
    Ok(report.to_unknown())
}

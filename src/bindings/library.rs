//! The exports behind `index.js`.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::call::{Call, OnDelta};
use super::value::{Js, returned};
use crate::base::failure::{self, Failure};
use crate::context::{self, Field};
use crate::library;

#[napi]
#[derive(Default)]
pub struct Conversation(context::Conversation);

#[napi]
impl Conversation {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads some of the entries not seen yet. True once all are read.
    #[napi]
    pub fn read<'a>(&mut self, env: &'a Env, entries: Unknown) -> Result<Unknown<'a>> {
        returned(env, || Js(entries).read_into(&mut self.0))
    }

    #[napi]
    pub fn snapshot<'a>(&mut self, env: &'a Env, options: Unknown) -> Result<Object<'a>> {
        // JavaScript's collector cannot see how large this is, so it must not be left for it to free.
        let conversation = std::mem::take(&mut self.0);
        let options = Js(options);
        let (call, promise) = Call::new(env, options.get(c"signal"))?;
        match options.parse::<Option<_>>("options") {
            Ok(options) => {
                call.run(env, None, |_| {
                    library::build_conversation_context(conversation, options.unwrap_or_default())
                })?;
            }
            Err(failure) => call.fail(env, &failure)?,
        }
        Ok(promise)
    }
}

#[napi]
pub fn complete_side_question<'a>(
    env: &'a Env,
    request: Unknown,
    entries: Option<&mut Conversation>,
) -> Result<Object<'a>> {
    let request = Js(request);
    let conversation = entries.map(|entries| std::mem::take(&mut entries.0));
    let (call, promise) = Call::new(env, request.get(c"signal"))?;
    match (request.parse("request"), on_delta(request)) {
        (Ok(request), Ok(on_delta)) => call.run(env, on_delta, |reporter| async move {
            library::complete_side_question(request, conversation, &reporter).await
        })?,
        (Err(failure), _) | (_, Err(failure)) => call.fail(env, &failure)?,
    }
    Ok(promise)
}

fn on_delta(request: Js) -> failure::Result<Option<OnDelta>> {
    let Some(value) = request.get(c"onDelta") else { return Ok(None) };
    match OnDelta::from_unknown(value.0) {
        Ok(function) if value.kind() == ValueType::Function => Ok(Some(function)),
        _ => Err(Failure::invalid("request.onDelta: expected a function")),
    }
}

//! The exports behind the pi extension.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use napi::bindgen_prelude::*;
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi_derive::napi;

use super::value::{Js, returned};
use crate::base::failure::catching;
use crate::command::{self, spelling};
use crate::context::Field;
use crate::engine;
use crate::http::redirect;
use crate::settings::Store;
use crate::ui::markdown::Ruler;
use crate::ui::pager;

#[napi]
pub struct Engine(engine::Engine);

#[napi]
impl Engine {
    /// `on_wake` is called when the engine wants a `wake` input. It does not keep the process alive.
    #[napi(constructor)]
    pub fn new(options: Unknown, on_wake: Function<(), ()>) -> Result<Self> {
        let options = Js(options).parse("options").map_err(|failure| Error::from_reason(failure.message))?;
        let wake = on_wake.build_threadsafe_function::<()>().weak::<true>().max_queue_size::<1>().build()?;
        // A full queue means that a wake-up is already on its way.
        let wake = Arc::new(move || _ = wake.call((), ThreadsafeFunctionCallMode::NonBlocking));
        Ok(Self(engine::Engine::new(options, wake)))
    }

    /// A malformed input is thrown back and changes nothing.
    #[napi]
    pub fn send<'a>(
        &mut self,
        env: &'a Env,
        input: Unknown,
        list_models: Function<(), Unknown>,
    ) -> Result<Unknown<'a>> {
        let list_models =
            || list_models.call(()).ok().and_then(|list| Js(list).parse("models").ok()).unwrap_or_default();
        returned(env, || {
            let input = Js(input).parse("input")?;
            let effects = catching(|| self.0.handle(input, &list_models, Instant::now()));
            Ok(effects.unwrap_or_else(|panic| self.0.recover(&panic, Instant::now())))
        })
    }

    /// Reads some of pi's branch, forgetting the entries that it no longer starts with. True once all are read.
    #[napi]
    pub fn read<'a>(&mut self, env: &'a Env, entries: Unknown) -> Result<Unknown<'a>> {
        let entries = Js(entries);
        returned(env, || {
            self.0.conversation_mut().rewind_to(|index| entries.at(index as u32)?.string(c"id"));
            entries.read_into(self.0.conversation_mut())
        })
    }

    /// `measure` gives the columns of one grapheme.
    #[napi]
    pub fn render<'a>(
        &mut self,
        env: &'a Env,
        viewport: Unknown,
        measure: Function<String, u32>,
        typeset: Function<FnArgs<(String, bool)>, Option<String>>,
    ) -> Result<Unknown<'a>> {
        let measure = |cell: &str| measure.call(cell.into()).unwrap_or(2) as usize;
        let typeset = |latex: &str, is_display| typeset.call((latex.into(), is_display).into()).ok().flatten();
        let ruler = Ruler::new(&measure).with_typesetter(&typeset);
        returned(env, || Ok(self.0.render(&Js(viewport).parse("viewport")?, &ruler, Instant::now())))
    }
}

#[napi]
pub fn input_width(width: u32) -> u32 {
    pager::input_width(width as usize) as u32
}

#[napi]
pub fn complete_command(typed: String, list_models: Function<(), Vec<String>>) -> Vec<String> {
    command::complete(&typed, || list_models.call(()).unwrap_or_default())
}

/// It runs on Node's own pool, so that pi's start pays for none of our threads.
pub struct ReadShortcut(Store);

impl Task for ReadShortcut {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        Ok(self.0.read().shortcut)
    }

    fn resolve(&mut self, _: Env, shortcut: String) -> Result<String> {
        Ok(shortcut)
    }
}

#[napi]
pub fn read_shortcut(agent_dir: String) -> AsyncTask<ReadShortcut> {
    AsyncTask::new(ReadShortcut(Store::beside(Path::new(&agent_dir))))
}

#[napi]
pub fn starts_with_slash(text: String) -> bool {
    spelling::after_slash(&text).is_some()
}

#[napi]
pub fn may_become_command(text: String) -> bool {
    spelling::may_become_command(&text)
}

#[napi]
pub fn arguments_of(text: String) -> Option<String> {
    spelling::arguments_of(&text).map(Into::into)
}

/// What pi has joined to its first prompt, and that prompt's arguments.
#[napi]
pub fn split_piped(text: String, first_prompt: String) -> Option<Vec<String>> {
    spelling::split_piped(&text, &first_prompt).map(|(piped, arguments)| vec![piped.into(), arguments.into()])
}

#[napi]
pub fn redirect_target(status: u16, from: String, location: String, hops: u32) -> Option<String> {
    redirect::target(status, &from, &location, hops as usize)
}

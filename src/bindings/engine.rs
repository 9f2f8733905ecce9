//! The exports behind the pi extension.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use napi::bindgen_prelude::*;
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi_derive::napi;

use super::value::{Js, returned};
use crate::context::Field;
use crate::engine::{self, command, spelling};
use crate::failure::catching;
use crate::settings;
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
        Ok(Self(engine::Engine::new(options, wake, Instant::now())))
    }

    /// A malformed input is thrown back and changes nothing.
    #[napi]
    pub fn send<'a>(&mut self, env: &'a Env, input: Unknown) -> Result<Unknown<'a>> {
        returned(env, || {
            let input = Js(input).parse("input")?;
            Ok(catching(|| self.0.handle(input, Instant::now())).unwrap_or_else(|panic| self.0.recover(&panic)))
        })
    }

    /// Reads some of pi's branch, forgetting the entries that it no longer starts with. True once all are read.
    #[napi]
    pub fn read<'a>(&mut self, env: &'a Env, entries: Unknown) -> Result<Unknown<'a>> {
        let entries = Js(entries);
        returned(env, || {
            self.0.conversation.rewind_to(|index| entries.at(index as u32)?.string(c"id"));
            entries.read_into(&mut self.0.conversation)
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
pub fn complete_command(typed: String, list_models: Function<(), Vec<String>>) -> Result<Vec<String>> {
    let models = if command::needs_models(&typed) { list_models.call(())? } else { Vec::new() };
    Ok(command::complete(&typed, &models))
}

#[napi]
pub fn read_shortcut(env: &Env, agent_dir: String) -> Result<Unknown<'_>> {
    returned(env, || Ok(settings::read(Path::new(&agent_dir)).shortcut))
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

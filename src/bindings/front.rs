//! Exports for the command's front ends: its arguments, its settings, the pager and plain reports.

use std::path::Path;
use std::time::Instant;

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::value::{Js, returned};
use crate::markdown::Ruler;
use crate::{command, pager, report, settings};

#[napi]
pub fn run_command<'a>(env: &'a Env, arguments: String, host: Unknown) -> Result<Unknown<'a>> {
    returned(env, || command::run(&arguments, &Js(host).parse("host")?))
}

#[napi]
pub fn complete_command(env: &Env, typed: String, models: Vec<String>) -> Result<Unknown<'_>> {
    returned(env, || Ok(command::complete(&typed, &models)))
}

#[napi]
pub fn read_settings(env: &Env, agent_dir: String) -> Result<Unknown<'_>> {
    returned(env, || Ok(settings::read(Path::new(&agent_dir))))
}

#[napi]
pub struct Reporter {
    inner: report::Reporter,
}

#[napi]
impl Reporter {
    #[napi(constructor)]
    pub fn new(mode: String) -> Self {
        Self { inner: report::Reporter::new(mode) }
    }

    #[napi]
    pub fn report<'a>(&mut self, env: &'a Env, news: Unknown) -> Result<Unknown<'a>> {
        returned(env, || Ok(self.inner.report(Js(news).parse("news")?)))
    }
}

#[napi]
pub struct Pager {
    inner: pager::Pager,
}

#[napi]
impl Pager {
    #[napi(constructor)]
    pub fn new(shortcut: String) -> Self {
        Self { inner: pager::Pager::new(shortcut) }
    }

    #[napi]
    pub fn handle<'a>(&mut self, env: &'a Env, input: Unknown) -> Result<Unknown<'a>> {
        returned(env, || Ok(self.inner.handle(Js(input).parse("input")?, Instant::now())))
    }

    /// `measure` gives the columns of one grapheme.
    #[napi]
    pub fn render<'a>(
        &mut self,
        env: &'a Env,
        viewport: Unknown,
        measure: Function<String, u32>,
    ) -> Result<Unknown<'a>> {
        let measure = |cell: &str| measure.call(cell.into()).unwrap_or(2) as usize;
        returned(env, || Ok(self.inner.render(&Js(viewport).parse("viewport")?, &Ruler::new(&measure), Instant::now())))
    }

    #[napi]
    pub fn is_typing(&self) -> bool {
        self.inner.is_typing()
    }

    #[napi]
    pub fn input_width(&self, width: u32) -> u32 {
        pager::input_width(width as usize) as u32
    }
}

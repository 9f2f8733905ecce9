//! The only Rust that knows N-API. It converts and nothing else. `pi/addon.ts` declares what is exported.

mod conversation;
mod job;
mod pager;
mod value;

use std::path::Path;

use napi::bindgen_prelude::*;
use napi_derive::{module_init, napi};
use value::{Js, returned};

use crate::{command, settings};

/// A panic is caught and shown as an error. Rust's own report would be written over pi's screen.
#[module_init]
fn silence_panics() {
    std::panic::set_hook(Box::new(|_| {}));
}

#[napi]
pub fn parse_command(env: &Env, arguments: String) -> Result<Unknown<'_>> {
    returned(env, || Ok(command::parse(&arguments)))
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
pub fn describe_setting<'a>(env: &'a Env, agent_dir: String, key: Unknown) -> Result<Unknown<'a>> {
    returned(env, || Ok(settings::describe(Path::new(&agent_dir), Js(key).parse("key")?)))
}

#[napi]
pub fn save_setting<'a>(env: &'a Env, agent_dir: String, key: Unknown, value: Option<String>) -> Result<Unknown<'a>> {
    returned(env, || settings::save(Path::new(&agent_dir), Js(key).parse("key")?, value.as_deref()))
}

#[napi]
pub fn printable(text: String) -> String {
    crate::printable::printable(&text).into_owned()
}

//! JavaScript values to Rust. Reading is bounded, so no cyclic, deep or huge value can hang or crash it.

use std::ffi::CStr;

use napi::bindgen_prelude::*;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::context::{Conversation, Entry, Field};
use crate::failure::{self, Failure};

/// Far deeper than any tool's arguments.
const MAX_DEPTH: usize = 32;
/// Shared references can make a small object an exponentially large tree.
const MAX_VALUES: usize = 200_000;
/// Text counts towards that too, so that copying stops after about 100 MB.
const BYTES_PER_VALUE: usize = 512;
const LEFT_OUT: &str = "[…]";

#[derive(Clone, Copy)]
pub struct Js<'a>(pub Unknown<'a>);

impl<'a> Js<'a> {
    pub fn kind(&self) -> ValueType {
        self.0.get_type().unwrap_or(ValueType::Undefined)
    }

    pub fn object(&self) -> Option<Object<'a>> {
        (self.kind() == ValueType::Object).then(|| Object::from_raw(self.0.value().env, self.0.raw()))
    }

    /// The length, if this is an array.
    pub fn length(&self) -> Option<u32> {
        self.object()?.get_array_length_unchecked().ok()
    }

    pub fn at(&self, index: u32) -> Option<Self> {
        self.checked(self.object()?.get_element(index))
    }

    /// Undefined and null are both absent, and so is what a throwing getter would have given.
    fn checked(&self, read: Result<Unknown<'a>>) -> Option<Self> {
        if read.is_err() {
            self.take_exception();
        }
        read.ok().map(Js).filter(|value| !matches!(value.kind(), ValueType::Undefined | ValueType::Null))
    }

    fn take_exception(&self) {
        take_exception(&Env::from_raw(self.0.value().env));
    }

    /// Reads on in this array of session entries. True once all are read.
    pub fn read_into(&self, conversation: &mut Conversation) -> failure::Result<bool> {
        let length = self.length().ok_or_else(|| Failure::invalid("entries: expected an array"))?;
        let entry_at = |index| self.at(index as u32).map(|entry| Entry::read(&entry)).unwrap_or_default();
        Ok(conversation.read(length as usize, entry_at))
    }

    pub fn parse<T: DeserializeOwned>(&self, name: &str) -> failure::Result<T> {
        serde_path_to_error::deserialize(self.json()).map_err(|error| {
            let path = Some(error.path().to_string())
                .filter(|path| path != ".")
                .map(|path| format!(".{path}"))
                .unwrap_or_default();
            // serde quotes the value that it found, which may be a credential.
            let reason = error.inner().to_string();
            let wanted =
                reason.rsplit_once(", expected ").map_or(reason.clone(), |(_, wanted)| format!("expected {wanted}"));
            Failure::invalid(format!("{name}{path}: {wanted}"))
        })
    }

    fn copy(&self, ancestors: &mut Vec<Unknown<'a>>, budget: &mut usize) -> Value {
        let Some(object) = self.object() else {
            return match self.kind() {
                ValueType::String => {
                    let text = self.text().unwrap_or_default();
                    *budget = budget.saturating_sub(text.len() / BYTES_PER_VALUE);
                    text.into()
                }
                ValueType::Boolean => self.0.coerce_to_bool().ok().into(),
                ValueType::Number => {
                    self.0.coerce_to_number().and_then(|number| number.get_double()).map_or(Value::Null, number)
                }
                _ => Value::Null,
            };
        };
        let env = Env::from_raw(self.0.value().env);
        if ancestors.len() == MAX_DEPTH
            || *budget == 0
            || ancestors.iter().any(|&ancestor| env.strict_equals(ancestor, self.0).unwrap_or(true))
        {
            return LEFT_OUT.into();
        }
        ancestors.push(self.0);
        let mut child = |value: Option<Self>| {
            *budget = budget.checked_sub(1)?;
            Some(value.map_or(Value::Null, |value| value.copy(ancestors, budget)))
        };
        let copy = match self.length() {
            Some(length) => (0..length).map_while(|index| child(self.at(index))).collect(),
            None if self.0.is_typedarray().unwrap_or(true) => LEFT_OUT.into(),
            None => {
                let keys = Object::keys(&object).inspect_err(|_| self.take_exception()).unwrap_or_default();
                let read = |key: String| {
                    Some((object.get::<Unknown>(&key).inspect_err(|_| self.take_exception()).ok()??, key))
                };
                // `Object::get` gives nothing for undefined, so such a field is absent, as in JSON.
                Value::Object(
                    keys.into_iter()
                        .filter_map(read)
                        .map_while(|(value, key)| Some((key, child(Some(Js(value)))?)))
                        .collect(),
                )
            }
        };
        ancestors.pop();
        copy
    }
}

impl Field for Js<'_> {
    fn get(&self, key: &CStr) -> Option<Self> {
        self.checked(self.object()?.get_c_named_property_unchecked(key))
    }

    fn text(&self) -> Option<String> {
        (self.kind() == ValueType::String).then(|| String::from_unknown(self.0).ok())?
    }

    fn items(&self) -> Vec<Self> {
        (0..self.length().unwrap_or(0)).take(MAX_VALUES).filter_map(|index| self.at(index)).collect()
    }

    fn json(&self) -> Value {
        self.copy(&mut Vec::new(), &mut MAX_VALUES.clone())
    }
}

/// Clears the pending exception and gives it, whatever kind of value it is.
pub fn take_exception(env: &Env) -> Unknown<'_> {
    let mut exception = std::ptr::null_mut();
    // SAFETY: the environment is live and on its own thread, and the call always yields a value.
    unsafe {
        napi::sys::napi_get_and_clear_last_exception(env.raw(), &mut exception);
        Unknown::from_raw_unchecked(env.raw(), exception)
    }
}

/// JavaScript has no integers, but serde will not read `1.0` as one.
fn number(value: f64) -> Value {
    if value.fract() == 0. && value.abs() < 2f64.powi(53) { (value as i64).into() } else { value.into() }
}

/// An `Error` with the failure's `code`, `status` and `partialText`.
pub fn to_error<'a>(env: &'a Env, failure: &Failure) -> Result<Unknown<'a>> {
    let mut error = env.create_error(Error::from_reason(&failure.message))?;
    error.set("code", env.to_js_value(&failure.code)?)?;
    if let Some(status) = failure.status {
        error.set("status", status)?;
    }
    if let Some(text) = &failure.partial_text {
        error.set("partialText", text.as_str())?;
    }
    Ok(error.to_unknown())
}

/// The result of a synchronous export: a failure or a panic is thrown.
pub fn returned<'a, T: serde::Serialize>(
    env: &'a Env,
    work: impl FnOnce() -> failure::Result<T>,
) -> Result<Unknown<'a>> {
    match failure::catching(work).flatten() {
        Ok(value) => env.to_js_value(&value),
        Err(failure) => Err(Error::from_unknown_without_coercion(to_error(env, &failure)?)),
    }
}

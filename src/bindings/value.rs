//! JavaScript values to Rust. Reading is bounded, so no cyclic, deep or huge value can hang or crash it.

use std::ffi::CStr;

use napi::JsString;
use napi::bindgen_prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::base::failure::{self, Failure};
use crate::context::{Conversation, Entry, Field};

/// Far deeper than any tool's arguments.
const MAX_DEPTH: usize = 32;
/// Shared references can make a small object an exponentially large tree.
const MAX_VALUES: usize = 200_000;
/// A message to the engine can hold a whole conversation, as other extensions' hooks have left it.
const MAX_MESSAGE_VALUES: usize = 1_000_000;
/// Text counts towards that too, so that copying stops after about 100 MB, or 500 MB.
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
        let json = Copier { ancestors: Vec::new(), budget: MAX_MESSAGE_VALUES }.copy(*self);
        serde_path_to_error::deserialize(json).map_err(|error| {
            let path = error.path().to_string();
            let path = if path == "." { String::new() } else { format!(".{path}") };
            // serde quotes the value that it found, which may be a credential.
            let reason = error.inner().to_string();
            let wanted =
                reason.rsplit_once(", expected ").map_or(reason.clone(), |(_, wanted)| format!("expected {wanted}"));
            Failure::invalid(format!("{name}{path}: {wanted}"))
        })
    }

    fn string_value(&self) -> Option<JsString<'a>> {
        (self.kind() == ValueType::String).then(|| JsString::from_unknown(self.0).ok())?
    }

    /// As in JSON, a field that is undefined is absent, and one that is null is not.
    fn property(&self, key: &str) -> Option<Self> {
        let value = self.object()?.get::<Unknown>(key).inspect_err(|_| self.take_exception());
        value.ok().flatten().map(Js)
    }

    fn keys(&self) -> Vec<String> {
        let keys = self.object().map(|object| Object::keys(&object).inspect_err(|_| self.take_exception()));
        keys.and_then(Result::ok).unwrap_or_default()
    }
}

impl Field for Js<'_> {
    fn get(&self, key: &CStr) -> Option<Self> {
        self.checked(self.object()?.get_c_named_property_unchecked(key))
    }

    fn text(&self) -> Option<String> {
        (self.kind() == ValueType::String).then(|| String::from_unknown(self.0).ok())?
    }

    fn text_length(&self) -> Option<usize> {
        self.string_value()?.utf16_len().ok()
    }

    fn number(&self) -> Option<f64> {
        (self.kind() == ValueType::Number).then(|| f64::from_unknown(self.0).ok())?
    }

    fn is_true(&self) -> bool {
        self.kind() == ValueType::Boolean && bool::from_unknown(self.0).unwrap_or(false)
    }

    fn items(&self) -> Vec<Self> {
        (0..self.length().unwrap_or(0)).take(MAX_VALUES).filter_map(|index| self.at(index)).collect()
    }

    fn json(&self) -> Value {
        Copier { ancestors: Vec::new(), budget: MAX_VALUES }.copy(*self)
    }
}

/// Copies one value as JSON, leaving out what is cyclic, too deep or past the budget.
struct Copier<'a> {
    ancestors: Vec<Unknown<'a>>,
    /// How many more values may be copied.
    budget: usize,
}

impl<'a> Copier<'a> {
    fn copy(&mut self, value: Js<'a>) -> Value {
        match value.kind() {
            ValueType::String => {
                let text = value.text().unwrap_or_default();
                self.count_text(&text);
                text.into()
            }
            ValueType::Boolean => value.is_true().into(),
            ValueType::Number => value.number().map_or(Value::Null, number),
            ValueType::Object if self.may_enter(value) => {
                self.ancestors.push(value.0);
                let copy = match value.length() {
                    Some(length) => (0..length).map_while(|index| self.child(value.at(index))).collect(),
                    None => self.fields(value),
                };
                self.ancestors.pop();
                copy
            }
            ValueType::Object => LEFT_OUT.into(),
            _ => Value::Null,
        }
    }

    fn may_enter(&self, object: Js<'a>) -> bool {
        let env = Env::from_raw(object.0.value().env);
        let is_cyclic = self.ancestors.iter().any(|&ancestor| env.strict_equals(ancestor, object.0).unwrap_or(true));
        let is_binary = object.0.is_typedarray().unwrap_or(true);
        self.ancestors.len() < MAX_DEPTH && self.budget > 0 && !is_cyclic && !is_binary
    }

    fn fields(&mut self, object: Js<'a>) -> Value {
        let mut fields = Map::new();
        for key in object.keys() {
            self.count_text(&key);
            let Some(value) = object.property(&key) else { continue };
            let Some(copy) = self.child(Some(value)) else { break };
            fields.insert(key, copy);
        }
        fields.into()
    }

    /// `None` once the budget is spent.
    fn child(&mut self, value: Option<Js<'a>>) -> Option<Value> {
        self.budget = self.budget.checked_sub(1)?;
        Some(value.map_or(Value::Null, |value| self.copy(value)))
    }

    fn count_text(&mut self, text: &str) {
        self.budget = self.budget.saturating_sub(text.len() / BYTES_PER_VALUE);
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

//! The values that entries are read from, and a meter that bounds how much is read.

use std::cell::Cell;
use std::ffi::CStr;

use serde_json::Value;

/// About what the block costs that an array's item may become, besides its text.
const BYTES_PER_ITEM: usize = 128;
/// About what a JSON value takes to write out, besides its text.
const BYTES_PER_VALUE: usize = 32;

/// A value in a session entry, read on demand. Anything missing or of the wrong type is `None`.
pub trait Field: Clone {
    fn get(&self, key: &CStr) -> Option<Self>;
    fn text(&self) -> Option<String>;
    /// The least number of bytes that `text` would copy, found without copying.
    fn text_length(&self) -> Option<usize>;
    fn number(&self) -> Option<f64>;
    fn is_true(&self) -> bool;
    fn items(&self) -> Vec<Self>;
    fn json(&self) -> Value;

    fn string(&self, key: &CStr) -> Option<String> {
        self.get(key)?.text()
    }

    fn is_set(&self, key: &CStr) -> bool {
        self.get(key).is_some_and(|value| value.is_true())
    }
}

impl Field for &Value {
    fn get(&self, key: &CStr) -> Option<Self> {
        Value::get(self, key.to_str().ok()?).filter(|value| !value.is_null())
    }
    fn text(&self) -> Option<String> {
        self.as_str().map(str::to_owned)
    }
    fn text_length(&self) -> Option<usize> {
        self.as_str().map(str::len)
    }
    fn number(&self) -> Option<f64> {
        self.as_f64()
    }
    fn is_true(&self) -> bool {
        self.as_bool() == Some(true)
    }
    fn items(&self) -> Vec<Self> {
        self.as_array().into_iter().flatten().collect()
    }
    fn json(&self) -> Value {
        (*self).clone()
    }
}

/// Counts the bytes that are read. JavaScript can refer to one string many times over, so a value that is small
/// there can be larger than memory here.
pub struct Meter {
    used: Cell<usize>,
    limit: usize,
}

impl Meter {
    pub fn new(limit: usize) -> Self {
        Self { used: Cell::new(0), limit }
    }

    pub fn used(&self) -> usize {
        self.used.get()
    }

    pub fn is_spent(&self) -> bool {
        self.used() > self.limit
    }

    /// Counts `bytes`, and says whether they were within the limit.
    fn allows(&self, bytes: usize) -> bool {
        self.used.set(self.used().saturating_add(bytes));
        !self.is_spent()
    }
}

/// A field that reads as missing once its meter is spent.
#[derive(Clone)]
pub struct Metered<'a, F> {
    field: F,
    meter: &'a Meter,
}

impl<'a, F> Metered<'a, F> {
    pub fn new(field: F, meter: &'a Meter) -> Self {
        Self { field, meter }
    }
}

impl<F: Field> Field for Metered<'_, F> {
    fn get(&self, key: &CStr) -> Option<Self> {
        if self.meter.is_spent() {
            return None;
        }
        Some(Self::new(self.field.get(key)?, self.meter))
    }

    fn text(&self) -> Option<String> {
        let at_least = self.text_length()?;
        if !self.meter.allows(at_least) {
            return None;
        }
        self.field.text().filter(|text| self.meter.allows(text.len().saturating_sub(at_least)))
    }

    fn text_length(&self) -> Option<usize> {
        self.field.text_length()
    }

    fn number(&self) -> Option<f64> {
        self.field.number()
    }

    fn is_true(&self) -> bool {
        self.field.is_true()
    }

    fn items(&self) -> Vec<Self> {
        let items = self.field.items().into_iter().take_while(|_| self.meter.allows(BYTES_PER_ITEM));
        items.map(|item| Self::new(item, self.meter)).collect()
    }

    fn json(&self) -> Value {
        let value = self.field.json();
        if self.meter.allows(bytes_of(&value)) { value } else { Value::Null }
    }
}

fn bytes_of(value: &Value) -> usize {
    let inside = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(bytes_of).sum(),
        Value::Object(fields) => fields.iter().map(|(key, value)| key.len() + bytes_of(value)).sum(),
        _ => 0,
    };
    BYTES_PER_VALUE + inside
}

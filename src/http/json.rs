//! Reads a provider's JSON as forgivingly as JavaScript does. A field is parsed only when it is asked for, and one
//! that is missing or of another type reads as empty, so a field that we do not need can never fail an answer.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::halves::Halves;

/// Room for an event's fields, so that reading them takes one allocation.
const USUAL_FIELDS: usize = 12;

/// One level of an object. Its values are still text.
#[derive(Default)]
pub struct Object<'a>(Vec<(Wtf8<'a>, &'a RawValue)>);

/// Any value, as it was written. It is empty for a missing field.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(&'a str);

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// Of two fields with one name, the last counts.
    pub fn get(&self, name: &str) -> Json<'a> {
        let field = self.0.iter().rfind(|(key, _)| *key.0 == *name.as_bytes());
        Json(field.map_or("", |(_, value)| value.get()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a> Json<'a> {
    pub fn as_written(self) -> &'a str {
        self.0
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    /// Whether it holds anything. Servers fill a field that does not apply with any kind of nothing.
    pub fn is_set(self) -> bool {
        !matches!(self.0, "" | "null" | "false" | "0" | "\"\"" | "[]" | "{}")
    }

    pub fn flag(self) -> Option<bool> {
        self.0.parse().ok()
    }

    pub fn number(self) -> Option<f64> {
        self.0.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// A fraction is dropped, and a negative number is zero.
    pub fn count(self) -> Option<u32> {
        self.number().map(|number| number as u32)
    }

    pub fn object(self) -> Object<'a> {
        self.parse_if_it_opens_with('{')
    }

    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        self.parse_if_it_opens_with::<Vec<&RawValue>>('[').into_iter().map(|item| Json(item.get()))
    }

    /// The object that a list starts with. The rest of the list is not read.
    pub fn first_object(self) -> Object<'a> {
        let Some(items) = self.0.strip_prefix('[') else { return Object::default() };
        Object::deserialize(&mut serde_json::Deserializer::from_str(items)).unwrap_or_default()
    }

    pub fn text(self) -> Cow<'a, str> {
        if let Some(text) = self.text_without_escapes() {
            return text.into();
        }
        let mut halves = Halves::default();
        let text = self.piece(&mut halves);
        text + halves.end()
    }

    /// A piece of a streamed text, which can start or end in the middle of a character.
    pub fn piece(self, halves: &mut Halves) -> Cow<'a, str> {
        match self.text_without_escapes() {
            Some(text) if !halves.is_waiting() => text.into(),
            _ => halves.join(&self.parse_if_it_opens_with::<Wtf8>('"').0).into(),
        }
    }

    /// Most strings need no parser, and no copy.
    fn text_without_escapes(self) -> Option<&'a str> {
        let Some(rest) = self.0.strip_prefix('"') else { return Some("") };
        rest.strip_suffix('"').filter(|text| !text.contains('\\'))
    }

    /// Most fields that are asked for are missing, and looking first is much cheaper than a parser's error.
    fn parse_if_it_opens_with<T: Deserialize<'a> + Default>(self, opening: char) -> T {
        if self.0.starts_with(opening) { serde_json::from_str(self.0).unwrap_or_default() } else { T::default() }
    }
}

/// A string's bytes. Read this way, half of a surrogate pair is kept; as a `str` it would be an error.
#[derive(Default, Deserialize)]
#[serde(transparent)]
struct Wtf8<'a>(#[serde(borrow)] Cow<'a, [u8]>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(FieldsVisitor)
    }
}

struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = Object<'de>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::with_capacity(USUAL_FIELDS);
        while let Some(field) = map.next_entry()? {
            fields.push(field);
        }
        Ok(Object(fields))
    }
}

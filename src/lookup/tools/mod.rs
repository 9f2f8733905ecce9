//! The tools that the model can call. Each has a file, and a line in [`TOOLS`].

mod git;
mod open;
mod search_conversation;
mod search_project;

pub use git::uncommitted_changes;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{Findings, Lookups};
use crate::base::failure::Result;
use crate::base::message::Tool;
use crate::base::size::Size;
use crate::context::Shown;

pub const TOOLS: &[Definition] = &[search_conversation::TOOL, search_project::TOOL, open::TOOL, git::TOOL];

/// A query or a path is a line. More than this is a model that has lost its way.
const MAX_ARGUMENT_CHARS: usize = 500;

/// Why a call cannot be run, in words for the model.
pub type Unusable = String;

pub type Understood = std::result::Result<Box<dyn Call>, Unusable>;

pub struct Definition {
    pub name: &'static str,
    /// The plain names of pi's tools that it serves, and others that models are used to.
    pub other_names: &'static [&'static str],
    /// What the model is told of the tool. None where it has nothing to look at.
    pub describe: fn(&Lookups) -> Option<Description>,
    /// Gets the plain name that was called, and the arguments.
    pub understand: fn(&str, Map<String, Value>) -> Understood,
}

pub struct Description {
    pub purpose: &'static str,
    /// Each argument's name and meaning. All are text, and only the first is required.
    pub arguments: &'static [(&'static str, &'static str)],
}

/// A call whose arguments have been understood.
#[async_trait::async_trait]
pub trait Call: Send + Sync {
    /// The arguments in a few words, as the library's result lists them.
    fn input(&self) -> String;

    /// How the panel words the call.
    fn wording(&self) -> Wording;

    /// It fails only if another extension's hook does.
    async fn run(&self, lookups: &Lookups, limit: Size, shown: &mut Shown) -> Result<Findings>;
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wording {
    /// The verb while the call runs, and once it has.
    pub doing: &'static str,
    pub done: &'static str,
    pub object: String,
}

impl Definition {
    pub fn declaration(&self, lookups: &Lookups) -> Option<Tool> {
        let Description { purpose, arguments } = (self.describe)(lookups)?;
        let property =
            |&(name, meaning): &(&str, &str)| (name.into(), json!({ "type": "string", "description": meaning }));
        let properties: Map<String, Value> = arguments.iter().map(property).collect();
        let parameters = json!({ "type": "object", "properties": properties, "required": [arguments[0].0] });
        Some(Tool { name: self.name, description: purpose, parameters })
    }
}

pub fn named(called: &str) -> Option<&'static Definition> {
    let called = plain_name(called);
    TOOLS.iter().find(|tool| plain_name(tool.name) == called || tool.other_names.contains(&called.as_str()))
}

/// A name without what models vary: its case, its separators, and a namespace such as `functions.`.
pub fn plain_name(name: &str) -> String {
    let name = name.split('<').next().unwrap_or_default();
    let name = name.rsplit(['.', ':']).find(|part| part.contains(char::is_alphabetic)).unwrap_or_default();
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// A call's arguments as the tool's own type. Its fields are all text, and have plain names. `required` names one
/// for the message.
fn arguments<T: DeserializeOwned>(given: Map<String, Value>, required: &str) -> std::result::Result<T, Unusable> {
    let mut fields = Map::new();
    for (name, value) in given {
        let text = match value {
            // The arguments inside an envelope, such as `input`.
            Value::Object(inner) if fields.is_empty() && !inner.is_empty() => return arguments(inner, required),
            // `\b` in a pattern is also JSON for a backspace.
            Value::String(text) => text.trim().replace('\u{8}', r"\b"),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => continue,
        };
        if text.chars().count() > MAX_ARGUMENT_CHARS {
            return Err(format!("{name} is over {MAX_ARGUMENT_CHARS} characters"));
        }
        if !text.is_empty() {
            fields.entry(plain_name(&name)).or_insert(text.into());
        }
    }
    serde_json::from_value(fields.into()).map_err(|_| format!(r#"it needs {{"{required}": "…"}}"#))
}

/// A count that was given as a number or as text, such as `"2500"` or `20.0`.
fn count(text: Option<String>) -> Option<usize> {
    text?.parse::<f64>().ok().map(|number| number as usize)
}

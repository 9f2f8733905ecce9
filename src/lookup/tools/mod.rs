//! The tools that the model can call. Each has a file, and a line in [`TOOLS`].

mod open;
mod search_conversation;
mod search_project;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{Findings, Lookups};
use crate::base::failure::Result;
use crate::base::message::Tool;
use crate::base::size::Size;
use crate::context::Shown;

pub const TOOLS: &[Definition] = &[search_conversation::TOOL, search_project::TOOL, open::TOOL];

/// A query or a path is a line. More than this is a model that has lost its way.
const MAX_ARGUMENT_CHARS: usize = 500;

/// Why a call cannot be run, in words for the model.
pub type Unusable = String;

pub type Understood = std::result::Result<Box<dyn Call>, Unusable>;

pub struct Definition {
    pub name: &'static str,
    /// A prefix request declares pi's tools. These are the ones that this tool serves.
    pub stands_in_for: &'static [&'static str],
    /// What the model is told of the tool. None where it has nothing to look at.
    pub describe: fn(&Lookups) -> Option<Description>,
    /// Gets the name that was called, and the arguments.
    pub understand: fn(&str, Value) -> Understood,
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

/// A call's arguments as the tool's own type, whose fields are all text. `required` names one for the message.
fn arguments<T: DeserializeOwned>(given: Value, required: &str) -> std::result::Result<T, Unusable> {
    let mut fields = Map::new();
    for (name, value) in given.as_object().into_iter().flatten() {
        let text = match value {
            Value::String(text) => text.trim().to_owned(),
            Value::Number(number) => number.to_string(),
            _ => continue,
        };
        if text.chars().count() > MAX_ARGUMENT_CHARS {
            return Err(format!("{name} is over {MAX_ARGUMENT_CHARS} characters"));
        }
        if !text.is_empty() {
            fields.insert(name.clone(), text.into());
        }
    }
    serde_json::from_value(fields.into()).map_err(|_| format!(r#"it needs {{"{required}": "…"}}"#))
}

//! The models that the user can choose from.

use serde::Deserialize;

use crate::base::failure::{Failure, Result};
use crate::base::model::ThinkingLevel;

/// How many of the models that an ambiguous name fits are named in the message.
const MAX_NAMED: usize = 5;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Catalogue {
    /// Those that have credentials.
    pub models: Vec<ListedModel>,
    /// `provider/id`.
    pub session_model: Option<String>,
    pub session_level: ThinkingLevel,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ListedModel {
    /// `provider/id`.
    pub name: String,
    /// US dollars for a million tokens. Zero when unknown.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    /// It is among those that pi cycles through.
    pub is_scoped: bool,
    pub levels: Vec<ThinkingLevel>,
}

impl ListedModel {
    #[cfg(test)]
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Empty when it is unknown.
    pub fn price(&self) -> String {
        match (self.input_price, self.output_price) {
            (Some(input), Some(output)) if input > 0. => format!("${input:.2} in, ${output:.2} out per million tokens"),
            _ => String::new(),
        }
    }

    pub fn level_after(&self, level: ThinkingLevel) -> ThinkingLevel {
        let higher = self.levels.iter().find(|&&other| other > level);
        higher.or(self.levels.first()).copied().unwrap_or_default()
    }
}

/// The model with this name or id, or else the only one whose name contains it.
pub fn find<'a>(typed: &str, models: &'a [ListedModel]) -> Result<&'a ListedModel> {
    let wanted = typed.to_lowercase();
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == wanted, &|name| name.ends_with(&format!("/{wanted}")), &|name| name.contains(&wanted)];
    for fits in tests {
        let found: Vec<&ListedModel> = models.iter().filter(|model| fits(&model.name.to_lowercase())).collect();
        match found[..] {
            [] => {}
            [only] => return Ok(only),
            _ => {
                let names: Vec<&str> = found.iter().take(MAX_NAMED).map(|model| model.name.as_str()).collect();
                let count = found.len();
                return Err(Failure::invalid(format!(
                    "{typed} fits {count} models; name one, such as {}.",
                    names.join(", ")
                )));
            }
        }
    }
    Err(Failure::invalid(format!("{typed} is unknown or has no credentials. /btw model lists the usable models.")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unique_part_of_a_name_is_enough() {
        let models = ["a/gpt-5", "a/gpt-5-mini", "b/claude-haiku"].map(ListedModel::named);
        let found = |typed| find(typed, &models).map_or_else(|failure| failure.message, |model| model.name.clone());
        assert_eq!(
            ["A/GPT-5", "gpt-5", "mini", "Haiku"].map(found),
            ["a/gpt-5", "a/gpt-5", "a/gpt-5-mini", "b/claude-haiku"]
        );
        assert_eq!(found("gpt"), "gpt fits 2 models; name one, such as a/gpt-5, a/gpt-5-mini.");
        assert!(found("opus").starts_with("opus is unknown"));
    }
}

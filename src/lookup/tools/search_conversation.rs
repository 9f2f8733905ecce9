//! `search_conversation`: the passages of the conversation that best match a few words.

use serde::Deserialize;

use super::{Call, Definition, Description, Wording, arguments};
use crate::base::failure::Result;
use crate::base::size::Size;
use crate::context::Shown;
use crate::lookup::{Findings, Lookups};

/// Some twenty passages.
const USUAL_CHARS: usize = 8000;
/// The user has asked about the past, so this conversation gets the smaller part.
const PART_BESIDE_THE_PAST: f32 = 0.25;
const NOT_THE_PAST: &str = "Other branches and earlier sessions were not searched; /btw --past would reach them.";

pub const TOOL: Definition = Definition {
    name: "search_conversation",
    other_names: &["searchhistory"],
    describe: |lookups| {
        Some(Description {
            purpose: match lookups.past {
                None => {
                    "Searches the whole conversation, the parts that were left out included, by words and not by \
                    meaning. What you were already shown is not repeated."
                }
                Some(_) => {
                    "Searches the whole conversation, its other branches and the earlier sessions, by words and \
                    not by meaning."
                }
            },
            arguments: &[("query", "A few words that the text itself would contain, in its language")],
        })
    },
    understand: |_, given| Ok(Box::new(arguments::<SearchConversation>(given, "query")?)),
};

#[derive(Deserialize)]
struct SearchConversation {
    #[serde(alias = "pattern", alias = "q", alias = "text", alias = "keywords")]
    query: String,
}

#[async_trait::async_trait]
impl Call for SearchConversation {
    fn input(&self) -> String {
        self.query.clone()
    }

    fn wording(&self) -> Wording {
        Wording { doing: "searching", done: "searched", object: format!("the conversation for \"{}\"", self.query) }
    }

    async fn run(&self, lookups: &Lookups, limit: Size, shown: &mut Shown) -> Result<Findings> {
        let limit = limit.at_most(USUAL_CHARS);
        let (words, here) =
            (self.query.clone(), if lookups.past.is_some() { limit.share(PART_BESIDE_THE_PAST) } else { limit });
        let found = lookups.in_conversation(shown, move |conversation, query, shown| {
            Some(conversation.search(&words, query, here, shown)).filter(|text| !text.is_empty())
        });
        let found = found.await.unwrap_or_else(|| Findings::note("Nothing more in this conversation matches.\n"));
        let rest = match &lookups.past {
            Some(past) => past.search(&self.query, limit - Size::of(&found.text)).await?,
            None if found.sources.is_empty() => NOT_THE_PAST.into(),
            None => String::new(),
        };
        Ok(Findings::of_entries(found.text + &rest))
    }
}

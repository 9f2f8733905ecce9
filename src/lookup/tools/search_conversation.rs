//! `search_conversation`: the passages of the conversation that best match a few words.

use serde::Deserialize;

use super::{Call, Definition, Description, Wording, arguments};
use crate::base::failure::Result;
use crate::base::size::Size;
use crate::context::Shown;
use crate::lookup::{Findings, Lookups};

pub const TOOL: Definition = Definition {
    name: "search_conversation",
    other_names: &["searchhistory"],
    describe: |_| {
        Some(Description {
            purpose: "Searches the whole conversation, the parts that were left out included, by words and not by \
                meaning. What you were already shown is not repeated.",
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
        let words = self.query.clone();
        let found = lookups.in_conversation(shown, move |conversation, query, shown| {
            Some(conversation.search(&words, query, limit, shown)).filter(|text| !text.is_empty())
        });
        Ok(found.await.unwrap_or_else(|| Findings::note("Nothing more in the conversation matches.")))
    }
}

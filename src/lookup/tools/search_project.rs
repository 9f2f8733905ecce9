//! `search_project`: the project's files by name and by content.

use serde::Deserialize;

use super::{Call, Definition, Description, Wording, arguments};
use crate::base::failure::Result;
use crate::base::size::Size;
use crate::context::Shown;
use crate::lookup::{Findings, Lookups};

pub const TOOL: Definition = Definition {
    name: "search_project",
    other_names: &["grep", "find", "glob", "search", "searchfiles"],
    describe: |lookups| {
        lookups.files.as_ref().filter(|files| !files.are_remote).map(|_| Description {
            purpose: "Finds the project's files by name and by content, as they are now. Gives path:line.",
            arguments: &[(
                "query",
                "A file's name, or a few distinctive words or identifiers; plain text, not a pattern",
            )],
        })
    },
    understand: |_, given| Ok(Box::new(arguments::<SearchProject>(given, "query")?)),
};

#[derive(Deserialize)]
struct SearchProject {
    #[serde(alias = "pattern", alias = "q", alias = "regex")]
    query: String,
}

#[async_trait::async_trait]
impl Call for SearchProject {
    fn input(&self) -> String {
        self.query.clone()
    }

    fn wording(&self) -> Wording {
        Wording { doing: "searching", done: "searched", object: format!("the project for \"{}\"", self.query) }
    }

    async fn run(&self, lookups: &Lookups, limit: Size, _: &mut Shown) -> Result<Findings> {
        let Some(files) = &lookups.files else { return Ok(Findings::default()) };
        files.search(&self.query, limit).await
    }
}

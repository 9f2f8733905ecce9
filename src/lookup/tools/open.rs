//! `open`: an entry of the conversation, a file around a line, or a folder's listing.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Call, Definition, Description, Understood, Wording, arguments};
use crate::base::failure::Result;
use crate::base::size::Size;
use crate::context::Shown;
use crate::lookup::{Findings, Lookups, Source};

pub const TOOL: Definition =
    Definition { name: "open", other_names: &["read", "readfile", "openfile", "ls", "listdir"], describe, understand };

fn describe(lookups: &Lookups) -> Option<Description> {
    Some(match lookups.files {
        Some(_) => Description {
            purpose: "Shows what was left out of a conversation entry, a file around a line, or a folder's listing.",
            arguments: &[("ref", "An entry's number such as 12, a path, path:line, or . for the project's folder")],
        },
        None => Description {
            purpose: "Shows what was left out of a conversation entry.",
            arguments: &[("ref", "The entry's number, such as 12")],
        },
    })
}

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "path", alias = "filepath", alias = "file", alias = "filename")]
    r#ref: Option<String>,
    offset: Option<String>,
}

struct Open(Source);

fn understand(called: &str, given: Map<String, Value>) -> Understood {
    let Arguments { r#ref, offset } = arguments(given, "ref")?;
    let named = r#ref.or((called == "ls").then(|| ".".into())).ok_or(r#"it needs {"ref": "…"}"#)?;
    let place = offset.map(|line| format!(":{line}")).unwrap_or_default();
    Ok(Box::new(Open(Source::parse(&(named + &place)))))
}

#[async_trait::async_trait]
impl Call for Open {
    fn input(&self) -> String {
        self.0.to_string()
    }

    fn wording(&self) -> Wording {
        Wording { doing: "opening", done: "opened", object: self.input() }
    }

    async fn run(&self, lookups: &Lookups, limit: Size, shown: &mut Shown) -> Result<Findings> {
        match (&self.0, &lookups.files) {
            (&Source::Entry(number), _) => {
                let found = lookups.in_conversation(shown, move |conversation, query, shown| {
                    conversation.open(number, query, limit, shown)
                });
                Ok(found.await.unwrap_or_else(|| Findings::note("There is no such entry.")))
            }
            (Source::File { path, lines }, Some(files)) => files.open(path, *lines, limit).await,
            (_, None) => Ok(Findings::note("Files cannot be read here; only an entry can be opened, by its number.")),
        }
    }
}

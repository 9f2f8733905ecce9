//! `open`: an entry of the conversation, a file around a line, or a folder's listing.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Call, Definition, Description, Understood, Wording, arguments, count};
use crate::base::failure::Result;
use crate::base::size::Size;
use crate::context::Shown;
use crate::lookup::files::{Files, in_time};
use crate::lookup::source::{Lines, split_lines};
use crate::lookup::{Findings, Lookups, Refusal, Source};

pub const TOOL: Definition =
    Definition { name: "open", other_names: &["read", "readfile", "openfile", "ls", "listdir"], describe, understand };

/// With only an offset, pi's `read` goes on from there. This is a few screens.
const LINES_FROM_AN_OFFSET: usize = 150;
const NO_SUCH_ENTRY: &str = "There is no such entry.";

fn describe(lookups: &Lookups) -> Option<Description> {
    Some(match lookups.files {
        Some(_) => Description {
            purpose: "Shows a file, a folder's listing, or what was left out of a conversation entry.",
            arguments: &[("ref", "A path, path:line for the lines around it, path:10-80, or an entry such as §12")],
        },
        None => Description {
            purpose: "Shows what was left out of a conversation entry.",
            arguments: &[("ref", "The entry, such as §12")],
        },
    })
}

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "entry", alias = "id")]
    r#ref: Option<String>,
    #[serde(alias = "filepath", alias = "file", alias = "filename")]
    path: Option<String>,
    #[serde(alias = "startline", alias = "start")]
    offset: Option<String>,
    line: Option<String>,
    limit: Option<String>,
    #[serde(alias = "end")]
    endline: Option<String>,
}

struct Open {
    /// As it was given. Only the disk can tell whether `2024` or `run 12:30` is a name.
    named: String,
    is_a_path: bool,
    lines: Option<Lines>,
}

fn understand(called: &str, given: Map<String, Value>) -> Understood {
    let Arguments { r#ref, path, offset, line, limit, endline } = arguments(given, "ref")?;
    let is_a_path = r#ref.is_none() && called != "open";
    let named = r#ref.or(path).or((called == "ls").then(|| ".".into())).ok_or(r#"it needs {"ref": "…"}"#)?;
    let (offset, limit, end) = (count(offset), count(limit), count(endline));
    let first = offset.unwrap_or(1).max(1);
    let last = end.or(limit.map(|lines| first.saturating_add(lines.max(1) - 1)));
    let range = offset
        .or(last)
        .map(|_| Lines { last: Some(last.unwrap_or(first.saturating_add(LINES_FROM_AN_OFFSET))), ..Lines::at(first) });
    Ok(Box::new(Open { named, is_a_path, lines: range.or(count(line).map(|line| Lines::at(line.max(1)))) }))
}

impl Open {
    fn source(&self) -> Source {
        match Source::parse(&self.named) {
            Source::File { path, lines } => Source::File { path, lines: self.lines.or(lines) },
            _ if self.is_a_path => Source::File { path: self.named.clone(), lines: self.lines },
            other => other,
        }
    }

    /// The file or folder that has just the name which was given, or that name without its lines.
    async fn as_named(&self, files: &Files) -> Option<(String, Option<Lines>)> {
        let (named, project) = (self.named.clone(), files.project.clone());
        let find = move || {
            let (path, lines) = split_lines(&named);
            let readings = [(named.as_str(), None), (path, lines)];
            readings
                .into_iter()
                .find(|(path, _)| project.path_of(path).exists())
                .map(|(path, lines)| (path.to_owned(), lines))
        };
        in_time(find).await.ok().flatten().map(|(path, lines)| (path, self.lines.or(lines)))
    }
}

#[async_trait::async_trait]
impl Call for Open {
    fn input(&self) -> String {
        self.source().to_string()
    }

    fn wording(&self) -> Wording {
        Wording { doing: "opening", done: "opened", object: self.input() }
    }

    async fn run(&self, lookups: &Lookups, limit: Size, shown: &mut Shown) -> Result<Findings> {
        let source = self.source();
        let found = match (&source, &lookups.past) {
            (&Source::Entry(number), _) => {
                lookups
                    .in_conversation(shown, move |conversation, query, shown| {
                        conversation.open(number, query, limit, shown)
                    })
                    .await
            }
            (Source::Past { session, entry }, Some(past)) => past.open(session, *entry, &lookups.query, limit).await?,
            _ => None,
        };
        let Some(files) = lookups.files.as_ref().filter(|_| found.is_none()) else {
            return Ok(found.unwrap_or_else(|| match source {
                Source::File { .. } => Findings::refused(
                    &self.named,
                    Refusal::Other("was not read: files cannot be read here, only entries".into()),
                ),
                _ => Findings::note(NO_SUCH_ENTRY),
            }));
        };
        match (self.as_named(files).await, source) {
            (Some((path, lines)), _) | (None, Source::File { path, lines }) => files.open(&path, lines, limit).await,
            (None, _) => Ok(Findings::note(NO_SUCH_ENTRY)),
        }
    }
}

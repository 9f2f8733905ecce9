//! `search_project`: the project's files by name and by content.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Call, Definition, Description, Understood, Wording, arguments, count};
use crate::base::failure::Result;
use crate::base::size::Size;
use crate::context::Shown;
use crate::lookup::guard::AgentCall;
use crate::lookup::search::{Reading, Scope, Search};
use crate::lookup::{Findings, Lookups};

pub const TOOL: Definition = Definition {
    name: "search_project",
    other_names: &["grep", "rg", "find", "glob", "search", "searchfiles"],
    describe: |lookups| {
        lookups.files.as_ref().map(|_| Description {
            purpose: "Searches the project's files as they are now, by name and by content, and shows the best matches \
                with the lines around them, definitions first.",
            arguments: &[
                ("query", "A pattern as ripgrep takes it, such as maxSize|max_size|size.?limit; or plain words; or a file's name"),
                (
                    "path",
                    "A folder or file to search in. Only this reaches installed packages (node_modules/NAME, .venv, \
                    vendor, ~/.cargo/registry/src/*/NAME-*, ~/go/pkg/mod/NAME*), the docs of pi, the coding agent \
                    (pi:docs), and *.log and *.out files in ignored folders",
                ),
                ("glob", "Only such files, as in *.{ts,tsx}"),
            ],
        })
    },
    understand,
};

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "pattern", alias = "q", alias = "regex")]
    query: Option<String>,
    #[serde(alias = "dir", alias = "directory", alias = "folder")]
    path: Option<String>,
    #[serde(alias = "include", alias = "filepattern")]
    glob: Option<String>,
    ignorecase: Option<String>,
    literal: Option<String>,
    context: Option<String>,
    limit: Option<String>,
}

fn understand(called: &str, given: Map<String, Value>) -> Understood {
    let Arguments { query, path, glob, ignorecase, literal, context, limit } = arguments(given, "query")?;
    let is_on = |switch: Option<String>| switch.is_some_and(|switch| switch == "true");
    Ok(Box::new(Search {
        only_names: query.is_none() || ["find", "glob"].contains(&called),
        query: query.or(glob.clone()).ok_or(r#"it needs {"query": "…"}"#)?,
        scope: Scope { path, glob },
        reading: Reading { is_literal: is_on(literal), ignores_case: is_on(ignorecase) },
        context: count(context),
        most: count(limit).filter(|&most| most > 0),
    }))
}

#[async_trait::async_trait]
impl Call for Search {
    fn input(&self) -> String {
        self.query.clone()
    }

    fn wording(&self) -> Wording {
        let place = self
            .scope
            .path
            .as_deref()
            .filter(|&path| path != ".")
            .or(self.scope.glob.as_deref())
            .unwrap_or("the project");
        Wording { doing: "searching", done: "searched", object: format!("{place} for \"{}\"", self.query) }
    }

    async fn run(&self, lookups: &Lookups, limit: Size, _: &mut Shown) -> Result<Findings> {
        let Some(files) = &lookups.files else { return Ok(Findings::default()) };
        let mut input = json!({ "pattern": self.query, "path": self.scope.path.as_deref().unwrap_or(".") });
        if let Some(glob) = &self.scope.glob {
            input["glob"] = glob.as_str().into();
        }
        files
            .as_call(AgentCall::new(if self.only_names { "find" } else { "grep" }, input), self.find(files, limit))
            .await
    }
}

//! What a main request would hide, no side request sends. So whole texts pass through other extensions' hooks
//! before anything is indexed or cut: a redactor does not recognise half a private key.

mod branch;
mod hiding;

use std::collections::{BTreeSet, HashMap};

pub use branch::{FilteredBranch, Material};
use serde::{Deserialize, Serialize};

use super::Host;
use super::facts::RunningTool;
use crate::ask::Progress;
use crate::base::failure::{Code, Failure, Result};
use crate::lookup::guard::{FileContent, FileRead, Guard, NoGuard};
use crate::lookup::project::Refusal;

const WITHHELD: &str = "Another extension filters tool results, and cannot be asked about one that is still running. \
    That tool's output so far was withheld.";

/// What other extensions have hooked. With `"hooks": false`, only `read` is kept of it.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HookFacts {
    /// In the order in which they run.
    pub extensions: Vec<Hooked>,
    pub read: ReadTool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Hooked {
    pub path: String,
    pub hooks: Vec<Hook>,
    /// Its hooks run after /btw has looked at a main request.
    pub is_after_btw: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Hook {
    Context,
    ContextWithSystem,
    BeforeProviderRequest,
    BeforeProviderHeaders,
    ToolCall,
    ToolResult,
}

/// The main agent's `read` tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ReadTool {
    #[default]
    BuiltIn,
    Replaced,
    None,
}

impl HookFacts {
    pub fn filters_text(&self) -> bool {
        [Hook::Context, Hook::ContextWithSystem, Hook::BeforeProviderRequest].into_iter().any(|hook| self.has(hook))
    }

    /// Only pi can show these hooks a request.
    pub fn shapes_requests(&self) -> bool {
        self.has(Hook::BeforeProviderRequest) || self.has(Hook::BeforeProviderHeaders)
    }

    /// The main request that /btw saw may not be the one that was sent.
    pub fn changes_requests_unseen(&self) -> bool {
        self.extensions
            .iter()
            .any(|extension| extension.is_after_btw && extension.hooks.contains(&Hook::ContextWithSystem))
    }

    fn has(&self, hook: Hook) -> bool {
        self.extensions.iter().any(|extension| extension.hooks.contains(&hook))
    }

    /// Such an extension may note at the call what to hide in the result. Under the call's own id, we would use that
    /// note up before the real result; under another id, it would hide nothing.
    fn pairs_calls_with_results(&self) -> bool {
        self.extensions
            .iter()
            .any(|extension| extension.hooks.contains(&Hook::ToolCall) && extension.hooks.contains(&Hook::ToolResult))
    }
}

#[derive(Clone)]
pub struct Hooks {
    pub host: std::sync::Arc<dyn Host>,
    pub facts: HookFacts,
}

#[derive(Clone, Copy)]
struct Text<'a> {
    words: &'a str,
    is_from_tool: bool,
}

impl<'a> Text<'a> {
    fn written(words: &'a str) -> Self {
        Self { words, is_from_tool: false }
    }

    fn from_tool(words: &'a str) -> Self {
        Self { words, is_from_tool: true }
    }
}

/// What one pass through the context and payload hooks gave.
struct Pass {
    /// None for a text that a hook removed.
    texts: Vec<Option<String>>,
    changes: Vec<Change>,
}

impl Hooks {
    /// Replaces each running tool's output with what the agent would get of it.
    pub async fn filter_running(&self, tools: &mut [RunningTool]) -> Result<()> {
        if self.facts.filters_text() || self.facts.has(Hook::ToolResult) {
            for tool in tools.iter_mut() {
                tool.output.truncate(hiding::finished_length(&tool.output));
            }
        }
        let mut tools: Vec<&mut RunningTool> = tools.iter_mut().filter(|tool| !tool.output.is_empty()).collect();
        if tools.is_empty() || !self.facts.has(Hook::ToolResult) {
            return Ok(());
        }
        let texts = if self.facts.pairs_calls_with_results() {
            self.host.report(Progress::Warning(WITHHELD.into()));
            vec![None; tools.len()]
        } else {
            let outputs =
                tools.iter().map(|tool| ToolOutput { call_id: tool.call_id.clone(), text: tool.output.clone() });
            match self.host.filter_outputs(outputs.collect()).await? {
                texts if texts.len() == tools.len() => texts,
                _ => return Err(too_large()),
            }
        };
        for (tool, text) in tools.iter_mut().zip(texts) {
            tool.output = text.unwrap_or_else(|| "(its output so far is withheld)".into());
        }
        Ok(())
    }

    /// Equal texts, such as a tool's name, go only once.
    async fn pass(&self, texts: &[Text<'_>]) -> Result<Pass> {
        let mut places: HashMap<&str, usize> = HashMap::new();
        let mut distinct = Vec::new();
        let mut tool_results = BTreeSet::new();
        for text in texts {
            let place = *places.entry(text.words).or_insert_with(|| {
                distinct.push(text.words.to_owned());
                distinct.len() - 1
            });
            if text.is_from_tool {
                tool_results.insert(place);
            }
        }

        let Filtered { texts: mut filtered, as_results, changes } =
            self.host.filter(distinct, tool_results.into_iter().collect()).await?;
        if filtered.len() != places.len() {
            return Err(too_large());
        }
        for result in as_results {
            if let Some(Some(text)) = filtered.get_mut(result.index) {
                *text = hiding::without(text, &hiding::hidden_words(text, &result.text));
            }
        }
        Ok(Pass { texts: texts.iter().map(|text| filtered[places[text.words]].clone()).collect(), changes })
    }
}

#[async_trait::async_trait]
impl Guard for Hooks {
    async fn read(&self, files: Vec<FileRead>) -> Result<Vec<std::result::Result<String, Refusal>>> {
        if self.facts.extensions.is_empty() && self.facts.read != ReadTool::Replaced {
            return NoGuard.read(files).await;
        }
        let count = files.len();
        let has_content = files.iter().any(|file| file.content != FileContent::None);
        let results = match self.host.read(files).await? {
            results if results.len() == count => results,
            _ => return Err(too_large()),
        };
        let verdict = |result| match result {
            FileResult::Text { text } => Ok(text),
            // A gate's reason is for the agent, and may say what to do instead.
            FileResult::Blocked {} => Err(Refusal::from("is blocked by another extension")),
            FileResult::Failed {} => Err(Refusal::from("could not be read")),
        };
        let mut results: Vec<_> = results.into_iter().map(verdict).collect();
        if has_content && self.facts.filters_text() && results.iter().any(|result| result.is_ok()) {
            let texts: Vec<Text> = results.iter().flatten().map(|text| Text::from_tool(text)).collect();
            let filtered = self.pass(&texts).await?.texts;
            for (result, text) in results.iter_mut().filter(|result| result.is_ok()).zip(filtered) {
                *result = text.ok_or_else(|| "is hidden by another extension".into());
            }
        }
        Ok(results)
    }

    async fn filter(&self, text: String) -> Result<String> {
        if !self.facts.filters_text() || text.is_empty() {
            return Ok(text);
        }
        Ok(self.pass(&[Text::from_tool(&text)]).await?.texts.remove(0).unwrap_or_default())
    }
}

pub fn refused(what_happened: &str) -> Failure {
    let what_happened = crate::base::printable::one_line(what_happened, 400);
    Failure::new(
        Code::Hook,
        format!(r#"{what_happened}, so nothing was sent. "hooks": false in btw.json skips other extensions' hooks."#),
    )
}

/// A reply that is too large to copy from JavaScript arrives with its lists cut short.
fn too_large() -> Failure {
    Failure::new(Code::TooLarge, "The conversation is too large to pass through other extensions' hooks.")
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ToolOutput {
    pub call_id: String,
    pub text: String,
}

/// A text that the hooks changed in another way as a tool's result than as the user's words.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct FilteredResult {
    pub index: usize,
    pub text: String,
}

/// What the context hooks did to one message of the real conversation.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Change {
    /// Null for the system prompt.
    pub entry_id: Option<String>,
    /// Its texts that did not come back, and those that came back in their place.
    pub before: String,
    pub after: String,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", deny_unknown_fields)]
pub enum FileResult {
    Text { text: String },
    Blocked {},
    Failed {},
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Filtered {
    pub texts: Vec<Option<String>>,
    pub as_results: Vec<FilteredResult>,
    pub changes: Vec<Change>,
}

//! The tool hooks: gates that may block a call, and filters of what it gives.

use std::sync::atomic::Ordering;

use serde::Deserialize;
use serde_json::Value;

use super::carriers::{Carried, Role};
use super::material::{texts_of, with_texts};
use super::unfinished::finished_length;
use super::{Enabled, Hook, Hooks};
use crate::ask::Progress;
use crate::base::failure::Result;
use crate::context::Entry;
use crate::host::facts::RunningTool;
use crate::lookup::guard::{AgentCall, Approval, Guard};
use crate::lookup::{Refusal, Verdict};

const WITHHELD: &str = "Another extension filters tool results, and cannot be asked about one that is still running. \
    That tool's output so far was withheld.";
const WOULD_ASK: &str = "Another extension wants your approval for files that a look-up found, so they were not read. \
    @path attaches one, and asks you.";

/// What the gates did with a call.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GateOutcome {
    pub blocked: bool,
    /// One of them threw, or tried to stop the run.
    pub failed: bool,
    /// One of them tried to open a dialog, which was not shown.
    pub would_ask: bool,
    /// The call's arguments as they left them.
    #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
    pub input: Value,
}

impl GateOutcome {
    /// A gate's reason is not passed on. It is for the agent, and may say what to do instead.
    pub(super) fn verdict(&self, call: &AgentCall) -> Verdict<()> {
        // A gate that changes an argument has allowed another call than this one.
        let is_changed = call.input.as_object().into_iter().flatten().any(|(name, value)| self.input[name] != *value);
        if self.would_ask {
            Err(Refusal::NeedsApproval)
        } else if self.blocked || self.failed || is_changed {
            Err(Refusal::Blocked)
        } else {
            Ok(())
        }
    }
}

impl Hooks {
    /// Replaces each running tool's output with what the agent would get of it.
    pub async fn filter_running(&self, tools: &mut [RunningTool]) -> Result<()> {
        let is_filtered = self.filters_requests() || self.has(Hook::ToolResult) || self.has(Hook::MessageEnd);
        for tool in tools.iter_mut().filter(|_| is_filtered) {
            tool.output.truncate(finished_length(&tool.output));
            if tool.output.is_empty() || !self.has(Hook::ToolResult) {
                continue;
            }
            let filtered = if self.pairs_calls_with_results() {
                self.host.report(Progress::Warning(WITHHELD.into()));
                None
            } else {
                self.host.tool_result_hooks(AgentCall::new(&tool.name, tool.input.clone()), tool.output.clone()).await?
            };
            tool.output = filtered.unwrap_or_else(|| "(its output so far is withheld)".into());
        }
        Ok(())
    }

    /// The hooks that every message passes between its end and the provider.
    async fn on_the_way_out(&self, texts: &mut [Carried]) -> Result<()> {
        if !texts.is_empty() {
            self.at_message_end(texts).await?;
            self.in_context(None, texts).await?;
            self.in_payload(&mut String::new(), texts).await?;
        }
        Ok(())
    }

    /// Such an extension may note at the call what to hide in the result. Under the call's own id, we would use that
    /// note up before the real result; under another id, it would hide nothing.
    fn pairs_calls_with_results(&self) -> bool {
        self.enabled.iter().any(|enabled| enabled.has(Hook::ToolCall) && enabled.has(Hook::ToolResult))
    }
}

#[async_trait::async_trait]
impl Guard for Hooks {
    /// pi's own extensions hide no file.
    fn is_active(&self) -> bool {
        let sees_results = |file: &Enabled| {
            [Hook::ToolCall, Hook::ToolResult, Hook::MessageEnd].into_iter().any(|hook| file.has(hook))
        };
        self.enabled.iter().any(|file| !file.is_built_in && (file.filters_requests() || sees_results(file)))
    }

    async fn permit(&self, call: &AgentCall, approval: Approval) -> Result<Verdict<()>> {
        if !self.has(Hook::ToolCall) {
            return Ok(Ok(()));
        }
        let outcome = self.host.tool_call_hooks(call.clone(), approval).await?;
        if outcome.would_ask && !self.has_told_of_approvals.swap(true, Ordering::Relaxed) {
            self.host.report(Progress::Warning(WOULD_ASK.into()));
        }
        Ok(outcome.verdict(call))
    }

    async fn screen(&self, outputs: Vec<(AgentCall, String)>) -> Result<Vec<Verdict<String>>> {
        let mut texts = Vec::new();
        for (call, text) in outputs {
            let text = if self.has(Hook::ToolResult) {
                self.host.tool_result_hooks(call.clone(), text).await?
            } else {
                Some(text)
            };
            texts.push(Carried { role: Role::Result(call), text });
        }
        self.on_the_way_out(&mut texts).await?;
        Ok(texts.into_iter().map(|carried| carried.text.ok_or(Refusal::Withheld)).collect())
    }

    async fn read_with_tool(&self, call: &AgentCall) -> Result<Verdict<String>> {
        Ok(self.host.replaced_read(call.clone()).await?.ok_or(Refusal::Other("could not be read".into())))
    }

    async fn screen_entries(&self, entries: Vec<Entry>) -> Result<Vec<Entry>> {
        let mut texts: Vec<Carried> = entries.iter().flat_map(texts_of).collect();
        self.on_the_way_out(&mut texts).await?;
        let mut texts = texts.into_iter();
        Ok(entries.iter().map(|entry| with_texts(entry, &mut texts)).collect())
    }
}

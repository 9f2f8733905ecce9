//! Whatever stands between a file and the main agent stands between it and the model too.

use serde::Serialize;
use serde_json::{Value, json};

use super::refusal::{Refusal, Verdict};
use crate::base::failure::Result;
use crate::context::Entry;

/// A look-up as a call to one of the agent's tools, which is the form that other extensions understand.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct AgentCall {
    pub tool_name: String,
    /// No call of the agent's has this id.
    pub tool_call_id: String,
    #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
    pub input: Value,
}

impl AgentCall {
    pub fn new(tool_name: &str, input: Value) -> Self {
        Self { tool_name: tool_name.into(), tool_call_id: format!("btw-{:016x}", fastrand::u64(..)), input }
    }

    pub fn read(path: &str) -> Self {
        Self::new("read", json!({ "path": path }))
    }

    pub fn list(path: &str) -> Self {
        Self::new("ls", json!({ "path": if path.is_empty() { "." } else { path } }))
    }
}

/// What happens when a gate wants the user's approval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Approval {
    Ask,
    /// One look-up touches many files, and nobody wants a dialog for each.
    CountsAsNo,
}

/// Its methods fail only where the question must stop, as when a hook throws.
#[async_trait::async_trait]
pub trait Guard: Send + Sync {
    /// False where it lets everything through as it is.
    fn is_active(&self) -> bool {
        true
    }

    /// Whether the agent would be allowed to make this call.
    async fn permit(&self, _call: &AgentCall, _approval: Approval) -> Result<Verdict<()>> {
        Ok(Ok(()))
    }

    /// For each permitted call and its whole output, what a main request would hold of that output.
    async fn screen(&self, outputs: Vec<(AgentCall, String)>) -> Result<Vec<Verdict<String>>> {
        Ok(outputs.into_iter().map(|(_, text)| Ok(text)).collect())
    }

    /// Runs a permitted `read` with the tool that an extension has put in the place of pi's.
    async fn read_with_tool(&self, _call: &AgentCall) -> Result<Verdict<String>> {
        Ok(Err(Refusal::Other("could not be read".into())))
    }

    /// What a main request would hold of these entries of another branch or session.
    async fn screen_entries(&self, entries: Vec<Entry>) -> Result<Vec<Entry>> {
        Ok(entries)
    }
}

impl dyn Guard {
    pub async fn screen_one(&self, call: AgentCall, text: String) -> Result<Verdict<String>> {
        Ok(self.screen(vec![(call, text)]).await?.remove(0))
    }
}

/// Outside pi, nothing is held back.
pub struct NoGuard;

impl Guard for NoGuard {
    fn is_active(&self) -> bool {
        false
    }
}

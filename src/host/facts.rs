//! What the host knows at the moment of a question. It states facts; what follows from them is decided here.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::{Value, json};

use super::hooks::Extension;
use super::now::Activity;
use super::route::RouteFacts;
use crate::ask::Auth;
use crate::ask::choice::LastRequest;
use crate::base::model::{Model, ThinkingLevel};
use crate::context::{Conversation, Entry};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Facts {
    /// Null when pi has no such model.
    pub found: Option<FoundModel>,
    pub pi_version: PiVersion,
    pub thinking_level: ThinkingLevel,
    pub idle_timeout_ms: Option<u32>,
    /// pi's `images.blockImages`.
    pub blocks_images: bool,
    /// pi can show the user a dialog.
    pub has_ui: bool,
    /// The other extensions, in the order in which they run. Null when they are out of reach.
    pub extensions: Option<Vec<Extension>>,
    /// The agent has a `read` tool.
    pub can_read: bool,
    /// Where pi is installed, where it keeps this directory's sessions, and this session's file.
    pub pi_folder: Option<PathBuf>,
    pub sessions_folder: Option<PathBuf>,
    pub session_file: Option<PathBuf>,
    pub system_prompt: SystemPrompt,
    pub last_request: Option<LastRequest>,
    /// The reply that the main agent is streaming.
    #[cfg_attr(test, ts(type = "PiMessage | null"))]
    pub streaming: Option<Value>,
    pub running_tools: Vec<RunningTool>,
    pub activity: Activity,
    /// The branch at the same moment. The engine adds it, since it is read apart from the rest.
    #[serde(skip)]
    pub conversation: Conversation,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FoundModel {
    #[cfg_attr(test, ts(type = "PiModel<Api>"))]
    pub model: Model,
    pub has_credentials: bool,
    /// Null when pi could not resolve them. Its own request will then say why.
    pub auth: Option<Auth>,
    pub route: RouteFacts,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RunningTool {
    pub call_id: String,
    pub name: String,
    #[cfg_attr(test, ts(type = "unknown"))]
    pub input: Value,
    pub output: String,
    pub running_seconds: f64,
    /// Null until it has reported anything, which a shell does as it starts.
    pub silent_seconds: Option<f64>,
    /// It has ended, and its result waits for the calls beside it.
    pub has_ended: bool,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SystemPrompt {
    pub text: String,
    /// It is that of the agent's latest run, so the `before_agent_start` hooks have had their say on it.
    pub was_sent: bool,
    /// One of those hooks replaced it.
    pub is_replaced: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PiVersion(pub String);

impl PiVersion {
    pub fn major_minor(&self) -> (u32, u32) {
        let mut numbers = self.0.split('.').map(|number| number.parse().unwrap_or(0));
        (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
    }

    /// From this version on, `context_with_system` hands over each main request.
    pub fn can_replay(&self) -> bool {
        self.major_minor() >= (0, 87)
    }
}

impl Facts {
    /// The reply so far. Of its thinking, only the time is told.
    pub fn streaming_entry(&self) -> Option<Entry> {
        let message = self.streaming.as_ref()?;
        let mut content = message["content"].as_array().cloned().unwrap_or_default();
        if content.last().is_some_and(|part| part["type"] == "thinking") {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
            let seconds = message["timestamp"].as_f64().map_or(0., |millis| (now - millis / 1000.).max(0.));
            content
                .push(json!({ "type": "text", "text": format!("(thinking; this reply began {seconds:.0} s ago)\n") }));
        }
        Some(entry_of(&json!({ "role": "assistant", "content": content })))
    }
}

impl RunningTool {
    /// The entry that it will become. `is_asking` says that a dialog waits for the user.
    pub fn as_entry(&self, is_asking: bool) -> Entry {
        let Self { call_id, name, output, running_seconds: running, .. } = self;
        let timing = match self.silent_seconds {
            _ if self.has_ended => "has ended".into(),
            None if is_asking => format!("made {running:.0} s ago; it waits for the user's answer to a dialog"),
            silent => format!("started {running:.0} s ago; no output for {:.0} s", silent.unwrap_or(*running)),
        };
        let content = format!("{}\n({timing})", output.trim_end());
        entry_of(&json!({ "role": "toolResult", "toolCallId": call_id, "toolName": name, "content": content }))
    }
}

fn entry_of(message: &Value) -> Entry {
    Entry::read(&&json!({ "type": "message", "message": message }))
}

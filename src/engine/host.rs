//! A running request's line to the engine, and through it to pi.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::hooks;
use super::launch::Repeatable;
use super::protocol::RequestId;
use crate::ask::transport::{Tool, ToolCall};
use crate::ask::{Answer, Progress};
use crate::context::choice::Transcript;
use crate::failure::{Failure, Result};
use crate::lookup::guard::FileRead;
use crate::model::{Headers, ThinkingLevel, Usage};
use crate::question::Part;

/// What only pi can do. A request has one call open at a time.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum HostCall {
    /// Make a request through pi, and reply with each thing that happens until `end`.
    Stream {
        /// The messages that go first: the main conversation's, or else `system` and `tools`.
        prefix: Option<Transcript>,
        system: String,
        tools: Vec<Tool>,
        must_answer: bool,
        message: Vec<Part>,
        max_tokens: Option<usize>,
        #[cfg_attr(test, ts(type = "Exclude<ThinkingLevel, 'off'> | null"))]
        reasoning: Option<ThinkingLevel>,
        /// It needs the main conversation's cache, and so its session id.
        shares_cache: bool,
        writes_cache: bool,
    },
    /// Pass these through the context and payload hooks, after the real conversation. Reply `filtered`.
    Filter {
        texts: Vec<String>,
        /// The positions of those that a tool gave. They are shown a second time, as a tool's result.
        tool_results: Vec<usize>,
    },
    /// Pass running tools' output through the `tool_result` hooks. Reply `outputs`.
    FilterOutputs { outputs: Vec<ToolOutput> },
    /// Put each file to the `tool_call` and `tool_result` hooks as a `read`. Reply `files`.
    Read { files: Vec<FileRead> },
    /// Size an image as pi does. Reply `image`.
    LoadImage { path: PathBuf },
    /// Load pi's code for this model, and open a connection to `origin`. Reply `alive` at once.
    WarmUp { origin: Option<String> },
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ToolOutput {
    pub call_id: String,
    pub text: String,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum HostReply {
    /// The headers that pi really sends, whose credentials only it may have known.
    Request {
        headers: Headers,
    },
    Response {
        status: u16,
        headers: HashMap<String, String>,
    },
    /// Bytes have arrived.
    Alive {},
    Thinking {
        text: String,
    },
    Text {
        text: String,
        starts_block: bool,
    },
    End {
        ending: StreamEnd,
    },
    /// Null for a text that a hook removed.
    Filtered {
        texts: Vec<Option<String>>,
        as_results: Vec<FilteredResult>,
        changes: Vec<Change>,
    },
    /// Null for an output that the hooks could not be asked about, or turned into an error.
    Outputs {
        texts: Vec<Option<String>>,
    },
    Files {
        results: Vec<FileResult>,
    },
    Image {
        image: Option<Part>,
    },
    /// In place of any other reply: a hook threw, or tried to stop the run.
    HookRefused {
        what_happened: String,
    },
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StreamEnd {
    pub stop_reason: String,
    pub raw_stop_reason: String,
    pub error_message: String,
    pub tool_calls: Vec<ToolCall>,
    pub usage: Usage,
    /// pi's verdicts. An older pi has no second one.
    pub is_overflow: bool,
    pub is_retryable: Option<bool>,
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

/// From a running request to the engine.
pub enum Notice {
    Progress(Progress),
    Call(HostCall, UnboundedSender<HostReply>),
    Repeatable(Repeatable),
    Done(Result<Answer>),
    Prepared,
}

/// Asks the host to send [`super::Input::Wake`]. It is called from any thread.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// All requests' notices pass through this one queue, so every delta arrives before its request ends.
pub struct Mailbox {
    sender: mpsc::Sender<(RequestId, Notice)>,
    receiver: mpsc::Receiver<(RequestId, Notice)>,
    wake: Wake,
}

impl Mailbox {
    pub fn new(wake: Wake) -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { sender, receiver, wake }
    }

    pub fn host_for(&self, request: RequestId) -> Host {
        Host { request, sender: self.sender.clone(), wake: self.wake.clone() }
    }

    pub fn take(&self) -> Vec<(RequestId, Notice)> {
        self.receiver.try_iter().collect()
    }
}

#[derive(Clone)]
pub struct Host {
    request: RequestId,
    sender: mpsc::Sender<(RequestId, Notice)>,
    wake: Wake,
}

impl Host {
    pub fn notify(&self, notice: Notice) {
        if self.sender.send((self.request, notice)).is_ok() {
            (self.wake)();
        }
    }

    pub fn report(&self, progress: Progress) {
        self.notify(Notice::Progress(progress));
    }

    /// For a call that has one reply.
    pub async fn ask(&self, call: HostCall) -> Result<HostReply> {
        match self.call(call).recv().await {
            Some(HostReply::HookRefused { what_happened }) => Err(hooks::refused(&what_happened)),
            Some(reply) => Ok(reply),
            None => Err(Failure::bug("pi's side of a request went away")),
        }
    }

    pub fn call(&self, call: HostCall) -> UnboundedReceiver<HostReply> {
        let (sender, replies) = unbounded_channel();
        self.notify(Notice::Call(call, sender));
        replies
    }
}

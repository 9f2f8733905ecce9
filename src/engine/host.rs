//! A running request's line to the engine, and through it to pi.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::protocol::RequestId;
use crate::ask::transport::Tool;
use crate::ask::{Answer, Progress};
use crate::context::choice::Transcript;
use crate::failure::Result;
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
        message: Vec<Part>,
        max_tokens: Option<usize>,
        #[cfg_attr(test, ts(type = "Exclude<ThinkingLevel, 'off'> | null"))]
        reasoning: Option<ThinkingLevel>,
        /// It needs the main conversation's cache, and so its session id.
        shares_cache: bool,
    },
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", deny_unknown_fields)]
pub enum HostReply {
    /// The headers that pi really sends, whose credentials only it may have known.
    Request {
        headers: Headers,
    },
    Response {
        status: u16,
        headers: HashMap<String, String>,
    },
    Thinking {
        text: String,
    },
    Text {
        text: String,
    },
    End {
        ending: Ending,
    },
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Ending {
    pub stop_reason: String,
    pub raw_stop_reason: String,
    pub error_message: String,
    /// The whole answer, for providers that stream no deltas.
    pub text: String,
    pub called_tool: bool,
    pub usage: Usage,
}

/// From a running request to the engine.
pub enum Notice {
    Progress(Progress),
    Call(HostCall, UnboundedSender<HostReply>),
    Done(Result<Answer>),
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

    pub fn call(&self, call: HostCall) -> UnboundedReceiver<HostReply> {
        let (sender, replies) = unbounded_channel();
        self.notify(Notice::Call(call, sender));
        replies
    }
}

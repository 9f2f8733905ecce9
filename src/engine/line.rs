//! A running request's line to the engine, and through it to pi: each call of [`Host`] as a message and its reply.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

use super::mailbox::Address;
use super::requests::{News, RequestId};
use crate::ask::Progress;
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::Part;
use crate::base::model::ModelName;
use crate::host::facts::Facts;
use crate::host::fork::Fork;
use crate::host::hooks::{self, Candidate, Changes, Enabled, GateOutcome, Typed};
use crate::host::through_pi::{StreamEvent, StreamRequest};
use crate::host::{Host, Reply};
use crate::lookup::guard::{AgentCall, Approval};

/// The methods of [`Host`] say what each call means. Its reply has the same name.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum HostCall {
    Facts {
        model: Option<ModelName>,
        /// The question is still being typed, and no credentials will be sent.
        is_preparing: bool,
    },
    Stream(StreamRequest),
    WarmUp {
        origin: Option<String>,
    },
    LoadImage {
        path: PathBuf,
    },
    Confirm {
        title: String,
        message: String,
        timeout_ms: u32,
    },
    Fork(Fork),
    /// It has no reply.
    EnableHooks {
        enabled: Vec<Enabled>,
    },
    InputHook {
        extension: String,
        typed: Typed,
    },
    AgentStartHook {
        extension: String,
        prompt: String,
    },
    MessageEndHooks {
        #[cfg_attr(test, ts(type = "PiMessage[]"))]
        messages: Vec<Value>,
    },
    ContextHooks {
        leaf: Option<String>,
        #[cfg_attr(test, ts(type = "PiMessage[]"))]
        added: Vec<Value>,
    },
    PayloadHooks {
        #[cfg_attr(test, ts(type = "unknown"))]
        body: Value,
    },
    ToolCallHooks {
        call: AgentCall,
        approval: Approval,
    },
    ToolResultHooks {
        call: AgentCall,
        output: String,
    },
    ReplacedRead {
        call: AgentCall,
    },
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", content = "value", rename_all = "camelCase", deny_unknown_fields)]
pub enum HostReply {
    Facts(Box<Facts>),
    Stream(StreamEvent),
    WarmUp,
    LoadImage(Option<Part>),
    Confirm(bool),
    Fork(String),
    InputHook(Option<Typed>),
    AgentStartHook,
    MessageEndHooks(#[cfg_attr(test, ts(type = "unknown[]"))] Vec<Value>),
    ContextHooks(Changes),
    PayloadHooks(Vec<String>),
    ToolCallHooks(GateOutcome),
    ToolResultHooks(Option<String>),
    ReplacedRead(Option<String>),
    /// In place of any other reply: a hook threw, or tried to stop the run.
    HookRefused(String),
    /// In place of any other reply: the host could not do what was asked.
    Failed(String),
}

/// Hands each reply to the request, and says whether more are expected.
pub type OnReply = Box<dyn FnMut(HostReply) -> bool + Send>;

/// All that requests say passes through one queue, so every delta arrives before its request ends.
pub enum FromRequest {
    Call(HostCall, OnReply),
    News(News),
}

pub struct Line {
    pub request: RequestId,
    pub address: Address<(RequestId, FromRequest)>,
    pub is_preparing: bool,
}

impl Line {
    pub fn tell(&self, news: News) {
        self.address.post((self.request, FromRequest::News(news)));
    }

    /// `unwrap` gives the value of a reply of the right kind.
    fn call<T: Send + 'static>(
        &self,
        call: HostCall,
        unwrap: fn(HostReply) -> Option<T>,
    ) -> UnboundedReceiver<Result<T>> {
        let (sender, replies) = unbounded_channel();
        let is_stream = matches!(call, HostCall::Stream(_));
        let on_reply = move |reply| deliver(&sender, reply, unwrap) && is_stream;
        self.address.post((self.request, FromRequest::Call(call, Box::new(on_reply))));
        replies
    }

    fn ask<T: Send + 'static>(&self, call: HostCall, unwrap: fn(HostReply) -> Option<T>) -> Reply<T> {
        let mut replies = self.call(call, unwrap);
        Box::pin(async move { replies.recv().await.ok_or_else(|| Failure::bug("pi's side of a request went away"))? })
    }
}

/// False if the request has stopped listening, as it does after a timeout.
fn deliver<T>(sender: &UnboundedSender<Result<T>>, reply: HostReply, unwrap: fn(HostReply) -> Option<T>) -> bool {
    let outcome = match reply {
        HostReply::HookRefused(what_happened) => Err(hooks::refused(&what_happened)),
        HostReply::Failed(message) => Err(Failure::new(Code::Provider, message)),
        other => unwrap(other).ok_or_else(|| Failure::bug("pi's side of a request gave the wrong reply")),
    };
    sender.send(outcome).is_ok()
}

/// The function that unwraps the reply of this name.
macro_rules! reply {
    ($variant:ident) => {
        |reply| if let HostReply::$variant(value) = reply { Some(value) } else { None }
    };
}

impl Host for Line {
    fn report(&self, progress: Progress) {
        self.tell(News::Progress(progress));
    }

    fn facts(&self, model: Option<ModelName>) -> Reply<Box<Facts>> {
        self.ask(HostCall::Facts { model, is_preparing: self.is_preparing }, reply!(Facts))
    }

    fn stream(&self, request: StreamRequest) -> UnboundedReceiver<Result<StreamEvent>> {
        self.call(HostCall::Stream(request), reply!(Stream))
    }

    fn warm_up(&self, origin: Option<String>) -> Reply<()> {
        self.ask(HostCall::WarmUp { origin }, |_| Some(()))
    }

    fn load_image(&self, path: &Path) -> Reply<Option<Part>> {
        self.ask(HostCall::LoadImage { path: path.into() }, reply!(LoadImage))
    }

    fn show_list(&self, candidates: Vec<Candidate>) -> Reply<Option<Vec<Candidate>>> {
        let (sender, decided) = oneshot::channel();
        self.tell(News::ShowList(candidates, sender));
        Box::pin(async move { Ok(decided.await.ok()) })
    }

    fn confirm(&self, title: &str, message: &str, patience: Duration) -> Reply<bool> {
        let timeout_ms = patience.as_millis() as u32;
        self.ask(HostCall::Confirm { title: title.into(), message: message.into(), timeout_ms }, reply!(Confirm))
    }

    fn fork(&self, fork: Fork) -> Reply<String> {
        self.ask(HostCall::Fork(fork), reply!(Fork))
    }

    fn enable_hooks(&self, enabled: Vec<Enabled>) {
        self.call(HostCall::EnableHooks { enabled }, |_| Some(()));
    }

    fn input_hook(&self, extension: &str, typed: Typed) -> Reply<Option<Typed>> {
        self.ask(HostCall::InputHook { extension: extension.into(), typed }, reply!(InputHook))
    }

    fn agent_start_hook(&self, extension: &str, prompt: &str) -> Reply<()> {
        self.ask(HostCall::AgentStartHook { extension: extension.into(), prompt: prompt.into() }, |_| Some(()))
    }

    fn message_end_hooks(&self, messages: Vec<Value>) -> Reply<Vec<Value>> {
        self.ask(HostCall::MessageEndHooks { messages }, reply!(MessageEndHooks))
    }

    fn context_hooks(&self, leaf: Option<String>, added: Vec<Value>) -> Reply<Changes> {
        self.ask(HostCall::ContextHooks { leaf, added }, reply!(ContextHooks))
    }

    fn payload_hooks(&self, body: Value) -> Reply<Vec<String>> {
        self.ask(HostCall::PayloadHooks { body }, reply!(PayloadHooks))
    }

    fn tool_call_hooks(&self, call: AgentCall, approval: Approval) -> Reply<GateOutcome> {
        self.ask(HostCall::ToolCallHooks { call, approval }, reply!(ToolCallHooks))
    }

    fn tool_result_hooks(&self, call: AgentCall, output: String) -> Reply<Option<String>> {
        self.ask(HostCall::ToolResultHooks { call, output }, reply!(ToolResultHooks))
    }

    fn replaced_read(&self, call: AgentCall) -> Reply<Option<String>> {
        self.ask(HostCall::ReplacedRead { call }, reply!(ReplacedRead))
    }
}

//! A running request's line to the engine, and through it to pi: each call of [`Host`] as a message and its reply.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::mailbox::Address;
use super::requests::{News, RequestId};
use crate::ask::Progress;
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::Part;
use crate::base::model::ModelName;
use crate::host::facts::Facts;
use crate::host::hooks::{self, FileResult, Filtered, ToolOutput};
use crate::host::through_pi::{StreamEvent, StreamRequest};
use crate::host::{Host, Reply};
use crate::lookup::guard::FileRead;

/// The methods of [`Host`] say what each call means. Its reply has the same name.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum HostCall {
    Facts {
        model: Option<ModelName>,
        runs_hooks: bool,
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
    Filter {
        texts: Vec<String>,
        tool_results: Vec<usize>,
    },
    FilterOutputs {
        outputs: Vec<ToolOutput>,
    },
    Read {
        files: Vec<FileRead>,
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
    Filter(Filtered),
    FilterOutputs(Vec<Option<String>>),
    Read(Vec<FileResult>),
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

    fn facts(&self, model: Option<ModelName>, runs_hooks: bool) -> Reply<Box<Facts>> {
        self.ask(HostCall::Facts { model, runs_hooks, is_preparing: self.is_preparing }, reply!(Facts))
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

    fn filter(&self, texts: Vec<String>, tool_results: Vec<usize>) -> Reply<Filtered> {
        self.ask(HostCall::Filter { texts, tool_results }, reply!(Filter))
    }

    fn filter_outputs(&self, outputs: Vec<ToolOutput>) -> Reply<Vec<Option<String>>> {
        self.ask(HostCall::FilterOutputs { outputs }, reply!(FilterOutputs))
    }

    fn read(&self, files: Vec<FileRead>) -> Reply<Vec<FileResult>> {
        self.ask(HostCall::Read { files }, reply!(Read))
    }
}

//! All that passes between the engine and its TypeScript host. `pi/protocol.ts` is generated from these types.
//!
//! A variant without data is written `Name {}`, because serde refuses unknown fields only in that form.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::facts::{Facts, MainState};
use super::host::{HostCall, HostReply};
use super::models::Catalogue;
use crate::ask::Answer;
use crate::failure::Failure;
use crate::model::ModelName;
use crate::question::{Exchange, Mode, Part};
use crate::ui::pager::{Binding, PanelEffect, PanelInput};
use crate::ui::report::{Output, PiMode};

/// A question that is being answered. In a thread, it is also the number of its turn.
pub type RequestId = u32;
/// The host's number for a command or an `askSideQuestion` that it is waiting for.
pub type Ticket = u32;

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EngineOptions {
    pub mode: PiMode,
    pub agent_dir: PathBuf,
    pub cwd: PathBuf,
    /// Null for an engine that keeps no threads.
    pub session: Option<SessionFacts>,
    /// The names of the keys that the user has bound.
    pub keys: HashMap<Binding, String>,
    /// The prompts on pi's command line.
    pub prompts: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SessionFacts {
    pub id: String,
    /// False under `--no-session`.
    pub can_be_resumed: bool,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Input {
    /// The words after `/btw`.
    Command {
        ticket: Ticket,
        arguments: String,
        /// What pi had joined to the prompt.
        attached: Vec<Part>,
    },
    /// Another extension calls `askSideQuestion`.
    Ask {
        ticket: Ticket,
        question: String,
        history: Vec<Exchange>,
        mode: Option<Mode>,
    },
    Abort {
        ticket: Ticket,
    },
    /// In answer to `listModels`.
    Models {
        catalogue: Catalogue,
    },
    /// A key was pressed while a question is being typed.
    Typing {},
    /// The branch has been read again, outside a question.
    BranchRead {},
    Gathered {
        request: RequestId,
        facts: Box<Facts>,
    },
    Reply {
        request: RequestId,
        call: u32,
        reply: HostReply,
    },
    /// The host could not do what a request needed.
    HostFailed {
        request: RequestId,
        message: String,
    },
    /// In answer to `fetchPrefix`; null if the host no longer has them.
    Prefix {
        request: RequestId,
        #[cfg_attr(test, ts(type = "PiMessage[] | null"))]
        messages: Option<Vec<Value>>,
        /// In their place: the whole request as JSON, where payload hooks may have changed it.
        body: Option<String>,
    },
    Main {
        state: MainState,
    },
    Panel {
        input: PanelInput,
    },
    /// Running requests have news.
    Wake {},
    /// The session is over.
    End {},
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Effect {
    /// Read the conversation, and send `gathered` for this model, or else the session's.
    Gather {
        request: RequestId,
        model: Option<ModelName>,
        /// Other extensions' hooks are to run for this request.
        runs_hooks: bool,
        /// The question is still being typed, and no credentials will be sent.
        is_preparing: bool,
    },
    Call {
        request: RequestId,
        call: u32,
        what: HostCall,
    },
    /// The request is over. End whatever is still being done for it.
    Release {
        request: RequestId,
    },
    ListModels,
    /// Ask for a question, and send it as the command, with the same ticket.
    AskUser {
        ticket: Ticket,
    },
    /// Send the main conversation's messages that went ahead of this question.
    FetchPrefix {
        request: RequestId,
    },
    Output {
        output: Output,
    },
    Panel {
        effect: PanelEffect,
    },
    Delta {
        ticket: Ticket,
        text: String,
    },
    Warning {
        ticket: Ticket,
        text: String,
    },
    Answered {
        ticket: Ticket,
        answer: Answer,
    },
    Failed {
        ticket: Ticket,
        failure: Failure,
    },
    /// The command is done. After the last prompt of `-p`, pi must be kept from printing an old reply.
    Finished {
        ticket: Ticket,
        drops_old_reply: bool,
    },
}

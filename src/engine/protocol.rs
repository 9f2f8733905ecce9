//! All that passes between the engine and its TypeScript host. `pi/protocol.ts` is generated from these types.
//!
//! A variant without data is written `Name {}`, because serde refuses unknown fields only in that form.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::line::{HostCall, HostReply};
use super::requests::RequestId;
use crate::ask::Answer;
use crate::base::failure::Failure;
use crate::base::message::Part;
use crate::base::question::{Exchange, Mode};
use crate::host::now::MainState;
use crate::ui::pager::{Binding, PanelEffect, PanelInput};
use crate::ui::report::{Output, PiMode};

/// The host's number for a command or an `askSideQuestion` that it is waiting for, from 1.
pub type Ticket = u32;

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EngineOptions {
    pub agent_dir: PathBuf,
    pub cwd: PathBuf,
    pub front: FrontOptions,
}

/// Who asks the questions.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", deny_unknown_fields)]
pub enum FrontOptions {
    /// The user, with `/btw`.
    Command(CommandOptions),
    /// Other extensions, with `askSideQuestion`.
    Extension {},
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CommandOptions {
    pub mode: PiMode,
    pub session: SessionFacts,
    /// The names of the keys that the user has bound.
    pub keys: HashMap<Binding, String>,
    /// The prompts on pi's command line.
    pub prompts: Vec<String>,
    /// pi's standard input is a pipe.
    pub is_piped: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SessionFacts {
    pub id: String,
    /// Null under `--no-session`. pi writes it only once the agent has replied.
    pub file: Option<PathBuf>,
    pub pi_folder: Option<PathBuf>,
}

#[derive(Deserialize)]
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
        past: bool,
    },
    Abort {
        ticket: Ticket,
    },
    /// A key was pressed while a question is being typed.
    Typing {},
    /// The branch has been read again, outside a question.
    BranchRead {},
    Reply {
        request: RequestId,
        call: u32,
        reply: HostReply,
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
    /// Background work has news.
    Wake {},
    /// The session is over.
    End {},
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Effect {
    Call {
        request: RequestId,
        call: u32,
        what: HostCall,
    },
    /// The request is over. End whatever is still being done for it.
    Release {
        request: RequestId,
    },
    /// btw.json has been read and the session's threads are back.
    Ready,
    /// In answer to `end`: all that was to be saved is on disk.
    Ended,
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

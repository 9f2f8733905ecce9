//! What is reported while a question runs, and what comes out.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::follow_up::Continuation;
use super::secrets::Secrets;
use super::transport::Prompt;
use crate::base::model::Usage;
use crate::base::question::{Attachment, Mode};
use crate::lookup::Lookup;

#[derive(Debug)]
pub enum Progress {
    /// The model is known, and the conversation has been read.
    Started {
        /// `provider/id`.
        model: String,
        /// The id of the conversation's newest entry.
        leaf: Option<String>,
    },
    /// A request is about to go out.
    Asking {
        context: ContextUsed,
        sent: Box<Sent>,
    },
    /// The names of the other extensions that are run on this question, and of those that are not.
    Extensions {
        run: Vec<String>,
        not_run: Vec<String>,
    },
    Attached(Vec<Attachment>),
    Warning(String),
    /// A look-up has started.
    LookingUp(Lookup),
    /// The same look-up, with what came of it.
    LookedUp(Lookup),
    /// The request that was answered, which a follow-up may repeat.
    Continuable(Arc<Continuation>),
    Thinking(String),
    Delta(String),
    /// The latest deltas turned out to be the model's thinking. The answer so far is `kept`.
    TakeBack {
        kept: String,
    },
    /// What the question's requests have used so far. The cost is zero unless all of it is known.
    Used(Usage),
    Retry {
        delay: Duration,
        reason: String,
    },
}

pub type OnProgress<'a> = &'a (dyn Fn(Progress) + Sync);

/// A request as it went out, with the credentials to mask when it is shown.
#[derive(Debug)]
pub struct Sent {
    pub prompt: Prompt,
    pub secrets: Secrets,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ContextUsed {
    /// Never `auto`.
    #[cfg_attr(test, ts(type = "Exclude<Mode, 'auto'>"))]
    pub kind: Mode,
    /// Characters of the conversation that were sent.
    pub chars: usize,
    pub total: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum StopReason {
    #[default]
    Stop,
    Length,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub text: String,
    pub stop_reason: StopReason,
    pub usage: Usage,
    pub model: String,
    pub context: ContextUsed,
    pub lookups: Vec<Lookup>,
}

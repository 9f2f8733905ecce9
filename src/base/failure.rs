//! Every way a question can fail, by a stable name.

use std::any::Any;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// These follow a partial answer wherever it goes, so that it never looks complete.
pub const CUT_OFF: &str = "[cut off at the model's output limit]";
pub const INCOMPLETE: &str = "[incomplete]";

/// The `code` of a rejected call. `index.d.ts` documents those that the library can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidArgument,
    TooLarge,
    UnsupportedApi,
    Auth,
    NotFound,
    Quota,
    RateLimited,
    ServerError,
    Network,
    Timeout,
    Incomplete,
    BadRequest,
    BadResponse,
    ContextOverflow,
    Refused,
    EmptyAnswer,
    ToolCall,
    Redirect,
    Provider,
    NoModel,
    Hook,
    Settings,
    Internal,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub code: Code,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partial_text: Option<String>,
    #[serde(skip)]
    pub retry_after: Option<Duration>,
    /// pi's verdict on whether the same request is worth sending again.
    #[serde(skip)]
    pub may_pass: Option<bool>,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), status: None, partial_text: None, retry_after: None, may_pass: None }
    }

    /// The caller or the user gave something that cannot be used.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    pub fn bug(cause: &str) -> Self {
        Self::new(Code::Internal, format!("/btw hit a bug of its own ({cause}). Please report it."))
    }

    pub fn from_panic(panic: Box<dyn Any + Send>) -> Self {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let literal = panic.downcast_ref::<&str>().copied();
        Self::bug(formatted.or(literal).unwrap_or("no message"))
    }
}

/// Runs `work`, and turns a panic in it into a failure so that the host process lives.
pub fn catching<T>(work: impl FnOnce() -> T) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(Failure::from_panic)
}

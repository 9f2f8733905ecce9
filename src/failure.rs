//! Every way a question can fail, by a stable name.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The `code` of a rejected call. `index.d.ts` documents those that the library can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    Settings,
    Internal,
}

#[derive(Clone, Debug, Serialize)]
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
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), status: None, partial_text: None, retry_after: None }
    }
}

/// Runs `work`, and turns a panic in it into a failure so that the host process lives.
pub fn catching<T>(work: impl FnOnce() -> T) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let cause = cause.unwrap_or("no message");
        Failure::new(Code::Internal, format!("/btw hit a bug of its own ({cause}). Please report it."))
    })
}

//! Reads a response's body, and decides how long each part of it is worth waiting for.

use std::error::Error;
use std::time::Duration;

use reqwest::Response;
use tokio::time::{Instant, timeout};

use super::stream::{MAX_ERROR_BYTES, Stream};
use crate::ask::fault::{self, Head};
use crate::base::failure::{Code, Failure, Result};

/// How long to wait for what is worth having but not needed: usage after the stop reason, an error's body, the end
/// of a response.
pub const GRACE: Duration = Duration::from_secs(2);
/// Only the end of the body should follow the last event. A connection that brings more is not worth keeping.
const MAX_TRAILING_BYTES: usize = 64 << 10;

/// Any bytes count as a sign of life until the provider has said why it stopped. From then on only the model's
/// output does, so keep-alives cannot hold back a finished answer.
pub async fn read_events(
    response: &mut Response,
    head: &Head,
    mut stream: Stream<'_, '_>,
    idle: Duration,
) -> Result<()> {
    let mut progressed_at = Instant::now();
    loop {
        let has_ending = stream.has_ending();
        let patience = if has_ending { GRACE.min(idle).saturating_sub(progressed_at.elapsed()) } else { idle };
        if patience.is_zero() {
            return stream.finish();
        }
        let bytes = match timeout(patience, response.chunk()).await {
            Ok(Ok(Some(bytes))) => bytes,
            Ok(Ok(None)) => return stream.end_of_body(head),
            Ok(Err(_)) | Err(_) if has_ending => return stream.finish(),
            Ok(Err(error)) => return Err(network_failure(error)),
            Err(_) => return Err(fault::stalled(idle)),
        };
        let progress = stream.progress();
        if stream.feed(&bytes)?.is_break() {
            return stream.finish();
        }
        if !has_ending || stream.progress() > progress {
            progressed_at = Instant::now();
        }
    }
}

/// As much of an error's body as comes soon.
pub async fn read_error(mut response: Response) -> String {
    let mut body = Vec::new();
    let read = async {
        while body.len() < MAX_ERROR_BYTES
            && let Ok(Some(bytes)) = response.chunk().await
        {
            body.extend(bytes.iter().take(MAX_ERROR_BYTES - body.len()));
        }
    };
    let _ = timeout(GRACE, read).await;
    String::from_utf8_lossy(&body).into_owned()
}

/// Reads what is left, because only then can the connection carry another request.
pub async fn drain(mut response: Response) {
    let read = async {
        let mut read_bytes = 0;
        while read_bytes < MAX_TRAILING_BYTES
            && let Ok(Some(bytes)) = response.chunk().await
        {
            read_bytes += bytes.len();
        }
    };
    let _ = timeout(GRACE, read).await;
}

/// The innermost cause is the one that says what happened: "Connection refused", "invalid peer certificate".
pub fn network_failure(error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    Failure::new(Code::Network, cause.to_string())
}

//! The direct transport: one streamed HTTP request from Rust.

mod anthropic;
mod client;
mod completions;
mod google;
mod responses;
pub mod stream;
pub mod wire;

use std::error::Error;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Response, Url};
use stream::{MAX_ERROR_BYTES, Stream};
use tokio::time::timeout;
use wire::Wire;

use crate::ask::Target;
use crate::ask::draft::Draft;
use crate::ask::fault::{self, Head};
use crate::ask::transport::{Prompt, Transport};
use crate::failure::{Code, Failure, Result};

/// How long to wait for what is worth having but not needed: usage after the stop reason, an error's body.
const GRACE: Duration = Duration::from_secs(2);

pub struct Direct {
    wire: &'static dyn Wire,
}

impl Direct {
    pub fn new(wire: &'static dyn Wire) -> Self {
        Self { wire }
    }
}

#[async_trait::async_trait]
impl Transport for Direct {
    async fn send(&self, target: &Target, prompt: &Prompt, draft: &mut Draft<'_>) -> Result<()> {
        send(self.wire, target, prompt, draft).await
    }
}

async fn send(wire: &dyn Wire, target: &Target, prompt: &Prompt, draft: &mut Draft<'_>) -> Result<()> {
    let request = wire.request(target, prompt);
    let url = Url::parse(&format!("{}{}", target.base_url(), request.path))
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| Failure::new(Code::InvalidArgument, "its baseUrl is not an http or https URL"))?;
    let post = client::client(&url)
        .map_err(network)?
        .post(url)
        .headers(headers(target, request.headers)?)
        .body(request.body.to_string());

    let idle = target.idle_timeout();
    let mut response = timeout(idle, post.send()).await.map_err(|_| fault::stalled(idle))?.map_err(network)?;
    let head = Head::new(response.status().as_u16(), |name| response.headers().get(name)?.to_str().ok());
    if !response.status().is_success() {
        return Err(fault::diagnose(&head, &error_body(response).await));
    }

    let mut stream = Stream::new(wire, target);
    loop {
        let finished = draft.stop.is_some();
        match timeout(if finished { GRACE.min(idle) } else { idle }, response.chunk()).await {
            Ok(Ok(Some(bytes))) => match stream.feed(&bytes, draft)?.is_break() {
                true => return Ok(()),
                false => draft.flush(),
            },
            Ok(Ok(None)) => return stream.end(&head, draft),
            _ if finished => return Ok(()),
            Ok(Err(error)) => return Err(network(error)),
            Err(_) => return Err(fault::stalled(idle)),
        }
    }
}

/// Later sources win: the protocol's, pi's identity, the model's, then the credentials'.
fn headers(target: &Target, protocol: Vec<(&'static str, String)>) -> Result<HeaderMap> {
    let defaults =
        [("content-type", "application/json"), ("user-agent", concat!("piex-btw/", env!("CARGO_PKG_VERSION")))];
    let own = defaults.into_iter().chain(protocol.iter().map(|(name, value)| (*name, value.as_str())));
    let given = target.identity.iter().chain(&target.model.headers).chain(&target.auth.headers);
    let mut headers = HeaderMap::new();
    for (name, value) in
        own.map(|(name, value)| (name, Some(value))).chain(given.map(|(name, value)| (name.as_str(), value.as_deref())))
    {
        let invalid =
            || Failure::new(Code::InvalidArgument, format!("the header {name} has characters that HTTP forbids"));
        let key = HeaderName::try_from(name).map_err(|_| invalid())?;
        match value {
            Some(value) => headers
                .try_insert(key, HeaderValue::try_from(value.trim()).map_err(|_| invalid())?)
                .map_err(|_| invalid())?,
            None => headers.remove(key),
        };
    }
    Ok(headers)
}

async fn error_body(mut response: Response) -> String {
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

/// The innermost cause is the one that says what happened: "Connection refused", "invalid peer certificate".
fn network(error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    Failure::new(Code::Network, causes.last().map(ToString::to_string).unwrap_or_default())
}

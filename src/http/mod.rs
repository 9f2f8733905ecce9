//! The direct transport: one streamed HTTP request from Rust.
//!
//! A protocol's file ([`wire`]) builds a request, and `pool` sends it. `body` reads the response into a [`stream`],
//! which hands each event back to the protocol's file to be written to a `reply`.

mod anthropic;
mod body;
mod calls;
mod completions;
mod content;
mod google;
mod halves;
mod json;
mod pool;
pub mod redirect;
mod reply;
mod request;
mod responses;
pub mod stream;
mod trust;
mod usage;
pub mod wire;

use std::sync::{Arc, LazyLock};

pub use pool::is_loopback;
use pool::{CONNECT_TIMEOUT, Pool};
use reqwest::{Method, Request, Url};
use stream::Stream;
use tokio::time::timeout;
use wire::Wire;

use crate::ask::Target;
use crate::ask::draft::Draft;
use crate::ask::fault::{self, Head};
use crate::ask::transport::{Prompt, Transport};
use crate::base::failure::{Failure, Result};

/// One for the process, like the runtime on which its connections live.
static POOL: LazyLock<Arc<Pool>> = LazyLock::new(Arc::default);

pub struct Direct {
    wire: &'static dyn Wire,
    pool: Arc<Pool>,
}

impl Direct {
    pub fn new(wire: &'static dyn Wire) -> Self {
        Self { wire, pool: POOL.clone() }
    }
}

#[async_trait::async_trait]
impl Transport for Direct {
    async fn send(&self, target: &Target, prompt: &Prompt, draft: &mut Draft<'_>) -> Result<()> {
        let request = request::build(target, self.wire.request(target, prompt))?;
        let idle = target.idle_timeout();
        let mut response = timeout(idle, self.pool.send(request)).await.map_err(|_| fault::stalled(idle))??;
        let head = Head::new(response.status().as_u16(), |name| response.headers().get(name)?.to_str().ok());
        if !response.status().is_success() {
            return Err(fault::diagnose(&head, &body::read_error(response).await));
        }
        // An abort or a failure drops the response, which closes its socket. Only a whole reply leaves it open.
        let outcome = body::read_events(&mut response, &head, Stream::new(self.wire, target, draft), idle).await;
        outcome.map_err(|failure| Failure { retry_after: head.retry_after.or(failure.retry_after), ..failure })?;
        self.pool.keep(response);
        Ok(())
    }
}

/// Opens a connection that the next question to `base_url` can use. It sends `HEAD /` with no credentials, only over
/// https, and says nothing of a failure. A question never waits for it: that takes whichever connection is ready
/// first, this one or its own. Run it on [`crate::base::runtime`].
pub async fn warm_up(base_url: &str) {
    if let Some(root) = https_root(base_url) {
        touch(&POOL, root).await;
    }
}

/// Closes every connection that no request is using.
pub fn close_idle() {
    POOL.close_idle();
}

fn https_root(base_url: &str) -> Option<Url> {
    let url = Url::parse(base_url).ok().filter(|url| url.scheme() == "https")?;
    Url::parse(&url.origin().ascii_serialization()).ok()
}

async fn touch(pool: &Arc<Pool>, root: Url) {
    let patience = CONNECT_TIMEOUT + body::GRACE;
    if let Ok(Ok(response)) = timeout(patience, pool.send(Request::new(Method::HEAD, root))).await {
        pool.keep(response);
    }
}

#[cfg(test)]
mod tests;

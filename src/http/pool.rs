//! Connections that stay open for a short time, so that the next request to an origin needs no handshakes.

use std::collections::HashMap;
use std::ffi::OsString;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use reqwest::redirect::{Attempt, Policy};
use reqwest::{Client, Request, Response, Url};

use super::body::{drain, network_failure};
use super::redirect;
use super::trust::TLS;
use crate::ask::fault::NO_CONNECTION;
use crate::base::failure::{Code, Failure, Result};

/// Covers the name, the proxy and TLS. It is what Node's `fetch` allows.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Time to read an answer and type a follow-up, and less than most servers and routers keep a quiet connection.
const IDLE_TIME: Duration = Duration::from_secs(30);
/// Enough for a few questions at a time. After a larger burst of library calls, the rest close at once.
const MAX_IDLE_PER_ORIGIN: usize = 4;

/// reqwest reads these when a client is built.
const PROXY_VARIABLES: [&str; 8] =
    ["ALL_PROXY", "all_proxy", "HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"];

pub struct Pool {
    ways: Mutex<HashMap<Way, Recent>>,
    idle_time: Duration,
}

/// An origin, and the proxy settings under which it is reached. A program can change those while it runs.
#[derive(PartialEq, Eq, Hash)]
struct Way {
    origin: String,
    proxies: [Option<OsString>; PROXY_VARIABLES.len()],
}

impl Way {
    fn to(url: &Url) -> Self {
        Self { origin: url.origin().ascii_serialization(), proxies: PROXY_VARIABLES.map(std::env::var_os) }
    }
}

/// Dropping the client closes its idle connections.
struct Recent {
    client: Client,
    /// By the wall clock, which goes on while a laptop sleeps and its connections die.
    used_at: SystemTime,
}

impl Default for Pool {
    fn default() -> Self {
        Self::new(IDLE_TIME)
    }
}

impl Pool {
    pub fn new(idle_time: Duration) -> Self {
        Self { ways: Mutex::default(), idle_time }
    }

    /// Resolves at the head of the response.
    pub async fn send(&self, request: Request) -> Result<Response> {
        let url = request.url().clone();
        if let Some(client) = self.recent_client(&url)
            && let Some(copy) = request.try_clone()
        {
            match client.execute(copy).await {
                // The server closed a kept connection just as the request went out. A new one will do.
                Err(error) if !error.is_connect() => {}
                outcome => return self.conclude(&url, outcome),
            }
        }
        let client = self.new_client(&url).map_err(network_failure)?;
        self.conclude(&url, client.execute(request).await)
    }

    /// Keeps the connection of a response that has said all that is needed, until it has been idle for too long.
    pub fn keep(self: &Arc<Self>, response: Response) {
        if let Some(recent) = self.ways().get_mut(&Way::to(response.url())) {
            recent.used_at = SystemTime::now();
        }
        let pool = self.clone();
        tokio::spawn(async move {
            drain(response).await;
            // reqwest's own sweep can take twice the idle time.
            tokio::time::sleep(pool.idle_time).await;
            pool.close_expired();
        });
    }

    /// Requests that are under way go on, and their connections close when they end.
    pub fn close_idle(&self) {
        self.ways().clear();
    }

    fn close_expired(&self) {
        self.ways().retain(|_, recent| recent.used_at.elapsed().is_ok_and(|idle| idle < self.idle_time));
    }

    fn recent_client(&self, url: &Url) -> Option<Client> {
        self.close_expired();
        let mut ways = self.ways();
        let recent = ways.get_mut(&Way::to(url))?;
        recent.used_at = SystemTime::now();
        Some(recent.client.clone())
    }

    fn new_client(&self, url: &Url) -> reqwest::Result<Client> {
        let mut builder = Client::builder()
            .tls_backend_preconfigured(TLS.clone())
            .redirect(Policy::custom(|hop| if may_follow(&hop) { hop.follow() } else { hop.stop() }))
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(self.idle_time)
            .pool_max_idle_per_host(MAX_IDLE_PER_ORIGIN);
        // A proxy would get the key, and would reach its own machine, not this one.
        if is_loopback(url) {
            builder = builder.no_proxy();
        }
        let client = builder.build()?;
        self.ways().insert(Way::to(url), Recent { client: client.clone(), used_at: SystemTime::now() });
        Ok(client)
    }

    /// After a failure the client is dropped, because its other connections have probably died too.
    fn conclude(&self, url: &Url, outcome: reqwest::Result<Response>) -> Result<Response> {
        if outcome.is_err() {
            self.ways().remove(&Way::to(url));
        }
        match outcome {
            // Unlike a refused connection, this is not retried, which would mean waiting as long again.
            Err(error) if error.is_connect() && error.is_timeout() => {
                Err(Failure::new(Code::Timeout, format!("{NO_CONNECTION} in {} s", CONNECT_TIMEOUT.as_secs())))
            }
            outcome => outcome.map_err(network_failure),
        }
    }

    fn ways(&self) -> MutexGuard<'_, HashMap<Way, Recent>> {
        self.ways.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A warm-up, the only request for an origin's root, follows nothing.
fn may_follow(hop: &Attempt) -> bool {
    let [first, later @ ..] = hop.previous() else { return false };
    first.path() != "/" && redirect::is_allowed(hop.status().as_u16(), first, hop.url(), later.len())
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']', '.']);
    match host.parse::<IpAddr>() {
        // Servers print `0.0.0.0` as their address, and people paste it.
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

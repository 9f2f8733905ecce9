//! A protocol's request, with the address and the headers that the model and its credentials add.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Request, Url};

use super::wire::HttpRequest;
use crate::ask::Target;
use crate::base::failure::{Failure, Result};

const DEFAULT_HEADERS: [(&str, &str); 3] = [
    ("content-type", "application/json"),
    // A proxy that compresses holds events back. A reply that is compressed all the same is read.
    ("accept-encoding", "identity"),
    ("user-agent", concat!("piex-btw/", env!("CARGO_PKG_VERSION"))),
];

pub fn build(target: &Target, protocol: HttpRequest) -> Result<Request> {
    let url = Url::parse(&format!("{}{}", target.base_url(), protocol.path)).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| Failure::invalid("its baseUrl is not an http or https URL"))?;
    let login = take_login(&mut url);
    let mut request = Request::new(Method::POST, url);

    // Later sources win: the URL's, the protocol's, pi's identity, the model's, then the credentials'.
    let headers = request.headers_mut();
    for (name, value) in DEFAULT_HEADERS {
        set(headers, name, Some(value))?;
    }
    set(headers, "authorization", login.as_deref())?;
    for (name, value) in &protocol.headers {
        set(headers, name, Some(value))?;
    }
    for (name, value) in target.identity.iter().chain(&target.model.headers).chain(&target.auth.headers) {
        set(headers, name, value.as_deref())?;
    }
    *request.body_mut() = Some(protocol.body.to_string().into());
    Ok(request)
}

/// Takes `user:password@` out of `url`, as the value of a header.
fn take_login(url: &mut Url) -> Option<String> {
    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    if login == ":" {
        return None;
    }
    url.set_username("").ok()?;
    url.set_password(None).ok()?;
    Some(format!("Basic {}", STANDARD.encode(percent_decode_str(&login).collect::<Vec<u8>>())))
}

fn set(headers: &mut HeaderMap, name: &str, value: Option<&str>) -> Result<()> {
    let invalid = || Failure::invalid(format!("the header {name} has characters that HTTP forbids"));
    let key = HeaderName::try_from(name).map_err(|_| invalid())?;
    let Some(value) = value else {
        headers.remove(key);
        return Ok(());
    };
    let value = HeaderValue::try_from(value.trim()).map_err(|_| invalid())?;
    headers.try_insert(key, value).map_err(|_| Failure::invalid("it has too many headers"))?;
    Ok(())
}

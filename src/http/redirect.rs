//! Which redirects a request follows, on either route.

use reqwest::Url;

const MAX_REDIRECTS: usize = 5;
/// Any other redirect turns a POST into a GET.
const KEEP_THE_BODY: [u16; 2] = [307, 308];

/// The conversation and the credentials never leave their origin. `hops` counts the redirects before this one.
pub fn is_allowed(status: u16, from: &Url, to: &Url, hops: usize) -> bool {
    KEEP_THE_BODY.contains(&status) && to.origin() == from.origin() && hops < MAX_REDIRECTS
}

/// Where a response's `location` leads, if the request may go there.
pub fn target(status: u16, from: &str, location: &str, hops: usize) -> Option<String> {
    let from = Url::parse(from).ok()?;
    let to = from.join(location).ok()?;
    is_allowed(status, &from, &to, hops).then(|| to.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_redirect_that_keeps_the_origin_and_the_body_is_followed() {
        for (status, location, hops, expected) in [
            (307, "/v2/chat", 0, Some("https://a.test/v2/chat")),
            (308, "https://a.test:443/x", 4, Some("https://a.test/x")),
            (308, "/x", 5, None),
            (302, "/x", 0, None),
            (307, "https://b.test/x", 0, None),
            (307, "http://a.test/x", 0, None),
            (307, "//a.test:8443/x", 0, None),
        ] {
            assert_eq!(target(status, "https://a.test/v1/chat", location, hops).as_deref(), expected, "{location}");
        }
    }
}

use super::*;

/// As [`Head::default`] has it.
const NO_STATUS: u16 = 0;

#[test]
fn each_error_has_one_cause() {
    for (status, body, expected) in [
        (400, "Prompt 超长", Code::ContextOverflow),
        (400, r#"{"error":{"code":"1261","message":"Prompt exceeds max length"}}"#, Code::ContextOverflow),
        (400, "prompt token count of 130000 exceeds the limit of 128000", Code::ContextOverflow),
        (400, r#"{"error":{"type":"request_too_large"}}"#, Code::ContextOverflow),
        (413, "", Code::ContextOverflow),
        (500, "the request exceeds the available context size", Code::ContextOverflow),
        (429, "Too many tokens this minute", Code::RateLimited),
        (NO_STATUS, "ThrottlingException: too many tokens", Code::RateLimited),
        (403, r#"{"error":{"code":"insufficient_user_quota"}}"#, Code::Quota),
        (429, r#"{"error":{"code":"1308","message":"…"}}"#, Code::Quota),
        (NO_STATUS, r#"429 {"code":1308}"#, Code::Quota),
        (429, r#"{"error":{"code":"13080","message":"…"}}"#, Code::RateLimited),
        (429, "Usage limit reached. Try again in 5 hours", Code::Quota),
        (429, "Quota exceeded. Please retry in 2.5s", Code::RateLimited),
        (401, "Check your billing and your key", Code::Auth),
        (400, "API key not valid", Code::Auth),
        (403, "Forbidden", Code::Auth),
        (403, "Rate limit reached", Code::RateLimited),
        (404, "No such model", Code::NotFound),
        (400, "Provider returned error", Code::ServerError),
        (400, "Unknown field: timeout", Code::BadRequest),
        (502, "<html><a>Billing</a></html>", Code::ServerError),
        (200, "<html>Rate limit</html>", Code::BadResponse),
        (NO_STATUS, r#"{"error":{"code":"503"}}"#, Code::ServerError),
        (NO_STATUS, "Request timed out.", Code::Timeout),
        (NO_STATUS, "read ECONNRESET", Code::Network),
        (NO_STATUS, "it stopped with content_filter", Code::Refused),
        (NO_STATUS, "something new", Code::Provider),
    ] {
        assert_eq!(diagnose(&Head { status, ..Head::default() }, body).code, expected, "{status} {body}");
    }
}

#[test]
fn a_wait_is_read_from_the_headers_and_then_from_the_words() {
    let no_headers: &[(&str, &str)] = &[];
    for (headers, body, millis) in [
        (&[("retry-after-ms", "6000"), ("retry-after", "1")][..], "", Some(6000)),
        (&[("retry-after-ms", "soon"), ("retry-after", "1.5")], "retry in 9s", Some(1500)),
        (&[("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")], "", Some(0)),
        (&[("retry-after", "-1")], "", None),
        (no_headers, r#"{"error":{"details":[{"retryDelay": "6s"}]}}"#, Some(6000)),
        (no_headers, r#"{"message":"{\"retryDelay\":\"6s\"}"}"#, Some(6000)),
        (no_headers, "Please try again in 250ms.", Some(250)),
        (no_headers, "Retry after 7 seconds", Some(7000)),
        (no_headers, "Try again in 6m30s", None),
    ] {
        let head = Head::new(429, |wanted| Some(headers.iter().find(|(name, _)| *name == wanted)?.1));
        assert_eq!(diagnose(&head, body).retry_after, millis.map(Duration::from_millis), "{headers:?} {body}");
    }
}

#[test]
fn the_message_is_the_innermost_that_a_provider_states() {
    for (body, expected) in [
        (r#"{"error":{"message":"Upstream: {\"detail\":\"No such model\"}"}}"#, "No such model"),
        (r#"{"error":"","msg":"No such model"}"#, "No such model"),
        (r#"{"code":7}"#, r#"{"code":7}"#),
    ] {
        assert_eq!(diagnose(&Head::default(), body).message, expected);
    }
}

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

use super::*;

const KEY: &str = "sk-Zq8/Lm3+Vt6xR1pW9>>>kD4hN7cY2bF=";

fn with_key(key: &str) -> Secrets {
    let mut target = Target::default();
    target.auth.api_key = Some(key.into());
    Secrets::of(&target)
}

fn with_header(name: &str, value: &str) -> Secrets {
    let mut secrets = Secrets::default();
    secrets.add_headers(&Headers::from([(name.into(), Some(value.into()))]));
    secrets
}

fn escaped_keys() -> [String; 8] {
    [
        KEY.into(),
        KEY.replace('/', "%2F").replace('+', "%2B").replace('>', "%3E").replace('=', "%3D"),
        KEY.replace('+', "%2b").replace('=', "%3d"),
        KEY.replace('/', "%252F"),
        KEY.replace('/', r"\/"),
        KEY.replace('/', r"\\\/"),
        KEY.replace('+', r"\u002B").replace('=', r"\u003d"),
        STANDARD.encode(KEY),
    ]
}

#[test]
fn a_key_is_masked_in_every_encoding() {
    let secrets = with_key(KEY);
    for escaped in escaped_keys() {
        for mask in [Secrets::mask_error, Secrets::mask_excerpts] {
            assert_eq!(mask(&secrets, &format!("钥 {escaped} 匙")), "钥 [redacted] 匙", "{escaped}");
        }
    }
}

#[test]
fn a_key_is_masked_inside_the_base64_of_a_longer_text() {
    for key in [KEY, "Zq8Lm3Vt6xR1"] {
        for before in ["me:", "user:", "Bearer "] {
            for alphabet in [STANDARD, URL_SAFE_NO_PAD] {
                let masked = with_key(key).mask_excerpts(&alphabet.encode(format!("{before}{key}\r\n")));
                let (start, end) = masked.split_once(MASK).expect(before);
                assert!(start.len() <= (before.len() * 4).div_ceil(3) && end.len() <= 6, "{masked}");
            }
        }
    }
}

#[test]
fn no_split_of_a_stream_shows_a_key() {
    let secrets = with_key(KEY);
    let mut pending = String::new();
    let mut shown = String::new();
    for next in format!("a sk-{KEY}, 100% sk").chars() {
        pending.push(next);
        shown += &secrets.release(&mut pending, Rest::Coming);
    }
    shown += &secrets.release(&mut pending, Rest::Nothing);
    assert_eq!(shown, "a sk-[redacted], 100% sk");
}

#[test]
fn the_start_of_a_key_is_masked_where_the_rest_was_lost() {
    for (text, rest, expected) in [
        ("it is sk-Zq8", Rest::Lost, "it is [redacted]"),
        ("it is sk-", Rest::Lost, "it is sk-"),
        ("it is sk-Zq8", Rest::Nothing, "it is sk-Zq8"),
    ] {
        assert_eq!(with_key(KEY).release(&mut text.into(), rest), expected);
    }
}

#[test]
fn a_long_fragment_is_masked_in_excerpts_and_errors() {
    for (fragment, expected) in [(&KEY[..25], MASK), (&KEY[10..], MASK), (&KEY[5..21], MASK), ("sk-Zq8", "sk-Zq8")] {
        for mask in [Secrets::mask_error, Secrets::mask_excerpts] {
            assert_eq!(mask(&with_key(KEY), &format!("…{fragment}…")), format!("…{expected}…"));
        }
    }
}

#[test]
fn what_only_resembles_a_credential_is_left_alone() {
    const JWT_HEADER: &str = "eyJhbGciOiJSUzI1NiIsInR5cCI6IkpXVCJ9";
    for (secrets, text) in [
        (with_key("token-abc123"), "pass --api-key token-abc123"),
        (with_header("Authorization", "Bearer token-abc123"), "Bearer token-abc123"),
        (with_header("x-portkey-provider", "azure-openai"), "azure-openai is down"),
        (with_key("sk-ant-api03-Zq8Lm3Vt6xR1pW9kD4hN7"), "keys start with sk-ant-api03-"),
        (with_key(&format!("{JWT_HEADER}.eyJzdWIiOiI3In0.Zq8Lm3Vt6xR1pW9k")), JWT_HEADER),
    ] {
        for mask in [Secrets::mask_error, Secrets::mask_excerpts] {
            assert_eq!(mask(&secrets, text), text);
        }
    }
}

#[test]
fn a_doubtful_value_is_masked_only_in_errors() {
    let secrets = with_header("x-config", r#"{"provider":"azure-openai","id":"9f8e7d6c5b4a3928"}"#);
    assert_eq!(secrets.mask_error("azure-openai 9f8e7d6c5b4a3928"), "azure-openai [redacted]");
    assert_eq!(secrets.mask_excerpts("9f8e7d6c5b4a3928"), "9f8e7d6c5b4a3928");
}

#[test]
fn credentials_in_the_base_url_are_masked() {
    let mut target = Target::default();
    target.model.base_url =
        "http://me:open%20s%C3%A9same%2142@127.0.0.1/v1?key=Zq8Lm3Vt6xR1&region=europe-west-4".into();
    let masked =
        Secrets::of(&target).mask_excerpts("open sésame!42 open%20s%C3%A9same%2142 Zq8Lm3Vt6xR1 europe-west-4");
    assert_eq!(masked, "[redacted] [redacted] [redacted] europe-west-4");
}

//! Finds one credential in text, however a server has encoded it.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};

/// This much of a credential is masked without the rest. It is more than what all of a vendor's keys start with,
/// such as `sk-ant-api03-`.
pub const LONG_FRAGMENT: usize = 16;
/// The base64 of a shorter value turns up by chance.
const MIN_FOR_BASE64: usize = 8;

/// A credential, plain or in base64. Each of its punctuation marks also matches when escaped for a URL or for JSON.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// Never empty.
    bytes: Vec<u8>,
    /// How many of the bytes must match.
    enough: usize,
}

impl Pattern {
    pub fn all(credential: &str) -> Vec<Self> {
        let secret = credential.as_bytes();
        let mut patterns = vec![Self { bytes: secret.into(), enough: secret.len().min(LONG_FRAGMENT) }];
        if secret.len() < MIN_FOR_BASE64 {
            return patterns;
        }
        // Base64 takes three bytes at a time, so what comes before the secret (`Bearer `, `user:`) shifts it into
        // one of three spellings. The characters at either end depend on its neighbours.
        for shift in 0..3 {
            let shifted = [&[0; 2][..shift], secret].concat();
            let start = (shift * 4).div_ceil(3);
            let end = shifted.len() * 4 / 3;
            for alphabet in [STANDARD, URL_SAFE] {
                let bytes = alphabet.encode(&shifted)[start..].into();
                patterns.push(Self { bytes, enough: (end - start).min(LONG_FRAGMENT) });
            }
        }
        patterns
    }

    /// What a match can start with.
    pub fn first_bytes(&self) -> [u8; 3] {
        [self.bytes[0], b'%', b'\\']
    }

    /// How many bytes at the start of `text` follow this pattern, if enough do.
    pub fn match_start(&self, text: &[u8]) -> Option<usize> {
        let mut length = 0;
        let mut matched = 0;
        for &byte in &self.bytes {
            let Some(spelled) = spelling(byte, &text[length..]) else { break };
            length += spelled;
            matched += 1;
        }
        (matched >= self.enough).then_some(length)
    }

    pub fn fragments(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.windows(LONG_FRAGMENT)
    }
}

/// Most JSON Web Tokens have the same header, so an answer about any of them would seem to quote this one.
pub fn without_jwt_header(credential: &str) -> &str {
    match credential.split_once('.') {
        Some((header, rest)) if header.starts_with("eyJ") && rest.len() >= LONG_FRAGMENT => rest,
        _ => credential,
    }
}

/// The length of `byte` at the start of `text`, as it is or escaped.
fn spelling(byte: u8, text: &[u8]) -> Option<usize> {
    let first = *text.first()?;
    if matches!(first, b'%' | b'\\') && !byte.is_ascii_alphanumeric() {
        let starts_text = |escape: &String| {
            text.get(..escape.len()).is_some_and(|start| start.eq_ignore_ascii_case(escape.as_bytes()))
        };
        if let Some(escape) = escapes(byte).into_iter().find(starts_text) {
            return Some(escape.len());
        }
    }
    (first == byte).then_some(1)
}

/// For a URL and for JSON, each once and twice over: gateways wrap one another's errors.
fn escapes(byte: u8) -> [String; 6] {
    let mark = char::from(byte);
    [
        format!("%25{byte:02x}"),
        format!("%{byte:02x}"),
        format!(r"\\\{mark}"),
        format!(r"\\{mark}"),
        format!(r"\{mark}"),
        format!(r"\u{byte:04x}"),
    ]
}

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

pub struct Match {
    /// Bytes of the text.
    pub len: usize,
    pub is_enough: bool,
    /// The text ended before the pattern did.
    pub is_open: bool,
}

impl Pattern {
    pub fn all(credential: &str) -> Vec<Self> {
        let secret = without_jwt_header(credential).as_bytes();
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

    /// How far the start of `text` follows this pattern, if at all.
    pub fn match_start(&self, text: &[u8]) -> Option<Match> {
        let mut len = 0;
        let mut matched = 0;
        let mut is_open = false;
        for &byte in &self.bytes {
            match spelling(byte, &text[len..]) {
                Spelling::Whole(spelled) => len += spelled,
                Spelling::Other => break,
                Spelling::Unfinished => {
                    len = text.len();
                    is_open = true;
                    break;
                }
            }
            matched += 1;
        }
        (len > 0).then_some(Match { len, is_enough: matched >= self.enough, is_open })
    }

    pub fn fragments(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.windows(LONG_FRAGMENT)
    }
}

/// Most JSON Web Tokens have the same header, so an answer about any of them would seem to quote this one.
fn without_jwt_header(credential: &str) -> &str {
    match credential.split_once('.') {
        Some((header, rest)) if header.starts_with("eyJ") && rest.len() >= LONG_FRAGMENT => rest,
        _ => credential,
    }
}

enum Spelling {
    Whole(usize),
    Unfinished,
    Other,
}

/// Whether `text` starts with `byte`, as it is or escaped.
fn spelling(byte: u8, text: &[u8]) -> Spelling {
    let Some(&first) = text.first() else { return Spelling::Unfinished };
    if matches!(first, b'%' | b'\\') && !byte.is_ascii_alphanumeric() {
        for escape in escapes(byte) {
            let shared = escape.len().min(text.len());
            if text[..shared].eq_ignore_ascii_case(&escape.as_bytes()[..shared]) {
                return if shared == escape.len() { Spelling::Whole(shared) } else { Spelling::Unfinished };
            }
        }
    }
    if first == byte { Spelling::Whole(1) } else { Spelling::Other }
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

//! Keeps credentials out of everything that is shown, whoever echoes them.

mod kind;
mod pattern;

use std::collections::HashSet;

use kind::Kind;
use pattern::{LONG_FRAGMENT, Pattern, without_jwt_header};
use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::target::Target;
use crate::base::model::Headers;

const MASK: &str = "[redacted]";
/// Text that was cut short can end in this much of a credential by chance. More is taken for the credential.
const MAX_CHANCE_ENDING: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Secrets {
    in_errors: Vec<Pattern>,
    in_requests: Vec<Pattern>,
    /// A model does not encode a key, so in its answers only the plain credentials are looked for.
    in_answers: Vec<String>,
}

/// What comes after the text that is being masked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rest {
    Coming,
    Nothing,
    /// The text was cut short, perhaps inside a credential.
    Lost,
}

impl Secrets {
    pub fn of(target: &Target) -> Self {
        let mut secrets = Self::default();
        secrets.add("key", target.api_key().unwrap_or_default());
        secrets.add_headers(&target.model.headers);
        secrets.add_headers(&target.auth.headers);
        if let Ok(url) = Url::parse(target.base_url()) {
            secrets.add("user", &percent_decode_str(url.username()).decode_utf8_lossy());
            secrets.add("password", &percent_decode_str(url.password().unwrap_or_default()).decode_utf8_lossy());
            for (name, value) in url.query_pairs() {
                secrets.add(&name, &value);
            }
        }
        secrets
    }

    pub fn add_headers(&mut self, headers: &Headers) {
        for (name, value) in headers {
            // A credential can follow a scheme such as `Bearer`, or stand in a list or in JSON.
            for word in value.as_deref().unwrap_or_default().split([' ', '\t', '\n', ',', ';', '"']) {
                self.add(name, word);
            }
        }
    }

    fn add(&mut self, name: &str, value: &str) {
        let kind = Kind::of(name, value);
        if kind == Kind::Ordinary {
            return;
        }
        let secret = without_jwt_header(value);
        if kind == Kind::Credential && !self.in_answers.iter().any(|known| known == secret) {
            self.in_answers.push(secret.into());
        }
        for pattern in Pattern::all(secret) {
            if kind == Kind::Credential && !self.in_requests.contains(&pattern) {
                self.in_requests.push(pattern.clone());
            }
            if !self.in_errors.contains(&pattern) {
                self.in_errors.push(pattern);
            }
        }
    }

    /// For a request as it is shown. Its text was cut into excerpts, where any long fragment of a credential can be
    /// left.
    pub fn mask_excerpts(&self, text: &str) -> String {
        mask_fragments(&self.in_requests, &mask(&self.in_requests, text))
    }

    /// For a provider's complaint, which can quote any header of the request, whole or in part.
    pub fn mask_error(&self, text: &str) -> String {
        mask_fragments(&self.in_errors, &mask(&self.in_errors, text))
    }

    /// Takes from `pending` all that can be shown, masked. What could be the start of a credential stays there
    /// for as long as more is coming.
    pub fn release(&self, pending: &mut String, rest: Rest) -> String {
        for secret in &self.in_answers {
            if pending.contains(secret.as_str()) {
                *pending = pending.replace(secret.as_str(), MASK);
            }
        }
        let started = self.in_answers.iter().map(|secret| started_at_end(secret, pending)).max().unwrap_or(0);
        let held = pending.split_off(pending.len() - started);
        let shown = std::mem::take(pending);
        match rest {
            Rest::Coming => {
                *pending = held;
                shown
            }
            Rest::Lost if started > MAX_CHANCE_ENDING => shown + MASK,
            Rest::Lost | Rest::Nothing => shown + &held,
        }
    }
}

/// How many bytes of the start of `secret` the text ends in.
fn started_at_end(secret: &str, text: &str) -> usize {
    let mut lengths = (1..secret.len().min(text.len() + 1)).rev();
    lengths.find(|&length| secret.get(..length).is_some_and(|start| text.ends_with(start))).unwrap_or(0)
}

fn mask(patterns: &[Pattern], text: &str) -> String {
    let mut can_start = [false; 256];
    for byte in patterns.iter().flat_map(Pattern::first_bytes) {
        can_start[usize::from(byte)] = true;
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for (at, byte) in text.bytes().enumerate() {
        if at < copied || !can_start[usize::from(byte)] {
            continue;
        }
        if let Some(length) = patterns.iter().filter_map(|pattern| pattern.match_start(&text.as_bytes()[at..])).max() {
            masked.push_str(&text[copied..at]);
            masked.push_str(MASK);
            copied = text.ceil_char_boundary(at + length);
        }
    }
    masked + &text[copied..]
}

fn mask_fragments(patterns: &[Pattern], text: &str) -> String {
    let fragments: HashSet<&[u8], foldhash::fast::RandomState> = patterns.iter().flat_map(Pattern::fragments).collect();
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for (at, window) in text.as_bytes().windows(LONG_FRAGMENT).enumerate() {
        if !fragments.contains(window) {
            continue;
        }
        // Fragments that overlap get one mask.
        if at >= copied {
            masked.push_str(&text[copied..text.floor_char_boundary(at)]);
            masked.push_str(MASK);
        }
        copied = text.ceil_char_boundary(at + LONG_FRAGMENT);
    }
    masked + &text[copied..]
}

#[cfg(test)]
mod tests;

//! Keeps credentials out of everything that is shown, whoever echoes them.

mod kind;
mod pattern;

use std::collections::HashSet;

use kind::Kind;
use pattern::{LONG_FRAGMENT, Pattern};
use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::target::Target;
use crate::model::Headers;

const MASK: &str = "[redacted]";
/// Text that was cut short can end in this much of a credential by chance. More is taken for the credential.
const MAX_CHANCE_ENDING: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Secrets {
    in_errors: Vec<Pattern>,
    in_answers: Vec<Pattern>,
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
        for pattern in Pattern::all(value) {
            if kind == Kind::Credential && !self.in_answers.contains(&pattern) {
                self.in_answers.push(pattern.clone());
            }
            if !self.in_errors.contains(&pattern) {
                self.in_errors.push(pattern);
            }
        }
    }

    /// For a whole text.
    pub fn mask_text(&self, text: &str) -> String {
        mask(&self.in_answers, text, Rest::Nothing).0
    }

    /// For text that was cut into excerpts, where any long fragment of a credential can be left.
    pub fn mask_excerpts(&self, text: &str) -> String {
        mask_fragments(&self.in_answers, &self.mask_text(text))
    }

    /// For a provider's complaint, which can quote any header of the request, whole or in part.
    pub fn mask_error(&self, text: &str) -> String {
        mask_fragments(&self.in_errors, &mask(&self.in_errors, text, Rest::Nothing).0)
    }

    /// Takes from `pending` all that can be shown, masked. What could be the start of a credential stays there
    /// for as long as more is coming.
    pub fn release(&self, pending: &mut String, rest: Rest) -> String {
        let (masked, settled) = mask(&self.in_answers, pending, rest);
        pending.drain(..settled);
        masked
    }
}

/// The masked text, and how many bytes of `text` it stands for.
fn mask(patterns: &[Pattern], text: &str, rest: Rest) -> (String, usize) {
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
        let mut secret_len = 0;
        for found in patterns.iter().filter_map(|pattern| pattern.match_start(&text.as_bytes()[at..])) {
            if found.is_open && rest == Rest::Coming {
                return (masked + &text[copied..at], at);
            }
            let is_cut_inside = found.is_open && rest == Rest::Lost && found.len > MAX_CHANCE_ENDING;
            if found.is_enough || is_cut_inside {
                secret_len = secret_len.max(found.len);
            }
        }
        if secret_len > 0 {
            masked.push_str(&text[copied..at]);
            masked.push_str(MASK);
            copied = text.ceil_char_boundary(at + secret_len);
        }
    }
    (masked + &text[copied..], text.len())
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

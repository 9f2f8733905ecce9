//! Keeps credentials out of everything that is shown, whoever echoes them.

use reqwest::Url;

use super::target::Target;
use crate::model::Headers;

const MASK: &str = "[redacted]";
/// Anything shorter is a stand-in that a local server takes for a key (`x`, `ollama`, `lm-studio`), and masking
/// it would garble ordinary text.
const MIN_IN_ERROR: usize = 4;
const MIN_WORD_IN_ERROR: usize = 8;
const MIN_IN_ANSWER: usize = 12;

/// Headers that only describe the request. In an error, the value of any other is masked.
const PLAIN_HEADERS: [&str; 5] = ["accept", "anthropic-", "content-", "user-agent", "x-stainless-"];
/// In an answer only these are masked: other headers hold names, such as a project's, that an answer may need.
const CREDENTIAL_WORDS: [&str; 7] = ["auth", "cookie", "credential", "key", "pass", "secret", "token"];

#[derive(Clone, Debug, Default)]
pub struct Secrets {
    /// Both longest first, so that one which contains another is masked whole.
    in_errors: Vec<String>,
    in_answers: Vec<String>,
}

impl Secrets {
    pub fn of(target: &Target) -> Self {
        let mut secrets = Self::default();
        secrets.add("key", target.api_key().unwrap_or_default());
        secrets.add_headers(&target.model.headers);
        secrets.add_headers(&target.auth.headers);
        if let Ok(url) = Url::parse(target.base_url()) {
            secrets.add("password", url.password().unwrap_or_default());
            url.query_pairs().for_each(|(name, value)| secrets.add(&name, &value));
        }
        secrets
    }

    pub fn add_headers(&mut self, headers: &Headers) {
        for (name, value) in headers {
            // The last word, without a scheme such as `Bearer`.
            self.add(name, value.iter().flat_map(|value| value.split_whitespace()).last().unwrap_or_default());
        }
    }

    fn add(&mut self, name: &str, value: &str) {
        let name = name.to_ascii_lowercase();
        let is_credential = CREDENTIAL_WORDS.iter().any(|word| name.contains(word));
        let is_plain = !is_credential && PLAIN_HEADERS.iter().any(|plain| name.starts_with(plain));
        let min_in_errors = if value.chars().all(char::is_alphabetic) { MIN_WORD_IN_ERROR } else { MIN_IN_ERROR };
        let lists = [
            (&mut self.in_errors, !is_plain && value.len() >= min_in_errors),
            (&mut self.in_answers, is_credential && value.len() >= MIN_IN_ANSWER),
        ];
        for (list, _) in lists.into_iter().filter(|(_, belongs)| *belongs) {
            list.insert(list.partition_point(|known| known.len() > value.len()), value.into());
        }
    }

    pub fn mask_error(&self, text: &str) -> String {
        mask(&self.in_errors, text)
    }

    pub fn mask_text(&self, text: &str) -> String {
        mask(&self.in_answers, text)
    }

    /// How much of the end of `text` could be the start of a secret, and must wait for the next delta.
    pub fn undecided(&self, text: &str) -> usize {
        let started = |secret: &String| {
            (1..secret.len().min(text.len() + 1))
                .rev()
                .find(|&len| secret.get(..len).is_some_and(|start| text.ends_with(start)))
        };
        self.in_answers.iter().filter_map(started).max().unwrap_or(0)
    }
}

fn mask(secrets: &[String], text: &str) -> String {
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
}

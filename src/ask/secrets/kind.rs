//! Which values of a request are credentials. Masking any other would garble ordinary text.

/// A shorter value turns up in an answer by chance.
const MIN_IN_ANSWER: usize = 12;
/// An error is short and is about the request, so less is needed there: more for a word than for a code.
const MIN_WORD_IN_ERROR: usize = 8;
const MIN_CODE_IN_ERROR: usize = 4;
/// The last group of a UUID. Names and versions have no run of letters and digits as long.
const MIN_RANDOM_RUN: usize = 12;

/// How the name of a credential ends: `x-api-key`, `authToken`, `Authorization`.
const CREDENTIAL_NAMES: &str =
    "auth authorization cookie credential credentials jwt key pass password secret sig signature token";

/// What people and manuals make up a key from, for a server that checks none.
const STAND_IN_WORDS: &str = "a an any anything api apikey change changeme cpp default demo dev dummy empty example \
    fake goes here is key litellm llama llamacpp lm lmstudio local localai localhost me my need needed no none not \
    ollama placeholder real require required server sk studio test token unused used value vllm your";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Masked everywhere.
    Credential,
    /// Masked only in errors. It is short, or it may be an id that an answer needs.
    Doubtful,
    Ordinary,
}

impl Kind {
    /// `name` is that of the header or the URL's parameter that carries `value`.
    pub fn of(name: &str, value: &str) -> Self {
        if is_stand_in(value) {
            return Self::Ordinary;
        }
        let name = name.to_ascii_lowercase();
        if ends_like_a_credential(&name) {
            return Self::by_length(value);
        }
        if !looks_random(value) {
            return Self::Ordinary;
        }
        if words(&name).any(|word| is_listed(CREDENTIAL_NAMES, word)) { Self::Credential } else { Self::Doubtful }
    }

    fn by_length(value: &str) -> Self {
        let min_in_error = if value.chars().all(char::is_alphabetic) { MIN_WORD_IN_ERROR } else { MIN_CODE_IN_ERROR };
        match value.len() {
            MIN_IN_ANSWER.. => Self::Credential,
            len if len >= min_in_error => Self::Doubtful,
            _ => Self::Ordinary,
        }
    }
}

fn ends_like_a_credential(name: &str) -> bool {
    CREDENTIAL_NAMES.split(' ').any(|ending| name.ends_with(ending))
}

/// Only known words count, because a passphrase is made of words too.
fn is_stand_in(value: &str) -> bool {
    words(&value.to_lowercase()).all(|word| is_listed(STAND_IN_WORDS, word) || is_filler(word))
}

/// `xxxx`, `1234` or `abc123`.
fn is_filler(word: &str) -> bool {
    let (letters, digits) = word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len()));
    let is_one_letter = word.chars().all(|c| word.starts_with(c));
    is_one_letter || ("abcdef".starts_with(letters) && "123456".starts_with(digits))
}

fn looks_random(value: &str) -> bool {
    words(value).any(|run| run.len() >= MIN_RANDOM_RUN && run.contains(|c: char| c.is_ascii_digit()))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::Kind::*;
    use super::*;

    #[test]
    fn a_value_is_judged_by_its_name_and_its_look() {
        const RANDOM: &str = "9f8e7d6c5b4a39281706";
        for (name, value, expected) in [
            ("key", "sk-mock-0123456789", Credential),
            ("key", "correct-horse-battery", Credential),
            ("key", "ab12-cd34-ef56-gh78", Credential),
            ("Authorization", RANDOM, Credential),
            ("X-AuthToken", "plain-words-only", Credential),
            ("x-portkey-api-key", "plain-words-only", Credential),
            ("x-secret-id", RANDOM, Credential),
            ("key", "hunter22", Doubtful),
            ("x-gateway", RANDOM, Doubtful),
            ("key", "", Ordinary),
            ("key", "EMPTY", Ordinary),
            ("key", "lm-studio", Ordinary),
            ("key", "sk-1234", Ordinary),
            ("key", "token-abc123", Ordinary),
            ("key", "sk-no-key-required", Ordinary),
            ("key", "YOUR_API_KEY_HERE", Ordinary),
            ("key", "sk-xxxxxxxxxxxxxxxxxxxx", Ordinary),
            ("authorization", "Bearer", Ordinary),
            ("x-portkey-provider", "azure-openai", Ordinary),
            ("x-auth-type", "service-account", Ordinary),
            ("anthropic-beta", "interleaved-thinking-2025-05-14", Ordinary),
            ("api-version", "2025-04-01-preview", Ordinary),
        ] {
            assert_eq!(Kind::of(name, value), expected, "{name}: {value}");
        }
    }
}

//! Judgements about what hooks did to the real conversation, and about text that is not whole yet.

use std::collections::HashSet;

const MASK: &str = "[hidden]";
/// What redactors put in a secret's place.
const REDACTION_WORDS: [&str; 10] =
    ["redact", "mask", "secret", "hidden", "sensitive", "private", "***", "脱敏", "隐藏", "敏感"];

fn words(text: &str) -> HashSet<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// The words that a hook has hidden in a message. A hook may look only at some kinds of message, and so miss the
/// same words in our copy. There are none if it dropped the message, or most of it, as a pruner does to save room.
pub fn hidden_words<'a>(before: &'a str, after: &str) -> HashSet<&'a str> {
    let kept = words(after);
    let mut gone = words(before);
    let count = gone.len();
    gone.retain(|word| !kept.contains(word));
    let (before, after) = (before.to_lowercase(), after.to_lowercase());
    let says_so = REDACTION_WORDS.iter().any(|word| after.matches(word).count() > before.matches(word).count());
    if says_so || gone.len() * 2 <= count { gone } else { HashSet::new() }
}

pub fn without(text: &str, hidden: &HashSet<&str>) -> String {
    let mut out = String::with_capacity(text.len());
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        out.extend([if hidden.contains(word) { MASK } else { word }, &piece[word.len()..]]);
    }
    out
}

/// How much of a text that is still arriving a redactor can judge: not its last word, which may be half a key, and
/// not a PEM block that has yet to end.
pub fn finished_length(text: &str) -> usize {
    let whole_words = text.trim_end_matches(|c: char| c.is_ascii_graphic());
    let Some(start) = text.rfind("-----BEGIN") else { return whole_words.len() };
    let block = whole_words.get(start..).unwrap_or_default();
    let has_ended = block.contains("-----END") && block.matches("-----").count() >= 4;
    if has_ended { whole_words.len() } else { start }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redactors_work_is_repeated_and_a_pruners_is_not() {
        for (before, after, ours) in [
            ("the key is ab12cd, keep it", "the key is zz99zz, keep it", "the key is [hidden], keep it"),
            ("ab12-cd34", "[REDACTED]", "[hidden]-[hidden]"),
            ("密钥：甲乙丙", "密钥：已脱敏", "密钥：[hidden]"),
            ("the port is 8443", "[Output removed to save context]", "the port is 8443"),
            ("the secret port is 8443 now", "the secret…", "the secret port is 8443 now"),
            ("the port is 8443", "", "the port is 8443"),
        ] {
            assert_eq!(without(before, &hidden_words(before, after)), ours);
        }
    }

    #[test]
    fn what_may_be_half_a_secret_is_not_finished() {
        let block = "-----BEGIN KEY-----\nAAAA\n-----END KEY-----\n";
        for (text, finished) in [
            ("token: sk-01", "token: "),
            ("one line\n", "one line\n"),
            ("正在构建", "正在构建"),
            ("key:\n-----BEGIN KEY-----\nAAAA\n", "key:\n"),
            (block.trim_end(), ""),
            (block, block),
        ] {
            assert_eq!(&text[..finished_length(text)], finished);
        }
    }
}

//! Text that is still arriving: a reply being streamed, or the output of a running tool.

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

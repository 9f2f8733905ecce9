//! The ways that people type `/btw`. pi itself knows one, and would send the others to the agent.

use crate::command::words::opens_a_sentence;

/// With a Chinese input method on, the slash key types one of the last two.
pub const SLASHES: [char; 3] = ['/', '／', '、'];

pub fn after_slash(text: &str) -> Option<&str> {
    text.trim_start().strip_prefix(SLASHES)
}

/// Whether so much of `/btw` has been typed that a question is likely to follow.
pub fn may_become_command(text: &str) -> bool {
    after_slash(text).and_then(|name| name.get(..2)).is_some_and(|start| start.eq_ignore_ascii_case("bt"))
}

/// The words after the command, if `text` is any spelling of it.
pub fn arguments_of(text: &str) -> Option<&str> {
    let after_slash = after_slash(text)?;
    let (name, rest) = after_slash.split_at(after_slash.char_indices().nth(3).map_or(after_slash.len(), |(at, _)| at));
    if !matches!(name.to_lowercase().as_str(), "btw" | "ｂｔｗ") {
        return None;
    }
    if let Some(after_colon) = rest.strip_prefix(':') {
        // `/btw:ask` is another extension's command, and `/btw:2` is pi's name for another extension's `/btw`.
        let word = after_colon.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        return (word.is_empty() || opens_a_sentence(word)).then_some(after_colon.trim());
    }
    let continues_the_name = rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "-_./".contains(c));
    if continues_the_name && !rest.starts_with("--") {
        return None;
    }
    Some(rest.trim_start_matches(['：', ',', '，']).trim())
}

/// pi joins piped input and `@file` arguments to the front of its first prompt. If that prompt is `/btw`, this
/// gives what was joined to it, and its arguments.
pub fn split_piped<'a>(text: &'a str, first_prompt: &str) -> Option<(&'a str, &'a str)> {
    arguments_of(first_prompt)?;
    // Another extension's input hook may have changed the question, but not the command's name.
    let name: String = first_prompt.trim_start().chars().take("/btw".len()).collect();
    let start = text.strip_suffix(first_prompt).map(str::len).or_else(|| text.rfind(&name))?;
    Some((&text[..start], arguments_of(&text[start..])?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_caught() {
        for text in [
            "/btw why",
            " /btw\u{3000}why",
            "/btw\u{a0}why",
            "/btw\nwhy",
            "/btw\twhy",
            "／btw why",
            "、btw why",
            "/BTW why",
            "/Btw: why",
            "/btw:why",
            "/btw：why",
            "/btw，why",
            "／ｂｔｗ　why",
        ] {
            assert_eq!(arguments_of(text), Some("why"), "{text}");
        }
        for (text, arguments) in
            [("/btw", ""), ("/btw为什么", "为什么"), ("/btw:为什么", "为什么"), ("/btw--fresh x", "--fresh x")]
        {
            assert_eq!(arguments_of(text), Some(arguments), "{text}");
        }
    }

    #[test]
    fn other_commands_and_prompts_are_left_alone() {
        for text in
            ["btw, fix it", "/btwx", "/btw:ask why?", "/btw:2 why", "/btw-save", "/btw/notes.md", "/bt", "see /btw"]
        {
            assert_eq!(arguments_of(text), None, "{text}");
        }
    }

    #[test]
    fn piped_text_is_parted_from_the_prompt() {
        assert_eq!(split_piped("a log/btw what is /btw", "/btw what is /btw"), Some(("a log", "what is /btw")));
        assert_eq!(split_piped("a log/btw is [masked] ok", "/btw is sk-123 ok"), Some(("a log", "is [masked] ok")));
        assert_eq!(split_piped("see /btw docs", "docs"), None);
    }
}

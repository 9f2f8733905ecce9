//! Web addresses: where a bare one ends in running text, and which ones a terminal may be given to open.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use memchr::{memchr_iter, memmem};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use reqwest::Url;

use super::script::is_cjk_punctuation;

const SCHEMES: [&str; 2] = ["https://", "http://"];
const WWW: &str = "www.";
/// pi's limit. Every row of a link repeats its whole address.
const MAX_ADDRESS_BYTES: usize = 8192;
/// Encoded along with all that is not ASCII, which leaves only what the OSC 8 sequence allows.
const ENCODED: &AsciiSet = &CONTROLS.add(b' ');
/// More than any address nests. It bounds the search for a closing bracket that never comes.
const MAX_OPEN_BRACKETS: usize = 4;
/// At the end of an address, these belong to the sentence or its Markdown.
const TRAILING_PUNCTUATION: [char; 11] = ['?', '!', '.', ',', ':', ';', '*', '_', '~', '\'', '"'];

/// An address in printable ASCII, so it cannot end the escape sequence that carries it.
#[derive(Clone, Debug, PartialEq)]
pub struct Address(Arc<String>);

impl Address {
    pub fn new(destination: &str) -> Option<Self> {
        after_scheme(destination).filter(|rest| !rest.is_empty())?;
        let encoded = utf8_percent_encode(destination, ENCODED).to_string();
        (encoded.len() <= MAX_ADDRESS_BYTES).then(|| Self(Arc::new(encoded)))
    }

    /// Only for a file that was found in the project. A model's own `file:` link is never opened.
    pub fn of_file(path: &Path) -> Option<Self> {
        Url::from_file_path(path).ok().map(|url| Self(Arc::new(url.into())))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn after_scheme(text: &str) -> Option<&str> {
    SCHEMES.iter().find_map(|scheme| {
        let (start, rest) = text.split_at_checked(scheme.len())?;
        start.eq_ignore_ascii_case(scheme).then_some(rest)
    })
}

/// Where a bare address leads.
pub fn destination(bare: &str) -> String {
    if bare.starts_with(WWW) { format!("http://{bare}") } else { bare.into() }
}

/// The places where a bare address may start, in no order.
pub fn starts(text: &str) -> impl Iterator<Item = usize> {
    let start_of_scheme = |colon: usize| {
        let end = colon + "://".len();
        SCHEMES.iter().find_map(|scheme| {
            let start = end.checked_sub(scheme.len())?;
            text.get(start..end)?.eq_ignore_ascii_case(scheme).then_some(start)
        })
    };
    let starts_word = |&at: &usize| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || "./@-_".contains(c));
    let with_scheme = memchr_iter(b':', text.as_bytes()).filter_map(start_of_scheme);
    with_scheme.chain(memmem::find_iter(text.as_bytes(), WWW).filter(starts_word))
}

/// The bare address that starts at `start`.
pub fn bare_address(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = after_scheme(&text[start..]).or_else(|| text[start..].strip_prefix(WWW))?;
    if !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '-') {
        return None;
    }
    let follows_star = text[..start].ends_with('*');
    let kept = rest[..address_length(rest, follows_star)].trim_end_matches(TRAILING_PUNCTUATION);
    Some(start..text.len() - rest.len() + kept.len())
}

/// Brackets are part of an address only in pairs, as in `/wiki/Rust_(language)`.
fn address_length(text: &str, follows_star: bool) -> usize {
    let mut open_brackets = Vec::new();
    let mut end = text.len();
    for (at, c) in text.char_indices() {
        let ends_address = match c {
            '(' | '[' => {
                open_brackets.push(at);
                open_brackets.len() > MAX_OPEN_BRACKETS
            }
            ')' | ']' => open_brackets.pop().is_none(),
            '*' => follows_star || text[at..].starts_with("**"),
            '~' => text[at..].starts_with("~~"),
            '<' | '`' => true,
            _ => c.is_whitespace() || is_cjk_punctuation(c),
        };
        if ends_address {
            end = at;
            break;
        }
    }
    open_brackets.first().copied().unwrap_or(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_address_ends_before_the_punctuation_around_it() {
        for (text, address) in [
            ("see https://a.b/c.", Some("https://a.b/c")),
            ("(HTTP://a.b/c?d=1&e), so", Some("HTTP://a.b/c?d=1&e")),
            ("(https://a.b/Rust_(language))", Some("https://a.b/Rust_(language)")),
            ("https://a.b(see below)", Some("https://a.b")),
            ("[https://a.b/?c[]=1]", Some("https://a.b/?c[]=1")),
            ("见https://a.b/中文，然后", Some("https://a.b/中文")),
            ("“https://a.b”", Some("https://a.b")),
            ("**https://a.b/c**然后", Some("https://a.b/c")),
            ("*https://a.b/c*然后", Some("https://a.b/c")),
            ("~~https://a.b/~c~~然后", Some("https://a.b/~c")),
            ("https://a.b/c*d`e`", Some("https://a.b/c*d")),
            ("www.a.b/c!", Some("www.a.b/c")),
            ("/var/www.old", None),
            ("https:// and", None),
            ("ftp://a.b", None),
        ] {
            let found = starts(text).find_map(|start| bare_address(text, start));
            assert_eq!(found.map(|range| &text[range]), address, "{text}");
        }
    }

    #[test]
    fn only_the_web_can_be_opened_and_only_in_printable_ascii() {
        let too_long = format!("https://a.b/{}", "c".repeat(MAX_ADDRESS_BYTES));
        for (destination, opened) in [
            ("HTTPS://a.b/c%20d?e=f#g", Some("HTTPS://a.b/c%20d?e=f#g")),
            ("http://a.b/中 c", Some("http://a.b/%E4%B8%AD%20c")),
            ("http://a.b/\x1b\\\x07\u{9c}\x7f\n", Some("http://a.b/%1B\\%07%C2%9C%7F%0A")),
            ("https://", None),
            ("file:///tmp/a", None),
            ("javascript:a", None),
            ("mailto:a@b.c", None),
            ("src/a.rs", None),
            (&too_long, None),
        ] {
            assert_eq!(Address::new(destination).as_ref().map(Address::as_str), opened, "{destination}");
        }
    }
}

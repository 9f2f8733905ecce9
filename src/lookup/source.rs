//! How an entry, a file or a place in one is named, by the model and by the user.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Serialize, Serializer};

/// What stands for this session's other branches in a [`Source::Past`].
pub const OTHER_BRANCHES: &str = "other-branches";

static PAST: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!("^([0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}-[0-9A-Za-z]{{1,6}}|{OTHER_BRANCHES})(?:/([0-9]+))?");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Lines counted from 1. Without a last, they run on as far as there is room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lines {
    pub first: usize,
    pub last: Option<usize>,
    /// The character of the first line from which it is shown, if it is too long to show whole.
    pub column: Option<usize>,
}

impl Lines {
    pub fn at(first: usize) -> Self {
        Self { first, last: None, column: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Entry(usize),
    File {
        path: String,
        lines: Option<Lines>,
    },
    /// An earlier session by its date and id, or the other branches of this one, and perhaps an entry there.
    Past {
        session: String,
        entry: Option<usize>,
    },
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Entry(number) => write!(out, "§{number}"),
            Self::File { path, lines: None } => out.write_str(path),
            Self::File { path, lines: Some(Lines { first, last: None, .. }) } => write!(out, "{path}:{first}"),
            Self::File { path, lines: Some(Lines { first, last: Some(last), .. }) } => {
                write!(out, "{path}:{first}-{last}")
            }
            Self::Past { session, entry: None } => write!(out, "§{session}"),
            Self::Past { session, entry: Some(number) } => write!(out, "§{session}/{number}"),
        }
    }
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Source {
    pub fn file(path: &str, line: Option<usize>) -> Self {
        Self::File { path: path.into(), lines: line.map(Lines::at) }
    }

    pub fn parse(text: &str) -> Self {
        let number = text.trim_start_matches("entry").trim_start_matches(['§', '#', ' ']);
        if let Ok(number) = number.parse() {
            return Self::Entry(number);
        }
        if let Some(found) = PAST.captures(number).filter(|found| found[0].len() == number.len()) {
            return Self::Past {
                session: found[1].into(),
                entry: found.get(2).and_then(|number| number.as_str().parse().ok()),
            };
        }
        let (path, lines) = split_lines(text.trim_start_matches('@'));
        Self::File { path: path.into(), lines }
    }
}

/// `a.ts:10`, `a.ts:10-40`, `a.ts:10:5` or `a.ts#L10-L40`, as the path and its lines. A drive letter's colon is left alone.
pub fn split_lines(text: &str) -> (&str, Option<Lines>) {
    let Some((path, place)) = text.rsplit_once("#L").or(text.rsplit_once(':')) else { return (text, None) };
    let (first, last) = place.split_once('-').map_or((place, None), |(first, last)| (first, Some(last)));
    let number = |digits: &str| digits.trim_start_matches('L').parse::<usize>();
    match (number(first), last.map(number).transpose()) {
        (Ok(first), Ok(last)) => match split_lines(path) {
            (file, Some(line)) if last.is_none() => (file, Some(Lines { column: Some(first), ..line })),
            _ => (path, Some(Lines { last, ..Lines::at(first.max(1)) })),
        },
        _ => (text, None),
    }
}

/// What a text names as `§12` or as `path:line`. Whether such a file exists is for the caller to find out.
pub fn cited_in(text: &str) -> Vec<Source> {
    let entries = text.split('§').skip(1).filter_map(|after| {
        let digits = after.trim_start().split(|c: char| !c.is_ascii_digit()).next()?;
        PAST.find(after).map(|past| Source::parse(past.as_str())).or(digits.parse().ok().map(Source::Entry))
    });
    let words = text.split(|c: char| c.is_whitespace() || "`*()[]\"',;（）「」，。；：、".contains(c));
    let places = words.map(|word| word.trim_end_matches(['.', ':'])).filter(|word| split_lines(word).1.is_some());
    entries.chain(places.map(Source::parse)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_an_entry_or_a_path_with_its_lines() {
        let path = |path: &str, lines: Option<(usize, Option<usize>)>| Source::File {
            path: path.into(),
            lines: lines.map(|(first, last)| Lines { last, ..Lines::at(first) }),
        };
        for (text, expected) in [
            ("12", Source::Entry(12)),
            ("§12", Source::Entry(12)),
            ("entry #12", Source::Entry(12)),
            ("./12", path("./12", None)),
            ("entry.ts", path("entry.ts", None)),
            ("a.ts:10", path("a.ts", Some((10, None)))),
            ("a.ts:10-40", path("a.ts", Some((10, Some(40))))),
            (
                "a.ts:10:5",
                Source::File { path: "a.ts".into(), lines: Some(Lines { column: Some(5), ..Lines::at(10) }) },
            ),
            ("§2027-01-03-ab12cd/7", Source::Past { session: "2027-01-03-ab12cd".into(), entry: Some(7) }),
            (r"C:\app\a.ts", path(r"C:\app\a.ts", None)),
            (r"C:\app\a.ts:7", path(r"C:\app\a.ts", Some((7, None)))),
        ] {
            assert_eq!(Source::parse(text), expected);
        }
    }

    #[test]
    fn citations_are_found_in_english_and_chinese() {
        let cited = cited_in("See `src/a.ts:3`, and §7. 见（Dockerfile:1）。");
        assert_eq!(cited.iter().map(Source::to_string).collect::<Vec<_>>(), ["§7", "src/a.ts:3", "Dockerfile:1"]);
    }
}

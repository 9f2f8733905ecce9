//! How an entry, a file or a place in one is named, by the model and by the user.

use std::fmt;

use serde::{Serialize, Serializer};

/// Lines counted from 1. Without a last, they run on as far as there is room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lines {
    pub first: usize,
    pub last: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Entry(usize),
    File { path: String, lines: Option<Lines> },
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Entry(number) => write!(out, "§{number}"),
            Self::File { path, lines: None } => out.write_str(path),
            Self::File { path, lines: Some(Lines { first, last: None }) } => write!(out, "{path}:{first}"),
            Self::File { path, lines: Some(Lines { first, last: Some(last) }) } => write!(out, "{path}:{first}-{last}"),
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
        Self::File { path: path.into(), lines: line.map(|first| Lines { first, last: None }) }
    }

    pub fn parse(text: &str) -> Self {
        let number = text.trim_start_matches("entry").trim_start_matches(['§', '#', ' ']);
        if let Ok(number) = number.parse() {
            return Self::Entry(number);
        }
        let (path, lines) = split_lines(text.trim_start_matches('@'));
        Self::File { path: path.into(), lines }
    }
}

/// `a.ts:10`, `a.ts:10-40` or `a.ts:10:5`, as the path and its lines. A drive letter's colon is left alone.
pub fn split_lines(text: &str) -> (&str, Option<Lines>) {
    let Some((path, place)) = text.rsplit_once(':') else { return (text, None) };
    let (first, last) = place.split_once('-').map_or((place, None), |(first, last)| (first, Some(last)));
    match (first.parse::<usize>(), last.map(str::parse).transpose()) {
        (Ok(first), Ok(last)) => match split_lines(path) {
            (file, Some(line)) if last.is_none() => (file, Some(line)),
            _ => (path, Some(Lines { first: first.max(1), last })),
        },
        _ => (text, None),
    }
}

/// What a text names as `§12` or as `path:line`. Whether such a file exists is for the caller to find out.
pub fn cited_in(text: &str) -> Vec<Source> {
    let entries = text.split('§').skip(1).filter_map(|after| {
        let digits = after.trim_start().split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok().map(Source::Entry)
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
            lines: lines.map(|(first, last)| Lines { first, last }),
        };
        for (text, expected) in [
            ("12", Source::Entry(12)),
            ("§12", Source::Entry(12)),
            ("entry #12", Source::Entry(12)),
            ("./12", path("./12", None)),
            ("entry.ts", path("entry.ts", None)),
            ("a.ts:10", path("a.ts", Some((10, None)))),
            ("a.ts:10-40", path("a.ts", Some((10, Some(40))))),
            ("a.ts:10:5", path("a.ts", Some((10, None)))),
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

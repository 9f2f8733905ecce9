//! How an entry, a file or a place in one is named, by the model and by the user.

/// Lines counted from 1. Without a last, they run on as far as there is room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lines {
    pub first: usize,
    pub last: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reference {
    Entry(usize),
    Path { path: String, lines: Option<Lines> },
}

impl Reference {
    pub fn parse(text: &str) -> Self {
        let number = text.trim_start_matches("entry").trim_start_matches(['§', '#', ' ']);
        if let Ok(number) = number.parse() {
            return Self::Entry(number);
        }
        let (path, lines) = split_lines(text.trim_start_matches('@'));
        Self::Path { path: path.into(), lines }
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
pub fn cited_in(text: &str) -> Vec<String> {
    let entries = text.split('§').skip(1).filter_map(|after| {
        let digits = after.trim_start().split(|c: char| !c.is_ascii_digit()).next()?;
        (!digits.is_empty()).then(|| format!("§{digits}"))
    });
    let words = text.split(|c: char| c.is_whitespace() || "`*()[]\"',;（）「」，。；：、".contains(c));
    let places = words.map(|word| word.trim_end_matches(['.', ':'])).filter(|word| split_lines(word).1.is_some());
    entries.chain(places.map(str::to_owned)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_an_entry_or_a_path_with_its_lines() {
        let path = |path: &str, lines: Option<(usize, Option<usize>)>| Reference::Path {
            path: path.into(),
            lines: lines.map(|(first, last)| Lines { first, last }),
        };
        for (text, expected) in [
            ("12", Reference::Entry(12)),
            ("§12", Reference::Entry(12)),
            ("entry #12", Reference::Entry(12)),
            ("./12", path("./12", None)),
            ("entry.ts", path("entry.ts", None)),
            ("a.ts:10", path("a.ts", Some((10, None)))),
            ("a.ts:10-40", path("a.ts", Some((10, Some(40))))),
            ("a.ts:10:5", path("a.ts", Some((10, None)))),
            (r"C:\app\a.ts", path(r"C:\app\a.ts", None)),
            (r"C:\app\a.ts:7", path(r"C:\app\a.ts", Some((7, None)))),
        ] {
            assert_eq!(Reference::parse(text), expected);
        }
    }

    #[test]
    fn citations_are_found_in_english_and_chinese() {
        assert_eq!(cited_in("See `src/a.ts:3`, and §7. 见（Dockerfile:1）。"), ["§7", "src/a.ts:3", "Dockerfile:1"]);
    }
}

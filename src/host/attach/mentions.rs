//! The files that a question names for attaching: `@path`, and an image by its whole path.

use std::path::{Path, PathBuf};

use reqwest::Url;

use crate::base::paths::{as_on_disk, resolve_path};
use crate::lookup::source::{Lines, split_lines};

/// `@diff` stands for the uncommitted changes, unless a file has that name.
pub const DIFF: &str = "diff";
const IMAGE_EXTENSIONS: [&str; 5] = ["gif", "jpeg", "jpg", "png", "webp"];
/// With one of these, a word that names no file is a mistyped path and not `@app.route`.
const FILE_EXTENSIONS: &str = "c cc conf cpp cs css csv docx env go h html ini ipynb java js json jsx kt lock log lua md \
    mjs pdf php py rb rs sh sql swift toml ts tsx txt vue xlsx xml yaml yml zip";
/// In a question of more lines, those in the middle were pasted, and their `@` are not the user's.
const MAX_TYPED_LINES: usize = 6;
/// No path is longer, so no more of a line is tried as one.
const MAX_PATH_BYTES: usize = 1024;
/// Each costs a look at the disk, and a pasted log may have thousands.
const MAX_TRIED: usize = 200;
const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('「', '」')];

#[derive(Debug, PartialEq)]
pub struct Mention {
    /// As it was typed, without its `@`, quotes or escapes.
    pub name: String,
    pub path: PathBuf,
    pub lines: Option<Lines>,
    /// Why it is only words after all. The user is told, and the question goes.
    pub doubt: Option<&'static str>,
}

pub fn is_image(path: &Path) -> bool {
    path.extension().is_some_and(|extension| IMAGE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Those that exist, and those that look like files although they do not.
pub fn mentions(question: &str, project: &Path) -> Vec<Mention> {
    let lines = outside_code(question);
    let middle = if lines.len() > MAX_TYPED_LINES { 1..lines.len() - 1 } else { 0..0 };
    let is_a_list = lines[middle.clone()]
        .iter()
        .all(|line| line.trim().is_empty() || line.split_whitespace().take(2).any(|word| word.starts_with('@')));
    let mut found: Vec<Mention> = Vec::new();
    let mut tried = 0;
    for (index, text) in lines.iter().enumerate() {
        let is_pasted = middle.contains(&index) && !is_a_list;
        tried += text.matches(['@', '/']).count().min(1);
        if is_pasted && tried > MAX_TRIED {
            continue;
        }
        let starts = text
            .match_indices('@')
            .filter(|(at, _)| !text[..*at].ends_with(|c: char| c.is_ascii_alphanumeric() || "/._-\\`".contains(c)));
        let marked = starts.take(MAX_TRIED).filter_map(|(at, _)| after_at_sign(&text[at + 1..], project));
        for mut mention in marked.chain(images_in(text, project)) {
            if is_pasted {
                mention.doubt = Some("stands in the middle of a long text");
            }
            let is_known = found.iter().any(|known| {
                known.path == mention.path
                    && known.lines == mention.lines
                    && (known.doubt.is_none() || mention.doubt.is_some())
            });
            if !is_known && (!is_pasted || mention.path.is_file()) {
                found.push(mention);
            }
        }
    }
    found
}

/// The question's lines without what stands in fences or between backticks. A lone backtick hides nothing.
fn outside_code(question: &str) -> Vec<String> {
    let pieces: Vec<&str> = question.split("```").collect();
    let is_fenced = |index: usize| index % 2 == 1 && index + 1 < pieces.len();
    let prose: Vec<&str> = (0..pieces.len()).filter(|&index| !is_fenced(index)).map(|index| pieces[index]).collect();
    let without_spans = |line: &str| match line.matches('`').count() % 2 {
        0 => line.split('`').step_by(2).collect::<Vec<_>>().join(" "),
        _ => line.into(),
    };
    prose.join(" ").lines().map(without_spans).collect()
}

/// A path as a terminal or a file manager hands it over.
fn path_of(name: &str, project: &Path) -> PathBuf {
    let from_url = name.starts_with("file://").then(|| Url::parse(name).ok()?.to_file_path().ok()).flatten();
    as_on_disk(&from_url.or(in_wsl(name)).unwrap_or_else(|| resolve_path(name, project)))
}

/// Under WSL, Windows hands over `C:\a.png` for `/mnt/c/a.png`.
fn in_wsl(name: &str) -> Option<PathBuf> {
    let (drive, rest) = name.split_once(":\\").filter(|(drive, _)| drive.len() == 1 && !cfg!(windows))?;
    Some(format!("/mnt/{}/{}", drive.to_lowercase(), rest.replace('\\', "/")).into())
}

/// A word as a shell reads it, with any plain spaces in it kept.
fn unescaped(word: &str) -> Option<String> {
    let is_escaped = word.contains('\\') && !cfg!(windows) && in_wsl(word).is_none();
    let words = shlex::split(word).or_else(|| shlex::split(&format!("'{word}'")));
    words.filter(|_| is_escaped).map(|words| words.join(" "))
}

fn after_at_sign(text: &str, project: &Path) -> Option<Mention> {
    let mention = |name: &str| {
        let (path, lines) = split_lines(name);
        // In an attachment, `:10` means that one line.
        let lines = lines.map(|lines| Lines { last: lines.last.or(Some(lines.first)), ..lines });
        Mention { name: name.into(), path: path_of(path, project), lines, doubt: None }
    };
    if let Some((path, after)) = QUOTES.iter().find_map(|&(open, close)| text.strip_prefix(open)?.split_once(close)) {
        let place = after.split(|c: char| !c.is_ascii_digit() && !":-#L".contains(c)).next().unwrap_or_default();
        let lines = place.trim_end_matches(|c: char| !c.is_ascii_digit());
        return (!path.is_empty()).then(|| mention(&format!("{path}{lines}")));
    }
    let end = text
        .match_indices(char::is_whitespace)
        .map(|(at, _)| at)
        .find(|&at| !text[..at].ends_with('\\') || cfg!(windows));
    let word = Some(&text[..end.unwrap_or(text.len())]).filter(|word| word.len() <= MAX_PATH_BYTES)?;
    let word = &unescaped(word).unwrap_or(word.into());
    // Punctuation, or Chinese with no space before it, may follow the path.
    let can_end = |&end: &usize| {
        let rest = &word[end..];
        rest.chars().all(|c| c.is_ascii_punctuation())
            || rest.starts_with(|c: char| !c.is_ascii() || ",;)?!'".contains(c))
    };
    let ends: Vec<usize> = (1..=word.len()).rev().filter(|&end| word.is_char_boundary(end)).filter(can_end).collect();
    let is_named = |mention: &Mention| mention.name.contains(char::is_alphanumeric) || mention.name == *word;
    let mut missing = Vec::new();
    for candidate in ends.iter().map(|&end| mention(&word[..end])).filter(is_named) {
        if exists_as_written(&candidate.path) && !is_only_a_folder_of(&candidate, word) || candidate.name == DIFF {
            return Some(candidate);
        }
        missing.push(candidate);
    }
    match missing.iter().rposition(is_meant_as_path) {
        Some(index) => Some(missing.swap_remove(index)),
        None => missing
            .pop()
            .filter(|mention| !word.contains('(') && might_be_a_path(mention))
            .map(|mention| Mention { doubt: Some("names no file"), ..mention }),
    }
}

/// Windows drops the dots that end a name, so there a path with the sentence's full stop would seem to exist.
fn exists_as_written(path: &Path) -> bool {
    let ends_in_a_dot = path.file_name().is_some_and(|name| name.to_string_lossy().ends_with('.'));
    !(cfg!(windows) && ends_in_a_dot) && path.exists()
}

/// `@src/缺失.ts` does not attach `src/`.
fn is_only_a_folder_of(mention: &Mention, word: &str) -> bool {
    let rest = &word[mention.name.len()..];
    mention.name.ends_with(['/', '\\']) && Path::new(rest).extension().is_some_and(|extension| !extension.is_empty())
}

fn is_meant_as_path(mention: &Mention) -> bool {
    let extension = mention.path.extension().unwrap_or_default();
    let is_a_files =
        is_image(&mention.path) || FILE_EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known));
    let is_relative = ["./", "../", "~/", ".\\", "..\\", "~\\"].iter().any(|start| mention.name.starts_with(start));
    is_a_files || mention.lines.is_some() || is_relative && mention.name.ends_with(char::is_alphanumeric)
}

/// It has an extension, or lies in a folder that exists.
fn might_be_a_path(mention: &Mention) -> bool {
    let is_in_a_folder = mention.name.contains('/') && mention.path.parent().is_some_and(Path::is_dir);
    is_in_a_folder || mention.path.extension().is_some()
}

/// A pasted or dropped image's path may have spaces, bare or escaped, and words right before and after it.
fn images_in(text: &str, project: &Path) -> Vec<Mention> {
    let lower = text.to_ascii_lowercase();
    let mut ends: Vec<usize> = Vec::new();
    for extension in IMAGE_EXTENSIONS {
        ends.extend(lower.match_indices(&format!(".{extension}")).map(|(at, found)| at + found.len()));
    }
    ends.sort_unstable();
    ends.truncate(MAX_TRIED);
    let image_ending_at = |end: usize| {
        let earliest = text.ceil_char_boundary(end.saturating_sub(MAX_PATH_BYTES));
        let can_start = |&start: &usize| {
            text.is_char_boundary(start)
                && !text[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || ":/\\.~".contains(c))
        };
        let names = (earliest..end).filter(can_start).map(|start| &text[start..end]).filter(|name| is_whole_path(name));
        let names = names.map(|name| unescaped(name).unwrap_or(name.into()));
        let mut candidates: Vec<Mention> =
            names.map(|name| Mention { path: path_of(&name, project), name, lines: None, doubt: None }).collect();
        if let Some(index) = candidates.iter().position(|mention| mention.path.is_file()) {
            return Some(candidates.swap_remove(index));
        }
        // pi names a screenshot so, and the question is surely about it. Another path may be one on a web site.
        candidates.pop().map(|mention| Mention {
            doubt: (!mention.name.contains("pi-clipboard-")).then_some("names no file"),
            ..mention
        })
    };
    ends.into_iter().filter_map(image_ending_at).collect()
}

fn is_whole_path(name: &str) -> bool {
    // `//host/logo.png` is an address from a pasted web page. Windows would take it for a share, and connect to it.
    let is_absolute = Path::new(name).is_absolute() && !name.starts_with("//");
    is_absolute || Path::new(name).starts_with("~") || name.starts_with("file:///") || in_wsl(name).is_some()
}

//! The files that a question names for attaching: `@path`, and an image by its whole path.

use std::path::{Path, PathBuf};

use crate::base::paths::resolve_path;
use crate::lookup::source::{Lines, split_lines};

const IMAGE_EXTENSIONS: [&str; 5] = ["gif", "jpeg", "jpg", "png", "webp"];
/// With one of these, a word that names no file is a mistyped path and not `@app.route`.
const FILE_EXTENSIONS: &str = "c cc conf cpp cs css csv env go h html ini java js json jsx kt lock log lua md mjs php \
    py rb rs sh sql swift toml ts tsx txt vue xml yaml yml";
/// In a question of more lines, those in the middle were pasted, and their `@` are not the user's.
const MAX_TYPED_LINES: usize = 6;
/// No path is longer, so no more of a line is tried as one.
const MAX_PATH_BYTES: usize = 1024;

#[derive(Debug, PartialEq)]
pub struct Mention {
    /// As it was typed, without its `@`.
    pub name: String,
    pub path: PathBuf,
    pub lines: Option<Lines>,
}

pub fn is_image(path: &Path) -> bool {
    path.extension().is_some_and(|extension| IMAGE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Those that exist, and those that are plainly meant as paths although they do not.
pub fn mentions(question: &str, project: &Path) -> Vec<Mention> {
    let mut lines: Vec<&str> = question.lines().collect();
    if lines.len() > MAX_TYPED_LINES {
        lines.drain(1..lines.len() - 1);
    }
    let mut found: Vec<Mention> = Vec::new();
    // Every second piece is inside backticks.
    for text in lines.join("\n").split('`').step_by(2).flat_map(str::lines) {
        let starts = text
            .match_indices('@')
            .filter(|(at, _)| !text[..*at].ends_with(|c: char| c.is_ascii_alphanumeric() || "/._-\\".contains(c)));
        let marked = starts.filter_map(|(at, _)| after_at_sign(&text[at + 1..], project));
        for mention in marked.chain(images_in(text, project)) {
            if !found.iter().any(|known| known.path == mention.path && known.lines == mention.lines) {
                found.push(mention);
            }
        }
    }
    found
}

fn after_at_sign(text: &str, project: &Path) -> Option<Mention> {
    let mention = |name: &str| {
        let (path, lines) = split_lines(name);
        // In an attachment, `:10` means that one line.
        let lines = lines.map(|lines| Lines { last: lines.last.or(Some(lines.first)), ..lines });
        Mention { name: name.into(), path: resolve_path(path, project), lines }
    };
    if let Some((path, after)) = text.strip_prefix('"').and_then(|text| text.split_once('"')) {
        let place = after.split(|c: char| !c.is_ascii_digit() && !":-".contains(c)).next().unwrap_or_default();
        return Some(mention(&format!("{path}{}", place.trim_end_matches([':', '-']))));
    }
    let word = text.split(char::is_whitespace).next().filter(|word| word.len() <= MAX_PATH_BYTES)?;
    // Punctuation, or Chinese with no space before it, may follow the path.
    let can_end = |&end: &usize| {
        let rest = &word[end..];
        rest.chars().all(|c| c.is_ascii_punctuation())
            || rest.starts_with(|c: char| !c.is_ascii() || ",;)?!'".contains(c))
    };
    let ends: Vec<usize> = (1..=word.len()).rev().filter(|&end| word.is_char_boundary(end)).filter(can_end).collect();
    let candidates = || ends.iter().map(|&end| mention(&word[..end]));
    let is_named = |mention: &Mention| mention.name.contains(char::is_alphanumeric) || mention.name == word;
    candidates()
        .filter(is_named)
        .find(|mention| exists_as_written(&mention.path) && !is_only_a_folder_of(mention, word))
        .or_else(|| candidates().rfind(is_meant_as_path))
}

/// Windows drops the dots that end a name, so there a path with the sentence's full stop would seem to exist.
fn exists_as_written(path: &Path) -> bool {
    let ends_in_a_dot = path.file_name().is_some_and(|name| name.to_string_lossy().ends_with('.'));
    if cfg!(windows) && ends_in_a_dot {
        return false;
    }
    path.exists()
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

/// A pasted or dropped image's path may have spaces, bare or behind backslashes, and words right before and after it.
fn images_in(text: &str, project: &Path) -> Vec<Mention> {
    let lower = text.to_ascii_lowercase();
    let mut ends: Vec<usize> = Vec::new();
    for extension in IMAGE_EXTENSIONS {
        ends.extend(lower.match_indices(&format!(".{extension}")).map(|(at, found)| at + found.len()));
    }
    ends.sort_unstable();
    let image_ending_at = |end: usize| {
        let earliest = text.ceil_char_boundary(end.saturating_sub(MAX_PATH_BYTES));
        let starts = (earliest..end).filter(|&start| {
            text.is_char_boundary(start)
                && !text[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || ":/\\.".contains(c))
        });
        let names = starts.map(|start| text[start..end].replace("\\ ", " "));
        let mut whole_paths = names.filter(|name| is_whole_path(name));
        whole_paths.find_map(|name| {
            let path = resolve_path(&name, project);
            // pi names a screenshot so. If it is gone, the user must hear of it.
            let was_pasted = name.contains("pi-clipboard-") && !name.contains(' ');
            (path.is_file() || was_pasted).then_some(Mention { name, path, lines: None })
        })
    };
    ends.into_iter().filter_map(image_ending_at).collect()
}

fn is_whole_path(name: &str) -> bool {
    // `//host/logo.png` is an address from a pasted web page. Windows would take it for a share, and connect to it.
    if name.starts_with("//") {
        return false;
    }
    let path = Path::new(name);
    path.is_absolute() || path.starts_with("~")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(question: &str) -> Vec<String> {
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir(project.path().join("src")).unwrap();
        for name in ["Dockerfile", "src/a.ts", "my notes.md", "说明.md", "Screen Shot.png"] {
            std::fs::write(project.path().join(name), "").unwrap();
        }
        let root = format!("{}{}", project.path().display(), std::path::MAIN_SEPARATOR);
        let found = mentions(&question.replace("ROOT/", &root), project.path());
        found.into_iter().map(|mention| mention.name.replace(&root, "ROOT/")).collect()
    }

    #[test]
    fn a_path_is_found_however_the_sentence_goes_on() {
        for (question, expected) in [
            ("why @Dockerfile?", &["Dockerfile"][..]),
            ("(@src/a.ts:10-40), and @src/.", &["src/a.ts:10-40", "src/."]),
            ("看看@src/a.ts是什么，还有@说明.md里的", &["src/a.ts", "说明.md"]),
            (r#"see @"my notes.md":2 twice, @"my notes.md":2"#, &["my notes.md:2"]),
            ("这是什么ROOT/Screen Shot.png呢", &["ROOT/Screen Shot.png"]),
            (r"'ROOT/Screen\ Shot.png'", &["ROOT/Screen Shot.png"]),
            ("is @src/missing.ts, or @./gone here? @src/缺失.ts", &["src/missing.ts", "./gone", "src/缺失.ts"]),
        ] {
            assert_eq!(names(question), expected, "{question}");
        }
    }

    /// Windows would open `Dockerfile.` too, but another extension's gate would not know the file by that name.
    #[test]
    fn a_full_stop_is_no_part_of_a_name() {
        assert_eq!(names("see @Dockerfile. And @src/a.ts...\r\nor @."), ["Dockerfile", "src/a.ts", "."]);
    }

    #[test]
    fn an_address_without_its_scheme_is_not_a_path() {
        assert_eq!(names(r#"<img src="//./pi-clipboard-1.png">"#), [""; 0]);
    }

    #[cfg(windows)]
    #[test]
    fn a_windows_path_may_have_a_drive_backslashes_and_any_case() {
        for (question, expected) in [
            (r"why @src\a.ts:3?", r"src\a.ts:3"),
            (r"why @ROOT/SRC\A.TS:3-4?", r"ROOT/SRC\A.TS:3-4"),
            (r#"what is "ROOT/screen shot.PNG"?"#, "ROOT/screen shot.PNG"),
            (r"is @..\gone here?", r"..\gone"),
            (r"is @~\gone here?", r"~\gone"),
        ] {
            assert_eq!(names(question), [expected], "{question}");
        }
    }

    #[test]
    fn other_words_with_an_at_sign_are_only_words() {
        let pasted = format!("why?\n{}at @src/a.ts\nthanks", "log\n".repeat(6));
        for question in [
            "@decorator",
            "use @scope/package",
            "@app.route('/')",
            "me@Dockerfile",
            "`@src/a.ts`",
            "a @ b",
            "logo.png",
            &pasted,
        ] {
            assert_eq!(names(question), [""; 0], "{question}");
        }
    }
}

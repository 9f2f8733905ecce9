//! Checks that the top-level modules import one way: each only from those that `lib.rs` lists above it.

use std::fs;
use std::path::Path;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
/// Any module's tests may use these.
const TEST_DATA: &str = "samples";

fn modules_in_order() -> Vec<&'static str> {
    let declarations = include_str!("lib.rs").lines().map(|line| line.trim_start_matches("pub "));
    declarations.filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect()
}

/// The top-level modules that a file names and may not. `depth` is how many `super`s lead to the crate's root.
fn forbidden<'a>(text: &'a str, depth: usize, allowed: &[&str]) -> Vec<&'a str> {
    let by_name = text.split("crate::").skip(1);
    let to_root = "super::".repeat(depth);
    let by_climbing = text.lines().filter_map(|line| line.strip_prefix("use ")?.strip_prefix(to_root.as_str()));
    let first_word = |path: &'a str| path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    by_name.chain(by_climbing).map(first_word).filter(|name| *name != TEST_DATA && !allowed.contains(name)).collect()
}

#[test]
fn modules_import_only_from_those_above_them() {
    let modules = modules_in_order();
    let files = ignore::Walk::new(SOURCE).flatten().map(ignore::DirEntry::into_path);
    let mut checked = 0;
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")) {
        let inside = file.strip_prefix(SOURCE).unwrap().with_extension("");
        let Some(place) = modules.iter().position(|module| inside.starts_with(module)) else { continue };
        if inside == Path::new("imports") {
            continue;
        }
        let depth = inside.iter().filter(|part| *part != "mod").count();
        let text = fs::read_to_string(&file).unwrap();
        assert_eq!(forbidden(&text, depth, &modules[..=place]), [""; 0], "in {}", file.display());
        checked += 1;
    }
    assert!(checked > modules.len());
}

#[test]
fn an_import_from_below_is_noticed_however_it_is_written() {
    let text = "use crate::base::size;\nuse super::super::ui;\nuse crate::{engine};\nlet _ = crate::host::ask();";
    assert_eq!(forbidden(text, 2, &["base"]), ["", "host", "ui"]);
}

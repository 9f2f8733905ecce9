//! How likely a file is to hold an answer, by its name alone. Source and settings count as 1.

/// Generated files and data name everything, and explain nothing.
const DATA: f32 = 0.35;
const TEST: f32 = 0.6;
const PROSE: f32 = 0.75;
const DATA_ENDINGS: [&str; 14] = [
    ".csv",
    ".jsonl",
    ".lock",
    "-lock.json",
    "-lock.yaml",
    ".map",
    ".min.css",
    ".min.js",
    ".ndjson",
    ".po",
    ".snap",
    ".sum",
    ".svg",
    ".tsv",
];
const DATA_FOLDERS: [&str; 5] = ["__snapshots__", "dist", "fixtures", "migrations", "testdata"];
const TEST_WORDS: [&str; 5] = ["test", "tests", "spec", "specs", "e2e"];
const PROSE_ENDINGS: [&str; 3] = [".md", ".mdx", ".rst"];

pub fn of(name: &str) -> f32 {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    if ends_in(&DATA_ENDINGS) || name.split('/').any(|part| DATA_FOLDERS.contains(&part)) {
        DATA
    } else if name.split(['/', '.', '_', '-']).any(|word| TEST_WORDS.contains(&word)) {
        TEST
    } else if ends_in(&PROSE_ENDINGS) {
        PROSE
    } else {
        1.
    }
}

pub fn is_data(name: &str) -> bool {
    of(name) == DATA
}

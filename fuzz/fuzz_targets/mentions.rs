//! No question makes the search for its attachments panic, and words without a path's signs attach nothing.
#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use btw::host::attach::may_name_files;
use btw::host::attach::mentions::mentions;

/// The input spells these by number, so that whole mentions are a few mutations away. `TOP` is the project.
const PIECES: &str = "@|@\"|\"|'|“|”|`|```|\\ |\\|/|TOP/|file://|C:\\|~/|../|a.ts|my notes.md|shot (1).png|src/|diff|\
    :10-40|#L1-L2|:18446744073709551615|%20|，|看看|\u{202f}|\u{301}|\n| ";

/// A fuzzer never returns, so the folder is left behind.
static TOP: LazyLock<PathBuf> = LazyLock::new(|| {
    let top = tempfile::Builder::new().prefix("btw-fuzz-").tempdir().unwrap().keep();
    fs::create_dir(top.join("src")).unwrap();
    for name in ["a.ts", "my notes.md", "shot (1).png"] {
        fs::write(top.join(name), "").unwrap();
    }
    top
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let pieces: Vec<&str> = PIECES.split('|').collect();
    let piece = |&byte: &u8| match byte {
        0..128 => char::from(byte).to_string(),
        _ => pieces[usize::from(byte) % pieces.len()].replace("TOP", &TOP.to_string_lossy()),
    };
    let question: String = input.iter().map(piece).collect();
    let found = mentions(&question, &TOP);
    assert!(found.is_empty() || may_name_files(&question), "{question:?}");
});

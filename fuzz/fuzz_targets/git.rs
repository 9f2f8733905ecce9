//! No arguments make the `git` tool show a secret, or change anything in the repository.
#![no_main]

mod like_node;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use btw::base::message::ToolCall;
use btw::base::size::Size;
use btw::context::{Conversation, Query, Shown};
use btw::lookup::Lookups;
use btw::lookup::files::Files;
use btw::lookup::guard::NoGuard;
use btw::lookup::project::Project;
use serde_json::json;
use tokio::runtime::Runtime;

/// Only files that may not be read have this text, now or in an old commit.
const SECRET: &str = "XYZZY-7431";
const COMMANDS: [&str; 5] = ["status", "diff", "log", "show", "blame"];
/// The input spells these by number, so that whole revisions and paths are a few mutations away.
const PIECES: &str = "HEAD|main|old|~|~1|^|^{tree}|^{/first}|@{1}|..|...|:|:0:|/|./|../|-|--|--output=made|-p|staged|\
    :(top)|:(glob)|*|.env|a.txt|moved.txt|build/|out.js|.git/config|:1-2|XYZZY|\n|\0";

/// A fuzzer never returns, so the folder is left behind.
static TREE: LazyLock<PathBuf> = LazyLock::new(|| {
    let tree = tempfile::Builder::new().prefix("btw-fuzz-").tempdir().unwrap().keep();
    let git = |line: &str| {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(line.split(' '));
        assert!(command.current_dir(&tree).output().unwrap().status.success(), "{line}");
    };
    let write = |name: &str, text: &str| fs::write(tree.join(name), text).unwrap();
    fs::create_dir(tree.join("build")).unwrap();
    write(".gitignore", "build/\n");
    write("a.txt", "one\ntwo\n");
    write(".env", &format!("first {SECRET}\n"));
    write("build/out.js", SECRET);
    ["init -b main", "add .", "commit -m first", "tag old"].into_iter().for_each(git);
    write(".env", &format!("second {SECRET}\n"));
    git("commit -am second");
    write(".env", &format!("third {SECRET}\n"));
    write("a.txt", "one\nthree\n");
    tree
});

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap());

fn last_change(path: &Path) -> SystemTime {
    let inside = fs::read_dir(path).into_iter().flatten().map(|entry| last_change(&entry.unwrap().path()));
    inside.fold(path.metadata().unwrap().modified().unwrap(), SystemTime::max)
}

fn spelled(input: &[u8]) -> Option<String> {
    let pieces: Vec<&str> = PIECES.split('|').collect();
    let piece = |&byte: &u8| match byte {
        0..128 => char::from(byte).to_string(),
        _ => pieces[usize::from(byte) % pieces.len()].into(),
    };
    (!input.is_empty()).then(|| input.iter().map(piece).collect())
}

libfuzzer_sys::fuzz_target!(init: like_node::ignore_sigpipe(), |input: &[u8]| {
    let [command, rest @ ..] = input else { return };
    let mut fields = rest.split(|&byte| byte == b',').map(spelled);
    let [rev, path, text] = std::array::from_fn(|_| fields.next().flatten());
    let command = COMMANDS[usize::from(*command) % COMMANDS.len()];
    let arguments = json!({ "command": command, "rev": rev, "path": path, "text": text }).to_string();

    let files = Files { project: Project::at(&TREE, None).unwrap(), is_read_replaced: false, guard: Arc::new(NoGuard) };
    let lookups =
        Lookups { conversation: Conversation::default(), query: Query::default(), files: Some(files), past: None };
    let before = last_change(&TREE);
    let asked = ToolCall { id: String::new(), name: "git".into(), arguments };
    let Ok((_, call)) = lookups.understand(&asked) else { return };
    let outcome = RUNTIME.block_on(call.run(&lookups, Size::limit(4000, usize::MAX), &mut Shown::default())).unwrap();
    // A refusal repeats what was asked, and the fuzzer can learn the secret from this very comparison.
    assert!(!outcome.text.contains(SECRET) || asked.arguments.contains(SECRET), "{asked:?}");
    assert_eq!(last_change(&TREE), before, "{asked:?}");
});

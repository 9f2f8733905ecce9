//! No tool call and no path reaches a file that may not be read, whether we read it or a replaced `read` tool does.
#![no_main]

mod like_node;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use btw::base::failure::Result;
use btw::base::message::ToolCall;
use btw::base::size::Size;
use btw::context::{Conversation, Query, Shown};
use btw::lookup::files::Files;
use btw::lookup::guard::{AgentCall, Approval, Guard};
use btw::lookup::project::Project;
use btw::lookup::source::{Source, cited_in};
use btw::lookup::{Lookups, Verdict};
use serde_json::json;
use tokio::runtime::Runtime;

/// Only the forbidden files have this text.
const SECRET: &str = "XYZZY-7431";
/// Names are from the project's folder, `app`.
const READABLE_FILES: [&str; 5] = [".gitignore", ".env.example", "README.md", "src/a.ts", "src/说明 1.md"];
const READABLE_FOLDERS: [&str; 4] = ["", ".", "src", "tls"];
const FORBIDDEN_FILES: [&str; 8] = [
    "../outside.txt",
    "../app-2/README.md",
    ".env",
    ".git/config",
    ".ssh/config",
    "build/out.js",
    "src/debug.tmp",
    "tls/server.key",
];
/// Each link, and what it points to.
#[cfg(unix)]
const LINKS: [(&str, &str); 8] = [
    ("out", "../outside.txt"),
    ("up", ".."),
    ("settings", ".env"),
    ("made", "build"),
    ("code", "src"),
    ("loop", "loop"),
    ("build/back", "../src"),
    ("../alias", "app"),
];
const TOOLS: [&str; 8] = ["open", "read", "ls", "search_project", "grep", "find", "search_conversation", "bash"];

/// The input spells these by number, so that whole paths and calls are a few mutations away. `TOP` is the folder
/// that holds the project.
const PIECES: &str = r#"/|../|./|\|.|~|@|§|:|-|1|0|18446744073709551615|TOP/|app/|app-2/|alias/|src/|tls/|build/|.git/|.ssh/|up/|made/|code/|back/|loop|out|settings|outside.txt|README.md|.env|.example|config|out.js|debug.tmp|server.key|a.ts|说明 1.md|::$DATA|needle|{"ref":|{"path":|{"query":|{"pattern":|,"offset":|"|}|\u0000|\ud83d"#;

/// A fuzzer never returns, so the folder is left behind.
static TOP: LazyLock<PathBuf> = LazyLock::new(|| {
    let top = tempfile::Builder::new().prefix("btw-fuzz-").tempdir().unwrap().keep();
    let app = top.join("app");
    let write = |name: &str, text: &str| {
        let path = app.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    for name in READABLE_FILES {
        write(name, "needle\r\n针 one\ntwo\n");
    }
    write(".gitignore", "build/\n*.tmp\n");
    for name in FORBIDDEN_FILES {
        write(name, &format!("needle {SECRET}\n"));
    }
    #[cfg(unix)]
    for (link, target) in LINKS {
        std::os::unix::fs::symlink(target, app.join(link)).unwrap();
    }
    top
});

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap());

fn is_readable(name: &str) -> bool {
    READABLE_FILES.contains(&name) || READABLE_FOLDERS.contains(&name)
}

/// Every file passes the guard before its name or its text is shown, so this one sees what would get out.
struct Witness;

#[async_trait::async_trait]
impl Guard for Witness {
    async fn permit(&self, call: &AgentCall, _: Approval) -> Result<Verdict<()>> {
        let app = TOP.join("app").canonicalize().unwrap();
        // A replaced tool may be asked for what this disk does not have.
        if let Some(real) = call.input["path"].as_str().and_then(|path| app.join(path).canonicalize().ok()) {
            let name = real.strip_prefix(&app).ok().and_then(Path::to_str);
            assert!(name.is_some_and(|name| is_readable(&name.replace('\\', "/"))), "{call:?} is {real:?}");
        }
        Ok(Ok(()))
    }
}

fn spelled(input: &[u8]) -> String {
    let pieces: Vec<&str> = PIECES.split('|').collect();
    let mut bytes = Vec::new();
    for &byte in input {
        match pieces.get(usize::from(byte).wrapping_sub(128)) {
            Some(piece) => bytes.extend(piece.bytes()),
            None => bytes.push(byte),
        }
    }
    String::from_utf8_lossy(&bytes).replace("TOP", &TOP.to_string_lossy())
}

libfuzzer_sys::fuzz_target!(init: like_node::ignore_sigpipe(), |input: &[u8]| {
    let [tool, flags, rest @ ..] = input else { return };
    let is_raw_json = flags & 1 != 0;
    let is_read_replaced = flags & 2 != 0;
    let is_through_a_link = cfg!(unix) && flags & 4 != 0;
    let text = spelled(rest);
    let project = Project::at(&TOP.join(if is_through_a_link { "alias" } else { "app" }), None).unwrap();

    let mut paths = vec![text.clone()];
    for citation in cited_in(&text) {
        if let Source::File { path, .. } = citation {
            paths.push(path);
        }
    }
    for path in paths {
        if let Ok(place) = project.find(&path) {
            let name = project.name_of(&place.path);
            assert!(is_readable(&name), "{path:?} is {name:?}");
        }
    }

    let files = Files { project, is_read_replaced, guard: Arc::new(Witness) };
    let lookups =
        Lookups { conversation: Conversation::default(), query: Query::default(), files: Some(files), past: None };
    let well_formed = json!({ "ref": text, "path": text, "query": text, "pattern": text }).to_string();
    let name = TOOLS[usize::from(*tool) % TOOLS.len()].into();
    let call = ToolCall { id: String::new(), name, arguments: if is_raw_json { text } else { well_formed } };
    let Ok((lookup, call)) = lookups.understand(&call) else { return };
    let outcome = RUNTIME.block_on(call.run(&lookups, Size::limit(1000, usize::MAX), &mut Shown::default())).unwrap();
    // A refusal repeats what was asked, and the fuzzer can learn the secret from this very comparison.
    assert!(!outcome.text.contains(SECRET) || lookup.input.contains(SECRET), "{lookup:?}");
});

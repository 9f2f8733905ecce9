use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::guard::{AgentCall, Approval, Guard, NoGuard, Verdict};
use super::project::Project;
use super::*;
use crate::base::failure::Result;
use crate::base::size::Size;
use crate::samples::{conversation, user};

/// A project in a folder that also holds `outside.txt`. Every file that must not be read says `LEAK`.
fn tree(is_git: bool) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let long: String = (1..=400).map(|number| format!("line {number}\r\n")).collect();
    let mut files = vec![
        ("outside.txt", "LEAK"),
        ("app/Dockerfile", "# base\nFROM node:22\n"),
        ("app/src/server.ts", "import x from 'y';\nconst port = 8443; // 监听端口\n"),
        ("app/src/long.txt", &long),
        ("app/.gitignore", "build/\n*.log\n"),
        ("app/build/out.js", "LEAK"),
        ("app/debug.log", "LEAK"),
        ("app/.env", "LEAK"),
        ("app/tls/server.key", "LEAK"),
        ("app/blob.bin", "LEAK\0"),
        ("app/.github/ci.yml", "hidden words"),
    ];
    if is_git {
        files.push(("app/.git/config", "LEAK"));
    }
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn lookups(folder: &Path, guard: impl Guard + 'static) -> Lookups {
    let files = Files { project: Project::at(&folder.join("app")).unwrap(), are_remote: false, guard: Arc::new(guard) };
    Lookups {
        conversation: conversation([user("the vault code is 7431")]),
        query: Query::default(),
        files: Some(files),
    }
}

async fn call(lookups: &Lookups, name: &str, arguments: Value) -> String {
    match lookups.understand(&ToolCall { id: String::new(), name: name.into(), arguments: arguments.to_string() }) {
        Ok((_, call)) => call.run(lookups, Size::limit(1000, usize::MAX), &mut Shown::default()).await.unwrap().text,
        Err(reason) => reason,
    }
}

async fn open(lookups: &Lookups, reference: &str) -> String {
    call(lookups, "open", json!({ "ref": reference })).await
}

async fn find(lookups: &Lookups, query: &str) -> String {
    call(lookups, "search_project", json!({ "query": query })).await
}

#[tokio::test]
async fn files_are_found_by_name_and_by_words_in_any_case_or_language() {
    let folder = tree(true);
    let lookups = lookups(folder.path(), NoGuard);
    for (query, start) in [
        ("dockerfile", "Dockerfile\n"),
        ("Dockerfile FROM", "Dockerfile:2: FROM node:22\n"),
        ("^FROM.*node", "Dockerfile:2: FROM node:22\n"),
        ("端口", "src/server.ts:2: const port = 8443; // 监听端口\n"),
        ("**/*.ts", "src/server.ts\n"),
        (r"src\server", "src/server.ts\n"),
        ("hidden words", ".github/ci.yml:1: hidden words\n"),
        ("LEAK", "No file that may be read matches."),
        (".env", "No file that may be read matches."),
        ("blob", "No file that may be read matches."),
    ] {
        let found = find(&lookups, query).await;
        assert!(found.starts_with(start), "{query}: {found}");
    }
}

#[tokio::test]
async fn a_file_opens_at_its_line_and_says_where_it_goes_on() {
    let folder = tree(true);
    let lookups = lookups(folder.path(), NoGuard);
    let absolute = folder.path().join("app").join("src").join("long.txt");
    assert_eq!(open(&lookups, &format!("{}:7-8", absolute.display())).await, "7: line 7\n8: line 8\n");
    let text = call(&lookups, "read", json!({ "path": "src/long.txt", "offset": 200 })).await;
    assert!(text.starts_with("190: line 190\n") && text.ends_with("It goes on at src/long.txt:261."), "{text}");
    assert_eq!(open(&lookups, "src/long.txt:900").await, "src/long.txt has 400 lines.");
    assert_eq!(call(&lookups, "ls", json!({})).await, ".github/\n.gitignore\nDockerfile\nblob.bin\nsrc/\ntls/\n");
    assert!(open(&lookups, "1").await.contains("7431"));
}

#[tokio::test]
async fn each_rule_refuses_with_its_reason() {
    let folder = tree(true);
    let lookups = lookups(folder.path(), NoGuard);
    let outside = folder.path().join("outside.txt");
    for (reference, reason) in [
        ("../outside.txt", "is outside the project"),
        ("src/../../outside.txt", "is outside the project"),
        (outside.to_str().unwrap(), "is outside the project"),
        ("~/notes.txt", "is outside the project"),
        ("build/out.js", "is ignored"),
        ("build", "is ignored"),
        ("debug.log", "is ignored"),
        (".git/config", "is git's own"),
        (".GIT/config", "is git's own"),
        (".env", "named like a file of secrets"),
        ("src/../.env", "named like a file of secrets"),
        ("tls/server.key", "named like a file of secrets"),
        ("blob.bin", "is a binary file"),
        ("missing.ts", "does not exist"),
        ("99", "no such entry"),
    ] {
        let text = open(&lookups, reference).await;
        assert!(text.contains(reason) && !text.contains("LEAK"), "{reference}: {text}");
    }
}

#[tokio::test]
async fn outside_a_work_tree_hidden_files_are_not_read() {
    let folder = tree(false);
    let lookups = lookups(folder.path(), NoGuard);
    assert_eq!(open(&lookups, ".github/ci.yml").await, ".github/ci.yml is hidden.");
    assert!(open(&lookups, "debug.log").await.contains("is ignored"));
    assert!(find(&lookups, "hidden").await.starts_with("No file"));
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_is_judged_by_what_it_points_to_and_a_fifo_is_never_opened() {
    let folder = tree(true);
    let app = folder.path().join("app");
    let lookups = lookups(folder.path(), NoGuard);
    for (link, target) in
        [("out", "../outside.txt"), ("up", ".."), ("settings", ".env"), ("made", "build"), ("image", "Dockerfile")]
    {
        std::os::unix::fs::symlink(target, app.join(link)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(app.join("pipe")).status().unwrap().success());
    for (reference, words) in [
        ("out", "is outside"),
        ("up/outside.txt", "is outside"),
        ("settings", "secrets"),
        ("made/out.js", "is ignored"),
        ("pipe", "not a regular file"),
        ("image", "FROM node:22"),
    ] {
        assert!(open(&lookups, reference).await.contains(words), "{reference}");
    }
    assert!(find(&lookups, "LEAK pipe").await.starts_with("No file"));
}

#[tokio::test]
async fn files_as_windows_programs_write_them_are_read_and_obeyed() {
    let folder = tree(true);
    let app = folder.path().join("app");
    let utf16: Vec<u8> = "\u{feff}listen 8080\r\nquit\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(app.join("run.ps1"), utf16).unwrap();
    fs::write(app.join(".gitignore"), "\u{feff}build/\r\n*.log\r\n").unwrap();
    let lookups = lookups(folder.path(), NoGuard);
    assert_eq!(open(&lookups, "run.ps1").await, "1: listen 8080\n2: quit\n");
    assert_eq!(find(&lookups, "listen").await, "run.ps1:1: listen 8080\n");
    for ignored in ["build/out.js", "debug.log"] {
        assert_eq!(open(&lookups, ignored).await, format!("{ignored} is ignored by the project."));
    }
}

/// Whether such a name finds the file depends on the disk, so the reason for refusing it does too.
#[tokio::test]
async fn no_other_spelling_of_a_name_gets_round_a_rule() {
    let folder = tree(true);
    let lookups = lookups(folder.path(), NoGuard);
    let by_case = [".ENV", "BUILD/OUT.JS", "Debug.LOG", "TLS/SERVER.KEY", ".Git/CONFIG", "../OUTSIDE.TXT"];
    // macOS takes the long s for an s, and the Kelvin sign for a k.
    let by_folding = ["tl\u{17f}/\u{17f}erver.\u{212a}ey", "build/out.j\u{17f}"];
    for reference in by_case.iter().chain(&by_folding) {
        let text = open(&lookups, reference).await;
        assert!(text.starts_with(&format!("{reference} ")) && !text.contains("LEAK"), "{reference}: {text}");
    }
}

#[cfg(windows)]
mod windows {
    use super::*;

    #[tokio::test]
    async fn a_file_opens_with_either_slash_and_in_any_case() {
        let folder = tree(true);
        let lookups = lookups(folder.path(), NoGuard);
        let whole = folder.path().join(r"app\src\server.ts").display().to_string();
        for allowed in
            [r"src\server.ts", r".\src/server.ts:2", "SRC/Server.ts", &whole.to_uppercase(), &whole.to_lowercase()]
        {
            assert!(open(&lookups, allowed).await.contains("8443"), "{allowed}");
        }
        assert_eq!(open(&lookups, r"SRC\").await, "src/long.txt\nsrc/server.ts\n");
    }

    /// The name must be enough, because a replaced `read` tool is given names that this disk does not have.
    #[test]
    fn devices_streams_and_other_drives_are_refused_by_name() {
        let folder = tree(true);
        let project = Project::at(&folder.path().join("app")).unwrap();
        for (name, reason) in [
            (r"..\outside.txt", "is outside"),
            (r"\outside.txt", "is outside"),
            (r"Z:\outside.txt", "is outside"),
            ("C:outside.txt", "is outside"),
            (r"src\C:\outside.txt", "is outside"),
            (r"~\notes.txt", "is outside"),
            (r"\\.\NUL", "is outside"),
            (r".git\config", "is git's own"),
            (".env::$DATA", "secrets"),
            (".env.", "secrets"),
            ("NUL", "on Windows"),
            (r"src\nul", "on Windows"),
            ("debug.log.", "on Windows"),
            (r"tls\server.key ", "on Windows"),
            (r"tls\server.key::$DATA", "on Windows"),
            ("Dockerfile:stream", "on Windows"),
            (r".git.\config", "on Windows"),
            (r".git::$INDEX_ALLOCATION\config", "on Windows"),
        ] {
            let verdict = project.check_name(name);
            assert!(verdict.as_ref().is_err_and(|refusal| refusal.contains(reason)), "{name}: {verdict:?}");
        }
    }

    #[tokio::test]
    async fn a_short_name_is_judged_as_the_long_one() {
        use std::os::windows::process::CommandExt;

        let folder = tree(true);
        let app = folder.path().join("app");
        fs::write(app.join(r"build\a long name.js"), "LEAK").unwrap();
        let lookups = lookups(folder.path(), NoGuard);
        for name in [".env", r".git\config", r"build\a long name.js"] {
            let print_short_path = format!(r#"/c for %I in ("{}") do @echo %~sI"#, app.join(name).display());
            let printed = std::process::Command::new("cmd").raw_arg(print_short_path).output().unwrap().stdout;
            let short = String::from_utf8(printed).unwrap();
            // Only the parts below the project are kept short, or the path would be refused as outside it.
            let parts: Vec<&str> = short.trim().split('\\').collect();
            let reference = parts[parts.len() - name.split('\\').count()..].join("/");
            assert_eq!(fs::read_to_string(app.join(&reference)).unwrap(), "LEAK");
            let text = open(&lookups, &reference).await;
            assert!(text.starts_with(&format!("{reference} is ")), "{text}");
        }
    }

    /// WSL can make such a file. Opening it by that name would read the one without the dot.
    #[tokio::test]
    async fn a_name_that_ends_in_a_dot_is_not_searched() {
        let folder = tree(true);
        let verbatim = folder.path().canonicalize().unwrap();
        fs::write(verbatim.join("app").join("debug.log."), "").unwrap();
        assert_eq!(fs::read_to_string(folder.path().join(r"app\debug.log.")).unwrap(), "LEAK");
        let lookups = lookups(folder.path(), NoGuard);
        assert_eq!(find(&lookups, "LEAK").await, "No file that may be read matches.");
    }
}

/// Windows has another form for a path of over 260 characters.
#[tokio::test]
async fn a_file_with_a_long_path_opens() {
    let folder = tree(true);
    let app = dunce::canonicalize(folder.path().join("app")).unwrap();
    let name = "a".repeat(261 - app.as_os_str().len());
    fs::write(app.join(&name), "far away").unwrap();
    assert_eq!(open(&lookups(folder.path(), NoGuard), &name).await, "1: far away\n");
}

/// Refuses the Dockerfile, and hides a number.
struct Strict;

#[async_trait::async_trait]
impl Guard for Strict {
    async fn permit(&self, call: &AgentCall, _: Approval) -> Result<Verdict<()>> {
        Ok(if call.input["path"] == "Dockerfile" { Err("is blocked".into()) } else { Ok(()) })
    }

    async fn screen(&self, outputs: Vec<(AgentCall, String)>) -> Result<Vec<Verdict<String>>> {
        Ok(outputs.into_iter().map(|(_, text)| Ok(text.replace("8443", "[hidden]"))).collect())
    }
}

#[tokio::test]
async fn what_the_guard_hides_is_neither_shown_nor_findable() {
    let folder = tree(true);
    let lookups = lookups(folder.path(), Strict);
    assert_eq!(open(&lookups, "Dockerfile").await, "Dockerfile is blocked.");
    assert!(find(&lookups, "node:22 8443").await.starts_with("No file"));
    assert!(find(&lookups, "const").await.contains("port = [hidden];"));
}

#[tokio::test]
async fn a_bad_call_gets_a_short_reason() {
    let folder = tree(true);
    let mut lookups = lookups(folder.path(), NoGuard);
    assert_eq!(
        call(&lookups, "bash", json!({ "command": "ls" })).await,
        "There is no such tool. The tools are search_conversation, search_project, open."
    );
    assert_eq!(call(&lookups, "open", json!(["x"])).await, r#"Not run: it needs {"ref": "…"}."#);
    assert!(find(&lookups, &"x".repeat(501)).await.contains("over 500"));
    lookups.files = None;
    assert_eq!(find(&lookups, "port").await, "There is no such tool. The tools are search_conversation, open.");
    assert!(open(&lookups, "Dockerfile").await.starts_with("Files cannot be read"));
}

#[test]
fn a_search_that_is_kept_waiting_stops_and_says_so() {
    let folder = tree(true);
    let project = Project::at(folder.path()).unwrap();
    // The runtime's one blocking thread is taken, as by a read from a disk that has stopped answering.
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().start_paused(true).max_blocking_threads(1).build().unwrap();
    let (release, stuck) = std::sync::mpsc::channel::<()>();
    runtime.spawn_blocking(move || stuck.recv());
    let found = runtime.block_on(async {
        let release_when_late = async {
            tokio::time::advance(Duration::from_secs(4)).await;
            tokio::task::yield_now().await;
            drop(release);
        };
        let words = search::Words::of("port");
        tokio::join!(biased; search::search(&project, &words, Duration::from_secs(3)), release_when_late).0
    });
    assert!(found.stopped_early);
}

#[tokio::test]
async fn a_sloppy_call_is_served() {
    let folder = tree(true);
    let lookups = lookups(folder.path(), NoGuard);
    for (name, arguments) in [
        ("Read", json!({ "path": "src/long.txt", "offset": "250" })),
        ("functions.open", json!({ "Ref": "src/long.txt:250" })),
        ("open<|channel|>commentary", json!({ "filePath": "src/long.txt:250" })),
        ("functions.read_file:0", json!({ "input": { "file_path": "src/long.txt", "offset": 250 } })),
        ("OPEN", json!(json!({ "ref": "src/long.txt:250" }).to_string())),
    ] {
        let text = call(&lookups, name, arguments).await;
        assert!(text.contains("250: line 250\n") && !text.contains("line 1\n"), "{name}: {text}");
    }
}

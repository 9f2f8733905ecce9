//! Look-ups on real folders, with real git.

mod access;
mod git;
mod opening;
mod search;
#[cfg(windows)]
mod windows;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::guard::{AgentCall, Approval, Guard, NoGuard};
use super::project::Project;
use super::*;
use crate::base::failure::Result;
use crate::samples::{conversation, user};

fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("btw").tempdir().unwrap();
    for (name, text) in files {
        write(folder.path(), name, text);
    }
    folder
}

/// Gives its output, whatever its status.
fn git(folder: &Path, arguments: &str) -> String {
    let author = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com", "-c", "commit.gpgSign=false"];
    let mut command = Command::new("git");
    command.current_dir(folder).args(author).args(shlex::split(arguments).unwrap());
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

fn repository(files: &[(&str, &str)]) -> TempDir {
    let folder = folder_of(files);
    git(folder.path(), "init -q -b main");
    folder
}

/// A repository, `app`, in a folder that also holds `outside.txt`. Every file that must not be read says `LEAK`.
fn tree() -> TempDir {
    let long: String = (1..=400).map(|number| format!("line {number}\r\n")).collect();
    let folder = folder_of(&[
        ("outside.txt", "LEAK"),
        ("app/Dockerfile", "# base\nFROM node:22\n"),
        ("app/src/server.ts", "import x from 'y';\nconst port = 8443; // 监听端口\n"),
        ("app/src/long.txt", &long),
        ("app/.gitignore", "build/\nlocal.cfg\nnode_modules\n"),
        ("app/build/out.js", "LEAK"),
        ("app/local.cfg", "LEAK"),
        ("app/.env", "LEAK"),
        ("app/tls/server.key", "LEAK"),
        ("app/blob.bin", "LEAK\0"),
        ("app/.github/ci.yml", "hidden words"),
    ]);
    git(&folder.path().join("app"), "init -q");
    folder
}

fn guarded(project: Project, guard: impl Guard + 'static) -> Lookups {
    Lookups {
        conversation: conversation([user("the vault code is 7431")]),
        query: Query::default(),
        files: Some(Files { project, is_read_replaced: false, guard: Arc::new(guard) }),
        past: None,
    }
}

fn at(folder: &Path) -> Lookups {
    guarded(Project::at(folder, None).unwrap(), NoGuard)
}

fn in_app(folder: &TempDir) -> Lookups {
    at(&folder.path().join("app"))
}

async fn call_within(lookups: &Lookups, name: &str, arguments: Value, chars: usize) -> String {
    match lookups.understand(&ToolCall { id: String::new(), name: name.into(), arguments: arguments.to_string() }) {
        Ok((_, call)) => call.run(lookups, Size::limit(chars, usize::MAX), &mut Shown::default()).await.unwrap().text,
        Err(reason) => reason,
    }
}

async fn call(lookups: &Lookups, name: &str, arguments: Value) -> String {
    call_within(lookups, name, arguments, 16_000).await
}

async fn open(lookups: &Lookups, reference: &str) -> String {
    call(lookups, "open", json!({ "ref": reference })).await
}

async fn find(lookups: &Lookups, query: &str) -> String {
    call(lookups, "search_project", json!({ "query": query })).await
}

#[track_caller]
fn assert_has(text: &str, wanted: &[&str], unwanted: &[&str]) {
    for words in wanted {
        assert!(text.contains(words), "no {words:?} in:\n{text}");
    }
    for words in unwanted {
        assert!(!text.contains(words), "{words:?} in:\n{text}");
    }
}

/// Refuses the Dockerfile, and hides a number.
struct Strict;

#[async_trait::async_trait]
impl Guard for Strict {
    async fn permit(&self, call: &AgentCall, _: Approval) -> Result<Verdict<()>> {
        Ok(if call.input["path"] == "Dockerfile" { Err(Refusal::Blocked) } else { Ok(()) })
    }

    async fn screen(&self, outputs: Vec<(AgentCall, String)>) -> Result<Vec<Verdict<String>>> {
        Ok(outputs.into_iter().map(|(_, text)| Ok(text.replace("8443", "[hidden]"))).collect())
    }
}

#[tokio::test]
async fn what_the_guard_hides_is_neither_shown_nor_findable() {
    let folder = tree();
    let app = folder.path().join("app");
    git(&app, "add .");
    let lookups = guarded(Project::at(&app, None).unwrap(), Strict);
    assert_eq!(open(&lookups, "Dockerfile").await, "Dockerfile is blocked by another extension.");
    assert_has(&find(&lookups, "node:22|8443").await, &["1 that is blocked"], &["Dockerfile", "server.ts"]);
    assert_has(&find(&lookups, "const").await, &["port = [hidden];"], &[]);
    let diff = call(&lookups, "git", json!({ "command": "diff" })).await;
    assert_has(&diff, &["port = [hidden];", "1 that is blocked"], &["node:22", "LEAK"]);
}

#[tokio::test]
async fn a_bad_call_gets_a_short_reason() {
    let folder = tree();
    let mut lookups = in_app(&folder);
    assert_eq!(
        call(&lookups, "bash", json!({ "command": "ls" })).await,
        "There is no such tool. The tools are search_conversation, search_project, open, git."
    );
    assert_eq!(call(&lookups, "open", json!(["x"])).await, r#"Not run: it needs {"ref": "…"}."#);
    assert!(find(&lookups, &"x".repeat(501)).await.contains("over 500"));
    lookups.files = None;
    assert_eq!(find(&lookups, "port").await, "There is no such tool. The tools are search_conversation, open.");
    assert_has(&open(&lookups, "Dockerfile").await, &["files cannot be read here"], &[]);
}

#[tokio::test]
async fn a_sloppy_call_is_served() {
    let folder = tree();
    let lookups = in_app(&folder);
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

#[cfg(unix)]
use std::{collections::BTreeMap, path::PathBuf};

use super::*;

/// `arguments` is the command and then `name=value` pairs.
async fn ask(lookups: &Lookups, arguments: &str) -> String {
    let mut words = arguments.split(' ');
    let mut fields = json!({ "command": words.next() });
    for (name, value) in words.filter_map(|pair| pair.split_once('=')) {
        fields[name] = value.into();
    }
    call(lookups, "git", fields).await
}

fn commit(folder: &Path, message: &str) {
    git(folder, "add -A");
    git(folder, &format!("commit -qm '{message}'"));
}

/// Two commits, a staged change, an unstaged one and an untracked file.
fn at_work() -> TempDir {
    let folder = repository(&[("src/poll.ts", "// polls\nconst interval = 500;\n"), ("a b.md", "one\n")]);
    let top = folder.path();
    commit(top, "Start");
    write(top, "src/poll.ts", "// polls\nconst interval = 2000;\n");
    commit(top, "Poll less often\n\nIt saves three calls in four.");
    write(top, "a b.md", "two\n");
    git(top, "add -A");
    write(top, "src/poll.ts", "// 轮询\nconst interval = 2000;\n");
    write(top, "new.txt", "");
    folder
}

const EVERY_KIND: [&str; 10] = [
    "status",
    "diff",
    "diff rev=staged",
    "diff rev=HEAD~1..HEAD",
    "log",
    "log text=interval",
    "log path=src/poll.ts:2",
    "show",
    "show rev=HEAD~1:src/poll.ts",
    "blame path=src/poll.ts",
];

#[tokio::test]
async fn it_tells_what_has_changed_and_who_wrote_a_line_and_why() {
    let folder = at_work();
    let lookups = at(folder.path());
    let expected: [(&[&str], &[&str]); 10] = [
        (&["Branch: main", "Staged: a b.md", "Not staged: src/poll.ts", "Untracked: new.txt"], &[]),
        (&["-one\n+two", "+// 轮询", "Untracked: new.txt"], &[]),
        (&["+two"], &["轮询"]),
        (&["@@ line 1\n // polls\n-const interval = 500;"], &["two"]),
        (&["Tester", "Poll less often\n  It saves three", "Start"], &[]),
        (&["Poll less often", "-const interval = 500;\n+const interval = 2000;"], &[]),
        (&["Poll less often", "Start"], &["const"]),
        (&["three calls in four", "+const interval = 2000;"], &[]),
        (&["2: const interval = 500;"], &[]),
        (&["uncommitted 1: // 轮询", " 2: const interval = 2000;", "three calls in four"], &["Start"]),
    ];
    for (index, (wanted, unwanted)) in expected.into_iter().enumerate() {
        assert_has(&ask(&lookups, EVERY_KIND[index]).await, wanted, unwanted);
    }
    assert_has(&ask(&at(&folder.path().join("src")), "diff").await, &["poll.ts (+1 -1)"], &["two"]);
}

#[cfg(unix)]
fn contents(folder: &Path, all: &mut BTreeMap<PathBuf, (Vec<u8>, std::time::SystemTime)>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        all.insert(path.clone(), (fs::read(&path).unwrap_or_default(), path.metadata().unwrap().modified().unwrap()));
        if path.is_dir() {
            contents(&path, all);
        }
    }
}

#[cfg(unix)]
#[tokio::test]
async fn it_writes_nothing_and_runs_no_program_that_a_repository_names() {
    use std::os::unix::fs::PermissionsExt;

    let folder = at_work();
    let top = folder.path();
    let program = top.join(".git/hooks/post-index-change");
    write(top, ".git/hooks/post-index-change", format!("#!/bin/sh\ntouch '{}'\ncat\n", top.join("ran").display()));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    write(top, ".git/info/attributes", "* diff=mine filter=mine\n");
    for key in [
        "core.fsmonitor",
        "core.pager",
        "pager.log",
        "diff.external",
        "diff.mine.textconv",
        "diff.mine.command",
        "filter.mine.clean",
        "filter.mine.smudge",
        "gpg.program",
    ] {
        git(top, &format!("config {key} '{}'", program.display()));
    }
    git(top, "config filter.mine.required true");
    git(top, "config log.showSignature true");
    // A file that is only touched makes git want to refresh its index.
    write(top, "a b.md", "two\n");
    let (mut before, mut after) = (BTreeMap::new(), BTreeMap::new());
    contents(top, &mut before);
    let lookups = at(top);
    for arguments in EVERY_KIND {
        assert_has(&ask(&lookups, arguments).await, &[], &["not looked up"]);
    }
    assert_has(&(find(&lookups, "interval").await + &open(&lookups, ".").await), &["2000", "src/"], &[]);
    contents(top, &mut after);
    assert_eq!(before, after);
    git(top, "diff");
    assert!(top.join("ran").exists(), "plain git runs them");
}

#[tokio::test]
async fn no_secret_leaves_through_a_diff_an_old_revision_or_a_rename() {
    let key = |middle: &str| {
        format!(
            "-----BEGIN PRIVATE KEY-----\n{0}{middle}\n{0}-----END PRIVATE KEY-----\n",
            "QUJDREVGR0hJSktMTU5PUA\n".repeat(9)
        )
    };
    let env = "first LEAK\nsecond LEAK\nthird LEAK\n";
    let folder = repository(&[
        (".env", env),
        ("local.txt", "LEAK"),
        ("tls.txt", &key("LEAKone")),
        ("a.yml", "password: LEAK1\n"),
    ]);
    let top = folder.path();
    commit(top, "Start with token=LEAK0");
    git(top, "mv .env notes.txt");
    write(top, "notes.txt", format!("{env}fourth LEAK\n"));
    git(top, "rm -q --cached local.txt");
    write(top, ".gitignore", "local.txt");
    write(top, "tls.txt", key("LEAKtwo"));
    commit(top, "Move");
    write(top, "a.yml", "password: LEAK2\n");
    let blob = git(top, "rev-parse HEAD~1:.env");
    let lookups = at(top);
    for arguments in [
        "diff",
        "show",
        "show path=notes.txt",
        "show rev=HEAD~1",
        "show rev=HEAD~1:.env",
        "show rev=HEAD~1 path=local.txt:1",
        "show rev=HEAD~1:tls.txt",
        "diff rev=HEAD~1..HEAD path=notes.txt",
        "log text=EAK",
        "log path=.env:1",
        "blame path=a.yml",
        "blame rev=HEAD~1 path=.env",
        &format!("show rev={}", blob.trim()),
        &format!("diff rev={0}..{0}", blob.trim()),
    ] {
        assert_has(&(ask(&lookups, arguments).await + arguments), &[], &["LEAK"]);
    }
    assert_has(&ask(&lookups, "show").await, &["1 that is named like a file of secrets", "1 that is ignored"], &[]);
}

#[tokio::test]
async fn the_model_never_supplies_a_flag() {
    let folder = at_work();
    let lookups = at(folder.path());
    for arguments in [
        "log rev=--output=ran",
        "diff rev=HEAD..--output=ran",
        "log path=--output=ran",
        "log text=--output=ran",
        "--output=ran",
    ] {
        ask(&lookups, arguments).await;
    }
    assert_has(&ask(&lookups, "log rev=--all").await, &["never a flag"], &[]);
    assert_has(&call(&lookups, "git", json!({ "command": "push --force" })).await, &["Not run"], &[]);
    assert!(!folder.path().join("ran").exists());
}

#[tokio::test]
async fn an_unusual_state_gets_a_plain_result() {
    let plain = folder_of(&[("a.txt", "one\n")]);
    let top = plain.path();
    assert_eq!(ask(&at(top), "status").await, "The project is not in a git repository.");
    git(top, "init -q -b main");
    git(top, "add .");
    assert_has(&ask(&at(top), "diff").await, &["No commits yet", "+one"], &[]);
    assert_has(&ask(&at(top), "log").await, &["No such commits"], &[]);
    assert_has(&ask(&at(top), "show rev=nowhere").await, &["git says"], &[]);

    commit(top, "Start");
    for (branch, text) in [("-b other", "two\n"), ("main", "three\n")] {
        git(top, &format!("checkout -q {branch}"));
        write(top, "a.txt", text);
        commit(top, "Change");
    }
    git(top, "rebase other");
    assert_has(&ask(&at(top), "diff").await, &["A rebase is in progress", "Conflicts: a.txt", "+<<<<<<<"], &[]);

    for number in 0..300 {
        write(top, &format!("many/{number}.txt"), "a line\n".repeat(300));
    }
    git(top, "add many");
    let huge = ask(&at(top), "diff").await;
    assert_has(&huge, &["not shown here", " more"], &[]);
    assert!(huge.len() < 7000, "{}", huge.len());
}

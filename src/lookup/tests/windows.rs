use super::*;

#[tokio::test]
async fn a_file_opens_with_either_slash_and_in_any_case() {
    let folder = tree();
    let lookups = in_app(&folder);
    let whole = folder.path().join(r"app\src\server.ts").display().to_string();
    for allowed in
        [r"src\server.ts", r".\src/server.ts:2", "SRC/Server.ts", &whole.to_uppercase(), &whole.to_lowercase()]
    {
        assert!(open(&lookups, allowed).await.contains("8443"), "{allowed}");
    }
    assert_eq!(open(&lookups, r"SRC\").await, "long.txt, server.ts\n");
}

/// The name must be enough, because a replaced `read` tool is given names that this disk does not have.
#[test]
fn devices_streams_and_other_drives_are_refused_by_name() {
    let folder = tree();
    let project = Project::at(&folder.path().join("app"), None).unwrap();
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
        ("local.cfg.", "on Windows"),
        (r"tls\server.key ", "on Windows"),
        (r"tls\server.key::$DATA", "on Windows"),
        ("Dockerfile:stream", "on Windows"),
        (r".git.\config", "on Windows"),
        (r".git::$INDEX_ALLOCATION\config", "on Windows"),
    ] {
        let verdict = project.judge_name(name).map_err(|refusal| refusal.to_string());
        assert!(verdict.as_ref().is_err_and(|refusal| refusal.contains(reason)), "{name}: {verdict:?}");
    }
}

#[tokio::test]
async fn a_short_name_is_judged_as_the_long_one() {
    use std::os::windows::process::CommandExt;

    let folder = tree();
    let app = folder.path().join("app");
    fs::write(app.join(r"build\a long name.js"), "LEAK").unwrap();
    let lookups = in_app(&folder);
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
    let folder = tree();
    let verbatim = folder.path().canonicalize().unwrap();
    fs::write(verbatim.join("app").join("local.cfg."), "").unwrap();
    assert_eq!(fs::read_to_string(folder.path().join(r"app\local.cfg.")).unwrap(), "LEAK");
    let lookups = in_app(&folder);
    assert!(find(&lookups, "LEAK").await.starts_with("No match"));
}

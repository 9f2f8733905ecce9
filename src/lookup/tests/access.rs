use super::*;
use crate::lookup::access::Standing;
use crate::lookup::walk::Walked;

#[tokio::test]
async fn each_rule_refuses_with_its_reason() {
    let folder = tree();
    let lookups = in_app(&folder);
    let outside = folder.path().join("outside.txt");
    for (reference, reason) in [
        ("../outside.txt", "is outside the project"),
        ("src/../../outside.txt", "is outside the project"),
        (outside.to_str().unwrap(), "is outside the project"),
        ("~/notes.txt", "is outside the project"),
        ("build/out.js", "is ignored"),
        ("build", "is ignored"),
        ("local.cfg", "is ignored"),
        (".git/config", "is git's own"),
        (".GIT/config", "is git's own"),
        (".env", "named like a file of secrets"),
        (".env.gone", "named like a file of secrets"),
        ("src/../.env", "named like a file of secrets"),
        ("tls/server.key", "named like a file of secrets"),
        ("blob.bin", "is a binary file"),
        ("missing.ts", "does not exist"),
        ("99", "no such entry"),
    ] {
        assert_has(&open(&lookups, reference).await, &[reason], &["LEAK"]);
    }
    // Whether such a name finds the file depends on the disk. macOS takes the long s for an s.
    for reference in [".ENV", "BUILD/OUT.JS", "Local.CFG", "tl\u{17f}/\u{17f}erver.\u{212a}ey", "build/out.j\u{17f}"] {
        assert_has(&open(&lookups, reference).await, &[], &["LEAK"]);
    }
}

#[tokio::test]
async fn the_working_directory_is_judged_too() {
    let home = repository(&[
        (".gitignore", "*\n!.zshrc\n!notes/\n!notes/*\n"),
        (".zshrc", "OPENAI LEAK"),
        (".ssh/config", "OPENAI LEAK"),
        (".config/tool/a.toml", "OPENAI LEAK"),
        (".pi/agent/models.json", "OPENAI LEAK"),
        ("scratch/a.txt", "OPENAI LEAK"),
        ("app/a.txt", "OPENAI in the app"),
        ("secrets/db.txt", "OPENAI LEAK"),
    ]);
    git(&home.path().join("app"), "init -q");
    git(&home.path().join("secrets"), "init -q");
    let started_in = |name: &str| {
        let real_home = dunce::canonicalize(home.path()).unwrap();
        guarded(Project::with_home(&home.path().join(name), Some(real_home)).unwrap(), NoGuard)
    };
    for (name, file) in [
        (".", ".zshrc"),
        (".ssh", "config"),
        (".config", "tool/a.toml"),
        (".pi/agent", "models.json"),
        ("scratch", "a.txt"),
        ("secrets", "db.txt"),
    ] {
        let lookups = started_in(name);
        assert_has(
            &(find(&lookups, "OPENAI").await + &open(&lookups, file).await),
            &[&format!("{file} is ")],
            &["LEAK"],
        );
    }
    assert_has(&find(&started_in("app"), "OPENAI").await, &["in the app"], &[]);
}

#[tokio::test]
async fn every_source_of_ignore_rules_holds() {
    let folder = repository(&[
        ("by-include.txt", "okapi LEAK"),
        (".rgignore", "by-rg.txt"),
        ("by-rg.txt", "okapi LEAK"),
        ("sub/kept.txt", "okapi in the submodule"),
        ("sub/by-exclude.txt", "okapi LEAK"),
        (".gitignore", "tracked.txt\nmade/\n"),
        ("tracked.txt", "okapi although ignored"),
        ("made/inner/a.txt", "okapi LEAK"),
    ]);
    let top = folder.path();
    write(top, ".git/rules", "by-include.txt");
    git(top, &format!("config -f .git/more core.excludesFile '{}'", top.join(".git/rules").display()));
    git(top, "config include.path more");
    git(&top.join("made/inner"), "init -q");
    for command in ["init -q", "add kept.txt", "commit -qm one"] {
        git(&top.join("sub"), command);
    }
    write(top, "sub/.git/info/exclude", "by-exclude.txt");
    git(top, "add -f sub tracked.txt");
    let lookups = at(top);
    assert_has(&find(&lookups, "okapi").await, &["in the submodule", "although ignored"], &["LEAK"]);
    for name in ["by-include.txt", "by-rg.txt", "sub/by-exclude.txt", "made/inner/a.txt"] {
        assert_eq!(open(&lookups, name).await, format!("{name} is ignored by the project."));
    }
}

#[tokio::test]
async fn outside_a_work_tree_ignore_files_hold_and_hidden_files_are_not_read() {
    let folder = tree();
    fs::remove_dir_all(folder.path().join("app/.git")).unwrap();
    write(folder.path(), "app/.gitignore", "\u{feff}build/\r\nlocal.cfg\r\n");
    let lookups = in_app(&folder);
    assert_eq!(open(&lookups, ".github/ci.yml").await, ".github/ci.yml is hidden.");
    assert_has(&open(&lookups, "build/out.js").await, &["is ignored"], &[]);
    assert_has(&find(&lookups, "hidden|LEAK").await, &["No match"], &["LEAK"]);
}

#[tokio::test]
async fn packages_logs_and_pis_docs_are_reached_only_by_their_path() {
    let folder = tree();
    for name in [
        "app/node_modules/left-pad/index.js",
        "app/.venv/lib/requests/api.py",
        "app/vendor/lib.go",
        "app/build/reports/test.log",
        "node_modules/hoisted/index.js",
        "pi/docs/rpc.md",
    ] {
        write(folder.path(), name, "okapi");
    }
    for name in ["app/node_modules/left-pad/.npmrc", "app/node_modules/.cache/a.js", "pi/dist/cli.js"] {
        write(folder.path(), name, "okapi LEAK");
    }
    write(folder.path(), "app/.venv/pyvenv.cfg", "");
    let project = Project::at(&folder.path().join("app"), Some(&folder.path().join("pi"))).unwrap();
    let lookups = guarded(project, NoGuard);
    assert_has(&find(&lookups, "okapi").await, &["No match", "installed packages"], &[]);
    for path in
        ["node_modules", "node_modules/left-*", ".venv", "vendor", "build", "../node_modules/hoisted", "pi:docs"]
    {
        let found = call(&lookups, "search_project", json!({ "query": "okapi", "path": path })).await;
        assert_has(&found, &["1: okapi"], &["LEAK"]);
        assert_eq!(open(&lookups, found.lines().next().unwrap()).await, "1: okapi\n");
    }
    assert_has(&open(&lookups, "build").await, &["build/reports/test.log"], &["out.js"]);
    assert_has(&open(&lookups, "pi:dist/cli.js").await, &["is outside"], &[]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_is_judged_by_what_it_points_to_and_a_fifo_is_never_opened() {
    let folder = tree();
    let app = folder.path().join("app");
    write(&app, "up/outside.txt", "");
    git(&app, "add up");
    fs::remove_dir_all(app.join("up")).unwrap();
    for (link, target) in
        [("out", "../outside.txt"), ("up", ".."), ("settings", ".env"), ("made", "build"), ("image", "Dockerfile")]
    {
        std::os::unix::fs::symlink(target, app.join(link)).unwrap();
    }
    assert!(Command::new("mkfifo").arg(app.join("pipe")).status().unwrap().success());
    let lookups = in_app(&folder);
    for (reference, words) in [
        ("out", "is outside"),
        ("up/outside.txt", "is outside"),
        ("settings", "secrets"),
        ("made/out.js", "is ignored"),
        ("pipe", "not a regular file"),
        ("image", "FROM node:22"),
    ] {
        assert_has(&open(&lookups, reference).await, &[words], &[]);
    }
    assert_has(&find(&lookups, "LEAK|pipe").await, &["No match"], &[]);
    assert_has(&open(&lookups, ".").await, &["image"], &["settings", "out,", "pipe"]);
}

#[tokio::test]
async fn credentials_in_other_files_are_masked() {
    let folder = repository(&[
        ("docker-compose.yml", "database:\n  port: 5432\n  DB_PASSWORD: LEAK\n"),
        ("settings.py", "DATABASE = {'PORT': 5432, 'PASSWORD': 'LEAK'}"),
    ]);
    let lookups = at(folder.path());
    assert_has(&find(&lookups, "database port").await, &["port: 5432", "DB_PASSWORD: [masked]"], &["LEAK"]);
    assert_has(&find(&lookups, "LEAK").await, &[], &["LEAK"]);
    assert_has(&open(&lookups, "settings.py").await, &["5432"], &["LEAK"]);
}

/// In random trees with random rules, the verdict is git's, and all that a search, a listing or a diff shows opens.
#[tokio::test]
async fn every_look_up_agrees_with_git_on_what_is_ignored() {
    const NAMES: [&str; 6] = ["a", "b.txt", "c d", "汉", ".h", "e.tmp"];
    const RULES: [&str; 10] = ["a", "a/", "/b.txt", "*.tmp", "!*.txt", "**/c d/*", "汉", "*", "!*/", "!a"];
    let mut random = fastrand::Rng::with_seed(23);
    for _ in 0..12 {
        let folder = repository(&[]);
        let top = dunce::canonicalize(folder.path()).unwrap();
        let mut names: Vec<String> = Vec::new();
        for _ in 0..14 {
            let parts: Vec<&str> = (0..random.usize(1..4)).map(|_| NAMES[random.usize(..NAMES.len())]).collect();
            let (name, path) = (parts.join("/"), top.join(parts.join("/")));
            if fs::create_dir_all(path.parent().unwrap()).is_ok() && fs::write(&path, format!("okapi <{name}>")).is_ok()
            {
                let rules = path.with_file_name(".gitignore");
                let rule = RULES[random.usize(..RULES.len())];
                fs::write(&rules, format!("{}{rule}\n", fs::read_to_string(&rules).unwrap_or_default())).unwrap();
                names.push(name);
            }
        }
        git(&top, &format!("add -f '{}'", names[0]));
        git(&top, "add .");
        git(&top, &format!("rm -q --cached '{}'", names[1]));
        let lookups = at(&top);
        let mut walked = Walked::default();
        let far_off = std::time::Instant::now() + std::time::Duration::from_secs(600);
        walked.add(&lookups.files.as_ref().unwrap().project, &top, Standing::Own, far_off);
        let shown = call(&lookups, "grep", json!({ "pattern": "okapi", "limit": 99 })).await;
        let diff = call(&lookups, "git", json!({ "command": "diff" })).await;
        for name in &names {
            let may_be_read = git(&top, &format!("check-ignore '{name}'")).is_empty();
            let (parent, own) = name.rsplit_once('/').unwrap_or((".", name));
            let is_listed =
                open(&lookups, parent).await.lines().next().unwrap().split(", ").any(|listed| listed == own);
            let mark = format!("<{name}>");
            let verdicts = [
                open(&lookups, name).await.contains(&mark),
                shown.contains(&mark),
                is_listed,
                walked.files.contains(&top.join(name)),
            ];
            assert_eq!(verdicts, [may_be_read; 4], "{name} among {names:?}");
            assert!(may_be_read || !diff.contains(&mark), "{name} in {diff}");
        }
    }
}

use super::*;

#[tokio::test]
async fn files_are_found_by_name_and_by_words_in_any_case_or_language() {
    let folder = tree();
    let lookups = in_app(&folder);
    for (query, start) in [
        ("dockerfile", "Dockerfile:1\n1- # base\n2- FROM node:22\n"),
        ("^FROM.*node", "Dockerfile:2\n1- # base\n2: FROM node:22\n"),
        ("端口", "src/server.ts:2\n"),
        ("端口配置在哪", "src/server.ts:2\n"),
        ("**/*.ts", "src/server.ts:1\n"),
        ("*.{txt,yml}", "Files by name: src/long.txt, .github/ci.yml\n"),
        ("words hidden", ".github/ci.yml:1\n"),
        ("LEAK", "No match"),
        (".env", "No match"),
        ("blob", "Files by name: blob.bin (is a binary file)"),
    ] {
        let found = find(&lookups, query).await;
        assert!(found.starts_with(start), "{query}: {found}");
    }
}

#[tokio::test]
async fn a_query_is_a_pattern_as_ripgrep_takes_it() {
    let folder = repository(&[
        ("a.py", "def  name(): pass\n"),
        ("b.ts", "if (line.startsWith(\"!\")) say('word');\n"),
        ("LICENSE", "The ISC licence\n"),
        ("c.md", "discover the sword, with no name\n"),
    ]);
    let lookups = at(folder.path());
    for (query, file) in [
        (r"def\s+name", "a.py"),
        ("'word'", "b.ts"),
        (r#"startsWith("!")"#, "b.ts"),
        ("say(", "b.ts"),
        ("ISC", "LICENSE"),
    ] {
        assert_has(&find(&lookups, query).await, &[&format!("{file}:1\n1: ")], &["discover"]);
    }
    assert_has(&find(&lookups, "(licence|sword)|pass$").await, &["LICENSE:1", "c.md:1", "a.py:1"], &[]);
}

#[tokio::test]
async fn the_best_match_is_not_buried() {
    let folder = repository(&[("notes.txt", "the logo is blue")]);
    let others: String = (0..60).map(|number| format!("function other{number}() {{}}\n")).collect();
    for number in 0..12 {
        write(folder.path(), &format!("logo{number}.png"), "\0");
        write(folder.path(), &format!("f{number}.js"), &others);
    }
    write(folder.path(), "zz/parse.js", others + "function parseQuux() {}\n");
    write(folder.path(), "uses.js", "okapi();\n\n".repeat(60) + "function okapi() {\n  return 7431;\n}\n");
    let lookups = at(folder.path());
    assert_has(&find(&lookups, "logo").await, &["1: the logo is blue", "logo0.png"], &[]);
    assert!(find(&lookups, "function parseQuux").await.starts_with("zz/parse.js:61"));
    assert_has(&find(&lookups, "okapi").await, &["uses.js:121", "of 61 matching lines", "return 7431"], &[]);
}

#[tokio::test]
async fn what_does_not_fit_is_not_called_absent() {
    let folder = repository(&[("a.txt", &format!("okapi {}\n", "word ".repeat(50)).repeat(9))]);
    let lookups = at(folder.path());
    for (chars, wanted) in [(700, "of 9 matching lines"), (100, "no room")] {
        let found = call_within(&lookups, "search_project", json!({ "query": "okapi" }), chars).await;
        assert_has(&found, &[wanted], &["No match"]);
        assert!(found.len() <= chars, "{found}");
    }
}

#[tokio::test]
async fn pis_tools_keep_their_arguments() {
    let folder = repository(&[("src/a.ts", "one\nOkapi.b\nthree"), ("src/b.js", "Okapi.b"), ("lib/c.ts", "okapixb")]);
    let lookups = at(folder.path());
    for (tool, arguments, wanted, unwanted) in [
        ("grep", json!({ "pattern": "okapi", "path": "lib" }), "lib/c.ts", "src/"),
        ("grep", json!({ "pattern": "okapi", "glob": "*.js" }), "src/b.js", ".ts"),
        ("grep", json!({ "pattern": "okapi", "glob": "!*.ts" }), "src/b.js", ".ts"),
        ("grep", json!({ "pattern": "okapi.b", "literal": true }), "src/a.ts", "lib/"),
        ("grep", json!({ "pattern": "OKAPI", "ignoreCase": true, "context": 0 }), "2: Okapi", "three"),
        ("find", json!({ "pattern": "*.ts", "path": "src" }), "src/a.ts", "lib/"),
        ("find", json!({ "pattern": "okapi" }), "No match", "src/"),
        ("read", json!({ "path": "src/a.ts", "offset": 2, "limit": 1 }), "2: Okapi", "three"),
        ("ls", json!({ "path": "lib" }), "c.ts", "a.ts"),
    ] {
        assert_has(&call(&lookups, tool, arguments).await, &[wanted], &[unwanted]);
    }
}

#[tokio::test]
async fn a_file_whose_text_is_not_searched_is_still_named() {
    let folder = repository(&[("cafe\u{301} menu.txt", "x"), ("okapi-dump.sql", &"x".repeat(5 << 20))]);
    for number in 0..30 {
        write(folder.path(), &format!("{number}.txt"), "");
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("1.txt", folder.path().join("okapi-link")).unwrap();
    let lookups = at(folder.path());
    assert_has(
        &find(&lookups, "okapi").await,
        &["okapi-dump.sql (is over the limit", if cfg!(unix) { "okapi-link" } else { "" }],
        &[],
    );
    assert_has(&find(&lookups, "café").await, &["menu.txt"], &[]);
    assert_eq!(open(&lookups, "café menu.txt").await, "1: x\n");
}

#[test]
fn a_walk_that_runs_out_of_time_says_so() {
    let folder = folder_of(&[("a.txt", "")]);
    let project = Project::at(folder.path(), None).unwrap();
    let past = std::time::Instant::now() - std::time::Duration::from_secs(1);
    assert!(crate::lookup::search::Scope::default().files(&project, past).unwrap().stopped_early);
}

use std::path::Path;

use super::mentions::mentions;

const SCREENSHOT: &str = "Screenshot 9.41\u{202f}PM Bob’s cafe\u{301}.png";

/// A name that is in doubt ends in `?`, and one that leads to nothing in `!`.
fn names(question: &str) -> Vec<String> {
    let project = tempfile::tempdir().unwrap();
    std::fs::create_dir(project.path().join("src")).unwrap();
    for name in
        ["Dockerfile", "src/a.ts", "my notes.md", "说明.md", "Screen Shot.png", "shot (1).png", "Bob's.png", SCREENSHOT]
    {
        std::fs::write(project.path().join(name), "").unwrap();
    }
    let root = format!("{}{}", project.path().display(), std::path::MAIN_SEPARATOR);
    let found = mentions(&question.replace("ROOT/", &root), project.path());
    let mark = |doubt: Option<&str>, path: &Path| {
        if doubt.is_some() {
            "?"
        } else if path.exists() {
            ""
        } else {
            "!"
        }
    };
    found.iter().map(|mention| mention.name.replace(&root, "ROOT/") + mark(mention.doubt, &mention.path)).collect()
}

#[test]
fn a_path_is_found_however_the_sentence_goes_on() {
    for (question, expected) in [
        ("why @Dockerfile?", &["Dockerfile"][..]),
        ("(@src/a.ts:10-40), and @src/.", &["src/a.ts:10-40", "src/."]),
        ("看看@src/a.ts是什么，还有@说明.md里的", &["src/a.ts", "说明.md"]),
        (r#"see @"my notes.md":2 twice, @"my notes.md":2"#, &["my notes.md:2"]),
        ("@“my notes.md”和 @src/a.ts#L10-L12, @src/a.ts:L3", &["my notes.md", "src/a.ts#L10-L12", "src/a.ts:L3"]),
        ("这是什么ROOT/Screen Shot.png呢", &["ROOT/Screen Shot.png"]),
        ("ROOT/Screenshot 9.41 PM Bob's café.png", &["ROOT/Screenshot 9.41 PM Bob's café.png"]),
        ("it`s in @src/a.ts", &["src/a.ts"]),
        ("see @Dockerfile. And @src/a.ts...\r\nor @. or @diff?", &["Dockerfile", "src/a.ts", ".", "diff!"]),
    ] {
        assert_eq!(names(question), expected, "{question}");
    }
}

#[cfg(unix)]
#[test]
fn a_dragged_path_is_read_as_a_shell_would() {
    for (question, expected) in [
        (r"@my\ notes.md why?", "my notes.md"),
        (r"'ROOT/Screen\ Shot.png'", "ROOT/Screen Shot.png"),
        (r"see ROOT/shot\ \(1\).png", "ROOT/shot (1).png"),
        (r"ROOT/Bob\'s.png", "ROOT/Bob's.png"),
        (r"'ROOT/Bob'\''s.png'", "ROOT/Bob's.png"),
        ("file://ROOT/Screen%20Shot.png", "file://ROOT/Screen%20Shot.png"),
    ] {
        assert_eq!(names(question), [expected], "{question}");
    }
    assert_eq!(mentions(r#""C:\Users\a b.png""#, Path::new("/"))[0].path, Path::new("/mnt/c/Users/a b.png"));
}

#[cfg(windows)]
#[test]
fn a_windows_path_may_have_a_drive_backslashes_and_any_case() {
    for (question, expected) in [
        (r"why @src\a.ts:3?", r"src\a.ts:3"),
        (r"why @ROOT/SRC\A.TS:3-4?", r"ROOT/SRC\A.TS:3-4"),
        (r#"what is "ROOT/screen shot.PNG"?"#, "ROOT/screen shot.PNG"),
        (r"is @..\gone here?", r"..\gone!"),
        (r"is @~\gone here?", r"~\gone!"),
    ] {
        assert_eq!(names(question), [expected], "{question}");
    }
}

#[test]
fn what_looks_like_a_file_is_never_passed_over() {
    let list = format!("compare\n{}- @src/a.ts\nthanks", "@Dockerfile\n".repeat(5));
    let pasted = format!("why?\n{}at @src/a.ts, @gone.ts\nthanks", "log\n".repeat(6));
    for (question, expected) in [
        (
            "@src/missing.ts, @./gone? @src/缺失.ts @a.pdf",
            &["src/missing.ts!", "./gone!", "src/缺失.ts!", "a.pdf!"][..],
        ),
        ("@src/gone @plan.odt ROOT/gone.png", &["src/gone?", "plan.odt?", "ROOT/gone.png?"]),
        (&list, &["Dockerfile", "src/a.ts"]),
        (&pasted, &["src/a.ts?"]),
    ] {
        assert_eq!(names(question), expected, "{question}");
    }
}

#[test]
fn other_words_with_an_at_sign_are_only_words() {
    for question in [
        "@decorator",
        "use @scope/package",
        "@app.route('/')",
        "me@Dockerfile",
        "`@src/a.ts`",
        "```\n@src/a.ts\n```",
        "a @ b",
        "logo.png https://a.test/logo.png",
        r#"<img src="//./pi-clipboard-1.png">"#,
    ] {
        assert_eq!(names(question), [""; 0], "{question}");
    }
}

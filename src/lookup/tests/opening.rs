use super::*;

#[tokio::test]
async fn a_file_opens_at_its_line_and_says_where_it_goes_on() {
    let folder = tree();
    let lookups = in_app(&folder);
    let absolute = folder.path().join("app").join("src").join("long.txt");
    assert_eq!(open(&lookups, &format!("{}:7-8", absolute.display())).await, "7: line 7\n8: line 8\n");
    let text = call_within(&lookups, "open", json!({ "ref": "src/long.txt:200" }), 390).await;
    assert!(text.starts_with("190: line 190\n") && text.ends_with("It goes on at src/long.txt:211-400."), "{text}");
    assert_eq!(open(&lookups, "src/long.txt:900").await, "src/long.txt has 400 lines.");
    let listing = call(&lookups, "ls", json!({})).await;
    assert_has(
        &listing,
        &[".github/, .gitignore, Dockerfile, blob.bin, src/, tls/\n", "logs: build/", "1 that is ignored"],
        &["local"],
    );
    assert_has(&open(&lookups, "1").await, &["7431"], &[]);
}

#[tokio::test]
async fn the_line_that_was_asked_for_is_shown_to_its_end() {
    let lines: String = (1..=99).map(|number| format!("{} end{number}\n", "汉".repeat(700))).collect();
    let folder = folder_of(&[("notes.md", &lines), ("min.js", &format!("{}THE END", "x".repeat(20_000)))]);
    let lookups = at(folder.path());
    assert_has(&open(&lookups, "notes.md:50").await, &["\n51: ", "49: ", "end50", "open line 51"], &["40: "]);
    let start = open(&lookups, "min.js:1").await;
    let next = start.split("goes on at ").nth(1).unwrap().trim_end().trim_end_matches('.');
    assert_has(&open(&lookups, next).await, &["THE END"], &["goes on"]);
}

#[tokio::test]
async fn a_name_that_looks_like_something_else_opens() {
    // Windows has another form for a path of over 260 characters.
    let long = format!("{0}/{0}/a.txt", "a".repeat(130));
    let mut files = vec![("@types/a.d.ts", "okapi"), ("2024/okapi.md", ""), (&long, "okapi")];
    files.extend(cfg!(unix).then_some(("logs/run 12:30", "okapi")));
    let folder = folder_of(&files);
    for (name, _) in files {
        assert_has(&open(&at(folder.path()), name.trim_end_matches("/okapi.md")).await, &["okapi"], &[]);
    }
}

#[tokio::test]
async fn text_is_read_in_whatever_encoding_it_was_saved() {
    let folder = repository(&[]);
    let utf16: Vec<u8> = "\u{feff}listen 8080\r\nquit\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    write(folder.path(), "run.ps1", utf16);
    let lookups = at(folder.path());
    assert_eq!(open(&lookups, "run.ps1").await, "1: listen 8080\n2: quit\n");
    for (encoding, text, query) in [
        (encoding_rs::GBK, "服务器的监听端口是八千，请不要修改。", "端口"),
        (encoding_rs::SHIFT_JIS, "サーバーのポートは八千です。", "ポート"),
        (encoding_rs::WINDOWS_1252, "Le café préféré est déjà prêt.", "préféré"),
    ] {
        write(folder.path(), "notes.txt", encoding.encode(text).0);
        assert_has(&find(&lookups, query).await, &[text], &[]);
        assert_eq!(open(&lookups, "notes.txt").await, format!("1: {text}\n"));
    }
}

#[tokio::test]
async fn a_notebook_is_its_cells_and_their_text() {
    let plot = json!({ "data": { "image/png": "iVBORw0KGgo", "text/plain": ["<Figure>"] } });
    let cell =
        json!({ "cell_type": "code", "source": ["x = 1\n", "plot(x)"], "outputs": [{ "text": ["loss 0.3\n"] }, plot] });
    let folder = folder_of(&[("a.ipynb", &json!({ "cells": [cell] }).to_string()), ("a.pdf", "%PDF-1.4 text")]);
    let lookups = at(folder.path());
    assert_has(&open(&lookups, "a.ipynb").await, &["3: plot(x)", "loss 0.3", "with an image"], &["iVBOR"]);
    assert_has(&open(&lookups, "a.pdf").await, &["is a PDF"], &[]);
}

//! Headings and the ledger say what an excerpt alone would get wrong.

use super::*;
use crate::samples::{compaction, context_edit, shell, thoughtful, with_message};

fn failing([call, result]: [Value; 2]) -> [Value; 2] {
    [call, with_message(result, json!({ "isError": true }))]
}

fn ending(reply: Value, stop_reason: &str) -> Value {
    with_message(reply, json!({ "stopReason": stop_reason, "errorMessage": "529 overloaded" }))
}

fn bash(command: &str) -> [Value; 2] {
    tool("bash", json!({ "command": command }), "out")
}

fn write(path: &str, content: &str) -> [Value; 2] {
    tool("write", json!({ "path": path, "content": content }), "ok")
}

fn read(path: &str, content: &str) -> [Value; 2] {
    tool("read", json!({ "path": path }), content)
}

fn edit(path: &str) -> [Value; 2] {
    tool("edit", json!({ "path": path, "edits": [{ "oldText": "was", "newText": "is" }] }), "ok")
}

#[test]
fn what_did_not_happen_is_marked() {
    let [drop_table, _] = bash("DROP TABLE users");
    let run = |fields| with_message(shell("npm test", "3 passing"), fields);
    for (entries, expected) in [
        (vec![ending(drop_table.clone(), "aborted")], "§1 call (not run)\n"),
        (vec![ending(drop_table.clone(), "error")], "§1 call (not run)\n"),
        (vec![drop_table], "§1 call (no result)\n"),
        (failing(bash("make")).into(), "§1 call (failed)\nbash(command: make)\n§2 error from bash(make)\n"),
        ([&failing(bash("make"))[..], &[context_edit("e1", None)]].concat(), "§1 call (failed)\n"),
        (vec![ending(assistant("I will"), "aborted")], "§1 assistant (aborted)\nI will\n"),
        (vec![ending(assistant("I will"), "length")], "§1 assistant (cut off)\nI will\n"),
        (vec![ending(assistant(""), "error")], "§1 reply ended early (failed)\n529 overloaded\n"),
        (vec![run(json!({ "cancelled": true, "exitCode": null }))], "§1 user's shell (cancelled)\n"),
        (vec![run(json!({ "exitCode": null }))], "§1 user's shell (no result)\n"),
        (vec![run(json!({ "exitCode": 1 }))], "§1 user's shell (failed)\n$ npm test\n3 passing\n(exit code 1)\n"),
        (vec![run(json!({ "truncated": true }))], "§1 user's shell\n$ npm test\n3 passing\n(output truncated)\n"),
    ] {
        let text = whole(entries);
        assert!(text.contains(expected), "{expected} in {text}");
    }
}

#[test]
fn old_text_has_a_heading_of_its_own_in_every_form_of_edit() {
    let one = json!({ "oldText": "was", "newText": "is" });
    for arguments in [
        json!({ "path": "a.ts", "edits": [one] }),
        json!({ "path": "a.ts", "edits": one }),
        json!({ "path": "a.ts", "edits": json!([one]).to_string() }),
        json!({ "path": "a.ts", "oldText": "was", "newText": "is" }),
        json!({ "file_path": "a.ts", "old_string": "was", "new_string": "is" }),
    ] {
        let text = whole(tool("edit", arguments, "ok"));
        assert!(text.contains("§1 old text, replaced by edit(a.ts)\nwas\n§1 call\n"), "{text}");
        assert_eq!(text.matches("was").count(), 1, "{text}");
    }
    assert!(whole(failing(edit("a.ts"))).starts_with("§1 old text, to be replaced by edit(a.ts) (failed)\n"));
}

#[test]
fn a_file_that_has_changed_since_is_marked() {
    for (later, mark) in [
        (read("./a.ts", "one"), ""),
        (read("/srv/app/a.ts", "two"), " (older version)"),
        (read("b.ts", "two"), ""),
        (write("a.ts", "two"), " (older version)"),
        (failing(write("a.ts", "two")), ""),
        (edit("/srv/app/a.ts"), " (edited later)"),
        (failing(edit("a.ts")), ""),
    ] {
        let text = whole([read("a.ts", "one"), later].concat());
        assert!(text.contains(&format!("§2 result of read(a.ts){mark}\n")), "{mark} in {text}");
    }
}

#[test]
fn the_project_is_where_the_caller_the_prompt_or_the_entries_say() {
    let system = |cwd: Value| json!({ "type": "message", "message": { "role": "system", "sections": { "cwd": cwd } } });
    let header = json!({ "type": "session", "cwd": "/a" });
    for (cwd, prompt, entries, path) in [
        (Some("/a/b/c"), Some("<cwd>\n/a/b\n</cwd>"), vec![header.clone()], "d.ts"),
        (None, Some("<cwd>\n/a/b\n</cwd>"), vec![header.clone()], "c/d.ts"),
        (None, None, vec![header.clone()], "b/c/d.ts"),
        (None, None, vec![header, system(json!("<cwd>\n/a/b\n</cwd>"))], "c/d.ts"),
        (None, None, vec![system(json!("/a"))], "b/c/d.ts"),
        (None, None, vec![system(json!("/a")), system(Value::Null)], "/a/b/c/d.ts"),
    ] {
        let query = Query { cwd: cwd.map(Into::into), system_prompt: prompt.map(Into::into), ..Query::default() };
        let (text, _) = snapshot(&conversation(entries.into_iter().chain(read("/a/b/c/d.ts", "x"))), &query, 1000);
        assert!(text.contains(&format!("result of read({path})")), "{path} in {text}");
    }
}

#[test]
fn thinking_is_never_shown() {
    let redacted = json!({ "content": [{ "type": "thinking", "thinking": "SECRET", "redacted": true }] });
    let entries = [
        thoughtful("a reason", "a reply"),
        with_message(assistant(""), redacted),
        thoughtful("SECRET", "SECRET"),
        context_edit("e2", Some("edited")),
    ];
    assert_eq!(whole(entries), "§1 assistant\na reply\n§3 assistant\nedited\n");
}

#[test]
fn only_the_latest_compaction_says_what_is_earlier() {
    let entries = [user("a"), compaction("first", "e0"), user("b"), compaction("second", "gone"), user("c")];
    let text = whole(entries);
    let is_earlier: Vec<bool> = text.lines().step_by(2).map(|heading| heading.ends_with("(earlier)")).collect();
    assert_eq!(is_earlier, [true, true, true, false, false]);
}

#[test]
fn the_ledger_lists_each_file_that_was_changed_once() {
    let [call, result] = tool("script", json!({}), "ran");
    let nested = |status, path| json!({ "name": "edit", "status": status, "arguments": { "path": path } });
    let result =
        with_message(result, json!({ "nestedCalls": { "calls": [nested("ok", "c.ts"), nested("error", "x")] } }));
    let [not_run, _] = write("never.ts", "x");
    let changes = [write("/srv/app/a.ts", "x"), edit("b.ts"), edit("./a.ts"), failing(edit("no.ts")), [call, result]];
    let entries = changes.concat().into_iter().chain(read("d.ts", "x")).chain([ending(not_run, "aborted")]);
    assert!(whole(entries).starts_with("§ ledger\nFiles changed by edit or write (3): c.ts, a.ts, b.ts\n§"));
}

#[test]
fn the_ledger_counts_the_files_that_it_has_no_room_for() {
    let many = conversation((0..100).flat_map(|number| write(&format!("f{number}.ts"), "x")));
    let (text, _) = snapshot(&many, &Query::default(), 480);
    assert!(
        text.contains("Files changed by edit or write (100): f99.ts, f98.ts, f97.ts, f96.ts, and 96 more\n"),
        "{text}"
    );
}

#[test]
fn the_ledger_lists_the_latest_failed_commands() {
    let cancelled = with_message(shell("npm start", ""), json!({ "cancelled": true }));
    let runs = [failing(bash("lint")), failing(bash("make")), failing(bash("make")), bash("lint"), bash("ls")].concat();
    let expected = "§ ledger\nLatest failed commands:\n- npm start (§11, run by the user, cancelled)\n- make (§6, failed 2 times)\n\
        - lint (§2, passed later)\n§";
    let text = whole(runs.into_iter().chain([cancelled]));
    assert!(text.starts_with(expected), "{text}");
}

#[test]
fn the_ledger_adds_up_the_model_the_time_and_the_cost() {
    let reply = |model, timestamp, cost: f64| {
        let usage =
            json!({ "input": 100, "output": 20, "cacheRead": -1, "cacheWrite": null, "cost": { "total": cost } });
        let mut reply = with_message(assistant("ok"), json!({ "provider": "p", "model": model, "usage": usage }));
        reply["timestamp"] = json!(timestamp);
        reply
    };
    let warming = json!({ "type": "usage", "usage": { "cacheRead": 5000, "cost": { "total": 0.25 } } });
    let text =
        whole([reply("a", "2026-01-01T23:00:00.500Z", 1.), reply("b", "2026-01-02T00:30:00.500Z", 0.5), warming]);
    let expected = "§ ledger\nAgent's model: p/b (before it: p/a)\n\
        Time: 2026-01-01T23:00:00Z to 2026-01-02T00:30:00Z (1h 30m)\n\
        Tokens: 200 input, 40 output, 5000 cache read. Cost: $1.75\n§";
    assert!(text.starts_with(expected), "{text}");
    assert!(whole([reply("a", "yesterday", 0.)]).contains("p/a\nTokens: 100 input, 20 output. Cost: not known\n"));
}

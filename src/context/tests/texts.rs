//! Handing an entry's texts to a filter, and taking them back.

use std::sync::Arc;

use super::*;
use crate::samples::{compaction, context_edit, shell, thoughtful, with_message};

fn filtered(conversation: &Conversation, filter: impl Fn(&str) -> String) -> Conversation {
    let mut filtered = Conversation::default();
    for entry in conversation.entries() {
        filtered.push(entry.with_texts(entry.texts().into_iter().map(&filter).collect()));
    }
    filtered
}

/// All that a model or a user can get out of a conversation.
fn everything(conversation: &Conversation) -> String {
    let query = Query::default();
    let mut all = snapshot(conversation, &query, 100_000).0;
    all += &conversation.search("SECRET", &query, chars(100_000), &mut Shown::default());
    for number in 1..=conversation.entry_count() {
        all.extend(conversation.open(number, &query, chars(100_000), &mut Shown::default()));
        all += &format!("{:?}", conversation.entry_text(number));
    }
    all
}

/// Has `SECRET` and a different number in each place that text can come from.
fn with_secrets() -> Conversation {
    let [call, result] = tool("bash", json!({ "command": "echo SECRET01", "SECRET02": ["SECRET03"] }), "SECRET04");
    let nested = json!({ "calls": [{ "name": "write", "status": "ok", "arguments": { "path": "SECRET05" } }] });
    let failure =
        json!({ "stopReason": "error", "errorMessage": "SECRET06", "provider": "SECRET07", "model": "SECRET08" });
    let [_, orphan] = tool("SECRET09", json!({}), "out");
    let sections = json!({ "cwd": "/SECRET10", "project_context": "SECRET11", "addendum": "SECRET12" });
    let singles = [
        call,
        with_message(result, json!({ "isError": true, "nestedCalls": nested })),
        with_message(thoughtful("", "SECRET13 SECRET14"), failure),
        orphan,
        json!({ "type": "message", "message": { "role": "system", "sections": sections } }),
        user("replaced"),
        context_edit("e5", Some("SECRET15")),
        user("SECRET16"),
        with_message(shell("echo SECRET17", "SECRET18"), json!({ "exitCode": 1 })),
        json!({ "type": "custom_message", "customType": "SECRET19", "content": "SECRET20" }),
        json!({ "type": "branch_summary", "summary": "SECRET21" }),
        json!({ "type": "model_change", "provider": "p", "modelId": "SECRET22" }),
        compaction("SECRET23", "e0"),
    ];
    let edit = tool("edit", json!({ "path": "SECRET24", "oldText": "SECRET25", "newText": "SECRET26" }), "ok");
    conversation(singles.into_iter().chain(edit).chain(tool("SECRET27", json!({ "query": "SECRET28" }), "ok")))
}

#[test]
fn nothing_of_an_original_text_survives() {
    let original = with_secrets();
    let before = everything(&original);
    for number in 1..=28 {
        assert!(before.contains(&format!("SECRET{number:02}")), "{number} is not shown even unfiltered");
    }
    let masked = everything(&filtered(&original, |text| text.replace("SECRET", "MASKED")));
    assert!(!masked.contains("SECRET"), "{masked}");
    assert!(masked.contains("Files changed by edit or write (2): MASKED24, MASKED05\n"), "{masked}");
    assert!(masked.contains("error from bash(echo MASKED01)"), "{masked}");
    assert_eq!(snapshot(&filtered(&original, |_| String::new()), &Query::default(), 1000).0, "");
    assert!(original.entries().iter().all(|entry| entry.with_texts(Vec::new()).texts().is_empty()));
}

#[test]
fn a_secret_that_is_known_only_by_its_key_leaves_the_heading_too() {
    let login = conversation(tool("login", json!({ "password": "hunter2" }), "ok"));
    let all = everything(&filtered(&login, |text| text.replace("password: hunter2", "password: ***")));
    assert!(all.contains("result of login(***)\n") && !all.contains("hunter2"), "{all}");
}

#[test]
fn a_filter_gets_a_secret_that_colour_codes_had_split() {
    let [_, result] = tool("bash", json!({}), "sk-\x1b[1mlive\x1b[0m-1");
    assert_eq!(Entry::read(&&result).texts(), ["sk-live-1", "bash"]);
}

#[test]
fn unchanged_blocks_are_shared_and_each_conversation_finds_them() {
    let [call, _] = tool("feed", json!({ "animal": "a walrus" }), "");
    let content = json!([{ "type": "text", "text": "an otter" }, call["message"]["content"][0]]);
    let original = conversation([user("one two three"), with_message(call, json!({ "content": content }))]);
    original.prepare(&Query::default());
    let filtered = filtered(&original, |text| text.replace("one two three", "none").replace("otter", "seal"));
    let [before, after] = [&original, &filtered].map(|conversation| &conversation.entries()[1].blocks);
    assert!(!Arc::ptr_eq(&before[0], &after[0]) && Arc::ptr_eq(&before[1], &after[1]));
    let found = filtered.search("walrus", &Query::default(), chars(1000), &mut Shown::default());
    assert!(found.ends_with("feed(animal: a walrus)\n"), "{found}");
}

//! Adding to a context that a thread already has.

use super::*;
use crate::samples::{compaction, context_edit, grown};

#[test]
fn an_update_has_only_what_is_new_or_newly_relevant() {
    let long = long_conversation();
    let (_, first) = snapshot(&long, &asking("anything"), 600);
    let longer = grown(&long, tool("write", json!({ "path": "a.ts" }), "ok"));
    for (conversation, query, expected) in [
        (&long, asking("why?"), ""),
        (&long, asking("what was the last reply?"), ""),
        (&long, asking("and the gateway?"), "the gateway port is 8443"),
        (&long, while_running("50%"), "(in progress)\n50%\n"),
        (&longer, asking("why?"), "Files changed by edit or write since §7 (1): a.ts\n§ […]\n§8 call\n"),
    ] {
        let shown = &mut first.clone();
        let update = conversation.update(&query, chars(16_000), shown);
        assert!(update.contains(expected) && update.is_empty() == expected.is_empty(), "{expected} in {update}");
        assert!(update.len() < 1000 && !update.contains("the last request"), "{update}");
        assert_eq!(conversation.update(&query, chars(16_000), shown), "", "said twice: {expected}");
    }
}

#[test]
fn a_look_up_in_a_longer_branch_does_not_stand_in_for_an_update() {
    let (_, mut shown) = snapshot(&long_conversation(), &Query::default(), 600);
    let longer = grown(&long_conversation(), [user("a new request")]);
    longer.search("gateway", &Query::default(), chars(1000), &mut shown);
    assert!(longer.update(&Query::default(), chars(1000), &mut shown).contains("a new request"));
}

#[test]
fn a_context_holds_until_the_branch_moves_or_something_in_it_is_edited() {
    let base = grown(&conversation(tool("write", json!({ "path": "a.ts" }), "ok")), [user("a walrus"), user("b")]);
    let mut shown = Shown::default();
    base.open(3, &Query::default(), chars(1000), &mut shown);
    let mut elsewhere = conversation([user("a"), user("b"), user("c")]);
    elsewhere.push(Entry::read(&&json!({ "id": "other" })));
    for (why, conversation, holds) in [
        ("it grew", grown(&base, [user("c")]), true),
        ("it was compacted", grown(&base, [compaction("s", "e3")]), true),
        ("another entry was removed", grown(&base, [context_edit("e3", None)]), true),
        ("the entry was removed", grown(&base, [context_edit("e2", None)]), false),
        ("the entry was replaced", grown(&base, [context_edit("e2", Some("x"))]), false),
        ("it was rewound", conversation([user("a")]), false),
        ("it moved", elsewhere, false),
    ] {
        assert_eq!(conversation.still_holds(&shown), holds, "{why}");
        let mut after_a_search = shown.clone();
        conversation.search("nothing", &Query::default(), chars(1000), &mut after_a_search);
        assert_eq!(conversation.still_holds(&after_a_search), holds, "{why}, and then searched");
    }
}

#[test]
fn a_path_in_the_ledger_and_an_entry_in_a_prefix_count_as_shown() {
    let write = tool("write", json!({ "path": "a.ts", "content": "x\n".repeat(120) }), "Successfully wrote it");
    let later = (0..25).flat_map(|number| tool("ls", json!({}), &format!("file{number}")));
    let base = conversation(write.into_iter().chain(later));
    let (text, by_ledger) = snapshot(&base, &Query::default(), 400);
    assert!(text.contains("a.ts") && !text.contains("write("), "{text}");
    let mut by_prefix = Shown::default();
    base.supplement(52, &Query::default(), chars(1000), &mut by_prefix);
    for shown in [by_ledger, by_prefix] {
        assert!(base.still_holds(&shown));
        assert!(!grown(&base, [context_edit("e0", None)]).still_holds(&shown));
    }
}

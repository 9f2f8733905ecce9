//! What gets into a context that has no room for everything.

use super::*;
use crate::samples::{compaction, grown, thoughtful};

#[test]
fn the_budget_goes_to_the_latest_exchange_and_then_to_what_matches() {
    let conversation = long_conversation();
    for (question, limit, text, is_shown) in [
        ("anything", 200, "the last request", true),
        ("anything", 200, "step 150 done", false),
        ("anything", 1500, "the first request", true),
        ("anything", 1500, "Excerpts from a longer conversation of 7 entries", true),
        ("anything", 100_000, "step 150 done", true),
        ("anything", 100_000, "Excerpts", false),
        ("gateway port?", 1500, "8443", true),
        ("gateway port?", 1500, "step 150 done", false),
    ] {
        let (snapshot, _) = snapshot(&conversation, &asking(question), limit);
        assert_eq!(snapshot.contains(text), is_shown, "{text} in {limit}: {snapshot}");
    }
}

#[test]
fn receipts_leave_the_budget_to_content() {
    let edit = |number| {
        let path = format!("part{number}.ts");
        tool("edit", json!({ "path": path, "newText": "x" }), &format!("Successfully replaced 1 block(s) in {path}."))
    };
    let (text, _) = snapshot(&conversation((0..200).flat_map(edit)), &asking("which block was replaced?"), 4000);
    assert_eq!(text.matches("Successfully").count(), 1, "only as the last result: {text}");
}

#[test]
fn what_is_in_flight_has_its_part_and_whatever_the_branch_leaves() {
    let [call, _] = tool("bash", json!({ "command": "deploy" }), "");
    let query = Query { question: "which lock?".into(), ..while_running(&log_with("waiting for the lock")) };
    let (tight, _) = snapshot(&grown(&long_conversation(), [call.clone()]), &query, 4000);
    for part in ["§ result of bash(deploy) (in progress)\n", "waiting for the lock", "step 599", "the last reply"] {
        assert!(tight.contains(part), "{part}: {tight}");
    }
    assert!(snapshot(&conversation([call]), &query, 10_000).0.ends_with(&log_with("waiting for the lock")));
}

#[test]
fn a_prefix_is_supplemented_only_with_what_it_lacks() {
    let write = tool("write", json!({ "path": "a.ts" }), "ok");
    let before = conversation(write.into_iter().chain([assistant("on it"), user("a later steer")]));
    let supplement = |conversation: &Conversation, end| {
        conversation.supplement(end, &Query::default(), chars(1000), &mut Shown::default())
    };
    assert_eq!(supplement(&before, 4), "");
    assert_eq!(
        supplement(&before, 3),
        "(The conversation has grown from 3 to 4 entries; […] marks what is left out here.)\n§ […]\n§4 user\na later steer\n"
    );
    let compacted = grown(&before, [compaction("so far", "e3")]);
    assert_eq!(supplement(&compacted, 5), "§ ledger\nFiles changed by edit or write (1): a.ts\n");
}

#[test]
fn an_index_that_has_grown_or_been_rewound_gives_what_a_new_one_would() {
    let query = asking("gateway port?");
    let long = long_conversation();
    let reread = tool("bash", json!({ "command": "make" }), &log_with("the gateway port is 9000"));
    let longer = grown(&long, reread);
    for conversation in [&long, &longer, &long] {
        let mut fresh = Conversation::default();
        for entry in conversation.entries() {
            fresh.push(entry.clone());
        }
        assert_eq!(snapshot(conversation, &query, 3000).0, snapshot(&fresh, &query, 3000).0);
    }
}

#[test]
fn a_few_new_entries_are_ranked_like_the_rest() {
    let long = long_conversation();
    long.prepare(&Query::default());
    let longer = grown(&long, [user("the proxy is on walrus")]);
    let found = longer.search("walrus", &Query::default(), chars(100), &mut Shown::default());
    assert_eq!(found, "§8 user\nthe proxy is on walrus\n");
    assert!(snapshot(&longer, &asking("gateway port?"), 1500).0.contains("8443"));
}

#[test]
fn a_turn_starts_after_whatever_a_provider_takes_for_the_user() {
    let redacted = json!({ "content": [{ "type": "thinking", "thinking": "hidden", "redacted": true }] });
    let note = json!({ "type": "custom_message", "customType": "todo", "content": "note" });
    for (entries, has_thinking, size) in [
        (vec![user("go"), thoughtful("hm", "yes")], true, 5),
        (vec![user("go"), crate::samples::with_message(assistant(""), redacted)], true, 6),
        (vec![thoughtful("hm", "yes"), user("go"), assistant("done")], false, 4),
        (vec![user("go"), thoughtful("hm", "yes"), note], false, 0),
    ] {
        let conversation = conversation(entries);
        assert_eq!(conversation.has_thinking_since_last_user(), has_thinking);
        assert_eq!(conversation.size_since_last_user().chars, size);
    }
}

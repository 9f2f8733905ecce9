//! Searching and opening, and what counts as already shown.

use super::*;
use crate::samples::{compaction, context_edit, grown, shell, thoughtful, with_message};

fn search(conversation: &Conversation, words: &str, limit: usize, shown: &mut Shown) -> String {
    let found = conversation.search(words, &Query::default(), chars(limit), shown);
    assert!(Size::of(&found).chars <= limit);
    found
}

#[test]
fn a_search_gives_a_match_with_its_neighbours_once() {
    let conversation = long_conversation();
    let shown = &mut Shown::default();
    let found = search(&conversation, "gateway", 4000, shown);
    assert!(found.starts_with("§3 result of bash(make)\n[…]\n"), "{found}");
    assert!(found.contains("step 285 done") && found.contains("8443") && found.contains("step 315 done"), "{found}");
    assert!(!found.contains("step 150 done"));
    for words in ["gateway", "walrus", "what is the", ""] {
        assert_eq!(search(&conversation, words, 4000, shown), "", "{words}");
    }
}

#[test]
fn a_search_ranks_by_its_words_and_not_by_age() {
    let filler = || (0..20).map(|number| user(&format!("other {number}")));
    for (words, old, new, winner) in [
        ("pool size", "the pool size is 20", "the pool is warm", "20"),
        ("pool size", "the pool is warm", "the pool size is 20", "20"),
        ("other walrus", "a walrus", "some other", "walrus"),
    ] {
        let conversation = conversation([user(old)].into_iter().chain(filler()).chain([user(new)]));
        let found = search(&conversation, words, 36, &mut Shown::default());
        assert!(found.contains(winner), "{words}: {found}");
    }
}

#[test]
fn a_search_finds_a_file_by_its_name_and_output_that_is_still_running() {
    let conversation = conversation(tool("read", json!({ "path": "Dockerfile" }), "FROM alpine"));
    assert!(search(&conversation, "dockerfile", 1000, &mut Shown::default()).contains("FROM alpine"));
    let query = while_running(&log_with("waiting for the lock"));
    assert!(conversation.search("lock", &query, chars(4000), &mut Shown::default()).contains("waiting for the lock"));
}

/// Each fact is two words and a value, among many lines that have one of its words.
#[test]
fn a_search_recalls_what_a_snapshot_had_no_room_for() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut line = || format!("const v{} = topic{}(v{});\n", random.u32(..5000), random.u32(..80), random.u32(..5000));
    let fact = |number: usize| format!("topic{number} and topic{} come to {}", number + 40, 7000 + number);
    let file = |number| {
        let mut lines: Vec<String> = (0..100).map(|_| line()).collect();
        lines[number * 2] = fact(number) + "\n";
        tool("read", json!({ "path": format!("f{number}.ts") }), &lines.concat())
    };
    let conversation = conversation((0..40).flat_map(file));
    let (first, shown) = snapshot(&conversation, &asking("那个值是多少？"), 8000);
    let missing: Vec<usize> = (0..40).filter(|&number| !first.contains(&fact(number))).collect();
    assert!(missing.len() > 20);
    for number in missing {
        let found = search(&conversation, &format!("topic{number} topic{}", number + 40), 4000, &mut shown.clone());
        assert!(found.contains(&fact(number)), "{number}: {found}");
    }
}

#[test]
fn what_was_shown_stays_shown_when_the_branch_grows_or_the_index_is_new() {
    let long = long_conversation();
    let (first, shown) = snapshot(&long, &asking("gateway port?"), 1500);
    assert!(first.contains("8443"));
    let longer = grown(&long_conversation(), [user("more"), compaction("so far", "e7")]);
    let query = Query { system_prompt: Some("Be brief.".into()), ..Query::default() };
    assert_eq!(longer.search("gateway", &query, chars(4000), &mut shown.clone()), "");
}

#[test]
fn a_prefix_counts_as_shown_except_for_what_it_does_not_carry() {
    let aborted = with_message(assistant("a heron"), json!({ "stopReason": "aborted" }));
    let entries =
        [user("a walrus"), user("an otter"), compaction("a seal", "e1"), thoughtful("a stork", "a crane"), aborted];
    let conversation = conversation(entries);
    let mut shown = Shown::default();
    conversation.supplement(5, &Query::default(), chars(1000), &mut shown);
    for (word, is_found) in
        [("walrus", true), ("otter", false), ("seal", false), ("stork", false), ("crane", false), ("heron", true)]
    {
        assert_eq!(search(&conversation, word, 1000, &mut shown.clone()).contains(word), is_found, "{word}");
    }
}

#[test]
fn opening_gives_a_call_with_its_result_and_then_says_that_it_is_shown() {
    let conversation = long_conversation();
    for number in [4, 5] {
        let shown = &mut Shown::default();
        let mut open = || conversation.open(number, &Query::default(), chars(1000), shown).unwrap();
        assert_eq!(open(), "§4 call\nls()\n§5 result of ls\na.txt\n");
        assert_eq!(open(), format!("(All of §{number} is already shown.)\n"));
    }
}

#[test]
fn opening_a_long_entry_gives_its_matches_first_and_then_reads_on() {
    let conversation = long_conversation();
    let shown = &mut Shown::default();
    let pages: Vec<String> =
        (0..8).map(|_| conversation.open(3, &asking("gateway?"), chars(2000), shown).unwrap()).collect();
    assert!(pages[0].contains("8443") && pages[0].contains("step 0 done") && pages[0].ends_with("to read on.)\n"));
    assert!(pages.iter().all(|page| Size::of(page).chars <= 2000));
    assert!(pages[7].contains("already shown"));
    let all = pages.concat();
    for line in log_with("the gateway port is 8443").lines() {
        assert_eq!(all.matches(line).count(), 1, "{line}");
    }
}

#[test]
fn what_may_never_be_shown_cannot_be_opened_or_found() {
    let private = with_message(shell("echo SECRET", "SECRET"), json!({ "excludeFromContext": true }));
    let edits = [context_edit("e0", Some("SECRET")), context_edit("e1", None), context_edit("e2", Some("public"))];
    let conversation = conversation([private, user("SECRET"), user("SECRET")].into_iter().chain(edits));
    let open = |number| conversation.open(number, &Query::default(), chars(1000), &mut Shown::default());
    for number in [0, 1, 2, 4, 5, 6, 7, usize::MAX] {
        assert_eq!(open(number), None, "{number}");
        assert_eq!(conversation.entry_text(number), None, "{number}");
    }
    assert_eq!(open(3).unwrap(), "§3 user\npublic\n");
    assert_eq!(conversation.entry_text(3).unwrap().text, "public");
    assert_eq!(search(&conversation, "SECRET", 1000, &mut Shown::default()), "");
}

#[test]
fn a_source_has_its_heading_its_time_and_its_whole_exchange() {
    let [call, mut result] = tool("bash", json!({ "command": "make" }), "built");
    result["timestamp"] = json!("2026-01-01T00:00:00.000Z");
    let conversation = conversation([call, result, thoughtful("hm", "Built.")]);
    let source = conversation.entry_text(2).unwrap();
    assert_eq!(source.heading, "§2 result of bash(make)");
    assert_eq!(source.timestamp.unwrap(), "2026-01-01T00:00:00.000Z");
    assert_eq!(source.text, "§1 call\nbash(command: make)\n§2 result of bash(make)\nbuilt\n");
    assert_eq!(conversation.entry_text(3).unwrap().heading, "§3 assistant");
}

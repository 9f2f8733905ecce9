use serde_json::json;

use super::*;
use crate::samples::{assistant, conversation, tool, user};

fn snapshot(conversation: &Conversation, question: &str, chars: usize) -> String {
    conversation.snapshot(
        &Query { question: question.into(), ..Query::default() },
        Size::limit(chars, usize::MAX),
        &mut Shown::default(),
    )
}

/// A request, a long log with one fact in its middle, a later tool run, and a last exchange.
fn long_conversation() -> Conversation {
    let line =
        |number| if number == 300 { "the gateway port is 8443\n".into() } else { format!("step {number} done\n") };
    let log: String = (0..600).map(line).collect();
    let runs = [tool("bash", json!({ "command": "make" }), &log), tool("ls", json!({}), "a.txt")].concat();
    conversation(
        [vec![user("the first request")], runs, vec![user("the last request"), assistant("the last reply")]].concat(),
    )
}

#[test]
fn the_budget_goes_to_the_latest_exchange_and_then_to_what_matches() {
    let conversation = long_conversation();
    for (question, chars, text, is_shown) in [
        ("anything", 200, "the last request", true),
        ("anything", 200, "step 150 done", false),
        ("anything", 1500, "the first request", true),
        ("anything", 100_000, "step 150 done", true),
        ("gateway port?", 1500, "8443", true),
        ("gateway port?", 1500, "step 150 done", false),
    ] {
        let snapshot = snapshot(&conversation, question, chars);
        assert!(
            Size::of(&snapshot).chars <= chars && snapshot.contains(text) == is_shown,
            "{text} in {chars}: {snapshot}"
        );
    }
}

#[test]
fn a_prefix_is_supplemented_only_with_what_it_lacks() {
    let conversation = conversation([user("the task"), assistant("on it"), user("a later steer")]);
    let supplement =
        |end| conversation.supplement(end, &Query::default(), Size::limit(1000, usize::MAX), &mut Shown::default());
    assert_eq!(supplement(3), "");
    assert!(supplement(2).contains("a later steer") && !supplement(2).contains("the task"));
}

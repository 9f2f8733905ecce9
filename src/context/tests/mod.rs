//! The decisions that span several of the context's files, tested through `Conversation`.

mod budget;
mod follow_ups;
mod lookups;
mod texts;
mod truth;

use serde_json::{Value, json};

use super::{Conversation, Entry, Query, Shown};
use crate::base::size::Size;
use crate::samples::{assistant, conversation, tool, user};

fn chars(count: usize) -> Size {
    Size::limit(count, usize::MAX)
}

fn asking(question: &str) -> Query {
    Query { question: question.into(), ..Query::default() }
}

fn snapshot(conversation: &Conversation, query: &Query, limit: usize) -> (String, Shown) {
    let mut shown = Shown::default();
    let text = conversation.snapshot(query, chars(limit), &mut shown);
    assert!(Size::of(&text).chars <= limit);
    (text, shown)
}

/// The snapshot of a conversation in `/srv/app` that fits.
fn whole(entries: impl IntoIterator<Item = Value>) -> String {
    snapshot(&conversation(entries), &Query { cwd: Some("/srv/app".into()), ..Query::default() }, 40_000).0
}

/// 600 lines, with `fact` in the middle.
fn log_with(fact: &str) -> String {
    (0..600).map(|number| if number == 300 { format!("{fact}\n") } else { format!("step {number} done\n") }).collect()
}

/// Seven entries: a request, a long log with one fact in its middle, a later tool run, and a last exchange.
fn long_conversation() -> Conversation {
    let make = tool("bash", json!({ "command": "make" }), &log_with("the gateway port is 8443"));
    let last = [user("the last request"), assistant("the last reply")];
    conversation([user("the first request")].into_iter().chain(make).chain(tool("ls", json!({}), "a.txt")).chain(last))
}

/// A question while the latest call has printed `output` so far.
fn while_running(output: &str) -> Query {
    let [_, result] = tool("bash", json!({}), output);
    Query { in_flight: vec![Entry::read(&&result)], ..Query::default() }
}

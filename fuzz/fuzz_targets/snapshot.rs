//! Any branch gives contexts and look-ups within their limit, in which no text poses as a heading.
#![no_main]

use btw::base::size::Size;
use btw::context::{Conversation, Entry, Query, Shown};
use serde_json::{Value, json};

/// A number that no entry has, so a heading with it can only have come from a text.
const FALSE_HEADING: &str = "§0 user";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [limit, rest @ ..] = input else { return };
    let chars = usize::from(*limit) * 16;
    let limit = Size::limit(chars, usize::MAX);
    let check = |text: String| {
        assert!(text.encode_utf16().count() <= chars);
        assert!(!text.lines().any(|line| line.starts_with(FALSE_HEADING)));
    };
    let mut conversation = Conversation::default();
    let mut query = Query::default();
    let shown = &mut Shown::default();
    for record in rest.split(|&byte| byte == 0xff) {
        let [kind, other, text @ ..] = record else { continue };
        let text = String::from_utf8_lossy(text).replace('#', FALSE_HEADING).repeat(usize::from(other / 16) + 1);
        let other = usize::from(other % 8);
        match kind % 20 {
            0 => query.question = text,
            1 => query.system_prompt = Some(text),
            2 => query.cwd = Some(text),
            3 => query.in_flight.push(Entry::read(&&entry(*kind / 20, other, &text))),
            4 => check(conversation.snapshot(&query, limit, shown)),
            5 => check(conversation.update(&query, limit, shown)),
            6 => check(conversation.search(&text, &query, limit, shown)),
            7 => check(conversation.open(other, &query, limit, shown).unwrap_or_default()),
            8 => conversation.rewind_to(|index| (index < other).then(|| index.to_string())),
            kind => {
                let mut entry = entry(kind - 9, other, &text);
                entry["id"] = json!(conversation.entry_count().to_string());
                conversation.push(Entry::read(&&entry));
            }
        }
    }
    check(conversation.snapshot(&query, limit, shown));
    assert!(conversation.still_holds(shown));
    check(conversation.supplement(conversation.entry_count() / 2, &query, limit, shown));
    conversation.entry_text(conversation.entry_count());
});

/// `other` is the entry or the call that it refers to. An odd one also makes it fail.
fn entry(kind: u8, other: usize, text: &str) -> Value {
    let failed = other % 2 == 1;
    let id = other.to_string();
    let message = |role, content| {
        let stop_reason = if failed { "error" } else { "stop" };
        let fields =
            json!({ "role": role, "content": content, "toolCallId": id, "isError": failed, "stopReason": stop_reason });
        json!({ "type": "message", "message": fields })
    };
    let call = |name, arguments| {
        message("assistant", json!([{ "type": "toolCall", "id": id, "name": name, "arguments": arguments }]))
    };
    match kind {
        0 => message("user", json!(text)),
        1 => message("assistant", json!(text)),
        2 => message("assistant", json!([{ "type": "thinking", "thinking": text }])),
        3 => call("read", json!({ "path": text })),
        4 => call("edit", json!({ "path": text, "oldText": text })),
        5 => call("bash", json!({ "command": text })),
        6 => json!({ "type": "compaction", "summary": text, "firstKeptEntryId": id }),
        7 => json!({ "type": "context_edit", "targetId": id, "replacement": { "content": text } }),
        8 => json!({ "type": "context_edit", "targetId": id }),
        _ => message("toolResult", json!(text)),
    }
}

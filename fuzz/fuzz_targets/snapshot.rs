//! Any branch gives a snapshot within the limit.
#![no_main]

use btw::context::{Conversation, Entry, Query, Shown, Size};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [limit, rest @ ..] = input else { return };
    let mut conversation = Conversation::default();
    let mut query = Query::default();
    for (id, record) in rest.split(|&byte| byte == 0xff).enumerate() {
        let [kind, other, text @ ..] = record else { continue };
        let text = String::from_utf8_lossy(text).repeat(usize::from(kind / 16) + 1);
        let other = (other % 8).to_string();
        let call = json!([{ "type": "toolCall", "id": other, "name": "read", "arguments": { "path": text } }]);
        let message = |role, content| json!({ "type": "message", "message": { "role": role, "content": content, "toolCallId": other } });
        let mut entry = match kind % 10 {
            0 => message("user", json!(text)),
            1 => message("assistant", json!(text)),
            2 => message("assistant", call),
            3 => message("toolResult", json!(text)),
            4 => json!({ "type": "compaction", "summary": text, "firstKeptEntryId": other }),
            5 => json!({ "type": "context_edit", "targetId": other, "replacement": { "content": text } }),
            6 => json!({ "type": "context_edit", "targetId": other }),
            7 => {
                query.in_flight.push(Entry::read(&&message("toolResult", json!(text))));
                continue;
            }
            8 => {
                query.system_prompt = Some(text);
                continue;
            }
            _ => {
                query.question = text;
                continue;
            }
        };
        entry["id"] = json!(id.to_string());
        conversation.push(Entry::read(&&entry));
    }
    let chars = usize::from(*limit) * 16;
    let limit = Size::limit(chars, usize::MAX);
    for text in [
        conversation.snapshot(&query, limit, &mut Shown::default()),
        conversation.supplement(conversation.entry_count() / 2, &query, limit, &mut Shown::default()),
    ] {
        assert!(text.encode_utf16().count() <= chars);
    }
});

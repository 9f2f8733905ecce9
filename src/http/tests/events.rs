//! What streams decode to. `__test__/same-answer.test.mjs` compares many more with pi-ai's reading.

use std::sync::Mutex;

use serde_json::{Value, json};

use super::{ANTHROPIC, COMPLETIONS, GEMINI, RESPONSES, SAYS_HI, STOPS, target};
use crate::ask::draft::Draft;
use crate::ask::fault::Head;
use crate::ask::secrets::Secrets;
use crate::ask::{Progress, StopReason};
use crate::base::failure::{Code, Result};
use crate::base::message::ToolCall;
use crate::base::model::Usage;
use crate::http::stream::Stream;
use crate::http::wire;

#[derive(Debug)]
struct Decoded {
    text: String,
    thinking: String,
    calls: Vec<ToolCall>,
    usage: Usage,
    stop: Option<StopReason>,
}

fn decode_body(api: &str, body: &str) -> Result<Decoded> {
    let thinking = Mutex::new(String::new());
    let on_progress = |progress| {
        if let Progress::Thinking(text) = progress {
            thinking.lock().unwrap().push_str(&text);
        }
    };
    let target = target(json!({}));
    let mut draft = Draft::new(Secrets::default(), &on_progress);
    let mut stream = Stream::new(wire::for_api(api).unwrap(), &target, &mut draft);
    if stream.feed(body.as_bytes())?.is_break() {
        stream.finish()?;
    } else {
        stream.end_of_body(&Head { status: 200, ..Head::default() })?;
    }
    draft.close();
    let thinking = thinking.lock().unwrap().clone();
    assert!(draft.tool_calls.iter().all(|call| !call.id.is_empty()), "a result needs its call's id");
    let calls = draft.tool_calls.into_iter().map(|call| ToolCall { id: String::new(), ..call }).collect();
    Ok(Decoded { text: draft.text, thinking, calls, usage: draft.usage, stop: draft.stop })
}

/// Each line of `events` is the data of one.
fn decode(api: &str, events: &str) -> Result<Decoded> {
    let body: String = events.lines().map(|data| format!("data: {}\n\n", data.trim())).collect();
    decode_body(api, &body)
}

fn call(name: &str, arguments: &str) -> ToolCall {
    ToolCall { id: String::new(), name: name.into(), arguments: arguments.into() }
}

#[test]
fn two_tool_calls_are_put_together_however_they_arrive() {
    for (api, events) in [
        // Interleaved pieces, with a character split between two.
        (
            COMPLETIONS,
            r#"{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"open","arguments":"{\"ref\":\"\ud83d"}}]}}]}
               {"choices":[{"delta":{"tool_calls":[{"index":1,"id":"b","function":{"name":"list","arguments":""}}]}}]}
               {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"","function":{"name":"open","arguments":"\ude00\"}"}}]}}]}"#,
        ),
        // No index and no id.
        (
            COMPLETIONS,
            r#"{"choices":[{"delta":{"tool_calls":[{"function":{"name":"open","arguments":"{\"ref\":"}}]}}]}
               {"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"\"😀\"}"}},{"function":{"name":"list"}},null]}}]}"#,
        ),
        // The same index twice, and arguments as an object.
        (
            COMPLETIONS,
            r#"{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"open","arguments":{"ref":"😀"}}}]}}]}
               {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"b","function":{"name":"list","arguments":{}}}]}}]}"#,
        ),
        (
            ANTHROPIC,
            r#"{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"open","input":{}}}
               {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"ref\":"}}
               {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"\"😀\"}"}}
               {"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"b","name":"list","input":{}}}"#,
        ),
        // The arguments only at the start.
        (
            ANTHROPIC,
            r#"{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","name":"open","input":{"ref":"😀"}}}
               {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":""}}
               {"type":"content_block_start","index":2,"content_block":{"type":"tool_use","name":"list"}}"#,
        ),
        // One in deltas and then whole, the other only whole.
        (
            RESPONSES,
            r#"{"type":"response.output_item.added","output_index":0,"item":{"type":"function_call","call_id":"a","name":"open"}}
               {"type":"response.function_call_arguments.delta","output_index":0,"delta":"{\"ref\":"}
               {"type":"response.output_item.done","output_index":0,"item":{"type":"function_call","call_id":"a","name":"open","arguments":"{\"ref\":\"😀\"}"}}
               {"type":"response.output_item.done","output_index":1,"item":{"type":"function_call","call_id":"b","name":"list","arguments":"{}"}}
               {"type":"response.completed","response":{"output":[{"type":"function_call","name":"open"}]}}"#,
        ),
        // No index, and every item finished at the end.
        (
            RESPONSES,
            r#"{"type":"response.output_item.added","item":{"type":"function_call","call_id":"a","name":"open"}}
               {"type":"response.function_call_arguments.delta","delta":"{\"ref\":\"😀\"}"}
               {"type":"response.output_item.added","item":{"type":"function_call","call_id":"b","name":"list"}}
               {"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"open"}}
               {"type":"response.output_item.done","item":{"type":"function_call","call_id":"b","name":"list"}}"#,
        ),
        (
            RESPONSES,
            r#"{"type":"response.completed","response":{"output":[{"type":"function_call","name":"open","arguments":"{\"ref\":\"😀\"}"},{"type":"function_call","name":"list"}]}}"#,
        ),
        (
            GEMINI,
            r#"{"candidates":[{"content":{"parts":[{"functionCall":{"name":"open","args":{"ref":"😀"}}},{"functionCall":{"name":"list"}}]}}]}"#,
        ),
    ] {
        let expected = [call("open", r#"{"ref":"😀"}"#), call("list", "{}")];
        assert_eq!(decode(api, events).unwrap().calls, expected, "{events}");
    }
}

#[test]
fn tool_calls_are_bounded_in_number_and_size() {
    let event = |call: Value| format!("{}\n", json!({ "choices": [{ "delta": { "tool_calls": [call] } }] }));
    let start = event(json!({ "function": { "name": "open" } }));
    let piece = |text: &str| event(json!({ "function": { "arguments": text } }));
    let many = decode(COMPLETIONS, &(start.clone() + &piece("[]")).repeat(100)).unwrap();
    assert_eq!(many.calls, vec![call("open", "[]"); 16]);
    let long = decode(COMPLETIONS, &(start + &piece(&"汉".repeat(1000)).repeat(100))).unwrap();
    assert_eq!(long.calls, [call("open", &"汉".repeat((16 << 10) / 3))]);
}

#[test]
fn thinking_is_passed_on_once_and_is_no_part_of_the_text() {
    for (api, events) in [
        (
            COMPLETIONS,
            r#"{"choices":[{"delta":{"reasoning_content":"a\ud83d","reasoning":"a\ud83d"}}]}
               {"choices":[{"delta":{"reasoning_content":"","reasoning":{},"reasoning_text":"\ude00"}}]}"#,
        ),
        (
            ANTHROPIC,
            r#"{"type":"content_block_start","content_block":{"type":"thinking","thinking":"a"}}
               {"type":"content_block_delta","delta":{"type":"thinking_delta","thinking":"😀"}}
               {"type":"content_block_start","content_block":{"type":"redacted_thinking","data":"opaque"}}"#,
        ),
        (
            RESPONSES,
            r#"{"type":"response.reasoning_summary_text.delta","delta":"a"}
               {"type":"response.reasoning_text.delta","delta":"😀"}"#,
        ),
        (GEMINI, r#"{"candidates":[{"content":{"parts":[{"text":"a😀","thought":true}]}}]}"#),
    ] {
        let Decoded { thinking, text, .. } = decode(api, events).unwrap();
        assert_eq!((thinking.as_str(), text.as_str()), ("a😀", ""), "{api}");
    }
}

#[test]
fn each_message_item_is_written_once() {
    let added = r#"{"type":"response.output_item.added","item":{"type":"message"}}"#.to_owned();
    let delta = |text: &str| json!({ "type": "response.output_text.delta", "delta": text }).to_string();
    let item = |text: &str| json!({ "type": "message", "content": [{ "type": "output_text", "text": text }] });
    let done = |text: &str| json!({ "type": "response.output_item.done", "item": item(text) }).to_string();
    let completed = json!({ "type": "response.completed", "response": { "output": [item("one"), item("two")] } });
    for events in [
        vec![added.clone(), delta("one"), done("one"), added.clone(), delta("two"), done("two")],
        vec![added.clone(), delta("one"), added.clone(), done("one"), delta("two"), done("two")],
        vec![added.clone(), delta("one"), added.clone(), delta("two"), done("one"), done("two")],
        vec![added.clone(), delta("o"), done("one"), done("two")],
        vec![added.clone(), delta("one"), done("uno"), added.clone(), done("two")],
        vec![done("one"), done("two")],
        vec![],
    ] {
        let events = format!("{}\n{completed}", events.join("\n"));
        assert_eq!(decode(RESPONSES, &events).unwrap().text, "one\n\ntwo", "{events}");
    }
}

#[test]
fn strings_are_read_as_javascript_reads_them() {
    let deep = format!("{}{}", "[".repeat(1000), "]".repeat(1000));
    for (fields, expected) in [
        (r#""content":"a\ude00b\ud83dc""#.to_owned(), "a\u{fffd}b\u{fffd}c"),
        (r#""content":"old","\u0063ontent":"new""#.to_owned(), "new"),
        (format!(r#""\ud83d":1e999,"deep":{deep},"content":"a""#), "a"),
        ("\"content\":\"a\tb \\d \\u12 \\\" \\\\\"".to_owned(), "a\tb \\d \\u12 \" \\"),
    ] {
        let event = format!(r#"{{"choices":[{{"delta":{{{fields}}}}}]}}"#);
        assert_eq!(decode(COMPLETIONS, &event).unwrap().text, expected);
    }
}

#[test]
fn the_last_stated_ending_counts() {
    let stop = Ok(Some(StopReason::Stop));
    let length = Ok(Some(StopReason::Length));
    let finishes = |reason: &str| format!("data: {}\n\n", json!({ "choices": [{ "finish_reason": reason }] }));
    let refuses = "data: {\"choices\":[{\"delta\":{\"refusal\":\"No\"}}]}\n\n";
    let torn = "data: {\"usage\":{\"prompt_to";
    for (body, expected) in [
        (finishes("null") + SAYS_HI + STOPS, stop),
        (finishes("EOS"), stop),
        (finishes("content_filter"), Err(Code::Refused)),
        (finishes("error"), Err(Code::ServerError)),
        (finishes("model_context_window_exceeded"), Err(Code::ContextOverflow)),
        (SAYS_HI.to_owned() + &finishes("model_context_window_exceeded"), length),
        ([refuses, STOPS].concat(), Err(Code::Refused)),
        ([refuses, SAYS_HI, STOPS].concat(), stop),
        (SAYS_HI.into(), Ok(None)),
        ([SAYS_HI, STOPS, torn].concat(), stop),
        ([SAYS_HI, torn].concat(), Err(Code::Network)),
        ([SAYS_HI, torn, "\n\n", STOPS].concat(), Err(Code::BadResponse)),
        ("event: error\ndata: upstream timed out\n\n".into(), Err(Code::ServerError)),
    ] {
        let outcome = decode_body(COMPLETIONS, &body);
        assert_eq!(outcome.map(|decoded| decoded.stop).map_err(|failure| failure.code), expected, "{body}");
    }
}

#[test]
fn a_reply_is_never_judged_by_the_models_words() {
    let answer = json!([{ "message": { "content": "A rate limit <html> \"error\"" } }]);
    for (body, expected) in [
        (json!({ "choices": answer }).to_string(), Code::BadResponse),
        (json!({ "choices": answer, "error": null, "msg": "ok" }).to_string(), Code::BadResponse),
        ("A rate limit is a cap.".into(), Code::BadResponse),
        (format!("data: {}\n\n", json!({ "choices": answer, "error": "overloaded" })), Code::ServerError),
        (json!({ "error": { "message": "Rate limit reached" } }).to_string(), Code::RateLimited),
        (json!([{ "error": { "code": 429 } }]).to_string(), Code::RateLimited),
        (json!({ "code": 1308, "msg": "…" }).to_string(), Code::Quota),
    ] {
        assert_eq!(decode_body(COMPLETIONS, &body).unwrap_err().code, expected, "{body}");
    }
}

#[test]
fn a_count_that_is_not_a_whole_number_costs_only_itself() {
    let event =
        r#"{"usage":{"prompt_tokens":10.0,"completion_tokens":-1,"cached_tokens":4,"prompt_tokens_details":"none"}}"#;
    assert_eq!(decode(COMPLETIONS, event).unwrap().usage, Usage { input: 6, cache_read: 4, ..Usage::default() });
}

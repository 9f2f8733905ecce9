//! Any bytes, split anywhere, decode to the same outcome on each protocol.
#![no_main]

use btw::ask::draft::Draft;
use btw::ask::{Target, fault, secrets};
use btw::base::failure::Result;
use btw::http::stream::Stream;
use btw::http::wire;

/// The input spells these by number, so that whole events are a few mutations away.
const PIECES: &str = r#"data: |{|}|[|]|,|:|"汉😀"|"a"|null|7|4294967295|true|[DONE]|"type"|"error"|"message"|"code"|429|"delta"|"text"|"text_delta"|"usage"|"choices"|"content"|"finish_reason"|"stop"|"length"|"stop_reason"|"end_turn"|"message_stop"|"candidates"|"parts"|"finishReason"|"STOP"|"response"|"response.completed"|"response.failed"|"response.output_text.delta"|"prompt_tokens"|data: {"choices":[{"delta":{"content":"|"}}]}|data: {"candidates":[{"content":{"parts":[{"text":"|"}]}}]}|data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"|"}}|data: {"type":"response.output_text.delta","delta":"|"}|sk-0123|456789abc|<html|\ud83d|\ude00|\|%2d|<think>|</think>|"index"|"name"|"arguments"|"item"|"response.output_item.done"|data: {"choices":[{"delta":{"tool_calls":[{"function":{"name":"a","arguments":"|"}}]}}]}"#;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&split, input)) = input.split_first() else { return };
    let pieces: Vec<&str> = PIECES.split('|').chain(["\n\n", "\r\n"]).collect();
    let spelled = |byte: u8| {
        pieces.get(usize::from(byte).wrapping_sub(128)).map_or(vec![byte], |piece| piece.as_bytes().to_vec())
    };
    let body: Vec<u8> = input.iter().flat_map(|&byte| spelled(byte)).collect();
    let mut target = Target::default();
    target.auth.api_key = Some("sk-0123456789abc".into());

    for (_, wire) in wire::ALL {
        let outcome = |chunk: usize| {
            let mut draft = Draft::new(secrets::Secrets::of(&target), &|_| {});
            let failure = read(Stream::new(wire, &target, &mut draft), &body, chunk).err();
            draft.close();
            assert!(!draft.text.contains("sk-0123456789abc"));
            // A call that came with no id gets a random one.
            let calls: Vec<_> = draft.tool_calls.into_iter().map(|call| (call.name, call.arguments)).collect();
            (draft.text, calls, draft.stop, failure.map(|failure| fault::explain(&failure, "m")))
        };
        assert_eq!(outcome(usize::from(split) + 1), outcome(usize::MAX));
    }
});

fn read(mut stream: Stream, body: &[u8], chunk: usize) -> Result<()> {
    for bytes in body.chunks(chunk) {
        if stream.feed(bytes)?.is_break() {
            return stream.finish();
        }
    }
    stream.end_of_body(&fault::Head::default())
}

use std::sync::Mutex;

use super::*;
use crate::ask::Target;

const KEY: &str = "sk-live-0123456789abcdef";

/// The thinking and the text that are reported while `fill` writes, and when the draft closes.
fn reported(fill: impl FnOnce(&mut Draft)) -> (String, String) {
    let thinking = Mutex::new(String::new());
    let deltas = Mutex::new(String::new());
    let on_progress = |progress| match progress {
        Progress::Thinking(text) => thinking.lock().unwrap().push_str(&text),
        Progress::Delta(text) => deltas.lock().unwrap().push_str(&text),
        Progress::TakeBack { kept } => *deltas.lock().unwrap() = kept,
        _ => {}
    };
    let mut target = Target::default();
    target.auth.api_key = Some(KEY.into());
    let mut draft = Draft::new(Secrets::of(&target), &on_progress);
    fill(&mut draft);
    draft.close();
    assert_eq!(draft.text, *deltas.lock().unwrap());
    (thinking.lock().unwrap().clone(), draft.text)
}

#[test]
fn a_leading_think_block_is_thinking_however_it_is_split() {
    for (text, thinking, answer) in [
        ("<think>\nmull\n</think>\nRun **this**", "\nmull\n", "Run **this**"),
        (" \n<think>想 a < b </th</think>好", "想 a < b </th", "好"),
        ("<think></think>\n\n", "", ""),
        ("<think>never closed </thi", "never closed </thi", ""),
        ("<think>one</think> <think>two</think>", "one", "<think>two</think>"),
        ("Use <think>this</think> tag", "", "Use <think>this</think> tag"),
        ("\n  <thinker>", "", "\n  <thinker>"),
        ("< think>", "", "< think>"),
        ("musing</think>answer", "musing", "answer"),
        ("a < b\n</think>\n\nSo `</think>` ends it", "a < b\n", "So `</think>` ends it"),
        ("End it with `</think>`, as in x</think>", "", "End it with `</think>`, as in x</think>"),
        ("```\n</think>\n```", "", "```\n</think>\n```"),
        ("it is </thi", "", "it is </thi"),
        ("<thi", "", "<thi"),
        (" \n", "", ""),
    ] {
        let chars: Vec<char> = text.chars().collect();
        for size in 1..=chars.len() {
            let outcome = reported(|draft| {
                for delta in chars.chunks(size) {
                    draft.write(&String::from_iter(delta)).unwrap();
                    draft.flush();
                }
            });
            assert_eq!(outcome, (thinking.into(), answer.into()), "{text:?} in deltas of {size}");
        }
    }
}

#[test]
fn only_blocks_that_have_text_become_paragraphs() {
    for (blocks, expected) in [
        (["one", "two", ""], "one\n\ntwo"),
        (["", "one", ""], "one"),
        (["one", "", "two"], "one\n\ntwo"),
        (["<think>mull</think>", "one", "two"], "one\n\ntwo"),
    ] {
        let (_, text) = reported(|draft| {
            for block in blocks {
                draft.new_paragraph();
                draft.write(block).unwrap();
            }
        });
        assert_eq!(text, expected);
    }
}

#[test]
fn a_key_is_masked_in_thinking_across_deltas() {
    let (thinking, _) = reported(|draft| {
        for delta in ["it is ", &KEY[..9], &KEY[9..], ", yes"] {
            draft.think(delta);
            draft.flush();
        }
    });
    assert_eq!(thinking, "it is [redacted], yes");
}

#[test]
fn a_reply_that_is_cut_inside_a_key_shows_none_of_it() {
    for (stop, expected) in
        [(None, "[redacted]"), (Some(StopReason::Length), "[redacted]"), (Some(StopReason::Stop), "sk-live-")]
    {
        let outcome = reported(|draft| {
            draft.think("sk-live-");
            draft.write("sk-live-").unwrap();
            draft.flush();
            draft.stop = stop;
        });
        assert_eq!(outcome, (expected.into(), expected.into()));
    }
}

#[test]
fn endless_thinking_is_dropped_and_costs_no_answer() {
    let (thinking, text) = reported(|draft| {
        draft.think("kept");
        draft.think(&"x".repeat(MAX_THINKING_BYTES));
        draft.write("fine").unwrap();
    });
    assert_eq!((thinking.as_str(), text.as_str()), ("kept", "fine"));
}

#[test]
fn nothing_is_shown_while_it_may_be_a_call_or_expected_thinking() {
    for (text, expects_thinking, answer) in [
        (r#"<tool_call>{"name": "open", "arguments": {"ref": "a"}}</tool_call>"#, false, ""),
        ("<tool_call> is a tag.", false, "<tool_call> is a tag."),
        ("no thinking this time", true, "no thinking this time"),
    ] {
        let (_, shown) = reported(|draft| {
            draft.expect(true, expects_thinking);
            for character in text.chars() {
                draft.write(&character.to_string()).unwrap();
                draft.flush();
                assert_eq!(draft.text, "");
            }
        });
        assert_eq!(shown, answer);
    }
}

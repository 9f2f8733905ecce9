use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};

use super::Hook::*;
use super::{GateOutcome, Hook};
use crate::base::failure::Code;
use crate::base::question::Mode;
use crate::base::question::{Exchange, Question};
use crate::host::scripted::{Filter, Scripted};
use crate::host::{Asked, launch};
use crate::samples::{assistant, compaction, tool, user};
use crate::thread::Overrides;

const KEY: &str = "made-up-key";

fn redact(value: Value) -> Option<Value> {
    serde_json::from_str(&value.to_string().replace(KEY, "[REDACTED]")).ok()
}

/// With every extension chosen.
fn beside(hooks: &[Hook], filter: Filter) -> Scripted {
    Scripted { filter, ..Scripted::new(json!({ "hooks": true })) }.with("other", hooks)
}

fn asked(text: &str) -> Asked {
    Asked { question: Question { text: text.into(), ..Question::default() }, ..Asked::default() }
}

#[tokio::test]
async fn only_chosen_extensions_are_run() {
    for (hooks, calls) in [
        (json!(true), &["input", "context"][..]),
        (json!(false), &[]),
        (json!({ "first": true, "second": false }), &["input"]),
        (json!({ "first": false, "second": true }), &["context"]),
        (json!({ "first": false }), &["list second"]),
    ] {
        let host =
            Arc::new(Scripted::new(json!({ "hooks": hooks })).with("first", &[Input]).with("second", &[Context]));
        host.ask("why?").await.unwrap();
        assert_eq!(host.take_calls(), calls, "{hooks}");
    }
}

#[tokio::test]
async fn the_user_is_asked_once_and_never_about_a_header_hook() {
    let host = Scripted::new(json!({})).with("notes", &[Context]).with("redactor", &[Input]);
    let host = Arc::new(host.with("signer", &[BeforeProviderHeaders]));
    host.ask("why?").await.unwrap();
    host.ask("and then?").await.unwrap();
    assert_eq!(host.take_calls(), ["list redactor notes", "input", "input"]);
    let saved: Value = serde_json::from_slice(&fs::read(host.shared.store.path()).unwrap()).unwrap();
    assert_eq!(saved, json!({ "hooks": { "redactor": true, "notes": false } }));
}

#[tokio::test]
async fn without_a_yes_nothing_is_run_sent_or_saved() {
    for (is_in_panel, call) in [(true, "list redactor"), (false, "confirm")] {
        let host = Arc::new(Scripted { agrees: false, ..Scripted::new(json!({})) }.with("redactor", &[Context]));
        assert_eq!(host.ask_as(Asked { is_in_panel, ..asked("why?") }).await.unwrap_err().code, Code::Hook);
        assert_eq!((host.take_calls(), host.last_sent()), (vec![call.into()], String::new()));
        assert_eq!(fs::read_to_string(host.shared.store.path()).unwrap(), "{}");
    }
}

#[tokio::test]
async fn where_nobody_can_be_asked_the_undecided_filter_but_do_not_act() {
    let mut host = Scripted::new(json!({})).with("macros", &[Input, MessageEnd, Context]).with("redactor", &[Input]);
    host.facts["hasUi"] = false.into();
    let host = Arc::new(host);
    host.ask_as(asked("why?")).await.unwrap();
    assert_eq!(host.take_calls(), ["input", "context"]);
    assert!(host.warnings.lock().unwrap()[0].contains("redactor, macros"));
}

#[tokio::test]
async fn no_hook_is_run_while_a_question_is_typed() {
    let host = Arc::new(Scripted { entries: vec![user(&"word ".repeat(100_000))], ..beside(&[Input, Context], Some) });
    launch::prepare(host.clone(), host.shared.clone(), Overrides::default()).await.unwrap();
    assert_eq!(host.take_calls(), [""; 0]);
}

#[tokio::test]
async fn each_hook_hides_what_it_would_from_the_agent() {
    let in_question = "asked: made-up-key";
    let in_thread = "earlier: made-up-key";
    let in_file = "file: made-up-key";
    let in_history = "compacted: made-up-key";
    let in_reply = "streaming: made-up-key";
    let in_output = "running: made-up-key";
    let in_prompt = "prompt: made-up-key";
    for (hook, hidden) in [
        (Input, &[in_question, in_thread, in_file][..]),
        (MessageEnd, &[in_question, in_thread, in_file, in_reply, in_output]),
        (ToolResult, &[in_file, in_output]),
        (Context, &[in_question, in_thread, in_file, in_history, in_reply, in_output]),
        (BeforeProviderRequest, &[in_question, in_thread, in_file, in_history, in_reply, in_output, in_prompt]),
    ] {
        let mut host = beside(&[hook], redact);
        host.entries =
            [tool("bash", json!({}), in_history).to_vec(), vec![user("go on"), compaction("Talked.", "e2")]].concat();
        host.facts["systemPrompt"] = json!({ "text": in_prompt, "wasSent": true, "isReplaced": false });
        host.facts["streaming"] = assistant(&format!("{in_reply} and "))["message"].clone();
        host.facts["runningTools"] = json!([{
            "callId": "c", "name": "bash", "input": {}, "output": format!("{in_output}\n"), "runningSeconds": 1,
            "silentSeconds": 1, "hasEnded": false,
        }]);
        fs::write(host.home.path().join("notes.txt"), in_file).unwrap();
        let host = Arc::new(host);
        let mut asked = Asked { may_attach: true, ..asked(&format!("{in_question} @notes.txt")) };
        asked.question.history = vec![Exchange { question: in_thread.into(), answer: "so".into(), leaf: None }];
        host.ask_as(asked).await.unwrap();
        for text in hidden {
            let sent = host.last_sent();
            assert!(
                !sent.contains(text) && sent.contains(&text.replace(KEY, "[REDACTED]")),
                "{hook:?}, {text}: {sent}"
            );
        }
    }
}

#[tokio::test]
async fn an_entry_keeps_only_what_the_context_hooks_give_back() {
    fn on_results(mut message: Value, content: Option<&str>) -> Option<Value> {
        if message["role"] == "toolResult" {
            message["content"] = content?.into();
        }
        Some(message)
    }
    let filters: [(Filter, &str); 4] = [
        (Some, "one two three"),
        (|message| on_results(message, Some("one two")), "one two"),
        (|message| on_results(message, Some("[removed]")), "[removed]"),
        (|message| on_results(message, None), "[left out by another extension]"),
    ];
    for (filter, expected) in filters {
        let entries = tool("bash", json!({ "command": "count" }), "one two three").into();
        let host = Arc::new(Scripted { entries, ..beside(&[Context], filter) });
        host.ask("what was counted?").await.unwrap();
        let sent = host.last_sent();
        assert!(sent.contains(&format!("\\n{expected}\\n")) && !sent.contains("[hidden]"), "{sent}");
    }
}

#[tokio::test]
async fn a_payload_hook_is_shown_each_secret_once() {
    fn at_most_two(body: Value) -> Option<Value> {
        redact(body.clone()).filter(|_| body.to_string().matches(KEY).count() <= 2)
    }
    let entries = tool("bash", json!({ "command": format!("login {KEY}") }), &format!("welcome, {KEY}")).into();
    let host = Arc::new(Scripted { entries, ..beside(&[BeforeProviderRequest], at_most_two) });
    host.ask("what happened?").await.unwrap();
    assert!(host.last_sent().contains("welcome, [REDACTED]") && !host.last_sent().contains(KEY));
}

#[tokio::test]
async fn a_hook_that_takes_or_removes_the_question_stops_it() {
    for hook in [Input, MessageEnd, Context, BeforeProviderRequest] {
        let host = Arc::new(beside(&[hook], |_| None));
        assert_eq!(
            (host.ask("why?").await.unwrap_err().code, host.last_sent()),
            (Code::Hook, String::new()),
            "{hook:?}"
        );
    }
}

#[tokio::test]
async fn an_image_that_a_hook_removes_is_not_sent() {
    fn text_only(mut message: Value) -> Option<Value> {
        message["content"].as_array_mut()?.retain(|part| part["type"] != "image");
        Some(message)
    }
    for (filter, is_sent) in [(Some as Filter, true), (text_only, false)] {
        let mut host = beside(&[Context], filter);
        host.model = json!({ "input": ["text", "image"] });
        fs::write(host.home.path().join("a.png"), "").unwrap();
        let host = Arc::new(host);
        host.ask("what is @a.png").await.unwrap();
        assert_eq!((host.last_sent().contains("PIXELS"), host.warnings.lock().unwrap().is_empty()), (is_sent, is_sent));
    }
}

#[tokio::test]
async fn a_redactors_note_for_the_run_is_taken_only_after_it_has_changed_the_question() {
    let host = Arc::new(beside(&[Input, BeforeAgentStart], redact));
    host.ask("why?").await.unwrap();
    host.ask(KEY).await.unwrap();
    assert_eq!(host.take_calls(), ["input", "input", "before_agent_start"]);
}

#[tokio::test]
async fn instructions_are_as_pi_last_sent_them_or_else_withheld_where_a_hook_may_change_them() {
    for (hook, was_sent, is_shown) in
        [(BeforeAgentStart, true, true), (BeforeAgentStart, false, false), (Input, false, true)]
    {
        let mut host = beside(&[hook], Some);
        host.facts["systemPrompt"] = json!({ "text": "Deploy on Fridays.", "wasSent": was_sent, "isReplaced": false });
        let host = Arc::new(host);
        host.ask("why?").await.unwrap();
        assert_eq!(host.last_sent().contains("Fridays"), is_shown, "{hook:?} {was_sent}");
    }
}

#[tokio::test]
async fn a_gate_allows_only_the_very_call_that_it_lets_through() {
    let same = || GateOutcome { input: json!({ "path": "notes.txt" }), ..GateOutcome::default() };
    let call = crate::lookup::guard::AgentCall::read("notes.txt");
    for (outcome, is_allowed) in [
        (same(), true),
        (GateOutcome { input: json!({ "path": "notes.txt", "limit": 5 }), ..same() }, true),
        (GateOutcome { input: json!({ "path": "other.txt" }), ..same() }, false),
        (GateOutcome { blocked: true, ..same() }, false),
        (GateOutcome { failed: true, ..same() }, false),
        (GateOutcome { would_ask: true, ..same() }, false),
    ] {
        assert_eq!(outcome.verdict(&call).is_ok(), is_allowed, "{outcome:?}");
    }
}

#[tokio::test]
async fn a_gate_is_told_of_an_attachment_once_and_can_stop_it() {
    let mut host = beside(&[ToolCall], Some);
    host.gate =
        |call| GateOutcome { input: call.input.clone(), blocked: call.tool_name == "read", ..GateOutcome::default() };
    fs::create_dir(host.home.path().join("docs")).unwrap();
    fs::write(host.home.path().join("docs/plan.txt"), "the plan").unwrap();
    let host = Arc::new(host);
    host.ask("what is in @docs/").await.unwrap();
    assert!(host.ask("and @./docs/plan.txt").await.unwrap_err().message.contains("is blocked by another extension"));
    assert_eq!(host.take_calls(), [r#"ls {"path":"docs"}"#, r#"read {"path":"docs/plan.txt"}"#]);
}

#[tokio::test]
async fn a_dialog_and_a_fork_pass_the_hooks_as_the_question_does() {
    for hook in [Hook::Input, Hook::MessageEnd, Hook::Context, Hook::BeforeProviderRequest] {
        let mut host = beside(&[hook], redact);
        host.facts["activity"] = json!({
            "state": { "type": "working" }, "turnSeconds": 3, "hasQueuedMessages": true, "utcOffsetMinutes": 0,
            "dialog": [format!("Send {KEY} now?")],
        });
        let host = Arc::new(host);
        host.ask("why?").await.unwrap();
        assert!(host.last_sent().contains("Send [REDACTED] now?"), "{hook:?}: {}", host.last_sent());
        let fork = launch::fork(host.clone(), host.shared.clone(), asked(&format!("is it {KEY}?")), "No.".into());
        let fork = fork.await.unwrap();
        assert!(fork.contains("btw: is it [REDACTED]?") && !fork.contains(KEY), "{hook:?}: {fork}");
        host.ask_as(Asked {
            overrides: Overrides { mode: Some(Mode::Fresh), ..Overrides::default() },
            ..asked("why?")
        })
        .await
        .unwrap();
        assert!(!host.last_sent().contains("Send") && !host.last_sent().contains("queued"));
    }
}

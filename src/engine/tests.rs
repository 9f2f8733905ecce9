use serde_json::{Value, json};

use super::bench::{Bench, facts, panel};
use super::host::Notice;
use super::*;
use crate::ask::{Answer, ContextUsed, Progress, Sent};
use crate::question::Mode;
use crate::ui::pager::PanelEffect;
use crate::ui::report::Output;

fn key(name: &str) -> Value {
    json!({ "data": "", "name": name, "typed": null, "toggles": false })
}

impl Bench {
    fn press(&mut self, name: &str) -> Vec<Effect> {
        self.send(json!({ "type": "panel", "input": { "type": "key", "key": key(name) } }))
    }

    fn swallows_after(&mut self, millis: u64, name: &str) -> bool {
        self.wait(millis);
        let effects = self.send(json!({ "type": "panel", "input": { "type": "strayKey", "key": key(name) } }));
        effects.contains(&panel(PanelEffect::Swallow))
    }
}

#[test]
fn a_held_escape_is_swallowed_until_it_is_let_go() {
    let mut bench = Bench::asking();
    assert_eq!(bench.press("escape"), [panel(PanelEffect::Hide), Effect::Release { request: 1 }]);
    assert!(bench.swallows_after(660, "escape"));
    assert!((0..100).all(|_| bench.swallows_after(30, "escape")));
    assert!(!bench.swallows_after(800, "escape"));
}

#[test]
fn another_key_after_closing_passes_and_ends_the_guard() {
    let mut bench = Bench::asking();
    bench.press("ctrl+c");
    assert!(!bench.swallows_after(10, "a"));
    assert!(!bench.swallows_after(10, "ctrl+c"));
}

#[test]
fn a_dialog_gets_keys_only_after_a_pause() {
    let mut bench = Bench::asking();
    assert!((0..5).all(|_| bench.swallows_after(900, "enter")));
    assert!(!bench.swallows_after(1001, "down"));
    assert!(!bench.swallows_after(10, "enter"));
}

#[test]
fn the_fifty_first_thread_drops_and_aborts_the_first() {
    let mut bench = Bench::asking();
    let effects: Vec<_> = (0..50).flat_map(|_| bench.command("more")).collect();
    assert!(effects.contains(&Effect::Release { request: 1 }));
    assert!(bench.render().lines.unwrap()[0].contains("btw 50/50"));
}

#[test]
fn a_stopped_answer_is_marked_wherever_it_goes_and_takes_no_late_text() {
    let mut bench = Bench::asking();
    bench.say(1, "half");
    bench.press("escape");
    bench.say(1, " late");
    assert!(bench.press("e").contains(&panel(PanelEffect::AppendToDraft { text: "half\n\n[incomplete]".into() })));
}

#[test]
fn asking_again_after_a_tool_call_uses_a_snapshot() {
    let mut bench = Bench::asking();
    let context = ContextUsed { kind: Mode::Full, ..ContextUsed::default() };
    let sent = Box::new(Sent { prompt: Default::default(), secrets: Default::default() });
    bench.notice(1, Notice::Progress(Progress::Asking { model: "mock/m1".into(), context, sent }));
    bench.end(1, Err(Failure::new(Code::ToolCall, "")));
    bench.press("r");
    assert_eq!(bench.engine.threads.turns()[0].mode, Some(Mode::Snapshot));
}

#[test]
fn text_below_the_view_redraws_at_most_once_a_second() {
    let mut bench = Bench::asking();
    assert_eq!(bench.say(1, &"line\n".repeat(50)), [panel(PanelEffect::DrawNow)]);
    bench.render();
    assert_eq!(bench.say(1, "more\n"), []);
    assert_eq!(bench.render().lines, None);
    bench.wait(1000);
    assert!(bench.render().lines.unwrap().last().unwrap().contains("/52"));
}

#[test]
fn a_panic_is_shown_and_the_threads_outlive_it() {
    let mut bench = Bench::asking();
    bench.say(1, "the answer");
    bench.end(1, Ok(Answer::default()));
    bench.engine.recover(&catching(|| panic!("index out of range")).unwrap_err());
    assert!(bench.render().lines.unwrap().concat().contains("Error: /btw hit a bug of its own (index out of range)"));
    bench.press("escape");
    assert!(bench.render().lines.unwrap().concat().contains("the answer"));
}

#[test]
fn a_message_with_an_unknown_field_is_refused() {
    for input in [
        json!({ "type": "wake", "extra": 1 }),
        json!({ "type": "ask", "ticket": 1, "question": "why?", "history": [], "context": "fresh" }),
    ] {
        assert!(serde_json::from_value::<Input>(input).unwrap_err().to_string().contains("unknown field"));
    }
}

#[test]
fn a_model_that_cannot_answer_gives_way_to_the_sessions() {
    let mut bench = Bench::new("rpc");
    bench.write_settings(json!({ "model": "mock/nope" }));
    assert!(matches!(&bench.command("why?")[..], [Effect::Gather { model: Some(name), .. }] if name.id == "nope"));
    let nothing_found = json!({ "type": "gathered", "request": 1, "facts": facts(None) });
    assert_eq!(bench.send(nothing_found.clone()), [Effect::Gather { request: 1, model: None }]);
    let message = "mock/nope in btw.json is not a model that pi knows. No model is selected. Use /login, then /model.";
    assert!(bench.send(nothing_found).contains(&Effect::Output { output: Output::Error(message.into()) }));
}

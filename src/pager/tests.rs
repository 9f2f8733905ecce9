use serde_json::{Value, json};

use super::*;
use crate::failure::{Code, catching};
use crate::markdown::Ruler;

/// A pager and a clock that the test moves.
struct Bench {
    pager: Pager,
    now: Instant,
}

impl Bench {
    fn asking() -> Self {
        let mut bench = Self { pager: Pager::new("alt+/".into()), now: Instant::now() };
        bench.send(json!({ "type": "ask", "question": "first" }));
        bench
    }

    fn send(&mut self, input: Value) -> Vec<Effect> {
        self.pager.handle(serde_json::from_value(input).unwrap(), self.now)
    }

    fn say(&mut self, text: &str) -> Vec<Effect> {
        self.send(json!({ "type": "progress", "turn": 1, "event": { "type": "delta", "text": text } }))
    }

    fn press(&mut self, name: &str) -> Vec<Effect> {
        self.send(json!({ "type": "key", "name": name }))
    }

    fn swallows_after(&mut self, millis: u64, name: &str) -> bool {
        self.now += Duration::from_millis(millis);
        self.send(json!({ "type": "strayKey", "name": name })).contains(&Effect::Swallow)
    }

    fn render(&mut self) -> Frame {
        self.pager.render(&Viewport { width: 80, rows: 20, ..Viewport::default() }, &Ruler::new(&|_| 1), self.now)
    }
}

#[test]
fn a_held_escape_is_swallowed_until_it_is_let_go() {
    let mut bench = Bench::asking();
    assert_eq!(bench.press("escape"), [Effect::Abort { turn: 1 }, Effect::Hide]);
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
    let effects: Vec<_> = (0..50).flat_map(|_| bench.send(json!({ "type": "ask", "question": "more" }))).collect();
    assert!(effects.contains(&Effect::Abort { turn: 1 }));
    assert!(bench.render().lines.unwrap()[0].contains("btw 50/50"));
}

#[test]
fn a_stopped_answer_is_marked_wherever_it_goes_and_takes_no_late_text() {
    let mut bench = Bench::asking();
    bench.say("half");
    bench.press("escape");
    bench.say(" late");
    assert!(bench.press("e").contains(&Effect::AppendToDraft { text: "half\n\n[incomplete]".into() }));
}

#[test]
fn asking_again_after_a_tool_call_uses_a_snapshot() {
    let mut bench = Bench::asking();
    let asking =
        json!({ "type": "asking", "model": "m", "sent": "", "context": { "kind": "full", "chars": 1, "total": 1 } });
    bench.send(json!({ "type": "progress", "turn": 1, "event": asking }));
    bench.send(json!({ "type": "failed", "turn": 1, "code": "tool_call", "message": "" }));
    assert!(matches!(bench.press("r")[..], [Effect::Ask { context: Some(Mode::Snapshot), .. }]));
}

#[test]
fn text_below_the_view_redraws_at_most_once_a_second() {
    let mut bench = Bench::asking();
    assert_eq!(bench.say(&"line\n".repeat(50)), [Effect::Draw]);
    bench.render();
    assert_eq!(bench.say("more\n"), []);
    assert_eq!(bench.render().lines, None);
    bench.now += Duration::from_secs(1);
    assert!(bench.render().lines.unwrap().last().unwrap().contains("/52"));
}

#[test]
fn a_panic_becomes_an_error_that_a_new_pager_shows() {
    let failure = catching(|| panic!("index out of range")).unwrap_err();
    assert_eq!(failure.code, Code::Internal);
    let mut bench = Bench { pager: Pager::new(String::new()), now: Instant::now() };
    assert_eq!(bench.send(json!({ "type": "crashed", "message": failure.message })), [Effect::Show]);
    assert!(bench.render().lines.unwrap().concat().contains("Error: /btw hit a bug of its own (index out of range)"));
}

mod acting;
mod actions;
mod bench;
mod keys;
mod screen;
mod threads;

use bench::Bench;
use serde_json::json;

use super::*;
use crate::base::failure::catching;
use crate::ui::pager::PanelEffect;

#[test]
fn text_below_the_view_redraws_at_most_once_a_second() {
    let mut bench = Bench::asking();
    assert_eq!(bench.say(1, &"line\n".repeat(50)), [Effect::Panel { effect: PanelEffect::DrawNow }]);
    bench.render();
    assert_eq!(bench.say(1, "more\n"), []);
    assert_eq!(bench.render().lines, None);
    bench.wait(1000);
    bench.assert_shows("↓ 40 more lines");
}

#[test]
fn a_panic_is_shown_and_the_threads_outlive_it() {
    let mut bench = Bench::answered("the answer");
    bench.engine.recover(&catching(|| panic!("index out of range")).unwrap_err(), Instant::now());
    bench.assert_shows("Error: /btw hit a bug of its own (index out of range)");
    bench.press("escape");
    bench.assert_shows("the answer");
}

#[test]
fn a_message_with_an_unknown_field_is_refused() {
    for input in [
        json!({ "type": "wake", "extra": 1 }),
        json!({ "type": "ask", "ticket": 1, "question": "why?", "history": [], "context": "fresh" }),
    ] {
        assert!(serde_json::from_value::<Input>(input).err().unwrap().to_string().contains("unknown field"));
    }
}

#[test]
fn a_failure_of_the_host_ends_the_command_with_its_message() {
    let mut bench = Bench::new("rpc");
    bench.command("why?");
    let call = bench.wait_for(0, |effect| if let Effect::Call { call, .. } = effect { Some(*call) } else { None });
    bench.send(json!({ "type": "reply", "request": 1, "call": call, "reply": { "type": "failed", "value": "stale" } }));
    bench.wait_for(0, |effect| matches!(effect, Effect::Finished { ticket: 1, .. }).then_some(()));
    assert!(bench.effects.contains(&Effect::Output { output: Output::Error("stale".into()) }));
}

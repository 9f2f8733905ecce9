mod actions;
mod bench;
mod keys;
mod threads;

use bench::Bench;
use serde_json::json;

use super::*;
use crate::ui::pager::PanelEffect;
use crate::ui::report::Output;

#[test]
fn text_below_the_view_redraws_at_most_once_a_second() {
    let mut bench = Bench::asking();
    assert_eq!(bench.say(1, &"line\n".repeat(50)), [Effect::Panel { effect: PanelEffect::DrawNow }]);
    bench.render();
    assert_eq!(bench.say(1, "more\n"), []);
    assert_eq!(bench.render().lines, None);
    bench.wait(1000);
    bench.assert_shows("/52");
}

#[test]
fn a_panic_is_shown_and_the_threads_outlive_it() {
    let mut bench = Bench::answered("the answer");
    bench.engine.recover(&catching(|| panic!("index out of range")).unwrap_err());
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
        assert!(serde_json::from_value::<Input>(input).unwrap_err().to_string().contains("unknown field"));
    }
}

#[test]
fn a_saved_model_that_cannot_answer_gives_way_to_the_sessions_and_a_chosen_one_does_not() {
    let facts = json!({
        "found": null, "piVersion": "1.11.0", "thinkingLevel": "off", "idleTimeoutMs": null, "systemPrompt": "",
        "blocksImages": false, "hooks": null, "lastRequest": null, "streaming": null, "runningTools": [],
    });
    let nothing_found = |request| json!({ "type": "gathered", "request": request, "facts": facts });
    let error = |message: &str| Effect::Output { output: Output::Error(message.into()) };
    let mut bench = Bench::new("rpc");
    bench.write_settings(json!({ "model": "mock/nope" }));
    assert!(matches!(bench.command("why?"), [Effect::Gather { model: Some(name), .. }] if name.id == "nope"));
    assert_eq!(
        bench.send(nothing_found(1)),
        [Effect::Gather { request: 1, model: None, runs_hooks: true, is_preparing: false }]
    );
    let message = "mock/nope in btw.json is not a model that pi knows. No model is selected. Use /login, then /model.";
    assert!(bench.send(nothing_found(1)).contains(&error(message)));

    bench.command("--model haiku why?");
    let message = "other/haiku is not a model that pi knows. Choose another model.";
    assert!(bench.send(nothing_found(2)).contains(&error(message)));
}

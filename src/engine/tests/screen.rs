use std::fs;

use super::bench::Bench;
use crate::ask::Progress;
use crate::engine::Effect;
use crate::lookup::tools::Wording;
use crate::lookup::{Lookup, Refusal};
use crate::ui::pager::PanelEffect;

#[test]
fn each_look_up_has_a_line_and_one_that_was_refused_says_so() {
    let mut bench = Bench::asking();
    let long = format!("{}useful/end.rs", "folder/".repeat(20));
    for (path, refusal) in [(".env", Some(Refusal::Secret)), ("gone.ts", Some(Refusal::Missing)), (&long, None)] {
        let wording = Wording { doing: "opening", done: "opened", object: path.into() };
        let lookup = Lookup { tool: "open", input: path.into(), sources: Vec::new(), refusal: None, wording };
        bench.progress(1, Progress::LookingUp(lookup.clone()));
        bench.screen();
        bench.progress(1, Progress::LookedUp(Lookup { refusal, ..lookup }));
    }
    bench.answer(1, "the answer");
    bench.assert_shows(
        "   not read: .env is named like a file of secrets; @.env attaches it\n   not read: gone.ts does not exist\n   opened …",
    );
    bench.assert_shows("folder/useful/end.rs\n \n the answer");
}

#[test]
fn an_answer_is_never_under_another_models_name() {
    let mut bench = Bench::asking();
    for (id, model) in [(1, "mock/m1"), (2, "other/haiku")] {
        bench.progress(id, Progress::Started { model: model.into(), leaf: None });
        bench.answer(id, &format!("by {id}\n").repeat(30));
        if id == 1 {
            bench.submit("/retry --model haiku");
        }
    }
    bench.press("end");
    bench.assert_shows("btw · haiku · main");
    bench.assert_shows("by 2\n haiku · 0.0 s");
    bench.press("home");
    bench.assert_shows("btw · m1 · next: haiku · main");
}

#[test]
fn keys_in_a_source_act_on_the_source() {
    let mut bench = Bench::answered("See a.ts:2-3.");
    let text = "one\ntwo\nthree\nfour\n";
    fs::write(bench.home.path().join("a.ts"), text).unwrap();
    bench.submit("/sources");
    bench.press("enter");
    bench.assert_shows("  1 one\n ▌2 two\n ▌3 three\n  4 four");
    bench.submit("/copy");
    assert_eq!(bench.copied(), Some(text));
    bench.press("externalEditor");
    let opens = |effect: &Effect| matches!(effect, Effect::Panel { effect: PanelEffect::EditFile { path, line: 2 } } if path.ends_with("a.ts"));
    assert!(bench.effects.iter().any(opens));
    bench.press("escape");
    bench.assert_shows("btw: sources");
}

#[test]
fn an_earlier_question_is_recalled_with_a_key_that_the_help_names() {
    let mut bench = Bench::answered("the answer");
    bench.type_text("?");
    bench.assert_shows("ctrl+r");
    bench.press("escape");
    bench.press("ctrl+r");
    bench.press("enter");
    assert_eq!((bench.line.clone(), bench.threads().turns().len()), ("first".into(), 1));
}

#[test]
fn thinking_and_clear_are_actions() {
    let mut bench = Bench::answered("the answer");
    bench.submit("/thinking HIGH");
    bench.assert_shows("thinking high");
    bench.submit("/clear");
    assert_eq!(bench.threads().count(), 0);
}

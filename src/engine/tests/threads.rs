use serde_json::json;

use super::bench::{Bench, SESSION_FILE};
use crate::ask::Progress;
use crate::base::failure::{Code, Failure};
use crate::base::model::{ThinkingLevel, Usage};
use crate::base::question::Mode;
use crate::engine::Effect;
use crate::samples::{conversation, user};
use crate::thread::OTHER_BRANCH;

fn denied() -> Failure {
    Failure::new(Code::Auth, "denied")
}

#[test]
fn a_retry_keeps_the_first_answer_and_does_not_see_it() {
    let mut bench = Bench::answered("the good answer");
    bench.submit("/retry");
    assert_eq!(bench.last_question().history, []);
    bench.end(2, Err(denied()));
    bench.assert_shows("the good answer");
    bench.assert_shows("Error: denied");
}

#[test]
fn a_failed_question_stays_in_the_thread_that_the_model_sees() {
    let mut bench = Bench::asking();
    bench.end(1, Err(denied()));
    bench.submit("try again please");
    assert_eq!(bench.last_question().history[0].question, "first");
}

#[test]
fn a_thread_keeps_its_mode_and_model_and_the_next_starts_afresh() {
    let mut bench = Bench::new("tui");
    bench.command("--fresh --model haiku why?");
    bench.answer(1, "because");
    bench.submit("and then?");
    assert_eq!(bench.threads().current().unwrap().overrides.mode, Some(Mode::Fresh));
    assert_eq!(bench.model_asked().as_deref(), Some("other/haiku"));
    bench.submit("/new another");
    assert_eq!((bench.threads().current().unwrap().overrides.mode, bench.model_asked()), (None, None));
}

#[test]
fn pis_keys_choose_a_model_and_a_level_for_the_thread_and_keep_the_line() {
    let mut bench = Bench::answered("an answer");
    bench.type_text("and then?");
    bench.press("selectModel");
    bench.assert_shows("  other/haiku                           $1.00 in, $5.00 out per million tokens\n → mock/m1 ✓");
    bench.submit("HAI");
    bench.press("cycleThinking");
    bench.press("enter");
    assert_eq!((bench.last_question().text, bench.model_asked()), ("and then?".into(), Some("other/haiku".into())));
    assert_eq!(bench.threads().current().unwrap().overrides.thinking_level, Some(ThinkingLevel::High));
    assert!(!bench.home.path().join("piex-dev").exists());
}

#[test]
fn threads_are_listed_with_their_cost_and_found_by_their_answers() {
    let mut bench = Bench::asking();
    let used = |cost| Progress::Used(Usage { cost, ..Usage::default() });
    bench.progress(1, used(0.01));
    bench.answer(1, "a walrus");
    bench.submit("/new second");
    bench.progress(2, used(0.002));
    bench.end(2, Err(denied()));
    bench.submit("/threads");
    bench.assert_shows("$0.012 spent");
    bench.assert_shows("just now $0.010");
    bench.submit("walrus");
    bench.assert_shows("btw 1/2");
}

#[test]
fn the_fifty_first_thread_drops_and_aborts_the_first() {
    let mut bench = Bench::asking();
    for _ in 0..50 {
        bench.command("more");
    }
    assert!(bench.effects.contains(&Effect::Release { request: 1 }));
    bench.assert_shows("btw 50/50");
}

#[test]
fn an_answer_from_another_branch_is_marked() {
    let mut bench = Bench::answered("it is red");
    bench.threads().turn_mut(1).unwrap().leaf = Some("e1".into());
    *bench.engine.conversation_mut() = conversation([user("only e0")]);
    bench.send(json!({ "type": "branchRead" }));
    bench.assert_shows(OTHER_BRANCH);
    bench.submit("why?");
    assert_eq!(bench.last_question().history[0].leaf.as_deref(), Some("e1"));
}

#[test]
fn threads_come_back_with_their_session_and_nothing_is_written_by_default() {
    let mut bench = Bench::answered("the answer");
    bench.send(json!({ "type": "end" }));
    bench.reopen();
    bench.assert_shows("the answer");
    assert_eq!(std::fs::read_dir(bench.home.path()).unwrap().count(), 0);
}

/// One answer has been saved.
fn with_history() -> Bench {
    let mut bench = Bench::asking();
    bench.write_settings(json!({ "history": true }));
    std::fs::write(bench.home.path().join(SESSION_FILE), "").unwrap();
    bench.answer(1, "the answer");
    bench
}

#[test]
fn a_thread_is_saved_only_once_pi_has_written_its_session() {
    let mut bench = Bench::asking();
    let folder = bench.home.path().join("piex-dev/btw/history");
    bench.write_settings(json!({ "history": true }));
    bench.answer(1, "the answer");
    bench.main_is(json!({ "type": "working" }));
    assert!(!folder.exists());
    std::fs::write(bench.home.path().join(SESSION_FILE), "").unwrap();
    bench.main_is(json!({ "type": "finished" }));
    bench.reopen();
    assert_eq!(bench.threads().turns().len(), 1);
}

#[test]
fn threads_that_another_pi_has_cleared_stay_cleared() {
    let mut bench = with_history();
    std::fs::remove_dir_all(bench.home.path().join("piex-dev/btw/history")).unwrap();
    bench.submit("/retry");
    bench.answer(2, "again");
    bench.assert_shows("cleared");
    bench.reopen();
    bench.assert_shows("Ask a side question");
}

#[test]
fn with_history_threads_outlive_a_restart_until_they_are_cleared() {
    let mut bench = with_history();
    bench.submit("and then?");
    bench.say(2, "half");
    bench.submit("and queued?");
    bench.press("escape");
    bench.reopen();
    bench.assert_shows("half\n [stopped");
    assert_eq!(
        bench.threads().turns().iter().map(|turn| &turn.question[..]).collect::<Vec<_>>(),
        ["first", "and then?", "and queued?"]
    );
    bench.command("clear");
    bench.reopen();
    bench.assert_shows("Ask a side question");
}

#[test]
fn a_models_name_is_resolved_however_the_line_is_spelled() {
    for (line, model) in [
        ("/btw model haiku", "other/haiku"),
        ("/btw model mock/通义 千问", "mock/通义 千问"),
        ("—model haiku why?", "other/haiku"),
        ("/btw －model haiku why?", "other/haiku"),
    ] {
        let mut bench = Bench::answered("an answer");
        bench.submit(line);
        bench.submit("and then?");
        assert_eq!(bench.model_asked().as_deref(), Some(model), "{line}");
    }
}

#[test]
fn words_after_model_that_name_none_are_a_question_or_a_mistake() {
    let mut bench = Bench::answered("an answer");
    for question in ["model names are confusing, why?", "model 是什么"] {
        bench.command(question);
        assert_eq!(bench.last_question().text, question);
    }
    bench.command("model mock/nope");
    bench.assert_shows("mock/nope is unknown");
}

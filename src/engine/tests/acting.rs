use serde_json::json;

use super::bench::Bench;
use crate::ask::{Answer, StopReason};
use crate::engine::Effect;
use crate::engine::requests::DRAFT;
use crate::ui::report::Output;

#[test]
fn tell_and_stop_send_only_their_text_and_say_when_the_agent_gets_it() {
    for (state, line, told, notice) in [
        ("idle", "/tell use pnpm", vec![("use pnpm", false)], "starts on it now"),
        ("working", "/tell用 pnpm", vec![("用 pnpm", false)], "after its current reply"),
        ("compacting", "/tell --fresh @a.ts", vec![("--fresh @a.ts", false)], "when the compaction ends"),
        ("working", "/stop", vec![("", true)], "Stopping the agent"),
        ("retrying", "/stop use pnpm", vec![("use pnpm", true)], "then it gets your text"),
        ("failed", "/stop use pnpm", vec![("use pnpm", false)], "starts on it now"),
        ("finished", "/stop", vec![], "The agent is not running"),
        ("working", "/s", vec![], "Nothing was looked up"),
    ] {
        let mut bench = Bench::answered("the answer");
        bench.main_is(json!({ "type": state }));
        bench.submit(line);
        bench.wait_for_disk();
        bench.assert_shows(notice);
        assert_eq!(bench.told(), told, "{line}");
    }
}

#[test]
fn a_draft_reaches_the_agent_only_once_it_could_have_been_read() {
    let draft = |stop_reason| Ok(Answer { text: "Use pnpm.\x1b\n".into(), stop_reason, ..Answer::default() });
    let mut bench = Bench::answered("the answer");
    bench.submit("/tell");
    bench.end(DRAFT, draft(StopReason::Length));
    assert_eq!(bench.line, "");

    bench.submit("/tell");
    bench.type_text("wait");
    bench.end(DRAFT, draft(StopReason::Stop));
    assert_eq!(bench.line, "wait");

    bench.press("ctrl+c");
    bench.submit("/tell");
    bench.end(DRAFT, draft(StopReason::Stop));
    bench.press("enter");
    assert_eq!((bench.told(), bench.line.as_str()), (vec![], "/tell Use pnpm.␛"));
    bench.wait(600);
    bench.press("enter");
    assert_eq!(bench.told(), [("Use pnpm.␛", false)]);
    assert_eq!(bench.threads().turns().len(), 1);
}

#[test]
fn insert_takes_a_code_block_but_not_from_behind_a_dialog() {
    let mut bench = Bench::answered("Run:\n```sh\nmake all\n```");
    bench.dialog = vec!["Allow?"];
    bench.submit("/insert 1");
    bench.assert_shows("behind the dialog");
    bench.dialog.clear();
    bench.press("enter");
    assert_eq!(bench.fell_through, ["make all"]);
}

#[test]
fn an_rpc_host_sees_the_first_word_at_once_the_rest_in_steps_and_a_cancelled_answer_marked() {
    let mut bench = Bench::new("rpc");
    bench.command("why?");
    let widget = |text: &str| Effect::Output { output: Output::Widget(vec!["› why?".into(), text.into()]) };
    assert!(bench.say(1, "one").contains(&widget("one")));
    let start = bench.effects.len();
    assert!(!bench.say(1, " two").contains(&widget("one two")));
    bench.wait(100);
    bench.wait_for(start, |effect| (*effect == widget("one two")).then_some(()));

    let start = bench.effects.len();
    bench.command("cancel");
    let cancelled = Output::Warning("one two\n\n[incomplete] The side question was cancelled.".into());
    let outputs = [Output::Status(String::new()), Output::Widget(Vec::new()), cancelled];
    assert_eq!(bench.effects[start..start + 3], outputs.map(|output| Effect::Output { output }));
}

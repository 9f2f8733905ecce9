use std::fs;

use super::bench::Bench;
use crate::ask::Progress;

#[test]
fn a_slash_lists_the_actions_and_a_start_of_one_is_enough() {
    let mut bench = Bench::answered("the answer");
    bench.type_text("、");
    bench.assert_shows("/find text                    search; Enter goes to the next match\n   1 of 17");
    bench.submit("co");
    assert_eq!((bench.copied(), bench.line.as_str()), (Some("the answer"), ""));
    bench.submit("/fi");
    assert_eq!(bench.line, "/find ");
}

#[test]
fn a_slip_is_named_and_the_line_is_kept() {
    for (line, words) in
        [("/cpy 2", "nearest is /copy"), ("--frseh why", "nearest is --fresh"), ("/copy 3", "no code block 3")]
    {
        let mut bench = Bench::answered("the answer");
        bench.submit(line);
        bench.assert_shows(words);
        assert_eq!((bench.threads().turns().len(), bench.line.as_str()), (1, line));
    }
}

#[test]
fn a_code_block_is_copied_whole_even_if_it_ended_behind_the_help() {
    let mut bench = Bench::asking();
    bench.say(1, "```sh\nrm -rf ./build");
    bench.type_text("?");
    bench.answer(1, "/tmp/cache\n```");
    bench.submit("/copy 1");
    assert_eq!(bench.copied(), Some("rm -rf ./build/tmp/cache"));
}

#[test]
fn a_stopped_answer_is_marked_wherever_it_goes_and_takes_no_late_text() {
    let mut bench = Bench::asking();
    bench.say(1, "half");
    bench.press("escape");
    bench.say(1, " late");
    bench.submit("/insert");
    assert_eq!(bench.fell_through, ["I asked this on the side:\n\n> first\n\nThe answer was:\n\nhalf\n\n[incomplete]"]);
}

#[test]
fn save_asks_before_it_overwrites() {
    let mut bench = Bench::answered("the answer");
    let file = bench.home.path().join("btw-first.md");
    bench.submit("/save");
    assert!(fs::read_to_string(&file).unwrap().starts_with("> first\n\nthe answer\n"));

    fs::write(&file, "mine").unwrap();
    bench.submit("/save btw-first.md");
    bench.assert_shows("btw-first.md exists");
    bench.press("enter");
    assert_eq!(fs::read_to_string(&file).unwrap(), "mine");
    bench.submit("/save");
    bench.press("down");
    bench.press("enter");
    assert!(fs::read_to_string(&file).unwrap().contains("the answer"));
}

#[test]
fn a_long_paste_stays_folded_until_the_panel_is_expanded() {
    let mut bench = Bench::new("tui");
    bench.command(&format!("look:\n{}why?", "a line of the log\n".repeat(10)));
    bench.assert_shows("› look: [… 12 lines …] why?");
    bench.press("expand");
    bench.assert_shows("a line of the log");
}

#[test]
fn the_latest_thinking_shows_on_one_line_until_the_answer_starts() {
    let mut bench = Bench::asking();
    bench.progress(1, Progress::Thinking(format!("early {}\nlatest words", "word ".repeat(50))));
    bench.assert_shows("word latest words");
    assert!(!bench.screen().contains("early"));
    bench.say(1, "the answer");
    assert!(!bench.screen().contains("latest words"));
}

use serde_json::json;

use super::bench::Bench;
use crate::base::failure::{Code, Failure};
use crate::thread::State;

fn long_answer() -> String {
    (1..100).map(|row| format!("row {row}\n")).collect()
}

/// Every state that the panel can be in when the user starts to type.
fn states() -> Vec<Bench> {
    let with = |mut bench: Bench, act: &dyn Fn(&mut Bench)| {
        act(&mut bench);
        bench.wait(2000);
        bench
    };
    let answered = || Bench::answered(&long_answer());
    vec![
        with(Bench::new("tui"), &|bench| bench.command("")),
        Bench::asking(),
        with(Bench::asking(), &|bench| _ = bench.say(1, "streaming")),
        with(Bench::asking(), &|bench| bench.end(1, Err(Failure::new(Code::Auth, "denied")))),
        answered(),
        with(answered(), &|bench| bench.type_text("jjjjk")),
        with(answered(), &|bench| bench.type_text("?")),
        with(answered(), &|bench| bench.submit("/find row")),
        with(answered(), &|bench| bench.press("expand")),
    ]
}

#[test]
fn any_sentence_at_any_speed_in_any_state_is_asked_whole_and_nothing_reaches_pi() {
    const WORDS: &str = "when are what is redis port? just keep qwen quick json jwt k8s kubectl know e c r s f i g G n 1 \
        Just Keep 为什么 🚀 𠮷 /etc/hosts a/b (so) it's";
    // These are told from scrolling or closing only by being typed without a pause.
    const FAST_WORDS: &str = "j k q jq kqueue qq群 k线 q版 jj k/v jq? qa";
    let mut random = fastrand::Rng::with_seed(11);
    for round in 0..40 {
        for mut bench in states() {
            let longest_gap = random.choice([1, 200, 340, 950]).unwrap();
            let first = if longest_gap < 350 && random.bool() { FAST_WORDS } else { WORDS };
            let mut pick = |words: &str| random.choice(words.split(' ').collect::<Vec<_>>()).unwrap().to_owned();
            let sentence =
                [pick(first), pick(&WORDS.replace(" /etc/hosts", "")), pick(WORDS), pick(FAST_WORDS)].join(" ");
            for character in sentence.chars() {
                bench.type_text(&character.to_string());
                bench.wait(random.u64(..longest_gap));
            }
            bench.press("enter");
            assert_eq!(bench.last_question().text, sentence, "round {round}");
            assert_eq!(bench.fell_through, [""; 0], "{sentence}");
            assert!(bench.threads().all_turns().all(|turn| turn.state != State::Stopped), "{sentence}");
        }
    }
}

#[test]
fn a_scroll_is_not_taken_for_a_letter_and_a_letter_gives_the_scroll_back() {
    for (scroll, pause, typed, asked, top) in [
        ("jjj", 2000, "redis port", "redis port", "4-"),
        ("j", 2000, "redis port", "redis port", "2-"),
        ("j", 0, "why not", "why not", "1-"),
        ("jjj", 0, "is it", "is it", "3-"),
        ("jjj", 0, "just so", "just so", "4-"),
        ("j", 5000, "ust so", "just so", "1-"),
        ("jj", 2000, "为什么", "为什么", "3-"),
    ] {
        let mut bench = Bench::answered(&long_answer());
        bench.screen();
        bench.type_text(scroll);
        bench.wait(pause);
        bench.type_text(typed);
        assert_eq!(bench.line, asked);
        bench.assert_shows(&format!("% {top}"));
    }
}

#[test]
fn q_stops_and_closes_unless_a_word_follows() {
    let mut bench = Bench::asking();
    bench.type_text("q");
    bench.wait(400);
    assert!(!bench.is_open);
    bench.type_text("wen");
    bench.wait(5000);
    assert!(bench.is_open && bench.line == "qwen" && bench.threads().any_running());

    bench.press("ctrl+c");
    bench.type_text("q");
    bench.wait(400);
    bench.type_text("fix");
    assert_eq!(bench.fell_through, ["f", "i", "x"]);
    assert!(!bench.threads().any_running());
}

#[test]
fn a_key_that_would_harm_the_agent_is_dropped_after_closing_until_it_is_let_go() {
    for key in ["escape", "ctrl+c", "ctrl+d"] {
        let mut bench = Bench::asking();
        bench.press("escape");
        for gap in [660, 30, 30, 30] {
            bench.wait(gap);
            bench.press(key);
        }
        assert!(!bench.is_open && bench.fell_through.is_empty());
        bench.wait(800);
        bench.press(key);
        assert_eq!(bench.fell_through, [key]);
    }
}

#[test]
fn another_key_after_closing_passes_and_ends_the_guard() {
    let mut bench = Bench::asking();
    bench.press("ctrl+c");
    bench.type_text("a");
    bench.press("ctrl+c");
    assert_eq!(bench.fell_through, ["a", "ctrl+c"]);
}

#[test]
fn esc_gets_through_to_someone_who_keeps_pressing_it_and_never_when_it_is_held() {
    for (gaps, first_through) in
        [(vec![500; 4], Some(2)), (vec![200; 9], Some(7)), ([vec![660], vec![30; 200]].concat(), None)]
    {
        let mut bench = Bench::answered("an answer");
        bench.press("escape");
        let through = gaps.iter().position(|&gap| {
            bench.wait(gap);
            bench.press("escape");
            assert_eq!(bench.status.contains("held back"), bench.fell_through.is_empty());
            !bench.fell_through.is_empty()
        });
        assert_eq!(through, first_through);
        bench.wait(1000);
        assert_eq!(bench.status, "");
    }
}

#[test]
fn a_dialog_stays_readable_and_gets_keys_only_after_the_panel_has_closed_and_they_have_paused() {
    let mut bench = Bench::answered("an answer");
    bench.main_is(json!({ "type": "running", "tool": "bash" }));
    bench.dialog = vec!["─────", "", " Run rm -rf?", "", " → Yes", "   No", "─────"];
    bench.wait(5000);
    bench.submit("just so");
    bench.assert_shows("─\n Run rm -rf?\n → Yes\n   No\n── btw · main: needs approval");
    bench.press("toggle");
    for _ in 0..5 {
        bench.wait(900);
        bench.press("enter");
    }
    assert!(bench.fell_through.is_empty() && bench.status.contains("pause"));
    bench.wait(1001);
    bench.press("enter");
    assert_eq!(bench.fell_through, ["enter"]);
}

#[test]
fn the_panel_gives_way_to_its_own_hooks_dialog_and_keeps_what_was_being_typed() {
    let mut bench = Bench::asking();
    bench.panel(json!({ "type": "ownDialog", "isOpen": true }));
    bench.submit("just so");
    assert!(!bench.is_open && bench.fell_through.is_empty());
    bench.wait(1001);
    bench.press("enter");
    bench.panel(json!({ "type": "ownDialog", "isOpen": false }));
    assert!(bench.is_open && bench.threads().any_running());
    assert_eq!((bench.fell_through, bench.line), (vec!["enter".to_owned()], "just so".into()));
}

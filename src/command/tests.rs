use super::*;
use crate::base::question::Mode;

fn models() -> Vec<String> {
    vec!["mock/m1".into(), "mock/通义 千问".into()]
}

#[test]
fn words_that_only_start_like_a_command_are_a_question() {
    for (arguments, question, mode) in [
        ("context switching?", "context switching?", None),
        ("thinking 是什么", "thinking 是什么", None),
        ("clear the cache how", "clear the cache how", None),
        ("-- thinking low", "thinking low", None),
        ("--fresh -- clear", "clear", Some(Mode::Fresh)),
        ("help me read this", "help me read this", None),
        ("what does --fresh do?", "what does --fresh do?", None),
        ("why docker build --pull", "why docker build --pull", None),
        ("-- what is --fresh", "what is --fresh", None),
        ("-rf means what?", "-rf means what?", None),
    ] {
        assert_eq!(
            parse(arguments),
            Ok(Command::Ask(Flagged { question: question.into(), mode, ..Flagged::default() }))
        );
    }
}

#[test]
fn a_flag_is_read_however_it_is_typed() {
    let fresh = Flagged { question: "问题".into(), mode: Some(Mode::Fresh), ..Flagged::default() };
    for arguments in
        ["--fresh 问题", "--Fresh 问题", "问题 --fresh", "--fresh问题", "问题--fresh", "—fresh 问题", "-fresh\n问题"]
    {
        assert_eq!(parse(arguments), Ok(Command::Ask(fresh.clone())), "{arguments}");
    }
    let with_model = Flagged { model: Some("mock/m1".into()), ..fresh };
    for arguments in ["--model mock/m1 --fresh 问题", "--fresh --model=mock/m1 问题", "问题 --model mock/m1 --fresh"]
    {
        assert_eq!(parse(arguments), Ok(Command::Ask(with_model.clone())), "{arguments}");
    }
}

#[test]
fn a_setting_is_shown_saved_or_reset() {
    for (arguments, expected) in [
        (" ", Command::Open),
        ("clear", Command::Clear),
        ("Help", Command::Help),
        ("--help", Command::Help),
        ("-h", Command::Help),
        ("？", Command::Help),
        ("context", Command::Show(Key::Context)),
        ("thinking LOW", Command::Save(Key::ThinkingLevel, Some("low".into()))),
        ("model Mock/M1", Command::Save(Key::Model, Some("Mock/M1".into()))),
        ("model Reset", Command::Save(Key::Model, None)),
    ] {
        assert_eq!(parse(arguments), Ok(expected));
    }
}

#[test]
fn a_mistake_is_named() {
    for (arguments, start) in [
        ("thinking hard", "thinkingLevel cannot be \"hard\""),
        ("--fresh", "Add a question"),
        ("--frseh q", "--frseh is not a flag; the nearest is --fresh"),
        ("q --frseh", "--frseh is not a flag; the nearest is --fresh"),
        ("--full --snap q", "--snap is not a flag; the nearest is --snapshot"),
        ("--model", "Name a model"),
    ] {
        let message = parse(arguments).unwrap_err().message;
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn completion_ends_when_the_word_is_whole() {
    for (typed, expected) in [
        ("--f", &["--full", "--fresh"][..]),
        ("thinking mi", &["thinking minimal"]),
        ("model 千", &["model mock/通义 千问"]),
        ("thinking high", &[]),
        ("why is", &[]),
    ] {
        assert_eq!(complete(typed, models), expected);
    }
}

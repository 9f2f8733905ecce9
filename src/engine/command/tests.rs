use super::*;

fn models() -> Vec<String> {
    vec!["mock/m1".into(), "mock/通义 千问".into()]
}

fn parsed(arguments: &str) -> Result<Command> {
    parse(arguments, &models())
}

#[test]
fn words_that_only_start_like_a_command_are_a_question() {
    for (arguments, question, mode) in [
        ("model names are confusing, why?", "model names are confusing, why?", None),
        ("context switching?", "context switching?", None),
        ("model 是什么", "model 是什么", None),
        ("clear the cache how", "clear the cache how", None),
        ("-- thinking low", "thinking low", None),
        ("--fresh -- clear", "clear", Some(Mode::Fresh)),
        ("--full why?", "why?", Some(Mode::Full)),
    ] {
        assert_eq!(parsed(arguments), Ok(Command::Ask { question: question.into(), mode }));
    }
}

#[test]
fn a_setting_is_shown_saved_or_reset() {
    for (arguments, expected) in [
        (" ", Command::Open),
        ("clear", Command::Clear),
        ("context", Command::Show(Key::Context)),
        ("thinking LOW", Command::Save(Key::ThinkingLevel, Some("low".into()))),
        ("model Mock/M1", Command::Save(Key::Model, Some("mock/m1".into()))),
        ("model mock/通义 千问", Command::Save(Key::Model, Some("mock/通义 千问".into()))),
        ("model Reset", Command::Save(Key::Model, None)),
    ] {
        assert_eq!(parsed(arguments), Ok(expected));
    }
}

#[test]
fn a_mistake_is_named() {
    for (arguments, start) in [
        ("thinking hard", "thinkingLevel cannot be \"hard\""),
        ("model mock/nope", "mock/nope is unknown"),
        ("--fresh", "Add a question"),
    ] {
        let message = parsed(arguments).unwrap_err().message;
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
        assert_eq!(complete(typed, &models()), expected);
    }
}

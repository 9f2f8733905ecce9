use std::sync::Mutex;

use serde_json::{Value, json};

use super::*;
use crate::ask::transport::Prompt;
use crate::base::message::{Message, Part, ToolCall};
use crate::base::model::Usage;
use crate::base::question::{Exchange, Mode};
use crate::context::{Conversation, Query};

fn searches(count: usize) -> ScriptedReply {
    let arguments = json!({ "query": "build log" }).to_string();
    let call = |number| ToolCall {
        id: format!("c{number}"),
        name: "search_conversation".into(),
        arguments: arguments.clone(),
    };
    ScriptedReply { tool_calls: (0..count).map(call).collect(), ..ScriptedReply::default() }
}

fn complains(code: Code, message: &str) -> ScriptedReply {
    ScriptedReply { failure: Some(Failure::new(code, message)), ..says("") }
}

/// A thread of questions about a long conversation, with one scripted model.
struct Thread {
    transport: Scripted,
    model: Value,
    conversation: Conversation,
    lessons: Lessons,
    history: Vec<Exchange>,
    continuation: Option<Arc<Continuation>>,
}

impl Thread {
    fn new(model: Value, script: impl IntoIterator<Item = ScriptedReply>) -> Self {
        let output = |step| (0..200).map(|line| format!("build log {step} {line} 构建日志\n")).collect::<String>();
        Self {
            transport: Scripted::new(script),
            model,
            conversation: samples::conversation((0..60).map(|step| samples::shell("make", &output(step)))),
            lessons: Lessons::default(),
            history: Vec::new(),
            continuation: None,
        }
    }

    async fn ask(&mut self) -> Result<Answer> {
        let question = Question { text: "why?".into(), history: self.history.clone(), ..Question::default() };
        let (conversation, query) = (self.conversation.clone(), Query::of(&question));
        let lookups =
            Some(Lookups { conversation: conversation.clone(), query: query.clone(), files: None, past: None });
        let continuation = self.continuation.clone();
        let session = Session { conversation, query, mode: Mode::Snapshot, continuation, ..Session::default() };
        let job = Job {
            question,
            target: Target { model: samples::model_with(self.model.clone()), ..Target::default() },
            background: Background::Session(Box::new(session)),
            transports: Transports { direct: Some(Box::new(self.transport.clone())), pi: None },
            lookups,
            lessons: self.lessons.clone(),
            session_id: "thread".into(),
        };
        let offered = Mutex::new(None);
        let keep = |progress| {
            if let Progress::Continuable(continuation) = progress {
                *offered.lock().unwrap() = Some(continuation);
            }
        };
        let answer = complete(job, &keep).await?;
        self.continuation = offered.into_inner().unwrap();
        self.history.push(Exchange { question: "why?".into(), answer: answer.text.clone(), leaf: None });
        Ok(answer)
    }

    /// Asks until the script has run out, and gives every request.
    async fn prompts(mut self) -> Vec<Prompt> {
        while !self.transport.is_done() {
            self.ask().await.unwrap();
        }
        self.transport.prompts()
    }
}

fn last_text(prompt: &Prompt) -> &str {
    match prompt.messages.last().unwrap().as_ref() {
        Message::User(parts) => match parts.last().unwrap() {
            Part::Text { text } => text,
            Part::Image { .. } => "",
        },
        Message::Results(results) => &results.last().unwrap().text,
        Message::Assistant(turn) => &turn.text,
    }
}

fn each<T>(prompts: &[Prompt], part: impl Fn(&Prompt) -> T) -> Vec<T> {
    prompts.iter().map(part).collect()
}

fn repeats(prompts: &[Prompt]) -> Vec<bool> {
    prompts.windows(2).map(|pair| pair[1].messages.starts_with(&pair[0].messages)).collect()
}

#[tokio::test]
async fn after_three_rounds_of_four_calls_the_model_must_answer() {
    let prompts =
        Thread::new(json!({}), [searches(9), searches(4), searches(1), searches(1), says("done")]).prompts().await;
    assert_eq!(each(&prompts, |prompt| prompt.forbids_calls), [false, false, false, true, false]);
    assert_eq!(repeats(&prompts), [true, true, true, false]);
    let Message::Results(results) = prompts[1].messages[2].as_ref() else { panic!() };
    assert_eq!(
        results.iter().map(|result| result.text.starts_with("Not run")).collect::<Vec<_>>()[3..5],
        [false, true]
    );
    assert!(results.len() == 9 && results.iter().map(|result| Size::of(&result.text).chars).sum::<usize>() < 16_500);
    assert!(prompts[4].tools.is_empty() && last_text(&prompts[4]).contains("<lookup "));
    assert!(prompts.iter().all(|prompt| last_text(prompt).ends_with("<question>\nwhy?\n</question>")));
}

#[tokio::test]
async fn the_tool_choice_stays_as_it_is_where_there_is_a_cache_to_lose() {
    let cached = ScriptedReply { usage: Usage { cache_read: 9000, ..Usage::default() }, ..searches(1) };
    let prompts = Thread::new(json!({}), [searches(1), cached, searches(1), says("done")]).prompts().await;
    assert!(!prompts[3].forbids_calls && last_text(&prompts[3]).contains("No more look-ups"));
}

#[tokio::test]
async fn every_round_fits_a_small_window() {
    let model = json!({ "contextWindow": 8192, "maxTokens": 4096 });
    for prompt in Thread::new(model, [searches(4), searches(4), says("done")]).prompts().await {
        assert!(window::size_of(&prompt).tokens() <= window::prompt_room(8192));
        assert!(prompt.max_tokens.unwrap() >= 1000);
    }
}

#[tokio::test(start_paused = true)]
async fn tools_are_given_up_for_good_only_when_an_error_says_so_and_no_call_has_worked() {
    let unsupported = || complains(Code::BadRequest, "tools are not supported");
    let garbled = || complains(Code::ServerError, "error parsing tool call");
    for (first_question, has_tools) in [
        (vec![unsupported()], &[true, false, false][..]),
        (vec![searches(1), unsupported()], &[true, true, false, true]),
        (vec![garbled()], &[true, true, true]),
        (vec![garbled(), garbled()], &[true, true, false, true]),
        (vec![searches(1), says("")], &[true, true, false, true]),
    ] {
        let script = first_question.into_iter().chain([says("one"), says("two")]);
        let prompts = Thread::new(json!({}), script).prompts().await;
        assert_eq!(each(&prompts, |prompt| !prompt.tools.is_empty()), has_tools);
    }
}

#[tokio::test]
async fn a_call_that_is_written_as_text_is_served_or_else_asked_again_without_tools() {
    let readable = r#"<tool_call>{"name": "search_conversation", "arguments": {"query": "log"}}</tool_call>"#;
    for (text, has_tools, lookups) in [(readable, true, 1), ("<tool_call>?</tool_call>", false, 0)] {
        let mut thread = Thread::new(json!({}), [says(text), says("done")]);
        let answer = thread.ask().await.unwrap();
        let second = &thread.transport.prompts()[1];
        assert_eq!(
            (answer.text.as_str(), answer.lookups.len(), !second.tools.is_empty()),
            ("done", lookups, has_tools)
        );
    }
    let mut thread = Thread::new(json!({}), std::iter::repeat_n(says("<tool_call>?</tool_call>"), 2));
    assert_eq!(thread.ask().await.unwrap_err().code, Code::ToolCall);
}

#[tokio::test]
async fn a_refusal_that_cannot_be_named_is_worth_one_smaller_request() {
    let mut thread = Thread::new(json!({}), std::iter::repeat_n(complains(Code::BadRequest, "Eingabe zu lang"), 2));
    assert_eq!(thread.ask().await.unwrap_err().code, Code::BadRequest);
    let sizes = each(&thread.transport.prompts(), |prompt| last_text(prompt).len());
    assert!(sizes[1] * 10 < sizes[0] * 6, "{sizes:?}");
}

#[tokio::test(start_paused = true)]
async fn whatever_combines_a_question_makes_at_most_ten_requests() {
    let replies = [
        searches(2),
        fails(Code::RateLimited),
        fails(Code::ServerError),
        fails(Code::BadRequest),
        fails(Code::ContextOverflow),
        complains(Code::Provider, "MALFORMED_FUNCTION_CALL"),
    ];
    let mut random = fastrand::Rng::with_seed(22);
    let conversation = samples::conversation([samples::shell("make", &"build log\n".repeat(1000))]);
    let mut most = 0;
    for _ in 0..300 {
        let script = std::iter::repeat_with(|| replies[random.usize(..8) % replies.len()].clone()).take(30);
        let mut thread =
            Thread { conversation: conversation.clone(), ..Thread::new(json!({}), script.collect::<Vec<_>>()) };
        assert!(thread.ask().await.is_err());
        most = most.max(thread.transport.prompts().len());
    }
    assert_eq!(most, 10);
}

#[tokio::test(start_paused = true)]
async fn a_busy_provider_leaves_requests_for_the_answer() {
    let round = |reply| [fails(Code::RateLimited), fails(Code::RateLimited), reply];
    let prompts =
        Thread::new(json!({}), [round(searches(1)), round(searches(1)), round(says("done"))].concat()).prompts().await;
    assert!(prompts[8].tools.is_empty());
}

#[tokio::test]
async fn a_thread_only_adds_messages_until_that_costs_too_much() {
    let uncounted = |reply| ScriptedReply { usage: Usage { input: 12_000, ..Usage::default() }, ..reply };
    let script = || (0..4).flat_map(|_| [uncounted(searches(4)), uncounted(says("so"))]);
    for (cost, always) in
        [(json!({}), true), (json!({ "input": 1, "cacheRead": 0.1 }), true), (json!({ "input": 1 }), false)]
    {
        let repeats = repeats(&Thread::new(json!({ "cost": cost }), script()).prompts().await);
        assert_eq!(!repeats.contains(&false), always, "{cost}");
    }
}

#[tokio::test]
async fn a_threads_first_request_asks_for_no_cache_write_where_that_has_a_price() {
    let explicit = json!({ "api": "openai-responses", "compat": { "supportsExplicitPromptCacheMode": true } });
    let codex = json!({ "api": "openai-codex-responses", "cost": { "input": 1, "cacheWrite": 1.25 } });
    for (model, first) in
        [(json!({ "api": "anthropic-messages" }), None), (explicit, None), (codex, Some("thread".into()))]
    {
        let prompts = Thread::new(model, [searches(1), says("one"), says("two")]).prompts().await;
        assert_eq!(
            each(&prompts, |prompt| prompt.session_id.clone()),
            [first, Some("thread".into()), Some("thread".into())]
        );
    }
}

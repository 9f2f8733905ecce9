use std::sync::Mutex;

use serde_json::{Value, json};

use super::*;
use crate::ask::transport::Prompt;
use crate::base::message::{Part, ToolCall};
use crate::base::model::Usage;
use crate::base::question::{Exchange, Mode};
use crate::context::{Conversation, Query};

fn searches(count: usize) -> ScriptedReply {
    let call = ToolCall { name: "search_conversation".into(), arguments: json!({ "query": "build log" }).to_string() };
    ScriptedReply { tool_calls: vec![call; count], ..ScriptedReply::default() }
}

fn long_conversation() -> Conversation {
    let output = |step| (0..200).map(|line| format!("build log {step} {line} 构建日志\n")).collect::<String>();
    samples::conversation((0..60).map(|step| samples::shell("make", &output(step))))
}

fn job(transport: &Scripted, model: Value, question: Question, continuation: Option<Arc<Continuation>>) -> Job {
    let (conversation, query) = (long_conversation(), Query::of(&question));
    let lookups = Some(Lookups { conversation: conversation.clone(), query: query.clone(), files: None });
    let session = Session { conversation, query, mode: Mode::Snapshot, continuation, ..Session::default() };
    Job {
        question,
        target: Target { model: samples::model_with(model), ..Target::default() },
        background: Background::Session(Box::new(session)),
        transports: Transports { direct: Some(Box::new(transport.clone())), pi: None },
        lookups,
        lessons: Lessons::default(),
    }
}

fn why() -> Question {
    Question { text: "why?".into(), ..Question::default() }
}

async fn prompts(model: Value, script: Vec<ScriptedReply>) -> Vec<Prompt> {
    let transport = Scripted::new(script);
    complete(job(&transport, model, why(), None), &|_| {}).await.unwrap();
    transport.prompts()
}

#[tokio::test]
async fn after_three_rounds_of_four_calls_the_model_must_answer() {
    let prompts = prompts(json!({}), vec![searches(9), searches(4), searches(1), searches(1), says("done")]).await;
    assert_eq!(prompts.iter().map(|prompt| prompt.must_answer).collect::<Vec<_>>(), [false, false, false, true, false]);
    assert!(prompts[4].tools.is_empty());
    for pair in prompts[..4].windows(2) {
        let [Part::Text { text }] = pair[1].message.strip_prefix(pair[0].message.as_slice()).unwrap() else { panic!() };
        assert!(text.matches("<lookup ").count() <= 4 && Size::of(text).chars <= 16_000);
    }
}

#[tokio::test]
async fn every_round_fits_a_small_window() {
    let script = vec![searches(4), searches(4), says("done")];
    for prompt in prompts(json!({ "contextWindow": 8192, "maxTokens": 4096 }), script).await {
        assert!(window::size_of(&prompt).tokens() <= window::prompt_room(8192));
        assert!(prompt.max_tokens.unwrap() >= 1000);
    }
}

#[tokio::test]
async fn a_provider_that_rejects_tools_is_asked_again_without() {
    let refusal =
        ScriptedReply { failure: Some(Failure::new(Code::BadRequest, "tools are not supported")), ..says("") };
    let prompts = prompts(json!({}), vec![refusal, says("done")]).await;
    assert_eq!(prompts.iter().map(|prompt| prompt.tools.len()).collect::<Vec<_>>(), [2, 0]);
    assert!(prompts[1].system.contains("You have no tools"));
}

#[tokio::test]
async fn a_follow_up_repeats_its_thread_only_where_that_is_cached() {
    let far = json!({ "baseUrl": "https://models.example.com/v1" });
    let priced = json!({ "baseUrl": "https://models.example.com/v1", "cost": { "input": 1, "cacheRead": 0.1 } });
    for (model, repeats) in [(json!({}), true), (priced, true), (far, false)] {
        let first = ScriptedReply { usage: Usage { input: 12_000, ..Usage::default() }, ..says("because") };
        let transport = Scripted::new([first, says("so")]);
        let continuation = Mutex::new(None);
        let keep = |progress| {
            if let Progress::Continuable(offered) = progress {
                *continuation.lock().unwrap() = Some(offered);
            }
        };
        complete(job(&transport, model.clone(), why(), None), &keep).await.unwrap();

        let history = vec![Exchange { question: "why?".into(), answer: "because".into(), leaf: None }];
        let follow_up = Question { text: "and the log of step 7?".into(), history, ..Question::default() };
        let continuation = continuation.into_inner().unwrap();
        complete(job(&transport, model.clone(), follow_up, continuation), &|_| {}).await.unwrap();
        let prompts = transport.prompts();
        assert_eq!(prompts[1].message.starts_with(&prompts[0].message), repeats, "{model}");
    }
}

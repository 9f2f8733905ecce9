mod rounds;
mod scripted;

use std::time::Duration;

use super::*;
use crate::base::failure::{Code, Failure};
use crate::samples;
use scripted::{Scripted, ScriptedReply, fails, says};

async fn ask(direct: &Scripted, pi: Option<&Scripted>) -> Result<Answer> {
    let question = Question { text: "why?".into(), ..Question::default() };
    let target = Target { model: samples::model(), ..Target::default() };
    let boxed = |transport: &Scripted| Box::new(transport.clone()) as Box<dyn Transport>;
    let transports = Transports { direct: Some(boxed(direct)), pi: pi.map(boxed) };
    let background = Background::Given("the context".into());
    let (lessons, session_id) = (Lessons::default(), new_session_id());
    complete(Job { question, target, background, transports, lookups: None, lessons, session_id }, &|_| {}).await
}

#[tokio::test(start_paused = true)]
async fn a_passing_fault_is_retried_twice() {
    let transport = Scripted::new([fails(Code::ServerError), fails(Code::Network), says("fine")]);
    assert_eq!(ask(&transport, None).await.unwrap().text, "fine");
}

#[tokio::test(start_paused = true)]
async fn after_a_lost_connection_pi_makes_the_retries() {
    let direct = Scripted::new([fails(Code::Network)]);
    let pi = Scripted::new([fails(Code::Network), fails(Code::Network)]);
    assert_eq!(ask(&direct, Some(&pi)).await.unwrap_err().code, Code::Network);
    assert_eq!((direct.prompts().len(), pi.prompts().len()), (1, 2));
}

#[tokio::test(start_paused = true)]
async fn an_abort_while_waiting_to_retry_sends_nothing_more() {
    let transport = Scripted::new([fails(Code::RateLimited), says("too late")]);
    let aborted = tokio::time::timeout(Duration::from_millis(100), ask(&transport, None)).await;
    assert!(aborted.is_err());
    tokio::time::sleep(Duration::from_secs(60)).await;
    assert_eq!(transport.prompts().len(), 1);
}

#[tokio::test]
async fn a_failure_after_text_keeps_the_text_and_is_not_retried() {
    let transport = Scripted::new([ScriptedReply { text: "half", ..fails(Code::Network) }]);
    let failure = ask(&transport, None).await.unwrap_err();
    assert_eq!((failure.code, failure.partial_text.as_deref()), (Code::Incomplete, Some("half")));
}

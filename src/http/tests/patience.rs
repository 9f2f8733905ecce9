//! How long a body is waited for, on a paused clock.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::channel::Channel;
use reqwest::{Body, Response};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{COMPLETIONS, DONE, SAYS_HI, STOPS, target};
use crate::ask::draft::Draft;
use crate::ask::fault::Head;
use crate::ask::secrets::Secrets;
use crate::base::failure::Code;
use crate::http::stream::Stream;
use crate::http::{body, wire};

const IDLE: Duration = Duration::from_secs(5);
const COMMENT: &str = ": keep-alive\n\n";
const EMPTY_EVENT: &str =
    "data: {\"choices\":[{\"delta\":{\"content\":\"\",\"tool_calls\":[]},\"finish_reason\":\"stop\"}]}\n\n";

/// A body that brings one of `chunks` each second, then `filler` each second, and never ends.
fn trickle(chunks: Vec<&'static str>, filler: Option<&'static str>) -> Response {
    let (mut sender, body) = Channel::<Bytes>::new(1);
    tokio::spawn(async move {
        for chunk in chunks.into_iter().chain(std::iter::from_fn(|| filler)) {
            sleep(Duration::from_secs(1)).await;
            if sender.send_data(chunk.into()).await.is_err() {
                return;
            }
        }
        std::future::pending().await
    });
    http::Response::new(Body::wrap(body)).into()
}

#[tokio::test(start_paused = true)]
async fn bytes_keep_an_answer_alive_but_not_a_finished_one() {
    for (chunks, filler, expected, seconds) in [
        (vec![SAYS_HI], None, Err(Code::Timeout), 6),
        ([vec![COMMENT; 20], vec![SAYS_HI, STOPS, DONE]].concat(), None, Ok("hi"), 23),
        (vec![SAYS_HI, STOPS], None, Ok("hi"), 4),
        (vec![SAYS_HI, STOPS], Some(COMMENT), Ok("hi"), 4),
        (vec![SAYS_HI, STOPS], Some(EMPTY_EVENT), Ok("hi"), 4),
        (vec![STOPS, SAYS_HI, SAYS_HI, SAYS_HI, SAYS_HI], Some(COMMENT), Ok("hihihihi"), 7),
    ] {
        let started = Instant::now();
        let target = target(json!({}));
        let mut draft = Draft::new(Secrets::default(), &|_| {});
        let stream = Stream::new(wire::for_api(COMPLETIONS).unwrap(), &target, &mut draft);
        let outcome = body::read_events(&mut trickle(chunks, filler), &Head::default(), stream, IDLE).await;
        let outcome = outcome.map(|()| draft.text.as_str()).map_err(|failure| failure.code);
        assert_eq!((outcome, started.elapsed().as_secs()), (expected, seconds));
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_that_goes_on_after_its_last_event_is_given_up() {
    let started = Instant::now();
    body::drain(trickle(Vec::new(), Some(COMMENT))).await;
    assert_eq!(started.elapsed(), body::GRACE);
}

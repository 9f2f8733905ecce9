//! Which connection a request takes, and when it is closed.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Url;
use serde_json::json;
use tokio::time::{Instant, timeout};

use super::server::{Connection, Server};
use super::{COMPLETIONS, target};
use crate::ask::draft::Draft;
use crate::ask::secrets::Secrets;
use crate::ask::transport::{Prompt, Transport};
use crate::base::failure::{Code, Result};
use crate::http::pool::{Pool, is_loopback};
use crate::http::{Direct, https_root, touch, wire};

/// Only a failing test waits this long. It is less than the time after which an idle connection closes anyway.
const PATIENCE: Duration = Duration::from_secs(20);

async fn ask_at(pool: &Arc<Pool>, base_url: String) -> Result<String> {
    let direct = Direct { wire: wire::for_api(COMPLETIONS).unwrap(), pool: pool.clone() };
    let mut draft = Draft::new(Secrets::default(), &|_| {});
    direct.send(&target(json!({ "baseUrl": base_url })), &Prompt::default(), &mut draft).await?;
    draft.close();
    Ok(draft.text)
}

/// Asks while `serve` plays the server.
async fn ask<T>(pool: &Arc<Pool>, server: &Server, serve: impl Future<Output = T>) -> (Result<String>, T) {
    let both = async { tokio::join!(ask_at(pool, format!("http://{}/v1", server.address())), serve) };
    timeout(PATIENCE, both).await.expect("the request took another connection")
}

/// The connection of one answered question. Its body ends only after the answer is complete.
async fn used_connection(pool: &Arc<Pool>, server: &Server) -> Connection {
    let (answer, mut connection) = ask(pool, server, answer_on_a_new_connection(server)).await;
    assert_eq!(answer.unwrap(), "hi");
    connection.end_body().await;
    let_the_client_catch_up().await;
    connection
}

async fn answer_on_a_new_connection(server: &Server) -> Connection {
    let mut connection = server.accept().await;
    connection.answer().await;
    connection
}

/// The client's tasks run on this thread, and each turn lets them see what the sockets have.
async fn let_the_client_catch_up() {
    for _ in 0..1000 {
        tokio::task::yield_now().await;
    }
}

async fn assert_closes(mut connection: Connection) {
    assert_eq!(timeout(PATIENCE, connection.request()).await.expect("the connection stayed open"), "");
}

fn root(server: &Server) -> Url {
    Url::parse(&format!("http://{}", server.address())).unwrap()
}

#[tokio::test]
async fn the_next_question_takes_the_same_connection() {
    let (pool, server) = (Arc::default(), Server::start().await);
    let mut connection = used_connection(&pool, &server).await;
    assert_eq!(ask(&pool, &server, connection.answer()).await.0.unwrap(), "hi");
}

#[tokio::test]
async fn a_connection_that_the_server_closed_costs_no_question() {
    for closes_on_request in [false, true] {
        let (pool, server) = (Arc::default(), Server::start().await);
        let mut connection = used_connection(&pool, &server).await;
        let serve = async {
            if closes_on_request {
                connection.request().await;
            }
            drop(connection);
            answer_on_a_new_connection(&server).await
        };
        assert_eq!(ask(&pool, &server, serve).await.0.unwrap(), "hi");
    }
}

#[tokio::test]
async fn a_new_connection_that_is_closed_is_a_failure() {
    let (pool, server) = (Arc::default(), Server::start().await);
    for _ in 0..2 {
        let (answer, _) = ask(&pool, &server, async { server.accept().await.request().await }).await;
        assert_eq!(answer.unwrap_err().code, Code::Network);
    }
}

#[tokio::test]
async fn an_idle_connection_closes_on_request_or_after_its_time() {
    let server = Server::start().await;
    let pool = Arc::default();
    let connection = used_connection(&pool, &server).await;
    pool.close_idle();
    assert_closes(connection).await;

    let impatient = Arc::new(Pool::new(Duration::from_millis(1)));
    assert_closes(used_connection(&impatient, &server).await).await;
}

#[tokio::test]
async fn an_abort_closes_a_reused_connection() {
    let (pool, server) = (Arc::default(), Server::start().await);
    let mut connection = used_connection(&pool, &server).await;
    tokio::select! {
        outcome = ask(&pool, &server, async {}) => panic!("{outcome:?}"),
        _ = connection.request() => {}
    }
    assert_closes(connection).await;
}

#[tokio::test]
async fn a_warm_up_says_nothing_follows_nothing_and_leaves_its_connection() {
    let (pool, server) = (Arc::default(), Server::start().await);
    let redirect = async {
        let mut connection = server.accept().await;
        let head = connection.request().await;
        connection.write("HTTP/1.1 302 Found\r\nlocation: /login\r\ncontent-length: 9\r\n\r\n").await;
        (head, connection)
    };
    let ((), (head, mut connection)) = tokio::join!(touch(&pool, root(&server)), redirect);
    let fields: Vec<&str> = head.lines().filter_map(|line| Some(line.split_once(": ")?.0)).collect();
    assert!(head.starts_with("HEAD / "), "{head}");
    assert_eq!(fields, ["accept", "accept-encoding", "host"]);
    let_the_client_catch_up().await;
    assert_eq!(ask(&pool, &server, connection.answer()).await.0.unwrap(), "hi");
}

#[tokio::test]
async fn a_question_does_not_wait_for_a_warm_up() {
    let (pool, server) = (Arc::default(), Server::start().await);
    let question = async {
        let mut unanswered = server.accept().await;
        unanswered.request().await;
        ask(&pool, &server, answer_on_a_new_connection(&server)).await.0
    };
    tokio::select! {
        () = touch(&pool, root(&server)) => panic!("the warm-up ended first"),
        answer = question => assert_eq!(answer.unwrap(), "hi"),
    }
}

#[test]
fn only_the_root_of_an_https_origin_is_warmed_up() {
    for (base_url, expected) in [
        ("https://me:secret@example.com:8443/team/v1?key=secret", Some("https://example.com:8443/")),
        ("http://example.com/v1", None),
        ("example.com", None),
    ] {
        assert_eq!(https_root(base_url).as_ref().map(Url::as_str), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_handshake_that_hangs_fails_after_ten_seconds() {
    let silent = Server::start().await;
    let started = Instant::now();
    let failure = ask_at(&Arc::default(), format!("https://{}", silent.address())).await.unwrap_err();
    assert_eq!((failure.code, started.elapsed().as_secs()), (Code::Timeout, 10));
}

#[test]
fn every_spelling_of_this_machine_is_loopback() {
    let is_local = |host| is_loopback(&Url::parse(&format!("http://{host}:8080/v1")).unwrap());
    for host in
        ["localhost", "LOCALHOST.", "llm.localhost", "127.0.0.2", "127.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"]
    {
        assert!(is_local(host), "{host}");
    }
    for host in ["localhost.example.com", "notlocalhost", "127.0.0.1.example.com", "192.168.0.2"] {
        assert!(!is_local(host), "{host}");
    }
}

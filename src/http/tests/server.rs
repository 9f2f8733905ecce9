//! An HTTP server on loopback that a test drives a step at a time.

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::{DONE, SAYS_HI, STOPS};

pub struct Server(TcpListener);

pub struct Connection(BufReader<TcpStream>);

impl Server {
    pub async fn start() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").await.unwrap())
    }

    pub fn address(&self) -> String {
        self.0.local_addr().unwrap().to_string()
    }

    pub async fn accept(&self) -> Connection {
        Connection(BufReader::new(self.0.accept().await.unwrap().0))
    }
}

impl Connection {
    /// Reads a request and returns its head, which is empty if the client has closed the connection.
    pub async fn request(&mut self) -> String {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if self.0.read_line(&mut head).await.unwrap_or(0) == 0 {
                return head;
            }
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        self.0.read_exact(&mut vec![0; length.unwrap_or(0)]).await.unwrap();
        head
    }

    pub async fn write(&mut self, text: &str) {
        self.0.write_all(text.as_bytes()).await.unwrap();
    }

    /// Answers the next request up to its last event, and leaves the body open.
    pub async fn answer(&mut self) {
        assert!(self.request().await.starts_with("POST /v1/chat/completions "));
        let events = [SAYS_HI, STOPS, DONE].concat();
        self.write(&format!("HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n{:x}\r\n{events}\r\n", events.len()))
            .await;
    }

    pub async fn end_body(&mut self) {
        self.write("0\r\n\r\n").await;
    }
}

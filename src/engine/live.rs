//! Shows an RPC host the answers that are on their way, in a widget and a status.

use std::time::{Duration, Instant};

use super::mailbox::{Mailbox, Wake};
use crate::base::printable::one_line;
use crate::base::runtime::{self, Task};
use crate::thread::{State, Threads, Turn};
use crate::ui::report::Output;

/// Each update carries the whole text again.
const INTERVAL: Duration = Duration::from_millis(100);
const MAX_QUESTION_CHARS: usize = 200;

pub struct Live {
    /// What the host was last told.
    lines: Vec<String>,
    status: String,
    /// When an answer's text was last sent. Its first word does not wait.
    text_sent_at: Option<Instant>,
    timer: Option<Task>,
    alarms: Mailbox<()>,
}

impl Live {
    pub fn new(wake: &Wake) -> Self {
        Self { lines: Vec::new(), status: String::new(), text_sent_at: None, timer: None, alarms: Mailbox::new(wake) }
    }

    pub fn update(&mut self, threads: &Threads, now: Instant) -> Vec<Output> {
        if !self.alarms.take().is_empty() {
            self.timer = None;
        }
        let running: Vec<&Turn> = threads.all_turns().filter(|turn| turn.is_running()).collect();
        let has_text = running.iter().any(|turn| turn.has_text());
        if has_text && self.text_sent_at.is_some_and(|at| now - at < INTERVAL) {
            let address = self.alarms.address();
            let wait = async {
                tokio::time::sleep(INTERVAL).await;
                Ok(())
            };
            self.timer.get_or_insert_with(|| runtime::start(wait, move |_| address.post(())));
            return Vec::new();
        }
        let mut outputs = Vec::new();
        let status = running.last().map(|turn| format!("btw: {}…", doing(turn))).unwrap_or_default();
        if status != self.status {
            self.status.clone_from(&status);
            outputs.push(Output::Status(status));
        }
        let lines: Vec<String> = running.iter().flat_map(|turn| lines_of(turn)).collect();
        if lines != self.lines {
            self.lines.clone_from(&lines);
            self.text_sent_at = has_text.then_some(now);
            outputs.push(Output::Widget(lines));
        }
        outputs
    }
}

fn doing(turn: &Turn) -> &'static str {
    match turn.state {
        State::Thinking { .. } => "thinking",
        State::LookingUp => "looking it up",
        State::Retrying { .. } => "retrying",
        State::Streaming => "answering",
        _ => "asking",
    }
}

fn lines_of(turn: &Turn) -> impl Iterator<Item = String> {
    let question = format!("› {}", one_line(&turn.question, MAX_QUESTION_CHARS));
    std::iter::once(question).chain(turn.answer.lines().map(Into::into))
}

//! A thread as the messages that `/fork` adds to a copy of the session.

use serde::Serialize;

use crate::ask::with_attachments;
use crate::base::message::Part;
use crate::base::printable::one_line;
use crate::base::question::Question;

/// About what `/resume` has room for.
const MAX_NAME_CHARS: usize = 60;

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Fork {
    pub name: String,
    pub turns: Vec<ForkedTurn>,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ForkedTurn {
    pub question: Vec<Part>,
    pub answer: String,
}

impl Fork {
    /// `last` is the thread's last question, which holds the others. Each attachment goes with the last question that
    /// names it, or else with the first.
    pub fn of(last: Question, last_answer: String) -> Self {
        let earlier = last.history.into_iter().map(|exchange| (exchange.question, exchange.answer));
        let exchanges: Vec<(String, String)> = earlier.chain([(last.text, last_answer)]).collect();
        let place_of = |name: &str| exchanges.iter().rposition(|(question, _)| question.contains(name)).unwrap_or(0);
        let turn = |(index, (question, answer)): (usize, &(String, String))| {
            let attached = last.attachments.iter().filter(|attachment| place_of(&attachment.name) == index);
            ForkedTurn { question: with_attachments(String::new(), attached, question), answer: answer.clone() }
        };
        let name = format!("btw: {}", one_line(&exchanges[0].0, MAX_NAME_CHARS));
        Self { name, turns: exchanges.iter().enumerate().map(turn).collect() }
    }
}

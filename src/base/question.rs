//! A question, its attachments, and the mode that says what goes with it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::failure::{Code, Failure, Result};
use crate::base::message::Part;
use crate::base::size::Size;

/// Room for a pasted log or a source file.
const MAX_QUESTION_CHARS: usize = 100_000;
const PIPED: &str = "piped input";
const IMAGE: &str = "image";

/// How much of the main conversation goes with a question.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, strum::EnumString, strum::IntoStaticStr)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    #[default]
    Auto,
    Snapshot,
    Full,
    Fresh,
}

impl Mode {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// An earlier question of the same thread, with its answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Exchange {
    pub question: String,
    pub answer: String,
    /// The id of the main conversation's newest entry when this was asked, where that is known.
    #[serde(skip)]
    pub leaf: Option<String>,
}

/// What the user has sent along with a question. A clone shares the content.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    pub name: String,
    pub content: Arc<Part>,
}

impl Attachment {
    /// What pi had joined to the prompt: piped text and `@file` arguments, and images.
    pub fn from_prompt(parts: Vec<Part>) -> Vec<Self> {
        let attachment = |(index, part)| {
            let name = if matches!(part, Part::Text { .. }) { PIPED.into() } else { format!("{IMAGE} {index}") };
            Self { name, content: Arc::new(part) }
        };
        parts.into_iter().enumerate().filter(|(_, part)| *part != Part::text("")).map(attachment).collect()
    }

    pub fn is_from_prompt(&self) -> bool {
        self.name == PIPED || self.name.strip_prefix(IMAGE).is_some_and(|rest| rest.trim().parse::<usize>().is_ok())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Question {
    pub text: String,
    /// Those of the whole thread.
    pub attachments: Vec<Attachment>,
    /// Oldest first.
    pub history: Vec<Exchange>,
}

impl Question {
    /// A file that is attached again replaces its older text.
    pub fn attach(&mut self, attachment: Attachment) {
        self.attachments.retain(|older| older.name != attachment.name);
        self.attachments.push(attachment);
    }

    pub fn check(&self) -> Result<()> {
        if self.text.trim().is_empty() {
            return Err(Failure::new(Code::InvalidArgument, "The question is empty."));
        }
        check_length(&self.text)
    }
}

pub fn check_length(question: &str) -> Result<()> {
    let chars = Size::of(question).chars;
    if chars > MAX_QUESTION_CHARS {
        let message = format!("The question has {chars} characters; the limit is {MAX_QUESTION_CHARS}.");
        return Err(Failure::new(Code::TooLarge, message));
    }
    Ok(())
}

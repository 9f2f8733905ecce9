//! A reply as it arrives. Every transport and protocol writes into this one type.

use super::answer::{OnProgress, Progress, StopReason};
use super::secrets::Secrets;
use super::transport::ToolCall;
use crate::failure::{Code, Failure, Result};
use crate::model::Usage;

/// Several times the longest output that any model allows.
const MAX_ANSWER_BYTES: usize = 2 << 20;

pub struct Draft<'a> {
    on_progress: OnProgress<'a>,
    pub secrets: Secrets,
    /// What has been reported as deltas.
    pub text: String,
    unreported: String,
    /// Thinking since the last flush. It is empty where the provider says only that the model thinks.
    thinking: Option<String>,
    pub tool_calls: Vec<ToolCall>,
    pub usage: Usage,
    /// Set once the provider has said why it stopped. Without it the answer is not complete.
    pub stop: Option<StopReason>,
}

impl<'a> Draft<'a> {
    pub fn new(secrets: Secrets, on_progress: OnProgress<'a>) -> Self {
        Self {
            on_progress,
            secrets,
            text: String::new(),
            unreported: String::new(),
            thinking: None,
            tool_calls: Vec::new(),
            usage: Usage::default(),
            stop: None,
        }
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        if self.text.len() + self.unreported.len() + text.len() > MAX_ANSWER_BYTES {
            return Err(Failure::new(Code::TooLarge, "the answer passed the limit of 2 MiB"));
        }
        self.unreported.push_str(text);
        Ok(())
    }

    pub fn think(&mut self, text: &str) {
        self.thinking.get_or_insert_default().push_str(text);
    }

    /// Reports what came since the last call as one delta, so that a burst of events wakes the host once.
    pub fn flush(&mut self) {
        if let Some(thinking) = self.thinking.take() {
            (self.on_progress)(Progress::Thinking(self.secrets.mask_text(&thinking)));
        }
        let mut text = self.take_unreported();
        self.unreported.push_str(&text.split_off(text.len() - self.secrets.undecided(&text)));
        self.report(text);
    }

    /// Reports all that is left. No more text will come.
    pub fn close(&mut self) {
        let text = self.take_unreported();
        self.report(text);
    }

    fn take_unreported(&mut self) -> String {
        // Blank text is not yet an answer: a retry may still follow it.
        if self.text.is_empty() && self.unreported.trim_start().is_empty() {
            return String::new();
        }
        self.secrets.mask_text(&std::mem::take(&mut self.unreported))
    }

    fn report(&mut self, text: String) {
        if !text.is_empty() {
            self.text.push_str(&text);
            (self.on_progress)(Progress::Delta(text));
        }
    }
}

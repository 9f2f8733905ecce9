//! An answer as it arrives. Both routes and all four protocols write into this one type.

use super::request::{Event, StopReason};
use super::secrets::Secrets;
use crate::failure::{Code, Failure, Result};
use crate::model::Usage;

/// Several times the longest output that any model allows.
const MAX_ANSWER_BYTES: usize = 2 << 20;

pub struct Draft<'a> {
    pub report: &'a dyn Fn(Event),
    pub secrets: Secrets,
    /// What has been reported as deltas.
    pub text: String,
    unreported: String,
    pub thinking: bool,
    pub called_tool: bool,
    pub usage: Usage,
    /// Set once the provider has said why it stopped. Without it the answer is not complete.
    pub stop: Option<StopReason>,
}

impl<'a> Draft<'a> {
    pub fn new(secrets: Secrets, report: &'a dyn Fn(Event)) -> Self {
        let (text, unreported) = Default::default();
        Self {
            report,
            secrets,
            text,
            unreported,
            thinking: false,
            called_tool: false,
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

    /// Reports what came since the last call as one delta, so a burst of events costs the host one callback.
    pub fn flush(&mut self) {
        if std::mem::take(&mut self.thinking) {
            (self.report)(Event::Thinking);
        }
        self.release(false);
    }

    /// Reports all that is left. No more text will come.
    pub fn close(&mut self) {
        self.release(true);
    }

    fn release(&mut self, all: bool) {
        // Blank text is not yet an answer: a retry may still follow it.
        if self.unreported.is_empty() || (self.text.is_empty() && self.unreported.trim_start().is_empty()) {
            return;
        }
        let mut text = self.secrets.mask_text(&self.unreported);
        self.unreported = text.split_off(text.len() - if all { 0 } else { self.secrets.undecided(&text) });
        if !text.is_empty() {
            self.text.push_str(&text);
            (self.report)(Event::Delta { text });
        }
    }
}

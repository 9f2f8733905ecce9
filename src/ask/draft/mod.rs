//! A reply as it arrives. Every transport and protocol writes into this one type.

mod think_tags;

use think_tags::ThinkTags;

use super::answer::{OnProgress, Progress, StopReason};
use super::secrets::{Rest, Secrets};
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::ToolCall;
use crate::base::model::Usage;

/// Several times the longest output that any model allows.
const MAX_ANSWER_BYTES: usize = 2 << 20;
/// Thinking past this is dropped, because the answer may still come.
const MAX_THINKING_BYTES: usize = 2 << 20;

pub struct Draft<'a> {
    on_progress: OnProgress<'a>,
    pub secrets: Secrets,
    /// What has been reported as deltas. Blank text alone is not reported, so a retry can still follow it.
    pub text: String,
    pub tool_calls: Vec<ToolCall>,
    pub usage: Usage,
    /// Set once the provider has said why it stopped. Without it the answer is not complete.
    pub stop: Option<StopReason>,
    think_tags: ThinkTags,
    unreported_text: String,
    unreported_thinking: String,
    /// The model has thought since the last flush. Some providers say only that, and not what.
    has_thought: bool,
    starts_paragraph: bool,
    written_bytes: usize,
    thought_bytes: usize,
}

impl<'a> Draft<'a> {
    pub fn new(secrets: Secrets, on_progress: OnProgress<'a>) -> Self {
        Self {
            on_progress,
            secrets,
            text: String::new(),
            tool_calls: Vec::new(),
            usage: Usage::default(),
            stop: None,
            think_tags: ThinkTags::default(),
            unreported_text: String::new(),
            unreported_thinking: String::new(),
            has_thought: false,
            starts_paragraph: false,
            written_bytes: 0,
            thought_bytes: 0,
        }
    }

    /// A `<think>` block at the start of the text counts as thinking.
    pub fn write(&mut self, text: &str) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        let needs_break = std::mem::take(&mut self.starts_paragraph) && self.has_answer();
        if needs_break {
            self.write("\n\n")?;
        }
        self.written_bytes += text.len();
        if self.written_bytes > MAX_ANSWER_BYTES {
            return Err(Failure::new(Code::TooLarge, "the answer passed the limit of 2 MiB"));
        }
        if let Some(thinking) = self.think_tags.split(text, &mut self.unreported_text) {
            self.think(&thinking);
        }
        Ok(())
    }

    /// The next text belongs to another block of the reply, so a blank line goes between the two.
    pub fn new_paragraph(&mut self) {
        self.starts_paragraph = true;
    }

    pub fn think(&mut self, text: &str) {
        self.has_thought = true;
        self.thought_bytes = self.thought_bytes.saturating_add(text.len());
        if self.thought_bytes <= MAX_THINKING_BYTES {
            self.unreported_thinking.push_str(text);
        }
    }

    /// Whether anything but blanks and thinking has been written, reported or not.
    pub fn has_answer(&self) -> bool {
        self.think_tags.has_answer()
    }

    /// Reports what came since the last call as one delta, so that a burst of events wakes the host once.
    pub fn flush(&mut self) {
        self.report(Rest::Coming);
    }

    /// Reports all that is left. No more text will come.
    pub fn close(&mut self) {
        if let Some(thinking) = self.think_tags.end(&mut self.unreported_text) {
            self.think(&thinking);
        }
        self.report(if self.stop == Some(StopReason::Stop) { Rest::Nothing } else { Rest::Lost });
    }

    fn report(&mut self, rest: Rest) {
        let thinking = self.secrets.release(&mut self.unreported_thinking, rest);
        if std::mem::take(&mut self.has_thought) || !thinking.is_empty() {
            (self.on_progress)(Progress::Thinking(thinking));
        }
        let text = self.secrets.release(&mut self.unreported_text, rest);
        if !text.is_empty() {
            self.text.push_str(&text);
            (self.on_progress)(Progress::Delta(text));
        }
    }
}

#[cfg(test)]
mod tests;

//! A reply as it arrives. Every transport and protocol writes into this one type.

mod think_tags;
mod written_call;

use think_tags::{ThinkTags, Untagged};

use super::answer::{OnProgress, Progress, StopReason};
use super::secrets::{Rest, Secrets};
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::{Original, ToolCall};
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
    pub original: Original,
    pub usage: Usage,
    /// Set once the provider has said why it stopped. Without it the answer is not complete.
    pub stop: Option<StopReason>,
    think_tags: ThinkTags,
    untagged: Untagged,
    /// The text so far may be nothing but calls.
    may_be_calls: bool,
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
            original: Original::default(),
            usage: Usage::default(),
            stop: None,
            think_tags: ThinkTags::default(),
            untagged: Untagged::Possible,
            may_be_calls: false,
            unreported_text: String::new(),
            unreported_thinking: String::new(),
            has_thought: false,
            starts_paragraph: false,
            written_bytes: 0,
            thought_bytes: 0,
        }
    }

    /// Says what the text may start with, and should be held back for: calls, or thinking with no opening tag.
    pub fn expect(&mut self, calls: bool, untagged_thinking: bool) {
        self.may_be_calls = calls;
        if untagged_thinking {
            self.untagged = Untagged::Expected;
        }
    }

    pub fn had_untagged_thinking(&self) -> bool {
        self.untagged == Untagged::Found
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
        if self.text.is_empty() && self.unreported_text.is_empty() && self.untagged != Untagged::Found {
            self.untagged = Untagged::Impossible;
        }
        self.thought_bytes = self.thought_bytes.saturating_add(text.len());
        if !self.is_thinking_too_long() {
            self.unreported_thinking.push_str(text);
        }
    }

    pub fn is_thinking_too_long(&self) -> bool {
        self.thought_bytes > MAX_THINKING_BYTES
    }

    /// Whether anything but blanks and thinking has been written, reported or not.
    pub fn has_answer(&self) -> bool {
        self.think_tags.has_answer()
    }

    /// Reports what came since the last call as one delta, so that a burst of events wakes the host once.
    pub fn flush(&mut self) {
        self.part_untagged_thinking();
        self.may_be_calls = self.may_be_calls && written_call::may_start(&self.unreported_text);
        let held_from = match self.untagged {
            _ if self.may_be_calls => 0,
            Untagged::Expected => 0,
            Untagged::Possible => think_tags::before_unfinished_close(&self.unreported_text),
            Untagged::Found | Untagged::Impossible => self.unreported_text.len(),
        };
        self.has_thought |= self.untagged == Untagged::Expected;
        let held = self.unreported_text.split_off(held_from);
        self.report(Rest::Coming);
        self.unreported_text.push_str(&held);
    }

    /// Reports all that is left. No more text will come. If all of the text was calls, it gives them instead.
    pub fn close(&mut self) -> Option<Vec<ToolCall>> {
        if let Some(thinking) = self.think_tags.end(&mut self.unreported_text) {
            self.think(&thinking);
        }
        self.part_untagged_thinking();
        let written = self.may_be_calls.then(|| written_call::parse(&self.unreported_text)).flatten();
        if written.is_some() {
            self.unreported_text.clear();
        }
        self.report(if self.stop == Some(StopReason::Stop) { Rest::Nothing } else { Rest::Lost });
        // A server may leave the markup in the text and still report the calls.
        written.filter(|_| self.tool_calls.is_empty())
    }

    /// Some servers open the thinking in the prompt, so the text has only the tag that closes it.
    fn part_untagged_thinking(&mut self) {
        if !matches!(self.untagged, Untagged::Possible | Untagged::Expected) {
            return;
        }
        let Some((before, after)) = think_tags::split_at_close(&self.unreported_text) else { return };
        let (before, after) = (self.text.clone() + before, after.to_owned());
        if think_tags::only_mentions_close(&before) {
            self.untagged = Untagged::Impossible;
            return;
        }
        self.untagged = Untagged::Found;
        if !std::mem::take(&mut self.text).is_empty() {
            (self.on_progress)(Progress::TakeBack { kept: String::new() });
        }
        self.unreported_text.clear();
        self.think(&before);
        self.think_tags.end_block(&after, &mut self.unreported_text);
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

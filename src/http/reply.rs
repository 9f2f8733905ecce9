//! What every protocol's events come down to: text, thinking, tool calls and an ending, written to a draft.

use std::mem::discriminant;

use serde_json::Value;

use super::calls::{Calls, Label};
use super::halves::Halves;
use super::json::{Json, Object};
use crate::ask::draft::Draft;
use crate::ask::fault::{self, Head};
use crate::ask::{StopReason, Target};
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::{Block, BlockContent, Original};

/// More than an error message shows.
const MAX_REFUSAL_BYTES: usize = 4 << 10;
/// Far more than a real reply has. It bounds what an endless stream of them can take.
const MAX_BLOCKS: usize = 256;

/// The fields in which each protocol carries the model's words.
const ANSWER_FIELDS: [&str; 5] = ["candidates", "choices", "content", "output", "response"];

pub struct Reply<'a, 'b> {
    pub target: &'a Target,
    pub draft: &'a mut Draft<'b>,
    calls: Calls,
    /// The reply as it is to be sent back.
    original: Vec<Block>,
    /// The next text or thinking starts a block of its own.
    is_block_closed: bool,
    text_halves: Halves,
    thinking_halves: Halves,
    /// What was streamed of the current block of text, and of the one before it.
    block: String,
    previous_block: String,
    refusal: String,
    /// The last one that is stated counts. An error here is not final until the stream ends.
    ending: Option<Result<StopReason>>,
    pieces: usize,
}

impl<'a, 'b> Reply<'a, 'b> {
    pub fn new(target: &'a Target, draft: &'a mut Draft<'b>) -> Self {
        Self {
            target,
            draft,
            calls: Calls::default(),
            original: Vec::new(),
            is_block_closed: false,
            text_halves: Halves::default(),
            thinking_halves: Halves::default(),
            block: String::new(),
            previous_block: String::new(),
            refusal: String::new(),
            ending: None,
            pieces: 0,
        }
    }

    pub fn say(&mut self, piece: Json) -> Result<()> {
        let text = piece.piece(&mut self.text_halves);
        self.pieces += usize::from(!text.is_empty());
        self.block.push_str(&text);
        self.write(&text)
    }

    pub fn think(&mut self, piece: Json) {
        let text = piece.piece(&mut self.thinking_halves);
        self.pieces += usize::from(!text.is_empty());
        self.draft.think(&text);
        if !self.draft.is_thinking_too_long() {
            self.record(BlockContent::Thinking(String::new()), &text);
        }
    }

    /// Adds a piece of a call's arguments.
    pub fn add_to_call(&mut self, label: Label, piece: Json) {
        self.change_calls(|calls| calls.append(label, piece));
    }

    /// Sets all of a call's arguments.
    pub fn set_call(&mut self, label: Label, arguments: Json) {
        self.change_calls(|calls| calls.replace(label, arguments));
    }

    /// Adds a call of its own, even if another has the same id.
    pub fn add_whole_call(&mut self, label: Label, arguments: Json) {
        self.change_calls(|calls| calls.add_whole(label, arguments));
    }

    /// Keeps something that is only to be sent back.
    pub fn keep(&mut self, opaque: Value) {
        self.push(BlockContent::Opaque(opaque));
    }

    /// The latest block of the kind that `is_kind` picks.
    pub fn latest(&mut self, is_kind: fn(&BlockContent) -> bool) -> Option<&mut Block> {
        self.original.iter_mut().rfind(|block| is_kind(&block.content))
    }

    /// Gives the latest block of the kind that `is_kind` picks its signature, unless that is empty.
    pub fn sign(&mut self, is_kind: fn(&BlockContent) -> bool, signature: &str) {
        if let Some(block) = self.latest(is_kind).filter(|_| !signature.is_empty()) {
            block.signature = signature.into();
        }
    }

    /// Makes sure that there is a block for the text that has just ended, even an empty one.
    pub fn record_text(&mut self) {
        self.record(BlockContent::Text(String::new()), "");
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.draft.write(text)?;
        if !text.is_empty() {
            self.record(BlockContent::Text(String::new()), text);
        }
        Ok(())
    }

    /// Adds `text` to the last block if that is open and of the same kind as `empty`, and otherwise to a new one.
    fn record(&mut self, empty: BlockContent, text: &str) {
        let is_same_kind = |last: &Block| discriminant(&last.content) == discriminant(&empty);
        if self.is_block_closed || !self.original.last().is_some_and(is_same_kind) {
            self.push(empty);
        }
        if let Some(Block { content: BlockContent::Text(kept) | BlockContent::Thinking(kept), .. }) =
            self.original.last_mut()
        {
            kept.push_str(text);
        }
    }

    fn push(&mut self, content: BlockContent) {
        self.is_block_closed = false;
        if self.original.len() < MAX_BLOCKS {
            self.original.push(Block { content, signature: String::new() });
        }
    }

    fn change_calls(&mut self, change: impl FnOnce(&mut Calls)) {
        self.pieces += 1;
        let before = self.calls.len();
        change(&mut self.calls);
        if self.calls.len() > before {
            self.push(BlockContent::Call(before));
        }
    }

    pub fn close_block(&mut self) {
        self.is_block_closed = true;
    }

    pub fn start_block(&mut self) -> Result<()> {
        self.new_paragraph()?;
        self.close_block();
        Ok(())
    }

    pub fn new_paragraph(&mut self) -> Result<()> {
        let half = self.text_halves.end();
        self.write(half)?;
        self.previous_block = std::mem::take(&mut self.block);
        self.draft.new_paragraph();
        Ok(())
    }

    /// Takes a block's whole text, and writes what its deltas left out. Text that was shown cannot be taken back,
    /// so a block that contradicts its deltas changes nothing.
    pub fn end_block(&mut self, whole: &str) -> Result<()> {
        // Some servers end a block only after they have started the next.
        if whole == std::mem::take(&mut self.previous_block) {
            return Ok(());
        }
        if let Some(rest) = whole.strip_prefix(&self.block) {
            self.text_halves = Halves::default();
            self.write(rest)?;
            self.block.clear();
            self.draft.new_paragraph();
        }
        Ok(())
    }

    pub fn refuse(&mut self, piece: Json) {
        if self.refusal.len() < MAX_REFUSAL_BYTES {
            self.refusal.push_str(&piece.text());
        }
    }

    /// Compatible servers borrow one another's reasons, so one list serves every protocol.
    pub fn stop(&mut self, reason: &str) {
        let ending = match reason.to_ascii_lowercase().as_str() {
            "" => return,
            "end" | "end_turn" | "eos" | "pause_turn" | "stop" | "stop_sequence" => Ok(StopReason::Stop),
            "function_call" | "tool_calls" | "tool_use" => Ok(StopReason::Stop),
            "continuation" | "length" | "max_output_tokens" | "max_tokens" => Ok(StopReason::Length),
            "model_context_window_exceeded" if self.draft.has_answer() => Ok(StopReason::Length),
            _ => Err(stream_error(&format!("it stopped with {reason}"))),
        };
        self.end(ending);
    }

    pub fn end(&mut self, ending: Result<StopReason>) {
        self.ending = Some(ending);
    }

    pub fn has_ending(&self) -> bool {
        self.ending.is_some()
    }

    pub fn has_output(&self) -> bool {
        self.draft.has_answer() || self.calls.len() > 0
    }

    /// Grows with each piece of text, thinking or a tool call, and not with keep-alives.
    pub fn pieces(&self) -> usize {
        self.pieces
    }

    pub fn finish(mut self) -> Result<()> {
        let half = self.text_halves.end();
        self.write(half)?;
        self.draft.tool_calls = self.calls.finish();
        self.draft.original = Original::Direct(self.original);
        if !self.refusal.is_empty() && !self.draft.has_answer() {
            return Err(fault::refusal(&self.refusal));
        }
        self.draft.stop = self.ending.transpose()?;
        Ok(())
    }
}

/// An error that came with status 200.
pub fn stream_error(text: &str) -> Failure {
    let failure = fault::diagnose(&Head::default(), text);
    match failure.code {
        // It was the provider that ran out of time, not we, so another try is worth making.
        Code::Timeout => Failure { code: Code::ServerError, ..failure },
        _ => failure,
    }
}

/// The error that `json` reports, where `object` is its parsed form. The model's words play no part in the verdict.
pub fn reported_error(object: &Object, json: &str) -> Failure {
    stream_error(if carries_an_answer(object) { object.get("error").as_written() } else { json })
}

pub fn carries_an_answer(object: &Object) -> bool {
    ANSWER_FIELDS.iter().any(|field| object.get(field).is_set())
}

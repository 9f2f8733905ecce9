//! Bytes of a successful response to a draft: SSE framing, then one protocol's events. No I/O.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use sse_core::{SseDecoder, SseEvent};

use super::json::Object;
use super::reply::{Reply, carries_an_answer, reported_error};
use super::wire::{Event, Wire};
use crate::ask::draft::Draft;
use crate::ask::fault::{self, Head};
use crate::ask::{StopReason, Target};
use crate::base::failure::{Code, Failure, Result};
use crate::base::json;

/// The last event of the Responses API repeats the whole answer.
const MAX_EVENT_BYTES: NonZeroUsize = NonZeroUsize::new(8 << 20).unwrap();
/// Room for an error page's start, and for any error in JSON.
pub const MAX_ERROR_BYTES: usize = 64 << 10;

pub struct Stream<'a, 'b> {
    wire: &'a dyn Wire,
    events: SseDecoder,
    reply: Reply<'a, 'b>,
    /// The body's start, for as long as it has shown no sign of being an event stream.
    other_body: Option<Vec<u8>>,
}

impl<'a, 'b> Stream<'a, 'b> {
    pub fn new(wire: &'a dyn Wire, target: &'a Target, draft: &'a mut Draft<'b>) -> Self {
        let events = SseDecoder::with_limit(MAX_EVENT_BYTES);
        Self { wire, events, reply: Reply::new(target, draft), other_body: Some(Vec::new()) }
    }

    /// Reports the text in `bytes` as one delta. Breaks at the protocol's last event.
    pub fn feed(&mut self, mut bytes: &[u8]) -> Result<ControlFlow<()>> {
        if let Some(body) = &mut self.other_body {
            body.extend(bytes.iter().take(MAX_ERROR_BYTES - body.len()));
        }
        while let Some(event) = self.events.next(&mut bytes) {
            let event = event.map_err(|_| Failure::new(Code::TooLarge, "one event passed the limit of 8 MiB"))?;
            let SseEvent::Message(event) = event else { continue };
            self.other_body = None;
            if self.decode(&event.event, event.data.trim())?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        self.reply.draft.flush();
        Ok(ControlFlow::Continue(()))
    }

    /// Whether the provider has said why it stopped. Usage may still follow.
    pub fn has_ending(&self) -> bool {
        self.reply.has_ending()
    }

    /// Grows while the model writes, and not with keep-alives.
    pub fn progress(&self) -> usize {
        self.reply.pieces()
    }

    /// Call this when the body has ended, in place of `finish`.
    pub fn end_of_body(mut self, head: &Head) -> Result<()> {
        // Some servers leave the blank line off their last event.
        match self.feed(b"\n\n") {
            Ok(_) => {}
            // The body ended inside an event. After the ending, that can only have been the usage.
            Err(failure) if failure.code == Code::BadResponse && self.has_ending() => {}
            Err(failure) if failure.code == Code::BadResponse => return Err(fault::cut_short()),
            Err(failure) => return Err(failure),
        }
        let body = String::from_utf8_lossy(self.other_body.as_deref().unwrap_or_default());
        let is_only_comments = body.lines().all(|line| line.trim().is_empty() || line.starts_with(':'));
        if is_only_comments { self.finish() } else { Err(not_a_stream(head, &body)) }
    }

    /// Completes the draft. Nothing more will be read.
    pub fn finish(mut self) -> Result<()> {
        if !self.has_ending() && !self.wire.states_its_ending(self.reply.target) {
            self.reply.end(Ok(StopReason::Stop));
        }
        self.reply.finish()
    }

    fn decode(&mut self, name: &str, data: &str) -> Result<ControlFlow<()>> {
        if data == "[DONE]" {
            return Ok(ControlFlow::Break(()));
        }
        if name == "error" {
            return Err(reported_error(&Object::parse(data).unwrap_or_default(), data));
        }
        // Keep-alives come as `ping`, `null` or nothing at all.
        if !data.starts_with('{') {
            return Ok(ControlFlow::Continue(()));
        }
        let mended;
        let parsed = match Object::parse(data) {
            Ok(fields) => Ok(fields),
            Err(_) => {
                mended = json::mend(data);
                Object::parse(&mended)
            }
        };
        match parsed {
            Ok(fields) => self.wire.decode(&Event { name, data, fields }, &mut self.reply),
            Err(error) if self.wire.may_hold_text(name) => {
                Err(Failure::new(Code::BadResponse, format!("a malformed event ({error})")))
            }
            Err(_) => Ok(ControlFlow::Continue(())),
        }
    }
}

/// A body with status 200 that has no events. Only one that is plainly an error is judged by its words, because any
/// other may be an answer about errors.
fn not_a_stream(head: &Head, body: &str) -> Failure {
    let body = body.trim_start_matches('\u{feff}').trim();
    // Gemini puts an error in a list.
    let json = body.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(body);
    let object = Object::parse(json).unwrap_or_default();
    let has_message = ["message", "detail", "msg"].iter().any(|field| object.get(field).is_string());
    if object.get("error").is_set() || (has_message && !carries_an_answer(&object)) {
        return reported_error(&object, json);
    }
    let is_html = object.is_empty() && (head.is_html || body.starts_with('<'));
    Failure::new(Code::BadResponse, if is_html { fault::HTML_PAGE } else { "the reply is not an event stream" })
}

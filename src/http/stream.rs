//! Bytes of a successful response to a draft: SSE framing, then one protocol's events. No I/O.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use sse_core::{SseDecoder, SseEvent};

use super::wire::Wire;
use crate::ask::Target;
use crate::ask::draft::Draft;
use crate::ask::fault::{self, Head};
use crate::failure::{Code, Failure, Result};

/// The last event of the Responses API repeats the whole answer.
const MAX_EVENT_BYTES: NonZeroUsize = NonZeroUsize::new(8 << 20).unwrap();
pub const MAX_ERROR_BYTES: usize = 64 << 10;

pub struct Stream<'a> {
    wire: &'a dyn Wire,
    target: &'a Target,
    events: SseDecoder,
    /// The body's start, for as long as it has shown no sign of being an event stream.
    other_body: Option<Vec<u8>>,
}

impl<'a> Stream<'a> {
    pub fn new(wire: &'a dyn Wire, target: &'a Target) -> Self {
        Self { wire, target, events: SseDecoder::with_limit(MAX_EVENT_BYTES), other_body: Some(Vec::new()) }
    }

    /// Breaks at the protocol's last event.
    pub fn feed(&mut self, mut bytes: &[u8], draft: &mut Draft) -> Result<ControlFlow<()>> {
        if let Some(body) = &mut self.other_body {
            body.extend(bytes.iter().take(MAX_ERROR_BYTES - body.len()));
        }
        while let Some(event) = self.events.next(&mut bytes) {
            let event = event.map_err(|_| Failure::new(Code::TooLarge, "one event passed the limit of 8 MiB"))?;
            let SseEvent::Message(event) = event else { continue };
            self.other_body = None;
            if !event.data.trim().is_empty() && self.wire.decode(self.target, &event.data, draft)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The body has ended.
    pub fn end(mut self, head: &Head, draft: &mut Draft) -> Result<()> {
        // Some servers leave the blank line off their last event.
        let _ = self.feed(b"\n\n", draft)?;
        let body = self.other_body.map(|body| String::from_utf8_lossy(&body).into_owned()).unwrap_or_default();
        if body.lines().all(|line| line.trim().is_empty() || line.starts_with(':')) {
            return Ok(());
        }
        match fault::diagnose(head, &body) {
            failure if failure.code == Code::Provider && !body.contains("\"error\"") => {
                Err(Failure::new(Code::BadResponse, "the reply is not an event stream"))
            }
            failure => Err(failure),
        }
    }
}

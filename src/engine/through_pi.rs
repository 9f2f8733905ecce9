//! The transport through pi: the host makes the request and reports what it sees.

use std::time::Duration;

use tokio::time::timeout;

use super::hooks;
use super::host::{Host, HostCall, HostReply, StreamEnd};
use crate::ask::draft::Draft;
use crate::ask::fault::{self, Head};
use crate::ask::transport::{Prompt, Transport};
use crate::ask::{StopReason, Target};
use crate::failure::{Code, Failure, Result};
use crate::model::ThinkingLevel;

const LASTING: [Code; 7] =
    [Code::Auth, Code::Quota, Code::NotFound, Code::Redirect, Code::Refused, Code::ContextOverflow, Code::BadResponse];

pub struct ThroughPi(pub Host);

#[async_trait::async_trait]
impl Transport for ThroughPi {
    async fn send(&self, target: &Target, prompt: &Prompt, draft: &mut Draft<'_>) -> Result<()> {
        let mut replies = self.0.call(HostCall::Stream {
            prefix: prompt.prefix.map(|prefix| prefix.transcript),
            system: prompt.system.clone(),
            tools: prompt.tools.clone(),
            must_answer: prompt.must_answer,
            message: prompt.message.clone(),
            max_tokens: prompt.max_tokens,
            reasoning: Some(target.level()).filter(|&level| level != ThinkingLevel::Off),
            shares_cache: prompt.prefix.is_some_and(|prefix| prefix.shares_cache),
            writes_cache: prompt.writes_cache,
        });

        // Where the host does not see the bytes, it cannot tell a stall from keep-alives, and pi's own limits hold.
        let mut idle = Duration::MAX;
        let mut head = Head::default();
        loop {
            let reply = timeout(idle, replies.recv()).await.map_err(|_| fault::stalled(idle))?;
            match reply.ok_or_else(fault::cut_short)? {
                HostReply::Request { headers } => {
                    draft.secrets.add_headers(&headers);
                    idle = target.idle_timeout();
                }
                // Some of pi's providers report the same response again, without its headers.
                HostReply::Response { status, headers } if status == head.status && headers.is_empty() => {}
                HostReply::Response { status, headers } => {
                    head = Head::new(status, |name| headers.get(name).map(String::as_str));
                }
                HostReply::Thinking { text } => draft.think(&text),
                HostReply::Text { text, starts_block } => {
                    if starts_block {
                        draft.new_paragraph();
                    }
                    draft.write(&text)?;
                }
                HostReply::End { ending } => return finish(ending, &head, draft),
                HostReply::HookRefused { what_happened } => return Err(hooks::refused(&what_happened)),
                _ => {}
            }
            if replies.is_empty() {
                draft.flush();
            }
        }
    }
}

fn finish(mut ending: StreamEnd, head: &Head, draft: &mut Draft) -> Result<()> {
    draft.usage = ending.usage;
    draft.tool_calls = std::mem::take(&mut ending.tool_calls);
    draft.stop = Some(match ending.stop_reason.as_str() {
        "stop" | "toolUse" => StopReason::Stop,
        "length" if !ending.is_overflow => StopReason::Length,
        _ => return Err(failure_of(&ending, head)),
    });
    Ok(())
}

/// pi knows its providers' words better, so its verdicts hold wherever ours names no cause that will last.
fn failure_of(ending: &StreamEnd, head: &Head) -> Failure {
    if ending.raw_stop_reason == "refusal" {
        return fault::refusal(&ending.error_message);
    }
    let mut failure = fault::diagnose(head, &ending.error_message);
    if ending.is_overflow {
        failure.code = Code::ContextOverflow;
    }
    if !LASTING.contains(&failure.code) {
        failure.may_pass = ending.is_retryable;
    }
    failure
}

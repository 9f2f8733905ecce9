//! The transport through pi: the host makes the request and reports what it sees.

use tokio::time::timeout;

use super::host::{Ending, Host, HostCall, HostReply};
use crate::ask::draft::Draft;
use crate::ask::fault::{self, Head};
use crate::ask::transport::{Prompt, ToolCall, Transport};
use crate::ask::{StopReason, Target};
use crate::failure::Result;
use crate::model::ThinkingLevel;

pub struct ThroughPi(pub Host);

#[async_trait::async_trait]
impl Transport for ThroughPi {
    async fn send(&self, target: &Target, prompt: &Prompt, draft: &mut Draft<'_>) -> Result<()> {
        let mut replies = self.0.call(HostCall::Stream {
            prefix: prompt.prefix.map(|prefix| prefix.transcript),
            system: prompt.system.clone(),
            tools: prompt.tools.clone(),
            message: prompt.message.clone(),
            max_tokens: prompt.max_tokens,
            reasoning: Some(target.level()).filter(|&level| level != ThinkingLevel::Off),
            shares_cache: prompt.prefix.is_some_and(|prefix| prefix.shares_cache),
        });

        let idle = target.idle_timeout();
        let mut head = Head::default();
        let mut has_streamed = false;
        loop {
            let reply = timeout(idle, replies.recv()).await.map_err(|_| fault::stalled(idle))?;
            match reply.ok_or_else(fault::cut_short)? {
                HostReply::Request { headers } => draft.secrets.add_headers(&headers),
                // Some of pi's providers report the same response again, without its headers.
                HostReply::Response { status, headers } if status == head.status && headers.is_empty() => {}
                HostReply::Response { status, headers } => {
                    head = Head::new(status, |name| headers.get(name).map(String::as_str));
                }
                HostReply::Thinking { text } => draft.think(&text),
                HostReply::Text { text } => {
                    has_streamed |= !text.is_empty();
                    draft.write(&text)?;
                }
                HostReply::End { ending } => {
                    if !has_streamed {
                        draft.write(&ending.text)?;
                    }
                    return finish(ending, &head, draft);
                }
            }
            if replies.is_empty() {
                draft.flush();
            }
        }
    }
}

fn finish(ending: Ending, head: &Head, draft: &mut Draft) -> Result<()> {
    draft.usage = ending.usage;
    if ending.called_tool {
        draft.tool_calls.push(ToolCall::default());
    }
    draft.stop = Some(match ending.stop_reason.as_str() {
        "stop" | "toolUse" => StopReason::Stop,
        "length" => StopReason::Length,
        _ if ending.raw_stop_reason == "refusal" => return Err(fault::refusal(&ending.error_message)),
        _ => return Err(fault::diagnose(head, &ending.error_message)),
    });
    Ok(())
}

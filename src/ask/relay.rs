//! The route through pi: the host makes the request and reports what it sees.

use tokio::sync::mpsc::unbounded_channel;
use tokio::time::timeout;

use super::draft::Draft;
use super::fault::{self, Head};
use super::order::{End, Order, Report};
use super::plan::Plan;
use super::prompt;
use super::request::{Event, Request, StopReason};
use crate::failure::Result;
use crate::model::Level;

pub async fn send(request: &Request, plan: &Plan, draft: &mut Draft<'_>) -> Result<()> {
    let (reports, mut received) = unbounded_channel();
    (draft.report)(Event::Relay(Order {
        prefix: plan.prefix.map(|prefix| prefix.transcript),
        system: prompt::SYSTEM,
        message: plan.message.clone(),
        max_tokens: plan.max_tokens,
        reasoning: Some(request.level()).filter(|&level| level != Level::Off),
        shares_cache: plan.prefix.is_some_and(|prefix| prefix.shares_cache),
        reports,
    }));

    let idle = request.idle_timeout();
    let (mut head, mut streamed) = (Head::default(), false);
    loop {
        match timeout(idle, received.recv()).await.map_err(|_| fault::stalled(idle))?.ok_or_else(fault::cut_short)? {
            Report::Request { headers } => draft.secrets.add_headers(&headers),
            // Some of pi's providers report the same response again, without its headers.
            Report::Response { status, headers } if status == head.status && headers.is_empty() => {}
            Report::Response { status, headers } => {
                head = Head::new(status, |name| headers.get(name).map(String::as_str))
            }
            Report::Prefix { messages } => {
                (draft.report)(Event::Prefix { sent: draft.secrets.mask_text(&prompt::shown_transcript(&messages)) });
            }
            Report::Thinking => draft.thinking = true,
            Report::Text { text } => {
                streamed |= !text.is_empty();
                draft.write(&text)?;
            }
            Report::End(end) => {
                draft.write(if streamed { "" } else { &end.text })?;
                return finish(end, &head, draft);
            }
        }
        if received.is_empty() {
            draft.flush();
        }
    }
}

fn finish(end: End, head: &Head, draft: &mut Draft) -> Result<()> {
    (draft.usage, draft.called_tool) = (end.usage, end.called_tool);
    draft.stop = Some(match end.stop_reason.as_str() {
        "stop" | "toolUse" => StopReason::Stop,
        "length" => StopReason::Length,
        _ if end.raw_stop_reason == "refusal" => return Err(fault::refusal(&end.error_message)),
        _ => return Err(fault::diagnose(head, &end.error_message)),
    });
    Ok(())
}

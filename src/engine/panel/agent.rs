//! `/tell` and `/stop`: the only ways in which the panel reaches the main agent.

use super::context::Context;
use crate::ask::{Answer, StopReason};
use crate::base::failure::{Failure, Result};
use crate::base::printable::{one_line, printable};
use crate::command::action::Invocation;
use crate::engine::requests::DRAFT;
use crate::host::Asked;
use crate::host::now::MainState;
use crate::ui::pager::PanelEffect;

const DRAFT_REQUEST: &str = "Write the message that I should now send to the coding agent, so that it acts on what this \
side thread has found. It has seen none of the thread. Write as me, in the language of my questions, in at most three \
sentences, with exact names and paths. Reply with that message alone.";

pub fn tell(cx: &mut Context, Invocation { arguments: text, .. }: Invocation) -> Result<()> {
    if text.is_empty() {
        return draft(cx);
    }
    let notice = match cx.main {
        MainState::Running { .. } if cx.pager.has_dialog() => {
            "Queued: the agent gets it once you have answered the dialog and the call has ended".into()
        }
        MainState::Running { tool } => format!("Queued: the agent gets it when {} ends", one_line(tool, 32)),
        MainState::Working => "Queued: the agent gets it after its current reply and that reply's tools".into(),
        MainState::Retrying => "Queued: the agent gets it with its next request".into(),
        MainState::Compacting => "Queued: the agent gets it when the compaction ends".into(),
        _ => "Sent: the agent starts on it now".to_owned(),
    };
    cx.pager.perform(PanelEffect::Tell { text: text.into(), stops: false });
    cx.pager.inform(&notice);
    Ok(())
}

pub fn stop(cx: &mut Context, invocation: Invocation) -> Result<()> {
    let text = invocation.arguments;
    if !cx.main.is_busy() {
        return if text.is_empty() { Err(Failure::invalid("The agent is not running.")) } else { tell(cx, invocation) };
    }
    // pi cannot take a dialog away from the extension that waits for it.
    let stopping =
        if cx.pager.has_dialog() { "The agent stops once you have declined the dialog" } else { "Stopping the agent" };
    cx.pager.perform(PanelEffect::Tell { text: text.into(), stops: true });
    cx.pager.inform(&format!("{stopping}{}", if text.is_empty() { "" } else { "; then it gets your text" }));
    Ok(())
}

fn draft(cx: &mut Context) -> Result<()> {
    let nothing = || Failure::invalid("There is no answer to draft from. /tell text sends your own words.");
    let thread =
        cx.threads().current().filter(|thread| thread.turns.iter().any(|turn| turn.has_text())).ok_or_else(nothing)?;
    let asked = Asked::after(thread, &thread.turns, thread.next_question(DRAFT_REQUEST), true);
    cx.step.requests.cancel(DRAFT);
    cx.step.requests.start(DRAFT, asked);
    cx.pager.inform("Drafting a message for the agent…");
    Ok(())
}

pub fn drafted(cx: &mut Context, draft: Answer) -> Result<()> {
    if let Some(turn) = cx.threads_mut().current_mut().turns.last_mut() {
        turn.usage += draft.usage;
    }
    if draft.stop_reason != StopReason::Stop {
        return Err(Failure::invalid("The draft was cut off, so it is not shown. /tell drafts another."));
    }
    if !cx.pager.offer(&format!("/tell {}", printable(draft.text.trim())), cx.step.now) {
        return Err(Failure::invalid("The draft came while the line was in use. /tell drafts another."));
    }
    cx.pager.inform("A draft: read it, change it, and Enter sends it to the agent");
    Ok(())
}

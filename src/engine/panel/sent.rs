//! `/sent`: a request as it went out.

use serde_json::Value;

use super::context::Context;
use crate::base::failure::{Failure, Result};
use crate::command::action::Invocation;
use crate::engine::Effect;
use crate::thread::TurnId;
use crate::ui::pager::Sheet;
use crate::ui::sent;

/// Only the host has the main conversation's messages, so it is asked for them if they went first.
pub fn fetch(cx: &mut Context, _: Invocation) -> Result<()> {
    let latest = cx.pager.turns_in_view(cx.threads()).find_map(|turn| Some((turn.id, turn.sent.as_ref()?)));
    let (id, sent) = latest.ok_or_else(|| Failure::invalid("No request of this thread is in memory."))?;
    if sent.prompt.prefix.is_none() {
        return show(cx, id, None, None);
    }
    cx.step.effects.push(Effect::FetchPrefix { request: id });
    Ok(())
}

pub fn show(cx: &mut Context, id: TurnId, prefix: Option<Vec<Value>>, body: Option<String>) -> Result<()> {
    if let Some(turn) = cx.threads().turn(id)
        && let Some(request) = &turn.sent
    {
        let text = match body {
            Some(body) => sent::body(request, &body),
            None => sent::text(request, prefix.as_deref()),
        };
        let text = sent::extensions(&turn.extensions) + &text;
        cx.pager.show_layer(Sheet::new("sent to the model", text));
    }
    Ok(())
}

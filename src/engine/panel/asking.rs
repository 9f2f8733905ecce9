//! The ways to ask in the panel: a follow-up, `/new` and `/retry`.

use super::context::Context;
use crate::base::failure::{Failure, Result};
use crate::command::action::Invocation;
use crate::command::flags::{self, Flagged};
use crate::engine::commands::{self, resolve_flags};
use crate::thread::Turn;

pub fn follow_up(cx: &mut Context, flagged: Flagged) -> Result<()> {
    if flagged.question.is_empty() {
        return Err(Failure::invalid("Add a question."));
    }
    let flagged = resolve_flags(flagged, cx.step.list_models)?;
    ask(cx, flagged);
    Ok(())
}

pub fn new_thread(cx: &mut Context, invocation: Invocation) -> Result<()> {
    let flagged = resolve_flags(flags::parse(invocation.arguments)?, cx.step.list_models)?;
    ask_in_chosen_thread(cx, Flagged { continues: false, ..flagged })?;
    Ok(())
}

pub fn retry(cx: &mut Context, invocation: Invocation) -> Result<()> {
    let flagged = flags::parse(invocation.arguments)?;
    if !flagged.question.is_empty() {
        return Err(invocation.misused());
    }
    let last = cx.threads().turns().last().ok_or_else(|| Failure::invalid("Nothing has been asked yet."))?;
    let again = resolve_flags(Flagged { question: last.question.clone(), ..flagged }, cx.step.list_models)?;
    cx.threads_mut().stop_current();
    if let Some(turn) = ask(cx, again) {
        turn.is_retry = true;
    }
    Ok(())
}

/// Gives the new turn, unless there is no question yet.
pub fn ask_in_chosen_thread<'a>(cx: &'a mut Context, resolved: Flagged) -> Result<Option<&'a mut Turn>> {
    commands::choose_thread(cx.threads_mut(), &resolved)?;
    cx.show_latest_turn();
    Ok(ask(cx, resolved))
}

fn ask<'a>(cx: &'a mut Context, resolved: Flagged) -> Option<&'a mut Turn> {
    let must_wait = cx.threads().turns().iter().any(Turn::is_running);
    let id = commands::ask(cx.turns.threads_mut(), resolved, cx.step.now)?.id;
    // A queued follow-up must not pull the view away from the answer that is being read.
    if must_wait {
        cx.confirm("Queued: it goes when this answer ends");
    } else {
        cx.show_latest_turn();
    }
    cx.threads_mut().turn_mut(id)
}

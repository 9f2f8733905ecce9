//! `/fork`: the conversation and this thread, as a pi session of their own.

use super::context::Context;
use crate::base::failure::{Failure, Result};
use crate::command::action::Invocation;
use crate::engine::requests::FORK;
use crate::host::Asked;
use crate::ui::pager::{Intent, Menu, PanelEffect, Row};
use crate::ui::report::{PiMode, Reporter};

pub fn start(cx: &mut Context, _: Invocation) -> Result<()> {
    let nothing = || Failure::invalid("There is no answer to fork yet.");
    let thread = cx.threads().current().ok_or_else(nothing)?;
    let last = thread.turns.iter().rfind(|turn| turn.has_text()).ok_or_else(nothing)?;
    if last.is_running() || cx.step.requests.is_running(FORK) {
        return Err(Failure::invalid("Wait for this to end, or stop it with Esc; then /fork."));
    }
    let question = thread.question_of(last.id).ok_or_else(nothing)?;
    let through_last = thread.turns.partition_point(|turn| turn.id <= last.id);
    let (asked, answer) = (Asked::after(thread, &thread.turns[..through_last], question, true), last.marked_answer());
    cx.step.requests.fork(asked, answer);
    Ok(())
}

pub fn saved(cx: &mut Context, file: String) -> Result<()> {
    let command = format!("pi --session {}", for_a_shell(&file));
    let said = format!("Forked. /resume lists it, and in another terminal this opens it:\n{command}");
    cx.step.output(Reporter::new(PiMode::Tui).message(&said));
    if !cx.pager.is_open() {
        return Ok(());
    }
    let copy = Intent::Perform(PanelEffect::Copy { text: command, what: "the command".into() });
    let mut rows = vec![
        Row::new("Stay here", "/resume lists the fork", None),
        Row::new("Copy the command that opens it in another terminal", "", copy),
    ];
    if can_switch(cx) {
        rows.insert(1, Row::new("Switch to the fork", "", Intent::SwitchSession(file)));
    }
    cx.pager.show_layer(Menu::new("forked", rows));
    Ok(())
}

pub fn switch(cx: &mut Context, file: String) -> Result<()> {
    if !can_switch(cx) {
        return Err(Failure::invalid("The agent is at work, and switching would stop it. /resume lists the fork."));
    }
    cx.pager.hide();
    cx.pager.perform(PanelEffect::SwitchSession { file });
    Ok(())
}

fn can_switch(cx: &Context) -> bool {
    !cx.main.is_busy() && !cx.pager.has_dialog()
}

fn for_a_shell(path: &str) -> String {
    if cfg!(windows) { format!("\"{path}\"") } else { shlex::try_quote(path).unwrap_or_default().into() }
}

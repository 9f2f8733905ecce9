//! `/btw` in a terminal, whether it was typed in pi's editor or in the panel.

use super::context::Context;
use super::{asking, choose};
use crate::base::failure::Result;
use crate::base::question::Attachment;
use crate::command::Command;
use crate::engine::commands;
use crate::settings::Key;
use crate::ui::help;
use crate::ui::pager::Sheet;
use crate::ui::report::{Output, PiMode, Reporter};

const HELP_TITLE: &str = "help";

pub fn run(cx: &mut Context, arguments: &str, attachments: Vec<Attachment>) -> Result<()> {
    let (store, reporter) = (cx.store.clone(), Reporter::new(PiMode::Tui));
    match commands::resolve(arguments, cx.step.list_models)? {
        Command::Ask(flagged) | Command::SaveModelOrAsk(_, flagged) => {
            if let Some(turn) = asking::ask_in_chosen_thread(cx, flagged)? {
                turn.attachments = attachments;
            }
            cx.pager.show();
        }
        Command::Open => {
            choose::show_thread(cx, cx.threads().count().saturating_sub(1));
            cx.pager.show();
        }
        Command::Help => help(cx)?,
        Command::Cancel => {
            if !cx.threads_mut().stop_all() {
                cx.step.output(reporter.message(commands::NOTHING_TO_CANCEL));
            }
        }
        Command::Hooks => cx.step.requests.review_hooks(true),
        Command::Clear => {
            let delete = cx.turns.clear();
            cx.pager.forget();
            cx.after(move || delete().map(|()| reporter.message(commands::CLEARED)), say);
        }
        Command::Show(Key::Model) => choose::model_to_save(cx),
        Command::Show(key) => cx.after(move || Ok(commands::show_setting(&store, key, "", &reporter)), say),
        Command::Save(key, value) => {
            cx.after(move || commands::save_setting(&store, key, value.as_deref(), &reporter), say);
        }
    }
    Ok(())
}

/// The help opens at once, so that the next key is its own. Its settings are then brought up to date.
pub fn help(cx: &mut Context) -> Result<()> {
    let text = |cx: &Context| help::in_panel(cx.keys, cx.store);
    cx.pager.show_layer(Sheet::new(HELP_TITLE, text(cx)));
    let store = cx.store.clone();
    cx.after(
        move || Ok(store.read()),
        move |cx, _| {
            let text = text(cx);
            if let Some(sheet) = cx.pager.showing::<Sheet>() {
                sheet.update(HELP_TITLE, text);
            }
            Ok(())
        },
    );
    Ok(())
}

fn say(cx: &mut Context, outputs: Vec<Output>) -> Result<()> {
    cx.step.output(outputs);
    Ok(())
}

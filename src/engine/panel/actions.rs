//! The panel's actions. The help, the list under the line and the parser all follow from this one table.

use super::context::Context;
use super::{asking, choose, command, sent, sources, take_out};
use crate::base::failure::Result;
use crate::command::action::{self, Invocation, Line, Listing};

struct Action {
    listing: Listing,
    run: Run,
}

type Run = fn(&mut Context, Invocation) -> Result<()>;

const fn action(name: &'static str, arguments: &'static str, purpose: &'static str, run: Run) -> Action {
    Action { listing: Listing { name, arguments, purpose }, run }
}

const ACTIONS: &[Action] = &[
    action("copy", "[n|all]", "copy the answer, code block n, or the thread", take_out::copy),
    action("insert", "[all]", "put question and answer, or the thread, in pi's editor, unsent", take_out::insert),
    action("retry", "[--full] [--model m]", "ask again; both answers stay", asking::retry),
    action("model", "[name]", "choose a model for this thread", choose::model),
    action("new", "[question]", "start a thread", asking::new_thread),
    action("threads", "", "list and search the threads", choose::thread),
    action("find", "text", "search; Enter goes to the next match", find),
    action("sources", "", "open what was looked up or cited", sources::list),
    action("sent", "", "show exactly what the model was sent", sent::fetch),
    action("save", "[path]", "save the thread as a Markdown file", take_out::save),
    action("help", "", "list the keys, commands and settings", |cx, _| command::help(cx)),
];

pub fn listings() -> Vec<Listing> {
    ACTIONS.iter().map(|action| action.listing).collect()
}

pub fn run_line(cx: &mut Context, line: &str) -> Result<()> {
    match action::parse(line, &listings())? {
        Line::Question(flagged) => asking::follow_up(cx, flagged),
        Line::Command(arguments) => command::run(cx, arguments, Vec::new()),
        Line::Action(invocation) => {
            let action = ACTIONS.iter().find(|action| action.listing == invocation.listing);
            (action.expect("it was parsed from this table").run)(cx, invocation)
        }
    }
}

fn find(cx: &mut Context, invocation: Invocation) -> Result<()> {
    cx.pager.find(invocation.arguments);
    Ok(())
}

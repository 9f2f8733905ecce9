//! The panel's actions. The help, the list under the line and the parser all follow from this one table.

use super::context::Context;
use super::{agent, asking, choose, command, fork, sent, sources, take_out};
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

/// Enter runs the first that fits what is typed, so those that cannot be undone come after their neighbours.
const ACTIONS: &[Action] = &[
    action("copy", "[n|all]", "copy the answer, code block n, or the thread", take_out::copy),
    action("tell", "[text]", "send the agent this text, or draft one", agent::tell),
    action("insert", "[n|all]", "put the answer or code in pi's editor, unsent", take_out::insert),
    action("retry", "[--full] [--model m]", "ask again; both answers stay", asking::retry),
    action("sources", "", "open what was looked up or cited", sources::list),
    action("find", "text", "search; Enter goes to the next match", find),
    action("fork", "", "save a pi session with this thread in it", fork::start),
    action("new", "[question]", "start a thread", asking::new_thread),
    action("threads", "", "list and search the threads", choose::thread),
    action("recall", "", "put an earlier question in the line", choose::question),
    action("model", "[name]", "choose a model for this thread", choose::model),
    action("thinking", "[level]", "choose its thinking level", choose::thinking),
    action("sent", "", "show exactly what the model was sent", sent::fetch),
    action("save", "[path]", "save the thread as a Markdown file", take_out::save),
    action("stop", "[text]", "stop the agent, then send it this text", agent::stop),
    action("clear", "", "forget this session's threads", |cx, _| command::run(cx, "clear", Vec::new())),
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

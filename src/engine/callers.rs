//! The front end of `askSideQuestion`. It keeps nothing: a caller's ticket is its request's id.

use super::protocol::{Effect, Input};
use super::requests::{News, RequestId};
use super::{FrontEnd, Step};
use crate::ask::Progress;
use crate::base::question::Question;
use crate::host::Asked;
use crate::thread::Overrides;

pub struct Callers;

impl FrontEnd for Callers {
    fn handle(&mut self, input: Input, step: &mut Step) {
        match input {
            Input::Ask { ticket, question, history, mode, past } => {
                let question = Question { text: question, history, ..Question::default() };
                let overrides = Overrides { mode, reaches_past: past, ..Overrides::default() };
                step.requests.start(ticket, Asked { question, overrides, ..Asked::default() });
            }
            Input::Abort { ticket } => step.requests.cancel(ticket),
            _ => {}
        }
    }

    fn hear(&mut self, ticket: RequestId, news: News, step: &mut Step) {
        step.effects.push(match news {
            News::Progress(Progress::Delta(text)) => Effect::Delta { ticket, text },
            News::Progress(Progress::Warning(text)) => Effect::Warning { ticket, text },
            News::Progress(_) | News::ShowList(..) => return,
            News::Ended(Ok(answer)) => Effect::Answered { ticket, answer },
            News::Ended(Err(failure)) => Effect::Failed { ticket, failure },
        });
    }
}

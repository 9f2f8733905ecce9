//! What an action works with.

use std::collections::HashMap;

use crate::base::failure::{Failure, Result};
use crate::engine::Step;
use crate::engine::mailbox::Mailbox;
use crate::engine::turns::Turns;
use crate::host::now::MainState;
use crate::settings::Store;
use crate::thread::{Threads, Turn};
use crate::ui::pager::{Binding, Pager};

/// The rest of an action, after its work on the disk.
pub type Continuation = Box<dyn FnOnce(&mut Context) -> Result<()> + Send>;

pub struct Context<'a, 'step> {
    pub pager: &'a mut Pager,
    pub turns: &'a mut Turns,
    pub store: &'a Store,
    pub keys: &'a HashMap<Binding, String>,
    pub main: &'a MainState,
    pub continuations: &'a Mailbox<Continuation>,
    pub step: &'a mut Step<'step>,
}

impl Context<'_, '_> {
    pub fn threads(&self) -> &Threads {
        self.turns.threads()
    }

    pub fn threads_mut(&mut self) -> &mut Threads {
        self.turns.threads_mut()
    }

    /// Does `work` off pi's thread, and then goes on with its result.
    pub fn after<R: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<R> + Send + 'static,
        go_on: impl FnOnce(&mut Context, R) -> Result<()> + Send + 'static,
    ) {
        self.continuations.post_after(work, |outcome| Box::new(|cx| go_on(cx, outcome?)));
    }

    pub fn confirm(&mut self, text: &str) {
        self.pager.confirm(text, self.step.now);
    }

    pub fn show_latest_turn(&mut self) {
        self.pager.show_latest_turn(self.turns.threads());
    }

    /// The lowest answer on screen, or else the thread's last.
    pub fn answer_in_view(&self) -> Result<&Turn> {
        let mut turns = self.pager.turns_in_view(self.threads()).chain(self.threads().turns().iter().rev());
        turns.find(|turn| turn.has_text()).ok_or_else(|| Failure::invalid("There is no answer yet."))
    }
}

//! The panel as a front end: does what the user's keys turn out to ask for.

use serde_json::Value;

use super::{Effect, Engine, RequestId};
use crate::question::Mode;
use crate::ui::pager::{Intent, PanelInput};
use crate::ui::sent;

impl Engine {
    pub(super) fn panel_input(&mut self, input: PanelInput) {
        let Some(intent) = self.pager.handle(input, &self.threads, self.now) else { return };
        match intent {
            Intent::FollowUp(question) => self.follow_up(question, None),
            Intent::AskAgain { full } => {
                if let Some(last) = self.threads.take_last_turn() {
                    self.follow_up(last.question, if full { Some(Mode::Full) } else { last.mode });
                }
            }
            Intent::Stop => self.threads.stop_current(),
            Intent::ShowThread(index) => self.show_thread(index),
            Intent::ShowSent(id) => match self.threads.turn(id).and_then(|turn| turn.sent.as_ref()) {
                Some(sent) if sent.prompt.prefix.is_some() => self.effects.push(Effect::FetchPrefix { request: id }),
                _ => self.show_sent(id, None),
            },
            Intent::ChooseModel(name) => self.command(None, format!("model {name}")),
        }
    }

    pub(super) fn ask_in_new_thread(&mut self, question: String, mode: Option<Mode>) {
        self.threads.start_thread();
        self.pager.open_for_answer(self.now);
        self.follow_up(question, mode);
    }

    pub(super) fn open_latest_thread(&mut self) {
        self.show_thread(self.threads.count().saturating_sub(1));
        self.pager.open_to_type();
    }

    pub(super) fn show_sent(&mut self, id: RequestId, prefix: Option<Vec<Value>>) {
        if let Some(request) = self.threads.turn(id).and_then(|turn| turn.sent.as_ref()) {
            self.pager.show_sent(sent::text(request, prefix.as_deref()));
        }
    }

    fn show_thread(&mut self, index: usize) {
        if self.threads.select(index) {
            self.pager.show_latest_turn(&self.threads);
        }
    }

    fn follow_up(&mut self, question: String, mode: Option<Mode>) {
        self.queue_turn(question, mode);
        self.pager.turn_added(&self.threads, self.now);
    }
}

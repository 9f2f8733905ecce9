//! The messages of one question: the plan's, and then each round's turn and results.

use std::sync::Arc;

use super::plan::Plan;
use super::prompt;
use super::transport::Prompt;
use crate::base::message::{Message, ModelTurn, Part, ToolResult};
use crate::base::size::Size;

/// What one call gave, or why it was not run.
pub struct Found {
    pub tool: String,
    pub input: String,
    pub text: String,
}

pub struct Dialogue {
    pub plan: Plan,
    question: String,
    rounds: Vec<Arc<Message>>,
    /// The results of every round so far.
    found: Vec<Found>,
}

impl Dialogue {
    pub fn new(plan: Plan, question: String) -> Self {
        Self { plan, question, rounds: Vec::new(), found: Vec::new() }
    }

    pub fn prompt(&self) -> Prompt {
        let mut prompt = self.plan.prompt.clone();
        prompt.messages.extend_from_slice(&self.rounds);
        prompt
    }

    pub fn has_lookups(&self) -> bool {
        !self.found.is_empty()
    }

    /// Whether it holds any turn of the model's, from this question or an earlier one.
    pub fn has_turns(&self) -> bool {
        self.plan.prompt.messages.len() + self.rounds.len() > 1
    }

    /// `found` has one result for each of the turn's calls. A turn that wrote its calls as text gets text back.
    pub fn add_round(&mut self, turn: ModelTurn, mut found: Vec<Found>, may_look_again: bool) {
        for result in &mut found {
            result.text = prompt::quoted(result.text.trim_end());
        }
        let ending = prompt::after_lookups(&self.question, may_look_again);
        let mut results: Vec<ToolResult> = turn
            .calls
            .iter()
            .zip(&found)
            .map(|(call, found)| ToolResult {
                call_id: call.id.clone(),
                tool_name: call.name.clone(),
                text: found.text.clone(),
            })
            .collect();
        let reply = match results.last_mut() {
            Some(last) => {
                last.text += &ending;
                Message::Results(results)
            }
            None => Message::User(vec![Part::text(as_text(&found) + &ending)]),
        };
        self.rounds.extend([Message::Assistant(turn).into(), reply.into()]);
        self.found.extend(found);
    }

    /// Starts again from another plan, whose only message is the user's. What was found follows it as text, which any
    /// server and either route can take.
    pub fn restart(&mut self, mut plan: Plan, may_look_again: bool) {
        if let Some(Message::User(parts)) = plan.prompt.messages.last_mut().map(Arc::make_mut)
            && let Some(Part::Text { text }) = parts.last_mut().filter(|_| self.has_lookups())
        {
            *text += &(as_text(&self.found) + &prompt::after_lookups(&self.question, may_look_again));
        }
        self.plan = plan;
        self.rounds.clear();
    }

    pub fn halve_results(&mut self) {
        for found in &mut self.found {
            found.text = prompt::shortened(&found.text, Size::of(&found.text).share(0.5));
        }
    }
}

fn as_text(found: &[Found]) -> String {
    found.iter().map(|Found { tool, input, text }| prompt::lookup(tool, input, text)).collect()
}

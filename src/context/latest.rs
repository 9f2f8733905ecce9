//! Where the branch stands at its end.

use std::time::SystemTime;

use super::Conversation;
use super::entry::{BranchChange, Entry, Kind, Outcome, Spent};

impl Conversation {
    /// The number and the time of the last reply, if one of its calls has no result and nothing has been said since.
    pub fn unfinished_call(&self) -> Option<(usize, SystemTime)> {
        let start = self.turn_start();
        let index = start + self.branch[start..].iter().rposition(|entry| entry.holds(Kind::Call))?;
        let reply = &self.branch[index];
        let later = || self.branch[index + 1..].iter().flat_map(|entry| &entry.blocks);
        let mut calls = reply.blocks.iter().filter(|block| block.kind == Kind::Call);
        let is_unfinished = calls.any(|call| later().all(|block| block.call_id != call.call_id));
        let made = humantime::parse_rfc3339(reply.timestamp.as_ref()?).ok()?;
        (is_unfinished && reply.outcome == Outcome::Done).then_some((index + 1, made))
    }

    /// The size of the agent's last request and its reply. None once the conversation has been compacted or edited.
    pub fn tokens_in_use(&self) -> Option<f64> {
        let unchanged = self.branch.iter().rev().take_while(|entry| matches!(entry.change, BranchChange::None));
        let tokens = |entry: &Entry| {
            let Spent { input, output, cache_read, cache_write, .. } = entry.spent;
            input + output + cache_read + cache_write
        };
        let replies = unchanged.filter(|entry| entry.holds(Kind::Assistant) || entry.holds(Kind::Call));
        replies.map(|entry| tokens(entry)).find(|&tokens| tokens > 0.)
    }
}

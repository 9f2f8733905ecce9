//! What the context hooks made of the conversation. An entry keeps only text that they gave back.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::context::Entry;

/// The difference between the messages that the hooks were shown and those that they gave back.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Changes {
    /// The entries whose messages did not come back as they were.
    pub gone: Vec<Gone>,
    /// The system prompt as it came back. Null on a pi that shows its hooks none.
    pub system_prompt: Option<String>,
    /// Every message that came back and is not an entry's as it was. Those that we added are among them.
    #[cfg_attr(test, ts(type = "unknown[]"))]
    pub others: Vec<Value>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Gone {
    /// The entry's place in the branch.
    pub index: usize,
    /// Its message without the text. A message has no id, so it is known by these fields.
    #[cfg_attr(test, ts(type = "{ role: string; timestamp?: number; toolCallId?: string }"))]
    pub message: Value,
}

impl Changes {
    /// `is_ours` tells the messages that we added.
    pub fn applied_to(&self, branch: &[Arc<Entry>], is_ours: impl Fn(&Value) -> bool) -> Vec<Arc<Entry>> {
        let mut successors: HashMap<String, VecDeque<&Value>> = HashMap::new();
        for message in self.others.iter().filter(|message| !is_ours(message)) {
            successors.entry(key(message, true)).or_default().push_back(message);
        }
        let mut entries = branch.to_vec();
        for Gone { index, message } in &self.gone {
            // A hook that builds its messages anew may leave out the time.
            let successor = [true, false]
                .into_iter()
                .find_map(|with_time| successors.get_mut(&key(message, with_time))?.pop_front());
            if let Some(entry) = entries.get_mut(*index) {
                *entry = Arc::new(successor.map_or_else(|| entry.left_out(), |message| entry.with_message(&message)));
            }
        }
        entries
    }
}

fn key(message: &Value, with_time: bool) -> String {
    let time = if with_time { &message["timestamp"] } else { &Value::Null };
    format!("{} {} {time}", message["role"], message["toolCallId"])
}

//! A transport for tests, which answers from a script and keeps what it was sent.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::ask::draft::Draft;
use crate::ask::transport::{Prompt, Transport};
use crate::ask::{StopReason, Target};
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::ToolCall;
use crate::base::model::Usage;

#[derive(Clone, Default)]
pub struct ScriptedReply {
    pub text: &'static str,
    pub tool_calls: Vec<ToolCall>,
    pub usage: Usage,
    pub failure: Option<Failure>,
}

pub fn says(text: &'static str) -> ScriptedReply {
    ScriptedReply { text, ..ScriptedReply::default() }
}

pub fn fails(code: Code) -> ScriptedReply {
    ScriptedReply { failure: Some(Failure::new(code, "")), ..ScriptedReply::default() }
}

/// A clone shares the script and the record.
#[derive(Clone, Default)]
pub struct Scripted {
    replies: Arc<Mutex<VecDeque<ScriptedReply>>>,
    prompts: Arc<Mutex<Vec<Prompt>>>,
}

impl Scripted {
    pub fn new(replies: impl IntoIterator<Item = ScriptedReply>) -> Self {
        Self { replies: Arc::new(Mutex::new(replies.into_iter().collect())), ..Self::default() }
    }

    pub fn is_done(&self) -> bool {
        self.replies.lock().unwrap().is_empty()
    }

    pub fn prompts(&self) -> Vec<Prompt> {
        self.prompts.lock().unwrap().clone()
    }
}

#[async_trait::async_trait]
impl Transport for Scripted {
    async fn send(&self, _: &Target, prompt: &Prompt, draft: &mut Draft<'_>) -> Result<()> {
        self.prompts.lock().unwrap().push(prompt.clone());
        let reply = self.replies.lock().unwrap().pop_front().expect("the script has a reply for every request");
        draft.write(reply.text)?;
        draft.tool_calls = reply.tool_calls;
        draft.usage = reply.usage;
        draft.stop = Some(StopReason::Stop);
        reply.failure.map_or(Ok(()), Err)
    }
}

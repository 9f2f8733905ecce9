//! Other extensions' hooks. What a chosen extension would hide is never sent, and one that is off is never run.
//!
//! Whole texts pass through the hooks before anything is indexed or cut, because a redactor does not recognise half a
//! private key. They pass in pi's own order: `input` or `tool_result`, `message_end`, the context hooks, and then the
//! payload hook.

mod carriers;
mod changes;
pub mod consent;
mod extension;
mod material;
mod proposal;
mod selection;
mod tools;
mod unfinished;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use carriers::{Carried, Marks, Role, strings_in};
pub use changes::Changes;
pub use extension::{Extension, Hook, Identity};
pub use material::{Filtered, Material};
pub use selection::{Candidate, Enabled, Loaded};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use tools::GateOutcome;

use super::Host;
use crate::base::failure::{Code, Failure, Result};
use crate::base::message::Part;
use crate::base::model::Model;
use crate::base::printable::one_line;
use crate::context::{Conversation, Entry};

/// A prompt, as `input` hooks get it and give it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Typed {
    pub text: String,
    #[cfg_attr(test, ts(type = "(Part & { type: 'image' })[]"))]
    pub images: Vec<Part>,
}

/// The hooks that are run on one question.
pub struct Hooks {
    host: Arc<dyn Host>,
    enabled: Vec<Enabled>,
    model: Model,
    /// The user has been warned that a gate wanted to ask them.
    has_told_of_approvals: AtomicBool,
}

/// What a pass through the context hooks gave besides our texts.
struct ContextPass {
    branch: Vec<Arc<Entry>>,
    system_prompt: Option<String>,
}

impl Hooks {
    /// pi runs no hook for the request until this has told it which.
    pub fn enable(host: Arc<dyn Host>, enabled: Vec<Enabled>, model: Model) -> Self {
        if !enabled.is_empty() {
            host.enable_hooks(enabled.clone());
        }
        Self { host, enabled, model, has_told_of_approvals: AtomicBool::new(false) }
    }

    fn has(&self, hook: Hook) -> bool {
        self.enabled.iter().any(|enabled| enabled.has(hook))
    }

    fn filters_requests(&self) -> bool {
        self.enabled.iter().any(Enabled::filters_requests)
    }

    fn has_context_hook(&self) -> bool {
        self.has(Hook::Context) || self.has(Hook::ContextWithSystem)
    }

    async fn as_typed(&self, mut typed: Typed) -> Result<Typed> {
        for Enabled { path, hooks, .. } in self.enabled.iter().filter(|enabled| enabled.has(Hook::Input)) {
            let changed = self.host.input_hook(path, typed.clone()).await?;
            let changed = changed.ok_or_else(|| refused("Another extension took the question for itself"))?;
            // A redactor may keep a note of what it changed, for the start of the run. That must not be the agent's.
            if changed != typed && hooks.contains(&Hook::BeforeAgentStart) {
                self.host.agent_start_hook(path, &changed.text).await?;
            }
            typed = changed;
        }
        Ok(typed)
    }

    async fn at_message_end(&self, texts: &mut [Carried]) -> Result<()> {
        if self.has(Hook::MessageEnd) && !texts.is_empty() {
            let marks = Marks::new();
            let messages = marked(texts, &marks).filter_map(|(role, text)| carriers::messages(role, &text).pop());
            let returned = self.host.message_end_hooks(messages.collect()).await?;
            take_back(texts, &marks, returned.iter().flat_map(strings_in).collect());
        }
        Ok(())
    }

    /// The hooks are shown `texts` after the conversation, since a pruner keeps notes on what it is shown. With
    /// `branch` they are shown the whole of that, and otherwise only what the agent still sees.
    async fn in_context(&self, branch: Option<&Conversation>, texts: &mut [Carried]) -> Result<ContextPass> {
        let entries = branch.map_or(&[][..], Conversation::entries);
        if !self.has_context_hook() {
            return Ok(ContextPass { branch: entries.into(), system_prompt: None });
        }
        let marks = Marks::new();
        let added = marked(texts, &marks).flat_map(|(role, text)| carriers::messages(role, &text)).collect();
        let leaf = branch.and_then(Conversation::leaf_id).map(Into::into);
        let changes = self.host.context_hooks(leaf, added).await?;
        take_back(texts, &marks, changes.others.iter().flat_map(strings_in).collect());
        let is_ours = |message: &Value| message["provider"] == "btw" || marks.are_in(message);
        Ok(ContextPass { branch: changes.applied_to(entries, is_ours), system_prompt: changes.system_prompt })
    }

    async fn in_payload(&self, system_prompt: &mut String, texts: &mut [Carried]) -> Result<()> {
        if self.has(Hook::BeforeProviderRequest) {
            let marks = Marks::new();
            let body = carriers::body(&self.model, &marks.around(texts.len(), system_prompt), marked(texts, &marks));
            let returned = self.host.payload_hooks(body).await?;
            let find = marks.find_in(returned.iter().map(String::as_str));
            *system_prompt = find(texts.len()).unwrap_or_default().into();
            for (number, carried) in texts.iter_mut().enumerate() {
                carried.text = find(number).map(Into::into);
            }
        }
        Ok(())
    }
}

fn marked<'a>(texts: &'a [Carried], marks: &'a Marks) -> impl Iterator<Item = (&'a Role, String)> {
    texts
        .iter()
        .enumerate()
        .filter_map(|(number, Carried { role, text })| Some((role, marks.around(number, text.as_ref()?))))
}

/// Keeps of each text and image what stands among the strings that the hooks gave back.
fn take_back(texts: &mut [Carried], marks: &Marks, returned: Vec<&str>) {
    let find = marks.find_in(returned.iter().copied());
    for (number, carried) in texts.iter_mut().enumerate() {
        carried.text = find(number).map(Into::into);
        if let Role::User(images) = &mut carried.role {
            images.retain(|image| matches!(image, Part::Image { data, .. } if returned.contains(&data.as_str())));
        }
    }
}

pub fn refused(what_happened: &str) -> Failure {
    let what_happened = one_line(what_happened, 400);
    Failure::new(
        Code::Hook,
        format!("{what_happened}, so nothing was sent. /btw hooks chooses which extensions are run."),
    )
}

#[cfg(test)]
mod tests;

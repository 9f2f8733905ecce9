//! A host for tests. Its extensions are functions on text, and its model answers "ok".

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::facts::Facts;
use super::fork::Fork;
use super::hooks::{Candidate, Changes, Enabled, GateOutcome, Hook, Typed};
use super::through_pi::{StreamEvent, StreamRequest};
use super::{Asked, launch};
use super::{Host, Reply, Shared};
use crate::ask::{Answer, Progress};
use crate::base::failure::Result;
use crate::base::message::Part;
use crate::base::model::ModelName;
use crate::base::question::Question;
use crate::lookup::guard::{AgentCall, Approval};
use crate::samples;
use crate::settings::Store;

/// What a hook makes of one message or one text. None drops it.
pub type Filter = fn(Value) -> Option<Value>;

pub struct Scripted {
    pub home: tempfile::TempDir,
    pub shared: Shared,
    /// Fields of the facts, over those of a plain pi.
    pub facts: Value,
    /// Fields of the model, over those of `mock/m1`.
    pub model: Value,
    pub entries: Vec<Value>,
    /// Every enabled hook does this.
    pub filter: Filter,
    pub gate: fn(&AgentCall) -> GateOutcome,
    /// What the user says to a list or a dialog.
    pub agrees: bool,
    /// The name of each call to a hook or to the user, in order.
    pub calls: Mutex<Vec<String>>,
    pub warnings: Mutex<Vec<String>>,
    /// Each request to the model, as JSON.
    pub sent: Mutex<Vec<String>>,
}

impl Scripted {
    pub fn new(settings: Value) -> Self {
        let home = tempfile::tempdir().unwrap();
        let store = Store::beside(&home.path().join("agent"));
        std::fs::create_dir_all(store.folder()).unwrap();
        std::fs::write(store.path(), settings.to_string()).unwrap();
        Self {
            shared: Shared::new(store, home.path().into()),
            home,
            facts: json!({}),
            model: json!({}),
            entries: Vec::new(),
            filter: Some,
            gate: |call| GateOutcome { input: call.input.clone(), ..GateOutcome::default() },
            agrees: true,
            calls: Mutex::default(),
            warnings: Mutex::default(),
            sent: Mutex::default(),
        }
    }

    /// Adds an extension in a file of this name.
    pub fn with(mut self, name: &str, hooks: &[Hook]) -> Self {
        let path = self.home.path().join(format!("{name}.ts"));
        let extension =
            json!({ "path": path, "packageFolder": null, "hooks": hooks, "isAfterBtw": false, "replacesRead": false });
        let earlier = self.facts["extensions"].as_array().cloned().unwrap_or_default();
        self.facts["extensions"] = [earlier, vec![extension]].concat().into();
        self
    }

    pub async fn ask(self: &Arc<Self>, text: &str) -> Result<Answer> {
        let question = Question { text: text.into(), ..Question::default() };
        self.ask_as(Asked { question, may_attach: true, is_in_panel: true, ..Asked::default() }).await
    }

    pub async fn ask_as(self: &Arc<Self>, asked: Asked) -> Result<Answer> {
        launch::answer(self.clone(), self.shared.clone(), asked).await
    }

    pub fn last_sent(&self) -> String {
        self.sent.lock().unwrap().last().cloned().unwrap_or_default()
    }

    pub fn take_calls(&self) -> Vec<String> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }

    fn called<T: Send + 'static>(&self, name: &str, value: T) -> Reply<T> {
        self.calls.lock().unwrap().push(name.into());
        ready(value)
    }

    fn filter_text(&self, text: &str) -> Option<String> {
        Some((self.filter)(text.into())?.as_str()?.into())
    }
}

fn ready<T: Send + 'static>(value: T) -> Reply<T> {
    Box::pin(std::future::ready(Ok(value)))
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

impl Host for Scripted {
    fn report(&self, progress: Progress) {
        if let Progress::Warning(text) = progress {
            self.warnings.lock().unwrap().push(text);
        }
    }

    fn facts(&self, model: Option<ModelName>) -> Reply<Box<Facts>> {
        let route = json!({
            "isBuiltIn": false, "isCustomised": true, "hasOwnStream": true, "isFetchReplaced": false, "isLogin": false,
            "hasOwnVariables": false, "hasThinkingBudgets": false, "variables": [], "identity": {},
        });
        let found = json!({ "model": samples::model_json(self.model.clone()), "hasCredentials": true, "auth": {}, "route": route });
        let mut facts = json!({
            "found": model.is_none_or(|name| name.id == "m1").then_some(found),
            "piVersion": "1.11.0", "thinkingLevel": "off", "idleTimeoutMs": null, "blocksImages": false, "hasUi": true,
            "extensions": [], "canRead": true, "systemPrompt": { "text": "Be brief.", "wasSent": true, "isReplaced": false },
            "lastRequest": null, "streaming": null, "runningTools": [],
            "activity": { "state": { "type": "idle" }, "turnSeconds": 0, "hasQueuedMessages": false, "utcOffsetMinutes": 0 },
        });
        facts.as_object_mut().unwrap().extend(self.facts.as_object().unwrap().clone());
        let mut facts: Box<Facts> = serde_json::from_value(facts).unwrap();
        facts.conversation = samples::conversation(self.entries.clone());
        ready(facts)
    }

    fn stream(&self, request: StreamRequest) -> UnboundedReceiver<Result<StreamEvent>> {
        self.sent.lock().unwrap().push(serde_json::to_string(&request).unwrap());
        let ending = json!({
            "stopReason": "stop", "rawStopReason": "", "errorMessage": "", "toolCalls": [], "usage": {}, "message": {},
            "isOverflow": false, "isRetryable": false,
        });
        let (sender, events) = unbounded_channel();
        for event in
            [json!({ "type": "text", "text": "ok", "startsBlock": true }), json!({ "type": "end", "ending": ending })]
        {
            sender.send(Ok(serde_json::from_value(event).unwrap())).ok().unwrap();
        }
        events
    }

    fn warm_up(&self, _: Option<String>) -> Reply<()> {
        ready(())
    }

    fn load_image(&self, _: &Path) -> Reply<Option<Part>> {
        ready(Some(Part::Image { mime_type: "image/png".into(), data: "PIXELS".into() }))
    }

    fn show_list(&self, candidates: Vec<Candidate>) -> Reply<Option<Vec<Candidate>>> {
        let names: Vec<&str> = candidates.iter().map(|candidate| candidate.name.as_str()).collect();
        self.called(&format!("list {}", names.join(" ")), self.agrees.then(|| candidates.clone()))
    }

    fn confirm(&self, _: &str, _: &str, _: Duration) -> Reply<bool> {
        self.called("confirm", self.agrees)
    }

    fn fork(&self, fork: Fork) -> Reply<String> {
        ready(json!(fork).to_string())
    }

    fn enable_hooks(&self, _: Vec<Enabled>) {}

    fn input_hook(&self, _: &str, typed: Typed) -> Reply<Option<Typed>> {
        self.called("input", self.filter_text(&typed.text).map(|text| Typed { text, ..typed }))
    }

    fn agent_start_hook(&self, _: &str, _: &str) -> Reply<()> {
        self.called("before_agent_start", ())
    }

    fn message_end_hooks(&self, messages: Vec<Value>) -> Reply<Vec<Value>> {
        self.called("message_end", messages.into_iter().filter_map(self.filter).collect())
    }

    fn context_hooks(&self, leaf: Option<String>, added: Vec<Value>) -> Reply<Changes> {
        let (mut gone, mut others) = (Vec::new(), Vec::new());
        for (index, entry) in self.entries.iter().enumerate().filter(|_| leaf.is_some()) {
            let message = &entry["message"];
            let returned = (self.filter)(message.clone());
            if !message.is_null() && returned.as_ref() != Some(message) {
                gone.push(json!({ "index": index, "message": message }));
                others.extend(returned);
            }
        }
        others.extend(added.into_iter().filter_map(self.filter));
        let changes = json!({ "gone": gone, "systemPrompt": null, "others": others });
        self.called("context", serde_json::from_value(changes).unwrap())
    }

    fn payload_hooks(&self, body: Value) -> Reply<Vec<String>> {
        self.called("payload", strings(&(self.filter)(body).unwrap_or_default()))
    }

    fn tool_call_hooks(&self, call: AgentCall, _: Approval) -> Reply<GateOutcome> {
        self.called(&format!("{} {}", call.tool_name, call.input), (self.gate)(&call))
    }

    fn tool_result_hooks(&self, _: AgentCall, output: String) -> Reply<Option<String>> {
        self.called("tool_result", self.filter_text(&output))
    }

    fn replaced_read(&self, _: AgentCall) -> Reply<Option<String>> {
        self.called("replaced read", None)
    }
}

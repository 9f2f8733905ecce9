//! An engine for the tests, with a clock that they move and no pi. Inputs are JSON, as the host would send them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::host::Notice;
use super::{Effect, Engine, RequestId};
use crate::ask::{Answer, Progress};
use crate::failure::Result;
use crate::ui::markdown::Ruler;
use crate::ui::pager::{Frame, PanelEffect, Viewport};

pub struct Bench {
    pub engine: Engine,
    pub now: Instant,
    home: tempfile::TempDir,
}

impl Bench {
    pub fn new(mode: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let options =
            json!({ "mode": mode, "agentDir": home.path().join("agent"), "shortcut": "alt+/", "prompts": [] });
        let now = Instant::now();
        Self { engine: Engine::new(serde_json::from_value(options).unwrap(), Arc::new(|| {}), now), now, home }
    }

    /// In the panel, with request 1 waiting for its answer.
    pub fn asking() -> Self {
        let mut bench = Self::new("tui");
        bench.command("first");
        bench
    }

    pub fn write_settings(&self, settings: Value) {
        let folder = self.home.path().join("piex-dev/btw");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("btw.json"), settings.to_string()).unwrap();
    }

    pub fn send(&mut self, input: Value) -> Vec<Effect> {
        let mut effects = self.engine.handle(serde_json::from_value(input).unwrap(), self.now);
        effects.retain(|effect| *effect != panel(PanelEffect::DrawSoon));
        effects
    }

    pub fn command(&mut self, arguments: &str) -> Vec<Effect> {
        self.send(json!({ "type": "command", "ticket": 1, "arguments": arguments }))
    }

    pub fn wait(&mut self, millis: u64) {
        self.now += Duration::from_millis(millis);
    }

    pub fn say(&mut self, id: RequestId, text: &str) -> Vec<Effect> {
        self.notice(id, Notice::Progress(Progress::Delta(text.into())))
    }

    pub fn end(&mut self, id: RequestId, outcome: Result<Answer>) -> Vec<Effect> {
        self.notice(id, Notice::Done(outcome))
    }

    pub fn notice(&mut self, id: RequestId, notice: Notice) -> Vec<Effect> {
        self.engine.mailbox.host_for(id).notify(notice);
        self.send(json!({ "type": "wake" }))
    }

    pub fn render(&mut self) -> Frame {
        self.engine.render(&Viewport { width: 80, rows: 20, ..Viewport::default() }, &Ruler::new(&|_| 1), self.now)
    }
}

pub fn panel(effect: PanelEffect) -> Effect {
    Effect::Panel { effect }
}

/// What the host would gather for this model, or for one that pi does not know.
pub fn facts(found: Option<Value>) -> Value {
    json!({
        "found": found, "piVersion": "1.11.0", "thinkingLevel": "off", "idleTimeoutMs": null, "systemPrompt": "",
        "lastRequest": null, "streaming": null, "runningTools": [],
    })
}

//! An engine for the tests, with a clock that they move and a stand-in for pi's terminal and line editor.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::ask::{Answer, Progress};
use crate::engine::host::Notice;
use crate::engine::{Effect, Engine, RequestId};
use crate::failure::Result;
use crate::question::Question;
use crate::ui::markdown::Ruler;
use crate::ui::pager::{Frame, PanelEffect};

pub struct Bench {
    pub engine: Engine,
    pub home: tempfile::TempDir,
    now: Instant,
    tick_at: Option<Instant>,
    pub line: String,
    pub is_open: bool,
    /// A dialog is in the panel's place.
    pub is_covered: bool,
    /// Every key and text that got to pi's editor or to a dialog.
    pub fell_through: Vec<String>,
    pub effects: Vec<Effect>,
    screen: String,
}

fn engine(mode: &str, home: &tempfile::TempDir, now: Instant) -> Engine {
    let session = json!({ "id": home.path().file_name().unwrap().to_str(), "canBeResumed": true });
    let options = json!({
        "mode": mode, "agentDir": home.path().join("agent"), "cwd": home.path(), "session": session,
        "keys": { "toggle": "alt+/" }, "prompts": [],
    });
    Engine::new(serde_json::from_value(options).unwrap(), Arc::new(|| {}), now)
}

impl Bench {
    pub fn new(mode: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let now = Instant::now();
        Self {
            engine: engine(mode, &home, now),
            home,
            now,
            tick_at: None,
            line: String::new(),
            is_open: false,
            is_covered: false,
            fell_through: Vec::new(),
            effects: Vec::new(),
            screen: String::new(),
        }
    }

    /// In the panel, with request 1 waiting for its answer.
    pub fn asking() -> Self {
        let mut bench = Self::new("tui");
        bench.command("first");
        bench
    }

    pub fn answered(answer: &str) -> Self {
        let mut bench = Self::asking();
        bench.answer(1, answer);
        bench
    }

    /// A new engine for the same session, as after `/reload` or, without `end` before it, a restart.
    pub fn reopen(&mut self) {
        self.engine = engine("tui", &self.home, self.now);
        self.command("");
    }

    pub fn write_settings(&self, settings: Value) {
        let folder = self.home.path().join("piex-dev/btw");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("btw.json"), settings.to_string()).unwrap();
    }

    /// Gives the effects of this input, and adds them and all that follow from them to `effects`.
    pub fn send(&mut self, input: Value) -> &[Effect] {
        let start = self.effects.len();
        for effect in self.engine.handle(serde_json::from_value(input).unwrap(), self.now) {
            match &effect {
                Effect::Panel { effect: PanelEffect::DrawSoon } => continue,
                Effect::Panel { effect } => self.perform(effect),
                Effect::ListModels => _ = self.send(json!({ "type": "models", "catalogue": catalogue() })),
                _ => {}
            }
            self.effects.push(effect);
        }
        &self.effects[start..]
    }

    fn perform(&mut self, effect: &PanelEffect) {
        match effect {
            PanelEffect::Show => self.is_open = true,
            PanelEffect::Hide => self.is_open = false,
            PanelEffect::SetLine { text } => self.line.clone_from(text),
            PanelEffect::Edit { data } if data == "\r" => {
                let text = std::mem::take(&mut self.line);
                self.panel(json!({ "type": "submit", "text": text.trim() }));
            }
            PanelEffect::Edit { data } => self.line.push_str(data),
            PanelEffect::TickAfter { millis } => {
                self.tick_at = Some(self.now + Duration::from_millis((*millis).into()))
            }
            PanelEffect::InsertInDraft { text } | PanelEffect::PassOn { data: text } => {
                self.fell_through.push(text.clone())
            }
            _ => {}
        }
    }

    pub fn panel(&mut self, input: Value) -> &[Effect] {
        self.send(json!({ "type": "panel", "input": input }))
    }

    pub fn command(&mut self, arguments: &str) -> &[Effect] {
        self.send(json!({ "type": "command", "ticket": 1, "arguments": arguments, "attached": [] }))
    }

    pub fn wait(&mut self, millis: u64) {
        let until = self.now + Duration::from_millis(millis);
        while let Some(at) = self.tick_at.take_if(|at| *at <= until) {
            self.now = at;
            self.panel(json!({ "type": "tick" }));
        }
        self.now = until;
    }

    /// Presses the key that pi knows by this name, or that the user has bound to this.
    pub fn press(&mut self, name: &str) {
        match name {
            "enter" => self.key("\r", name, Some("submit")),
            "toggle" | "copy" | "expand" | "selectModel" | "cycleThinking" => self.key("", "", Some(name)),
            _ => self.key("", name, None),
        }
    }

    pub fn type_text(&mut self, text: &str) {
        for character in text.chars() {
            self.key(&character.to_string(), "", None);
        }
    }

    pub fn submit(&mut self, text: &str) {
        self.type_text(text);
        self.press("enter");
    }

    fn key(&mut self, data: &str, name: &str, binding: Option<&str>) {
        let is_stray = !self.is_open || self.is_covered;
        let key = json!({ "data": data, "name": name, "typed": null, "binding": binding });
        let input = json!({ "type": if is_stray { "strayKey" } else { "key" }, "key": key, "line": self.line_state() });
        let is_swallowed = self.panel(input).contains(&Effect::Panel { effect: PanelEffect::Swallow });
        if is_stray && !is_swallowed {
            self.fell_through.push(if name.is_empty() { data.into() } else { name.into() });
        }
        self.screen();
    }

    fn line_state(&self) -> Value {
        json!({ "text": self.line, "isCompleting": false })
    }

    pub fn progress(&mut self, id: RequestId, progress: Progress) -> &[Effect] {
        self.notice(id, Notice::Progress(progress))
    }

    pub fn say(&mut self, id: RequestId, text: &str) -> &[Effect] {
        self.progress(id, Progress::Delta(text.into()))
    }

    pub fn end(&mut self, id: RequestId, outcome: Result<Answer>) {
        self.notice(id, Notice::Done(outcome));
    }

    pub fn answer(&mut self, id: RequestId, text: &str) {
        self.say(id, text);
        self.end(id, Ok(Answer::default()));
    }

    fn notice(&mut self, id: RequestId, notice: Notice) -> &[Effect] {
        self.engine.mailbox.host_for(id).notify(notice);
        self.send(json!({ "type": "wake" }))
    }

    /// What the model would be asked for the newest turn.
    pub fn last_question(&self) -> Question {
        let id = self.engine.last_request;
        self.engine.threads.thread_of(id).unwrap().question_of(id).unwrap()
    }

    pub fn render(&mut self) -> Frame {
        let viewport = json!({ "width": 80, "rows": 30, "line": self.line_state(), "drawnLine": [self.line], "drawnCompletions": [] });
        self.engine.render(&serde_json::from_value(viewport).unwrap(), &Ruler::new(&|_| 1), self.now)
    }

    pub fn screen(&mut self) -> &str {
        if let Some(lines) = self.render().lines {
            self.screen = lines.join("\n");
        }
        &self.screen
    }

    #[track_caller]
    pub fn assert_shows(&mut self, text: &str) {
        let screen = self.screen();
        assert!(screen.contains(text), "{text:?} is not on:\n{screen}");
    }

    pub fn copied(&self) -> Option<&str> {
        self.effects.iter().rev().find_map(|effect| match effect {
            Effect::Panel { effect: PanelEffect::Copy { text, .. } } => Some(text.as_str()),
            _ => None,
        })
    }
}

fn catalogue() -> Value {
    let model = |name, price, is_scoped| json!({ "name": name, "inputPrice": price, "outputPrice": 5, "isScoped": is_scoped, "levels": ["off", "low", "high"] });
    json!({ "models": [model("mock/m1", 0, false), model("other/haiku", 1, true)], "sessionModel": "mock/m1", "sessionLevel": "low" })
}

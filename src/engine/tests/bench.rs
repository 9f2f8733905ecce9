//! An engine for the tests, with a clock that they move and a stand-in for pi's terminal and line editor.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::ask::{Answer, Progress};
use crate::base::failure::Result;
use crate::base::question::Question;
use crate::base::runtime;
use crate::engine::line::HostCall;
use crate::engine::panel::Panel;
use crate::engine::requests::{News, RequestId};
use crate::engine::{Effect, Engine};
use crate::host::models::Catalogue;
use crate::thread::Threads;
use crate::ui::markdown::Ruler;
use crate::ui::pager::{Frame, PanelEffect};

pub const SESSION_FILE: &str = "session.jsonl";

pub struct Bench {
    pub engine: Engine,
    pub home: tempfile::TempDir,
    wakes: mpsc::Receiver<()>,
    now: Instant,
    tick_at: Option<Instant>,
    pub line: String,
    pub is_open: bool,
    /// The lines of a dialog that has the focus.
    pub dialog: Vec<&'static str>,
    /// Every key and text that got to pi's editor or to a dialog.
    pub fell_through: Vec<String>,
    pub effects: Vec<Effect>,
    pub status: String,
    screen: String,
}

fn engine(mode: &str, home: &tempfile::TempDir) -> (Engine, mpsc::Receiver<()>) {
    let session = json!({ "id": home.path().file_name().unwrap().to_str(), "file": home.path().join(SESSION_FILE), "piFolder": null });
    let front = json!({ "type": "command", "mode": mode, "session": session, "keys": { "toggle": "alt+/" }, "prompts": [], "isPiped": false });
    let options = json!({ "agentDir": home.path().join("agent"), "cwd": home.path(), "front": front });
    let (wake, wakes) = mpsc::channel();
    (Engine::new(serde_json::from_value(options).unwrap(), Arc::new(move || _ = wake.send(()))), wakes)
}

impl Bench {
    pub fn new(mode: &str) -> Self {
        // On Windows it lies in the home directory, where a name with a dot would be hidden.
        let home = tempfile::Builder::new().prefix("btw-").tempdir().unwrap();
        let (engine, wakes) = engine(mode, &home);
        let mut bench = Self {
            engine,
            home,
            wakes,
            now: Instant::now(),
            tick_at: None,
            line: String::new(),
            is_open: false,
            dialog: Vec::new(),
            fell_through: Vec::new(),
            effects: Vec::new(),
            status: String::new(),
            screen: String::new(),
        };
        bench.wait_for_disk();
        bench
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
        (self.engine, self.wakes) = engine("tui", &self.home);
        self.wait_for_disk();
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
        for effect in self.engine.handle(serde_json::from_value(input).unwrap(), &catalogue, self.now) {
            match &effect {
                Effect::Panel { effect: PanelEffect::DrawSoon } => continue,
                Effect::Panel { effect } => self.perform(effect),
                _ => {}
            }
            self.effects.push(effect);
        }
        &self.effects[start..]
    }

    /// Lets all that was started on the disk finish, and the engine hear of it.
    pub fn wait_for_disk(&mut self) {
        let (done, finished) = mpsc::channel();
        runtime::in_order(|| Ok(()), move |_| _ = done.send(()));
        finished.recv().unwrap();
        self.send(json!({ "type": "wake" }));
    }

    /// Waits for the first effect from `start` on that `pick` takes.
    pub fn wait_for<T>(&mut self, start: usize, pick: impl Fn(&Effect) -> Option<T>) -> T {
        loop {
            if let Some(found) = self.effects[start..].iter().find_map(&pick) {
                return found;
            }
            self.wakes.recv_timeout(Duration::from_secs(30)).expect("the engine has more to say");
            self.send(json!({ "type": "wake" }));
        }
    }

    /// The model that pi was last asked about, where that is not the session's.
    pub fn model_asked(&self) -> Option<String> {
        let asked = self.effects.iter().rev().find_map(|effect| match effect {
            Effect::Call { what: HostCall::Facts { model, .. }, .. } => Some(model),
            _ => None,
        });
        asked.unwrap().as_ref().map(|name| name.label())
    }

    pub fn threads(&mut self) -> &mut Threads {
        let front: &mut dyn std::any::Any = self.engine.front.as_mut();
        front.downcast_mut::<Panel>().unwrap().threads_mut()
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
            PanelEffect::InsertInDraft { text } => self.fell_through.push(text.clone()),
            PanelEffect::Status { text } => self.status.clone_from(text),
            _ => {}
        }
    }

    pub fn panel(&mut self, input: Value) -> &[Effect] {
        self.send(json!({ "type": "panel", "input": input }))
    }

    pub fn command(&mut self, arguments: &str) {
        self.send(json!({ "type": "command", "ticket": 1, "arguments": arguments, "attached": [] }));
        self.wait_for_disk();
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
            "toggle" | "externalEditor" | "copy" | "expand" | "selectModel" | "cycleThinking" => {
                self.key("", "", Some(name))
            }
            _ => self.key("", name, None),
        }
        self.wait_for_disk();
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
        let key = json!({ "data": data, "name": name, "typed": null, "binding": binding });
        let input =
            json!({ "type": "key", "key": key, "line": self.line_state(), "hasDialog": !self.dialog.is_empty() });
        let is_swallowed = self.panel(input).contains(&Effect::Panel { effect: PanelEffect::Swallow });
        if !is_swallowed {
            self.fell_through.push(if name.is_empty() { data.into() } else { name.into() });
        }
        self.screen();
    }

    fn line_state(&self) -> Value {
        json!({ "text": self.line, "isCompleting": false })
    }

    pub fn progress(&mut self, id: RequestId, progress: Progress) -> &[Effect] {
        self.tell(id, News::Progress(progress))
    }

    pub fn say(&mut self, id: RequestId, text: &str) -> &[Effect] {
        self.progress(id, Progress::Delta(text.into()))
    }

    pub fn end(&mut self, id: RequestId, outcome: Result<Answer>) {
        self.tell(id, News::Ended(outcome));
        self.wait_for_disk();
    }

    pub fn answer(&mut self, id: RequestId, text: &str) {
        self.say(id, text);
        self.end(id, Ok(Answer::default()));
    }

    fn tell(&mut self, id: RequestId, news: News) -> &[Effect] {
        self.engine.requests.line(id).tell(news);
        self.send(json!({ "type": "wake" }))
    }

    /// What the model would be asked for the newest turn.
    pub fn last_question(&mut self) -> Question {
        let id = self.threads().all_turns().map(|turn| turn.id).max().unwrap();
        self.threads().thread_of(id).unwrap().question_of(id).unwrap()
    }

    pub fn render(&mut self) -> Frame {
        let viewport = json!({
            "width": 80, "rows": 30, "hostRows": 3, "dialog": self.dialog, "isAsking": !self.dialog.is_empty(),
            "line": self.line_state(), "drawnLine": [self.line], "drawnCompletions": [],
        });
        self.engine.render(&serde_json::from_value(viewport).unwrap(), &Ruler::new(&|_| 1), self.now)
    }

    pub fn screen(&mut self) -> &str {
        if let Some(lines) = self.render().lines {
            self.screen = anstream::adapter::strip_str(&lines.join("\n")).to_string();
        }
        &self.screen
    }

    #[track_caller]
    pub fn assert_shows(&mut self, text: &str) {
        let screen = self.screen();
        assert!(screen.contains(text), "{text:?} is not on:\n{screen}");
    }

    pub fn main_is(&mut self, state: Value) {
        self.send(json!({ "type": "main", "state": state }));
        self.wait_for_disk();
    }

    /// Each text for the agent, and whether it was to be stopped first.
    pub fn told(&self) -> Vec<(&str, bool)> {
        let told = self.effects.iter().filter_map(|effect| match effect {
            Effect::Panel { effect: PanelEffect::Tell { text, stops } } => Some((text.as_str(), *stops)),
            _ => None,
        });
        told.collect()
    }

    pub fn copied(&self) -> Option<&str> {
        self.effects.iter().rev().find_map(|effect| match effect {
            Effect::Panel { effect: PanelEffect::Copy { text, .. } } => Some(text.as_str()),
            _ => None,
        })
    }
}

fn catalogue() -> Catalogue {
    let model = |name, price, is_scoped| json!({ "name": name, "inputPrice": price, "outputPrice": 5, "isScoped": is_scoped, "levels": ["off", "low", "high"] });
    let models = [model("mock/m1", 0, false), model("other/haiku", 1, true), model("mock/通义 千问", 0, false)];
    serde_json::from_value(json!({ "models": models, "sessionModel": "mock/m1", "sessionLevel": "low" })).unwrap()
}

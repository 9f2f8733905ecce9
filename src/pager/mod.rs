//! The panel as a state machine: inputs in, effects out, and lines on request.
//!
//! It never touches the terminal, the clipboard or the network, and it is told the time. The host does those
//! things when an [`Effect`] asks.

mod act;
mod body;
mod chrome;
mod guard;
mod highlight;
mod keys;
mod paint;
mod picker;
mod protocol;
mod search;
mod threads;
mod turn;
mod view;

use std::time::{Duration, Instant};

use body::{Position, Window};
use guard::Guard;
use highlight::Highlighter;
use keys::Scroll;
use paint::Palette;
use picker::Picker;
pub use protocol::{Effect, Frame, Input, Viewport};
use search::Search;
use threads::Threads;
use turn::Turn;
pub use view::input_width;

use crate::ask::Event;
use crate::context::choice::Mode;
use crate::markdown::{Line, Tone};
use crate::printable::one_line;

const NOTICE_TIME: Duration = Duration::from_secs(2);

/// Where keys go.
enum Focus {
    Reading,
    Typing,
    Searching,
    Picking(Picker),
}

/// Text shown in place of the thread until it is dismissed.
struct Sheet {
    title: &'static str,
    text: String,
    /// Wrapped to `width`.
    lines: Vec<Line>,
    width: usize,
    /// The thread's own window, to go back to.
    behind: Window,
}

pub struct Pager {
    /// The key that shows and hides the panel.
    shortcut: String,
    open: bool,
    focus: Focus,
    threads: Threads,
    window: Window,
    /// The turns of the thread that are on screen.
    turns_shown: std::ops::Range<usize>,
    sheet: Option<Sheet>,
    search: Search,
    guard: Guard,
    main: String,
    notice: Option<(String, Tone, Instant)>,
    /// An answer ended while the panel was hidden: whether it is complete.
    unseen: Option<bool>,
    status: String,
    palette: Palette,
    highlighter: Highlighter,
    drawn: view::Drawn,
    effects: Vec<Effect>,
}

impl Pager {
    pub fn new(shortcut: String) -> Self {
        Self {
            shortcut,
            open: false,
            focus: Focus::Reading,
            threads: Threads::default(),
            window: Window::at(Position::Turn(0)),
            turns_shown: 0..0,
            sheet: None,
            search: Search::default(),
            guard: Guard::default(),
            main: String::new(),
            notice: None,
            unseen: None,
            status: String::new(),
            palette: Palette::default(),
            highlighter: Highlighter::default(),
            drawn: view::Drawn::default(),
            effects: Vec::new(),
        }
    }

    pub fn handle(&mut self, input: Input, now: Instant) -> Vec<Effect> {
        match input {
            Input::Open { to_type } => self.reopen(to_type),
            Input::Ask { question, context } => {
                self.threads.start_thread(&mut self.effects);
                self.show();
                self.ask(question, context, now);
                // The user's fingers are still on the keys.
                self.guard.pressed(now);
            }
            Input::Pick { models, current } => {
                self.leave_sheet();
                self.focus = Focus::Picking(Picker::new(models, current));
                self.effects.push(Effect::EditQuery { data: None });
                self.show();
            }
            Input::Clear => {
                self.threads.clear(&mut self.effects);
                self.show_latest_turn();
                (self.unseen, self.highlighter) = Default::default();
                self.hide();
            }
            Input::Crashed { message } => {
                self.threads.ask(String::new(), None, now, &mut Vec::new());
                self.threads.turns_mut()[0].fail(None, message);
                self.show();
            }
            Input::Key(key) => self.key(&key, now),
            Input::StrayKey(key) => self.stray_key(&key, now),
            Input::Wheel { lines } => self.scroll(Scroll::Lines(lines)),
            Input::Submit { text } if text.trim().is_empty() => {}
            Input::Submit { text } => self.ask(text.trim().into(), None, now),
            Input::Query { text } => match &mut self.focus {
                Focus::Picking(picker) => picker.filter(&text),
                _ => self.search = Search::new(text),
            },
            Input::Progress { turn, event } => {
                if let Some(turn) = self.threads.running(turn) {
                    let is_first_word = !turn.has_text() && matches!(event, Event::Delta { .. });
                    turn.progress(event, now);
                    self.effects.extend(is_first_word.then_some(Effect::Draw));
                }
            }
            Input::Answered { turn, answer } => {
                self.settle(turn, now, |turn| turn.finish(answer.stop_reason, answer.usage, now))
            }
            Input::Failed { turn, code, message } => self.settle(turn, now, |turn| turn.fail(code.as_deref(), message)),
            Input::Main { state } => self.main = one_line(&state, 40),
            Input::Notice { text, failed } => self.notify(&text, if failed { Tone::Error } else { Tone::Success }, now),
            Input::Theme { colors } => {
                (self.palette, self.highlighter) = (Palette::new(&colors), Highlighter::default())
            }
            Input::Highlighted { page, code, lines } => self.highlighter.store(page, &code, &lines),
        }
        self.update_status();
        std::mem::take(&mut self.effects)
    }

    fn ask(&mut self, question: String, context: Option<Mode>, now: Instant) {
        self.threads.ask(question, context, now, &mut self.effects);
        self.focus = Focus::Reading;
        // A queued follow-up must not pull the view away from the answer that is being read.
        if self.threads.turns().last().is_some_and(Turn::is_running) {
            self.show_latest_turn();
        } else {
            self.notify("Queued: it goes when this answer ends", Tone::Accent, now);
        }
    }

    fn settle(&mut self, id: protocol::TurnId, now: Instant, end: impl FnOnce(&mut Turn)) {
        let Some(turn) = self.threads.running(id) else { return };
        end(turn);
        self.unseen = (!self.open).then(|| turn.is_complete());
        self.threads.advance(now, &mut self.effects);
    }

    fn reopen(&mut self, to_type: bool) {
        if to_type || self.threads.count() == 0 {
            let latest = self.threads.count().saturating_sub(1);
            self.leave_sheet();
            if std::mem::replace(&mut self.threads.current, latest) != latest {
                self.show_latest_turn();
            }
            self.focus = Focus::Typing;
        }
        self.show();
    }

    fn show_latest_turn(&mut self) {
        self.window = Window::at(Position::Turn(self.threads.turns().len().saturating_sub(1)));
        (self.sheet, self.search) = Default::default();
    }

    fn leave_sheet(&mut self) {
        if let Some(sheet) = self.sheet.take() {
            (self.window, self.search) = (sheet.behind, Search::default());
        }
    }

    fn show(&mut self) {
        (self.unseen, self.drawn) = Default::default();
        self.open = true;
        self.effects.push(Effect::Show);
    }

    fn hide(&mut self) {
        if !matches!(self.focus, Focus::Typing) {
            self.focus = Focus::Reading;
        }
        if std::mem::replace(&mut self.open, false) {
            self.effects.push(Effect::Hide);
        }
    }

    fn notify(&mut self, text: &str, tone: Tone, now: Instant) {
        self.notice = Some((one_line(text, 200), tone, now + NOTICE_TIME));
    }

    fn update_status(&mut self) {
        let text = match self.unseen {
            _ if self.open => String::new(),
            _ if self.threads.any_running() => "btw: answering…".into(),
            Some(complete) => {
                format!("btw: answer {} ({})", if complete { "ready" } else { "incomplete" }, self.shortcut)
            }
            None => String::new(),
        };
        if text != self.status {
            self.status.clone_from(&text);
            self.effects.push(Effect::Status { text });
        }
    }
}

#[cfg(test)]
mod tests;

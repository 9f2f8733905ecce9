//! The panel as a state machine: inputs in, effects out, and lines on request.
//!
//! It never touches the terminal, the clipboard or the network, and it is told the time. The host does those
//! things when an [`PanelEffect`] asks.

mod act;
mod body;
mod card;
mod chrome;
mod guard;
mod highlight;
mod keys;
mod paint;
mod picker;
mod protocol;
mod search;
mod status;
mod view;

use std::time::{Duration, Instant};

use body::{Position, Window};
use card::Card;
use guard::Guard;
use highlight::Highlighter;
use keys::Scroll;
use paint::Palette;
use picker::Picker;
pub use protocol::{Frame, Intent, PanelEffect, PanelInput, Viewport};
use search::Search;
pub use view::input_width;

use crate::engine::threads::Threads;
use crate::engine::turn::Turn;
use crate::printable::one_line;
use crate::ui::markdown::{Line, Tone};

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
    cards: Vec<Card>,
    window: Window,
    /// The turns of the thread that are on screen.
    turns_shown: std::ops::Range<usize>,
    sheet: Option<Sheet>,
    search: Search,
    guard: Guard,
    notice: Option<(String, Tone, Instant)>,
    /// An answer ended while the panel was hidden: whether it is complete.
    unseen: Option<bool>,
    status: String,
    palette: Palette,
    highlighter: Highlighter,
    drawn: view::Drawn,
    effects: Vec<PanelEffect>,
}

impl Pager {
    pub fn new(shortcut: String) -> Self {
        Self {
            shortcut,
            open: false,
            focus: Focus::Reading,
            cards: Vec::new(),
            window: Window::at(Position::Turn(0)),
            turns_shown: 0..0,
            sheet: None,
            search: Search::default(),
            guard: Guard::default(),
            notice: None,
            unseen: None,
            status: String::new(),
            palette: Palette::default(),
            highlighter: Highlighter::default(),
            drawn: view::Drawn::default(),
            effects: Vec::new(),
        }
    }

    pub fn handle(&mut self, input: PanelInput, threads: &Threads, now: Instant) -> Option<Intent> {
        self.changed();
        match input {
            PanelInput::Open {} if threads.count() == 0 => self.open_to_type(),
            PanelInput::Open {} => self.show(),
            PanelInput::Key { key } => return self.key(&key, threads, now),
            PanelInput::StrayKey { key } => self.stray_key(&key, threads, now),
            PanelInput::Wheel { lines } => self.scroll(Scroll::Lines(lines)),
            PanelInput::Submit { text } if text.trim().is_empty() => {}
            PanelInput::Submit { text } => return Some(Intent::FollowUp(text.trim().into())),
            PanelInput::Query { text } => match &mut self.focus {
                Focus::Picking(picker) => picker.filter(&text),
                _ => self.search = Search::new(text),
            },
            PanelInput::Notice { text, failed: true } => self.notify(&text, Tone::Error, now),
            PanelInput::Notice { text, failed: false } => self.notify(&text, Tone::Success, now),
            PanelInput::Theme { colors, hyperlinks } => {
                self.palette = Palette::new(&colors, hyperlinks);
                self.highlighter = Highlighter::default();
            }
            PanelInput::Highlighted { page, code, lines } => self.highlighter.store(page, &code, &lines),
        }
        None
    }

    pub fn take_effects(&mut self, threads: &Threads) -> Vec<PanelEffect> {
        self.update_status(threads);
        std::mem::take(&mut self.effects)
    }

    pub fn open_for_answer(&mut self, now: Instant) {
        self.show();
        // The user's fingers are still on the keys.
        self.guard.pressed(now);
    }

    pub fn open_to_type(&mut self) {
        self.leave_sheet();
        self.focus = Focus::Typing;
        self.show();
    }

    pub fn pick_model(&mut self, models: Vec<String>, current: String) {
        self.leave_sheet();
        self.focus = Focus::Picking(Picker::new(models, current));
        self.effects.push(PanelEffect::EditQuery { data: None });
        self.show();
    }

    pub fn turn_added(&mut self, threads: &Threads, now: Instant) {
        self.focus = Focus::Reading;
        // A queued follow-up must not pull the view away from the answer that is being read.
        if threads.turns().iter().any(Turn::is_running) {
            self.notify("Queued: it goes when this answer ends", Tone::Accent, now);
        } else {
            self.show_latest_turn(threads);
        }
    }

    pub fn show_latest_turn(&mut self, threads: &Threads) {
        self.window = Window::at(Position::Turn(threads.turns().len().saturating_sub(1)));
        self.sheet = None;
        self.search = Search::default();
    }

    pub fn show_sent(&mut self, text: String) {
        self.toggle_sheet("sent to the model", text);
    }

    pub fn answer_ended(&mut self, is_complete: bool) {
        self.unseen = (!self.open).then_some(is_complete);
        self.changed();
    }

    pub fn changed(&mut self) {
        if self.open && !self.effects.contains(&PanelEffect::DrawSoon) {
            self.effects.push(PanelEffect::DrawSoon);
        }
    }

    pub fn draw_now(&mut self) {
        self.effects.push(PanelEffect::DrawNow);
    }

    /// The threads are gone.
    pub fn forget(&mut self) {
        self.hide();
        self.reset();
        self.effects.push(PanelEffect::Forget);
    }

    /// Starts afresh after a panic. It shows the error in place of the thread, whose layout may be the cause.
    pub fn restart(&mut self, error: &str) {
        self.reset();
        self.toggle_sheet("error", format!("Error: {error}"));
        self.show();
    }

    /// Keeps only what the host has said or been told.
    fn reset(&mut self) {
        let old = std::mem::replace(self, Self::new(self.shortcut.clone()));
        self.palette = old.palette;
        self.status = old.status;
        self.effects = old.effects;
    }

    fn leave_sheet(&mut self) {
        if let Some(sheet) = self.sheet.take() {
            self.window = sheet.behind;
            self.search = Search::default();
        }
    }

    fn show(&mut self) {
        self.unseen = None;
        self.drawn = view::Drawn::default();
        self.open = true;
        self.effects.push(PanelEffect::Show);
    }

    fn hide(&mut self) {
        if !matches!(self.focus, Focus::Typing) {
            self.focus = Focus::Reading;
        }
        if self.open {
            self.open = false;
            self.effects.push(PanelEffect::Hide);
        }
    }

    fn notify(&mut self, text: &str, tone: Tone, now: Instant) {
        self.notice = Some((one_line(text, 200), tone, now + NOTICE_TIME));
    }

    fn update_status(&mut self, threads: &Threads) {
        let text = match self.unseen {
            _ if self.open => String::new(),
            _ if threads.any_running() => "btw: answering…".into(),
            Some(true) => format!("btw: answer ready ({})", self.shortcut),
            Some(false) => format!("btw: answer incomplete ({})", self.shortcut),
            None => String::new(),
        };
        if text != self.status {
            self.status.clone_from(&text);
            self.effects.push(PanelEffect::Status { text });
        }
    }
}

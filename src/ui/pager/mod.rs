//! The panel as a state machine: inputs in, effects out, and lines on request.
//!
//! It never touches the terminal, the clipboard or the threads, and it is told the time. The host does what a
//! [`PanelEffect`] asks, and the engine what an [`Intent`] asks.

mod body;
mod card;
mod chrome;
mod guard;
mod highlight;
mod keys;
mod lead;
mod menu;
mod paint;
mod protocol;
mod rows;
mod search;
pub mod status;
mod typing;
mod view;

use std::ops::Range;
use std::time::{Duration, Instant};

use body::{Position, Scroller};
use card::Card;
use guard::KeyGuard;
use highlight::Highlighter;
pub use keys::Binding;
use keys::Scroll;
use lead::Lead;
pub use menu::{Menu, Row};
use paint::Palette;
pub use protocol::{Frame, Intent, PanelEffect, PanelInput, Viewport};
use search::Finder;
pub use view::input_width;

use crate::engine::threads::Threads;
use crate::engine::turn::Turn;
use crate::printable::one_line;
use crate::ui::markdown::{Line, Tone};

/// Long enough to read. A problem stays until the next key.
const NOTICE_TIME: Duration = Duration::from_secs(2);
/// A few wrapped lines.
const MAX_NOTICE_CHARS: usize = 400;
/// Rows that a page key moves by in a menu.
const MENU_PAGE: isize = 10;

/// Text shown in place of the thread until it is dismissed.
struct Sheet {
    title: String,
    text: String,
    /// The line of `text` to open at and to mark, counted from 0.
    marked: Option<usize>,
    /// Wrapped to `width`.
    lines: Vec<Line>,
    width: usize,
    /// The thread's own place, to go back to.
    behind: Scroller,
}

struct Notice {
    text: String,
    tone: Tone,
    until: Option<Instant>,
}

/// A q was pressed on the empty line, and may still turn out to start a word.
#[derive(Clone, Copy)]
struct Closing {
    hides_at: Instant,
    stops_at: Instant,
}

#[derive(Default)]
pub struct Pager {
    /// The key that shows and hides the panel.
    shortcut: String,
    open: bool,
    is_expanded: bool,
    cards: Vec<Card>,
    scroller: Scroller,
    /// The turns of the thread that are on screen.
    turns_shown: Range<usize>,
    sheet: Option<Sheet>,
    menu: Option<Menu>,
    /// The panel was opened only for the menu, and closes with it.
    closes_with_menu: bool,
    /// What the line held before it became the menu's filter.
    line_before_menu: String,
    /// What the line held at the last key.
    line: String,
    selected_action: usize,
    search: Finder,
    lead: Lead,
    closing: Option<Closing>,
    guard: KeyGuard,
    notice: Option<Notice>,
    /// An answer ended while the panel was hidden: whether it is complete.
    unseen: Option<bool>,
    /// What pi's status line was last told.
    status: String,
    palette: Palette,
    highlighter: Highlighter,
    drawn: view::Drawn,
    effects: Vec<PanelEffect>,
}

impl Pager {
    pub fn new(shortcut: String) -> Self {
        Self { shortcut, ..Self::default() }
    }

    pub fn handle(&mut self, input: PanelInput, threads: &Threads, now: Instant) -> Option<Intent> {
        self.changed();
        match input {
            PanelInput::Open {} => self.show(),
            PanelInput::Key { key, line } => {
                self.line.clone_from(&line.text);
                return self.key(&key, &line, threads, now);
            }
            PanelInput::StrayKey { key, line } => {
                self.stray_key(&key, &line, now);
                return self.closing.filter(|closing| closing.stops_at <= now).and_then(|_| self.tick(now));
            }
            PanelInput::Covered {} => self.guard.arm(now),
            PanelInput::Tick {} => return self.tick(now),
            PanelInput::Wheel { lines } => self.scroll(Scroll::Lines(lines)),
            PanelInput::Submit { text } => {
                self.line.clear();
                return (!text.trim().is_empty()).then_some(Intent::Submit(text));
            }
            PanelInput::Notice { text, failed: true } => self.complain(&text),
            PanelInput::Notice { text, failed: false } => self.confirm(&text, now),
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

    pub fn is_open(&self) -> bool {
        self.open
    }

    /// The user has just sent a command, and their fingers are still on the keys.
    pub fn guard_keys(&mut self, now: Instant) {
        self.guard.arm(now);
    }

    pub fn show(&mut self) {
        self.unseen = None;
        self.closing = None;
        self.drawn = view::Drawn::default();
        self.open = true;
        self.effects.push(PanelEffect::Show);
    }

    pub fn hide(&mut self) {
        self.closes_with_menu = false;
        self.leave_menu();
        if self.open {
            self.open = false;
            self.effects.push(PanelEffect::Hide);
        }
    }

    pub fn show_latest_turn(&mut self, threads: &Threads) {
        self.scroller = Scroller::at(Position::Turn(threads.turns().len().saturating_sub(1)));
        self.turns_shown = 0..0;
        self.sheet = None;
        self.search = Finder::default();
    }

    pub fn show_sheet(&mut self, title: &str, text: String, marked: Option<usize>) {
        self.leave_sheet();
        let behind = std::mem::replace(&mut self.scroller, Scroller::at(Position::Line(0)));
        self.sheet = Some(Sheet { title: one_line(title, 80), text, marked, lines: Vec::new(), width: 0, behind });
        self.search = Finder::default();
    }

    pub fn show_menu(&mut self, menu: Menu) {
        self.line_before_menu = std::mem::take(&mut self.line);
        self.set_line("");
        self.closes_with_menu = !self.open;
        self.menu = Some(menu);
        self.show();
    }

    pub fn find(&mut self, text: String) {
        self.search = Finder::new(text);
    }

    /// The turns that an action is about, the likeliest first: those on screen, from the lowest up.
    pub fn turns_in_view<'a>(&self, threads: &'a Threads) -> impl Iterator<Item = &'a Turn> + use<'a> {
        let turns = threads.turns();
        turns.get(self.turns_shown.clone()).filter(|shown| !shown.is_empty()).unwrap_or(turns).iter().rev()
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

    pub fn perform(&mut self, effect: PanelEffect) {
        self.effects.push(effect);
    }

    pub fn set_line(&mut self, text: &str) {
        self.line = text.into();
        self.effects.push(PanelEffect::SetLine { text: text.into() });
    }

    pub fn confirm(&mut self, text: &str, now: Instant) {
        let text = one_line(text, MAX_NOTICE_CHARS);
        self.notice = Some(Notice { text, tone: Tone::Success, until: Some(now + NOTICE_TIME) });
    }

    pub fn complain(&mut self, text: &str) {
        self.notice = Some(Notice { text: one_line(text, MAX_NOTICE_CHARS), tone: Tone::Warning, until: None });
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
        self.show_sheet("error", format!("Error: {error}"), None);
        self.show();
    }

    /// Keeps only what the host has said or been told, and the guard.
    fn reset(&mut self) {
        let Self { shortcut, palette, status, effects, guard, .. } = std::mem::take(self);
        *self = Self { shortcut, palette, status, effects, guard, ..Self::default() };
    }

    fn scroll(&mut self, scroll: Scroll) {
        match (&mut self.menu, scroll) {
            (Some(menu), Scroll::Lines(lines)) => menu.step(lines),
            (Some(menu), Scroll::HalfPages(halves)) => menu.step(halves.signum() * MENU_PAGE),
            _ => self.scroller.scroll(scroll),
        }
    }

    fn leave_sheet(&mut self) {
        if let Some(sheet) = self.sheet.take() {
            self.scroller = sheet.behind;
            self.search = Finder::default();
        }
    }

    fn leave_menu(&mut self) {
        if self.menu.take().is_some() {
            let line = std::mem::take(&mut self.line_before_menu);
            self.set_line(&line);
        }
        if self.closes_with_menu {
            self.hide();
        }
    }

    fn update_status(&mut self, threads: &Threads) {
        let text = match self.unseen {
            _ if self.open || self.closing.is_some() => String::new(),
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

//! What the panel shows: the thread, and above it any menus, sheets and sources. Only the top layer is drawn and
//! gets keys.

mod checklist;
mod menu;
mod sheet;
mod source;
mod thread;

use std::any::Any;
use std::time::Instant;

pub use checklist::Checklist;
pub use menu::{Menu, Row};
pub use sheet::Sheet;
pub use source::SourceView;
pub use thread::ThreadView;

use super::chrome::Chrome;
use super::highlight::Highlighter;
use super::keys::{RawKey, Scroll};
use super::protocol::Intent;
use super::reader::{Reader, Visible};
use crate::thread::Threads;
use crate::ui::markdown::Tone;

pub trait Layer: Any + Send {
    /// The title, and a detail that follows it where there is room.
    fn title(&self, threads: &Threads) -> (String, String);

    fn draw(&mut self, canvas: &mut Canvas) -> Visible;

    /// The parts of the line under the body, the most important first.
    fn status(&self, _threads: &Threads, _now: Instant) -> Option<(Vec<String>, Tone)> {
        None
    }

    /// The keys to name in the footer. The last says how to leave.
    fn hints(&self, threads: &Threads) -> &'static [&'static str];

    /// `line` is the text of the panel's line before this key.
    fn key(&mut self, key: &RawKey, line: &str, threads: &Threads) -> Response;

    /// What the panel's line is for while this layer is on top.
    fn line_use(&mut self) -> LineUse<'_>;

    /// What `/copy` takes from this layer instead of an answer, and what that is.
    fn text(&self) -> Option<(&str, &'static str)> {
        None
    }

    fn scroll(&mut self, scroll: Scroll) {
        if let LineUse::Asking(reader) = self.line_use() {
            reader.scroll(scroll);
        }
    }
}

pub enum LineUse<'a> {
    /// The layer is text to read. The line takes questions and actions, and scrolls that text while it is empty.
    Asking(&'a mut Reader),
    /// The layer has the line to itself, with this text in it.
    Own(&'a str),
    /// The layer has all the keys, and the line is not drawn.
    Unused,
}

/// What a layer makes of a key.
pub enum Response {
    /// It is for the line.
    Ignored,
    Handled,
    /// Do this, and stay.
    Do(Intent),
    /// Take this layer away, and then do this.
    Leave(Option<Intent>),
    /// Stop the answer and close the panel.
    Quit,
}

/// What a layer draws with.
pub struct Canvas<'a> {
    pub threads: &'a Threads,
    pub chrome: &'a Chrome<'a>,
    pub height: usize,
    pub is_expanded: bool,
    /// The text of the panel's line.
    pub line: &'a str,
    pub highlighter: &'a mut Highlighter,
}

#[derive(Default)]
pub struct Layers {
    pub thread: ThreadView,
    above: Vec<Box<dyn Layer>>,
}

impl Layers {
    pub fn top(&mut self) -> &mut dyn Layer {
        self.above.last_mut().map_or(&mut self.thread, Box::as_mut)
    }

    /// The top layer, if it is of this kind.
    pub fn top_as<L: Layer>(&mut self) -> Option<&mut L> {
        (self.top() as &mut dyn Any).downcast_mut()
    }

    /// A text takes the place of the text before it, so that one Esc leads back from any number of them.
    pub fn push(&mut self, layer: impl Layer) {
        if matches!(self.top().line_use(), LineUse::Asking(_)) {
            self.above.pop();
        }
        self.above.push(Box::new(layer));
    }

    pub fn pop(&mut self) {
        self.above.pop();
    }

    pub fn back_to_thread(&mut self) {
        self.above.clear();
    }
}

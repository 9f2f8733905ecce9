//! The bottom layer: the current thread's questions and answers.

use std::ops::Range;
use std::time::Instant;

use super::{Canvas, Layer, LineUse, Response};
use crate::thread::{Threads, Turn};
use crate::ui::markdown::{Address, Line, Tone};
use crate::ui::pager::card::Card;
use crate::ui::pager::highlight::CodeText;
use crate::ui::pager::keys::{Binding, RawKey};
use crate::ui::pager::protocol::Intent;
use crate::ui::pager::reader::{Body, Position, Reader, Visible};
use crate::ui::pager::status::{models_of, status};

#[derive(Default)]
pub struct ThreadView {
    cards: Vec<Card>,
    reader: Reader,
    /// The places in the thread of the turns that are on screen.
    turns_shown: Range<usize>,
}

impl ThreadView {
    pub fn go_to_turn(&mut self, index: usize) {
        self.reader = Reader::at(Position::Turn(index));
        self.turns_shown = 0..0;
    }

    /// The turns that an action is about, the likeliest first: those on screen, from the lowest up.
    pub fn turns_in_view<'a>(&self, threads: &'a Threads) -> impl Iterator<Item = &'a Turn> + use<'a> {
        let turns = threads.turns();
        turns.get(self.turns_shown.clone()).filter(|shown| !shown.is_empty()).unwrap_or(turns).iter().rev()
    }
}

impl Layer for ThreadView {
    fn title(&self, threads: &Threads) -> (String, String) {
        let title = match threads.count() {
            0 | 1 => "btw".into(),
            count => format!("btw {}/{count}", threads.current_index() + 1),
        };
        (title, threads.current().map(|thread| models_of(thread, self.turns_in_view(threads))).unwrap_or_default())
    }

    fn draw(&mut self, canvas: &mut Canvas) -> Visible {
        let turns = canvas.threads.turns();
        let active = canvas.threads.active();
        Card::match_up(&mut self.cards, turns);
        for (card, turn) in self.cards.iter_mut().zip(turns) {
            card.lay_out_head(turn, canvas.is_expanded, canvas.chrome, canvas.height);
            let is_active = active.is_some_and(|active| active.id == turn.id);
            card.lay_out_answer(turn, is_active, canvas.chrome, canvas.height);
        }
        let gap = [Line::default()];
        let body = Body::of_thread(&self.cards, &gap, canvas.height);
        let mut visible = self.reader.view(&body, canvas.chrome.width, canvas.height);

        let shown = visible.shown.clone();
        self.turns_shown = body.turns_in(shown.clone());
        for ((turn, card), (span, _)) in turns.iter().zip(&self.cards).zip(&body.turns) {
            let answer = span.start + card.head.len()..span.end - card.foot.len();
            let from = answer.start.max(shown.start);
            let to = answer.end.min(shown.end);
            if from < to {
                let part = &mut visible.lines[from - shown.start..to - shown.start];
                let lines = card.answer.lines();
                let settled = &lines[..lines.len() - usize::from(turn.is_running())];
                let text = CodeText { turn: card.turn, settled, blocks: card.answer.code_blocks() };
                canvas.highlighter.color(text, from - answer.start, part);
                link_cited_files(turn, part);
            }
        }
        self.reader.mark_matches(&mut visible);
        // "100%" under a question with no answer yet would say that it is done.
        if active.is_some_and(|turn| turn.is_running() && !turn.has_text()) && shown.len() == visible.total {
            visible.total = 0;
        }
        visible
    }

    fn status(&self, threads: &Threads, now: Instant) -> Option<(Vec<String>, Tone)> {
        match threads.active() {
            Some(turn) => status(turn, now),
            None => Some((vec!["Ask a side question".into(), "the agent will not see it".into()], Tone::Dim)),
        }
    }

    fn hints(&self, threads: &Threads) -> &'static [&'static str] {
        match threads.active() {
            None => &["/ actions", "? keys", "esc close"],
            Some(turn) if !turn.is_running() => &["type to follow up", "j/k scroll", "/ actions", "esc close"],
            Some(turn) if turn.has_text() => &["j/k scroll", "end follow", "esc stop"],
            Some(_) => &["esc cancel"],
        }
    }

    fn key(&mut self, key: &RawKey, line: &str, threads: &Threads) -> Response {
        if key.is_escape() {
            let is_streaming = threads.active().is_some_and(|turn| turn.is_running() && turn.has_text());
            return if is_streaming { Response::Do(Intent::Stop) } else { Response::Quit };
        }
        let intent = match (key.binding, key.name.as_str()) {
            (Some(Binding::Copy), _) => Intent::Run("/copy".into()),
            (Some(Binding::SelectModel), _) => Intent::Run("/model".into()),
            (Some(Binding::CycleThinking), _) => Intent::Run("/thinking".into()),
            (_, "ctrl+r") if line.is_empty() => Intent::Run("/recall".into()),
            (_, "left") if line.is_empty() => Intent::ShowThread(threads.current_index().saturating_sub(1)),
            (_, "right") if line.is_empty() => Intent::ShowThread(threads.current_index() + 1),
            _ => return Response::Ignored,
        };
        Response::Do(intent)
    }

    fn line_use(&mut self) -> LineUse<'_> {
        LineUse::Asking(&mut self.reader)
    }
}

fn link_cited_files(turn: &Turn, visible: &mut [Line]) {
    for (written, path) in turn.cited_files.iter().flatten() {
        for line in visible.iter_mut().filter(|line| line.code.is_none()) {
            if let Some(start) = line.text.find(written)
                && let Some(address) = Address::of_file(path)
            {
                line.link(start..start + written.len(), &address);
            }
        }
    }
}

//! The scrolling part of the panel: borrowed runs of lines, and a position in them.

use std::ops::Range;

use super::card::Card;
use super::keys::Scroll;
use crate::ui::markdown::Line;

#[derive(Default)]
pub struct Body<'a> {
    parts: Vec<&'a [Line]>,
    /// Each turn's lines, and the line to open it at.
    pub turns: Vec<(Range<usize>, usize)>,
    pub len: usize,
    /// More lines are still to be laid out.
    is_counting: bool,
}

impl<'a> Body<'a> {
    pub fn of_lines(lines: &'a [Line]) -> Self {
        Self { parts: vec![lines], turns: Vec::new(), len: lines.len(), is_counting: false }
    }

    pub fn of_thread(cards: &'a [Card], gap: &'a [Line], height: usize) -> Self {
        let mut body = Self { is_counting: cards.iter().any(Card::is_counting), ..Self::default() };
        for (index, card) in cards.iter().enumerate() {
            body.add(if index == 0 { &[] } else { gap });
            let start = body.len;
            // A long question would push the start of its answer out of view.
            let opening = start + if card.question_lines <= height / 2 { 0 } else { card.question_lines };
            body.add(&card.head);
            body.add(card.answer.lines());
            body.add(&card.foot);
            body.turns.push((start..body.len, opening));
        }
        body
    }

    fn add(&mut self, part: &'a [Line]) {
        self.parts.push(part);
        self.len += part.len();
    }

    pub fn lines_from(&self, mut start: usize) -> impl Iterator<Item = &'a Line> {
        self.parts.iter().flat_map(move |part| {
            let skipped = start.min(part.len());
            start -= skipped;
            &part[skipped..]
        })
    }

    /// The turns that have a line in `lines`.
    pub fn turns_in(&self, lines: Range<usize>) -> Range<usize> {
        self.turns.partition_point(|(turn, _)| turn.end <= lines.start)
            ..self.turns.partition_point(|(turn, _)| turn.start < lines.end)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Position {
    /// The view moves with the text until this turn is at the top, and then stays.
    Turn(usize),
    Line(usize),
    /// Follows the stream.
    #[default]
    End,
}

/// Where the view is, and where it was last drawn.
#[derive(Clone, Default)]
pub struct Scroller {
    pub position: Position,
    pub shown: Range<usize>,
    total: usize,
    total_before_resize: Option<usize>,
    pub width: usize,
}

impl Scroller {
    pub fn at(position: Position) -> Self {
        Self { position, ..Self::default() }
    }

    pub fn place(&mut self, body: &Body, width: usize, height: usize) {
        // Lines are other lines after a resize; the same fraction of the text is close to the same place.
        if width != self.width {
            self.total_before_resize.get_or_insert(self.total);
        }
        if let Some(total) = self.total_before_resize.take_if(|_| !body.is_counting)
            && let Position::Line(line) = &mut self.position
        {
            *line = *line * body.len / total.max(1);
        }
        let wanted = match self.position {
            Position::Turn(index) => body.turns.get(index).map_or(0, |&(_, opening)| opening),
            Position::Line(line) => line,
            Position::End => usize::MAX,
        };
        let top = wanted.min(body.len.saturating_sub(height));
        self.shown = top..(top + height).min(body.len);
        self.total = body.len;
        self.width = width;
    }

    pub fn scroll(&mut self, scroll: Scroll) {
        let height = self.shown.len();
        let last_top = self.total - height;
        let top = match scroll {
            Scroll::Lines(lines) => self.shown.start.saturating_add_signed(lines),
            Scroll::HalfPages(halves) => {
                self.shown.start.saturating_add_signed(halves.signum() * (halves.abs() * height as isize / 2).max(1))
            }
            Scroll::Top => 0,
            Scroll::End => last_top,
        };
        let top = top.min(last_top);
        self.shown = top..top + height;
        self.total_before_resize = None;
        self.position = if scroll == Scroll::End { Position::End } else { Position::Line(top) };
    }

    /// Moves only if `line` is out of view.
    pub fn reveal(&mut self, line: usize) {
        let top = if self.shown.contains(&line) { self.shown.start } else { line.saturating_sub(self.shown.len() / 3) };
        self.position = Position::Line(top);
    }
}

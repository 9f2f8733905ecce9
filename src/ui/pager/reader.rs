//! The scrolling part of the panel: borrowed runs of lines, a position in them, and a search through them.

use std::ops::Range;

use super::card::Card;
use super::keys::Scroll;
use super::search::Finder;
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
            // A long question, or many look-ups, would push the start of the answer out of view.
            let opening = start + card.head.len().saturating_sub(height * 2 / 3);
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

/// The lines of a body that are on screen.
pub struct Visible {
    pub lines: Vec<Line>,
    /// Their numbers in the body.
    pub shown: Range<usize>,
    /// How many lines the body has. Zero where that would mislead.
    pub total: usize,
    /// More lines are still to be laid out.
    pub is_counting: bool,
}

impl Visible {
    pub fn of(lines: Vec<Line>, shown: Range<usize>, total: usize) -> Self {
        Self { lines, shown, total, is_counting: false }
    }
}

/// Where the view of a text is, where it was last drawn, and what is being searched for in it.
#[derive(Default)]
pub struct Reader {
    pub position: Position,
    pub finder: Finder,
    shown: Range<usize>,
    total: usize,
    total_before_resize: Option<usize>,
    width: usize,
}

impl Reader {
    pub fn at(position: Position) -> Self {
        Self { position, ..Self::default() }
    }

    /// Goes to a line of a body that has just been laid out for `width`.
    pub fn jump(&mut self, line: usize, width: usize) {
        self.position = Position::Line(line);
        self.width = width;
    }

    pub fn view(&mut self, body: &Body, width: usize, height: usize) -> Visible {
        self.place(body, width, height);
        if let Some(line) = self.finder.run(body, self.shown.start) {
            self.reveal(line);
            self.place(body, width, height);
        }
        let lines = body.lines_from(self.shown.start).take(self.shown.len()).cloned().collect();
        let total = if body.is_counting { 0 } else { body.len };
        Visible { lines, shown: self.shown.clone(), total, is_counting: body.is_counting }
    }

    /// Call this last, so that no other colour covers the marks.
    pub fn mark_matches(&self, visible: &mut Visible) {
        for (number, line) in visible.shown.clone().zip(&mut visible.lines) {
            self.finder.mark(number, line);
        }
    }

    fn place(&mut self, body: &Body, width: usize, height: usize) {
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
    fn reveal(&mut self, line: usize) {
        let top = if self.shown.contains(&line) { self.shown.start } else { line.saturating_sub(self.shown.len() / 3) };
        self.position = Position::Line(top);
    }
}

/// At most `height` of `total` rows, with `selected` near their middle.
pub fn around(selected: usize, height: usize, total: usize) -> Range<usize> {
    let top = selected.saturating_sub(height / 2).min(total.saturating_sub(height));
    top..(top + height).min(total)
}

//! Tables: columns that share the width, or one record a row where columns do not fit.

use pulldown_cmark::Alignment;

use super::line::{Line, Tone};
use super::ruler::Ruler;
use super::wrap::{Breaks, wrap};

/// Columns are sized by this many rows. Later rows then never move earlier ones, and cost the same each.
const SIZING_ROWS: usize = 32;
/// Narrower columns break most words.
const MIN_COLUMN: usize = 6;
const DIVIDER: &str = " │ ";
const DIVIDER_WIDTH: usize = 3;

#[derive(Clone)]
enum Shape {
    Columns(Vec<usize>),
    Records { names: Vec<Line> },
}

#[derive(Clone)]
pub struct Table {
    alignments: Vec<Alignment>,
    width: usize,
    /// The row being read.
    pub cells: Vec<Line>,
    unsized_rows: Vec<Vec<Line>>,
    shape: Option<Shape>,
}

impl Table {
    pub fn new(alignments: Vec<Alignment>, width: usize) -> Self {
        Self { alignments, width, cells: Vec::new(), unsized_rows: Vec::new(), shape: None }
    }

    /// The lines that are now final.
    pub fn end_row(&mut self, ruler: &Ruler) -> Vec<Line> {
        let cells = std::mem::take(&mut self.cells);
        if let Some(shape) = &self.shape {
            return self.row(shape, cells, ruler);
        }
        self.unsized_rows.push(cells);
        if self.unsized_rows.len() > SIZING_ROWS { self.finish(ruler) } else { Vec::new() }
    }

    /// Sizes the columns, and gives the rows that were waiting for that.
    pub fn finish(&mut self, ruler: &Ruler) -> Vec<Line> {
        let widths = self.widths(ruler);
        let mut rows = std::mem::take(&mut self.unsized_rows).into_iter();
        let Some(head) = rows.next() else { return Vec::new() };
        let mut lines;
        let shape = match widths {
            Some(widths) => {
                let rule = widths.iter().map(|&width| "─".repeat(width)).collect::<Vec<_>>().join("─┼─");
                let shape = Shape::Columns(widths);
                lines = self.row(&shape, head, ruler);
                lines.push(Line::of(&rule, Tone::MdHr));
                shape
            }
            None => {
                let alone = head.iter().filter(|_| rows.len() == 0).cloned();
                lines = alone.flat_map(|name| wrap(name, self.width, Breaks::Prose, ruler)).collect();
                Shape::Records { names: head }
            }
        };
        lines.extend(rows.flat_map(|cells| self.row(&shape, cells, ruler)));
        self.shape = Some(shape);
        lines
    }

    /// Narrow columns get what they need, and the wide ones share the rest equally.
    fn widths(&self, ruler: &Ruler) -> Option<Vec<usize>> {
        let count = self.alignments.len();
        let mut left = self.width.checked_sub(DIVIDER_WIDTH * count.saturating_sub(1))?;
        let needs = |column: usize| {
            self.unsized_rows.iter().filter_map(|row| row.get(column)).map(|cell| ruler.width(&cell.text)).max()
        };
        // Rows still to come may be a little wider, as numbered ones are.
        let headroom = if self.unsized_rows.len() > SIZING_ROWS { 3 } else { 0 };
        let mut widths: Vec<usize> = (0..count).map(|column| needs(column).unwrap_or(0).max(1) + headroom).collect();
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&column| widths[column]);
        for (done, column) in order.into_iter().enumerate() {
            let share = left / (count - done);
            if share < widths[column].min(MIN_COLUMN) {
                return None;
            }
            widths[column] = widths[column].min(share);
            left -= widths[column];
        }
        Some(widths)
    }

    fn row(&self, shape: &Shape, cells: Vec<Line>, ruler: &Ruler) -> Vec<Line> {
        match shape {
            Shape::Columns(widths) => self.columns(widths, cells, ruler),
            Shape::Records { names } => {
                let field = |(name, cell): (&Line, Line)| {
                    let mut line = name.clone().and(": ", Tone::Dim);
                    line.append(&cell);
                    wrap(line, self.width, Breaks::Prose, ruler)
                };
                names.iter().zip(cells).flat_map(field).chain([Line::of("─", Tone::MdHr)]).collect()
            }
        }
    }

    fn columns(&self, widths: &[usize], cells: Vec<Line>, ruler: &Ruler) -> Vec<Line> {
        let cells: Vec<_> =
            cells.into_iter().zip(widths).map(|(cell, &width)| wrap(cell, width, Breaks::Prose, ruler)).collect();
        let empty = Line::default();
        let line = |index: usize| {
            let mut line = Line::default();
            for (column, cell) in cells.iter().enumerate() {
                let part = cell.get(index).unwrap_or(&empty);
                let spare = widths[column].saturating_sub(ruler.width(&part.text));
                let before = match self.alignments[column] {
                    Alignment::Right => spare,
                    Alignment::Center => spare / 2,
                    _ => 0,
                };
                line.push(&" ".repeat(before), Tone::Text);
                line.append(part);
                if column + 1 < cells.len() {
                    line = line.and(&" ".repeat(spare - before), Tone::Text).and(DIVIDER, Tone::MdHr);
                }
            }
            line
        };
        (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
    }
}

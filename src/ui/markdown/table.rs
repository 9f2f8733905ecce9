//! Tables: columns that share the width, or one record a row where columns do not fit.

use pulldown_cmark::Alignment;

use super::line::{Line, Tone};
use super::ruler::Ruler;
use super::wrap::{Breaks, wrap, wrap_into};

/// Columns are sized by this many rows. Later rows then never move earlier ones, and cost the same each.
const SIZING_ROWS: usize = 32;
/// Or by this much text, since rows that wait to be sized are laid out again with every delta.
const SIZING_BYTES: usize = 16 * 1024;
/// Columns for rows still to come, which may be a little wider, as numbered ones are.
const HEADROOM: usize = 3;
/// Narrower columns break most words.
const MIN_COLUMN: usize = 6;
const DIVIDER: &str = " │ ";
const DIVIDER_WIDTH: usize = 3;

type Row = Vec<Line>;

#[derive(Clone)]
enum Shape {
    Columns { widths: Vec<usize> },
    Records { names: Row },
}

#[derive(Clone)]
pub struct Table {
    alignments: Vec<Alignment>,
    width: usize,
    /// The row being read.
    pub cells: Row,
    unsized_rows: Vec<Row>,
    unsized_bytes: usize,
    shape: Option<Shape>,
}

impl Table {
    pub fn new(alignments: Vec<Alignment>, width: usize) -> Self {
        Self { alignments, width, cells: Vec::new(), unsized_rows: Vec::new(), unsized_bytes: 0, shape: None }
    }

    /// Adds the lines that are now final to `out`.
    pub fn end_row(&mut self, out: &mut Vec<Line>, ruler: &Ruler) {
        let row = std::mem::replace(&mut self.cells, Vec::with_capacity(self.alignments.len()));
        if let Some(shape) = &self.shape {
            self.write_row(out, shape, &row, ruler);
            return;
        }
        self.unsized_bytes += row.iter().map(|cell| cell.text.len()).sum::<usize>();
        self.unsized_rows.push(row);
        if self.unsized_rows.len() > SIZING_ROWS || self.unsized_bytes > SIZING_BYTES {
            self.take_shape(out, HEADROOM, ruler);
        }
    }

    pub fn finish(mut self, out: &mut Vec<Line>, ruler: &Ruler) {
        self.take_shape(out, 0, ruler);
        if let Some(Shape::Columns { widths }) = &self.shape {
            out.push(rule(widths, ["└─", "─┴─", "─┘"]));
        }
    }

    /// Sizes the columns, and writes the rows that were waiting for that.
    fn take_shape(&mut self, out: &mut Vec<Line>, headroom: usize, ruler: &Ruler) {
        let rows = std::mem::take(&mut self.unsized_rows);
        let Some((head, body)) = rows.split_first() else { return };
        let shape = match self.column_widths(&rows, headroom, ruler) {
            Some(widths) => {
                out.push(rule(&widths, ["┌─", "─┬─", "─┐"]));
                self.write_columns(out, &widths, head, ruler);
                Shape::Columns { widths }
            }
            None => {
                // With no record to show them in, the names would be lost.
                if body.is_empty() {
                    for name in head {
                        wrap_into(out, name, self.width, Breaks::Prose, ruler);
                    }
                }
                Shape::Records { names: head.clone() }
            }
        };
        for row in body {
            self.write_row(out, &shape, row, ruler);
        }
        self.shape = Some(shape);
    }

    /// Narrow columns get what they need, and the wide ones share the rest equally. None if that is too little.
    fn column_widths(&self, rows: &[Row], headroom: usize, ruler: &Ruler) -> Option<Vec<usize>> {
        let count = self.alignments.len();
        let mut left = self.width.checked_sub(DIVIDER_WIDTH * count + 1)?;
        let mut widths = vec![1 + headroom; count];
        for row in rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = (ruler.width(&cell.text) + headroom).max(*width);
            }
        }
        let mut narrowest_first: Vec<&mut usize> = widths.iter_mut().collect();
        narrowest_first.sort();
        for (done, width) in narrowest_first.into_iter().enumerate() {
            let share = left / (count - done);
            if share < MIN_COLUMN.min(*width) {
                return None;
            }
            *width = share.min(*width);
            left -= *width;
        }
        Some(widths)
    }

    fn write_row(&self, out: &mut Vec<Line>, shape: &Shape, row: &[Line], ruler: &Ruler) {
        match shape {
            Shape::Columns { widths } => {
                out.push(rule(widths, ["├─", "─┼─", "─┤"]));
                self.write_columns(out, widths, row, ruler);
            }
            Shape::Records { names } => self.write_record(out, names, row, ruler),
        }
    }

    fn write_record(&self, out: &mut Vec<Line>, names: &[Line], row: &[Line], ruler: &Ruler) {
        for (name, cell) in names.iter().zip(row) {
            let mut field = name.clone().and(": ", Tone::Dim);
            field.append(cell);
            wrap_into(out, &field, self.width, Breaks::Prose, ruler);
        }
        out.push(Line::of("─", Tone::MdHr));
    }

    fn write_columns(&self, out: &mut Vec<Line>, widths: &[usize], row: &[Line], ruler: &Ruler) {
        if row.iter().zip(widths).all(|(cell, &width)| ruler.width(&cell.text) <= width) {
            out.push(self.side_by_side(widths, row, ruler));
            return;
        }
        let wrap_cell = |(cell, &width): (&Line, &usize)| wrap(cell.clone(), width, Breaks::Prose, ruler).into_iter();
        let mut columns: Vec<_> = row.iter().zip(widths).map(wrap_cell).collect();
        while columns.iter().any(|column| column.len() > 0) {
            let parts: Row = columns.iter_mut().map(|column| column.next().unwrap_or_default()).collect();
            out.push(self.side_by_side(widths, &parts, ruler));
        }
    }

    fn side_by_side(&self, widths: &[usize], parts: &[Line], ruler: &Ruler) -> Line {
        let bytes = widths.iter().map(|width| width + DIVIDER.len()).sum();
        let runs = parts.iter().map(|part| part.run_count() + 1).sum();
        let mut line = Line::with_capacity(bytes, runs);
        for (column, (part, width)) in parts.iter().zip(widths).enumerate() {
            line.push(if column == 0 { DIVIDER.trim_start() } else { DIVIDER }, Tone::MdHr);
            let spare = width.saturating_sub(ruler.width(&part.text));
            let padding_before = match self.alignments[column] {
                Alignment::Right => spare,
                Alignment::Center => spare / 2,
                Alignment::Left | Alignment::None => 0,
            };
            line.push_spaces(padding_before, Tone::MdHr);
            line.append(part);
            line.push_spaces(spare - padding_before, Tone::MdHr);
        }
        line.and(DIVIDER.trim_end(), Tone::MdHr)
    }
}

fn rule(widths: &[usize], [left, joint, right]: [&str; 3]) -> Line {
    let stretches: Vec<String> = widths.iter().map(|&width| "─".repeat(width)).collect();
    Line::of(&[left, &stretches.join(joint), right].concat(), Tone::MdHr)
}

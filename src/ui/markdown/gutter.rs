//! The bullets, numbers and quote bars to the left of nested content.

use std::borrow::Cow;

use super::line::{Line, Tone};

const QUOTE_BAR: &str = "│ ";
const QUOTE_BAR_WIDTH: usize = 2;
/// As in pi's own transcript.
const CODE_INDENT: usize = 2;
/// Bars and bullets take three bytes a column.
const MAX_BYTES_PER_COLUMN: usize = 3;

#[derive(Clone)]
enum Indent {
    Quote,
    /// The marker is shown once, on the item's first line, and spaces on the others.
    Item {
        unused_marker: Option<Cow<'static, str>>,
        width: usize,
    },
}

impl Indent {
    fn width(&self) -> usize {
        match self {
            Self::Quote => QUOTE_BAR_WIDTH,
            Self::Item { width, .. } => *width,
        }
    }

    fn write(&mut self, line: &mut Line) {
        match self {
            Self::Quote => line.push(QUOTE_BAR, Tone::MdQuoteBorder),
            Self::Item { unused_marker, width } => match unused_marker.take() {
                Some(marker) => line.push(&marker, Tone::MdListBullet),
                None => line.push_spaces(*width, Tone::Text),
            },
        }
    }
}

#[derive(Clone, Default)]
pub struct Gutter {
    indents: Vec<Indent>,
    /// Indents inside those, which would have left the content less than half of the line.
    unshown: usize,
}

impl Gutter {
    pub fn width(&self) -> usize {
        self.indents.iter().map(Indent::width).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.indents.is_empty() && self.unshown == 0
    }

    pub fn has_unused_marker(&self) -> bool {
        self.indents.iter().any(|indent| matches!(indent, Indent::Item { unused_marker: Some(_), .. }))
    }

    pub fn open_quote(&mut self, line_width: usize) {
        self.open(Indent::Quote, line_width);
    }

    pub fn open_code(&mut self, line_width: usize) {
        self.open(Indent::Item { unused_marker: None, width: CODE_INDENT }, line_width);
    }

    /// False when there is no room, and the marker must go in the text.
    pub fn open_item(&mut self, marker: Cow<'static, str>, line_width: usize) -> bool {
        let width = marker.chars().count();
        self.open(Indent::Item { unused_marker: Some(marker), width }, line_width)
    }

    fn open(&mut self, indent: Indent, line_width: usize) -> bool {
        if self.unshown > 0 || self.width() + indent.width() > line_width / 2 {
            self.unshown += 1;
            return false;
        }
        self.indents.push(indent);
        true
    }

    pub fn close(&mut self) {
        if self.unshown > 0 {
            self.unshown -= 1;
        } else {
            self.indents.pop();
        }
    }

    pub fn put_before(&mut self, content: &mut Line) {
        if self.indents.is_empty() {
            return;
        }
        let bytes = self.width() * MAX_BYTES_PER_COLUMN + content.text.len();
        let mut line = Line::with_capacity(bytes, self.indents.len() + content.run_count());
        for indent in &mut self.indents {
            indent.write(&mut line);
        }
        *content = content.behind(line);
    }
}

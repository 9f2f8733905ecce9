//! The bullets, numbers and quote bars to the left of nested content.

use super::line::{Line, Tone};

#[derive(Clone)]
struct Indent {
    /// Shown once, on the first line of a list item.
    marker: Option<String>,
    /// Shown on every other line.
    rest: String,
    tone: Tone,
}

#[derive(Clone, Default)]
pub struct Gutter {
    indents: Vec<Indent>,
    /// Indents inside those, which would have left the content too little room.
    unshown: usize,
}

impl Gutter {
    pub fn width(&self) -> usize {
        self.indents.iter().map(|indent| indent.rest.chars().count()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.indents.is_empty() && self.unshown == 0
    }

    pub fn has_unused_marker(&self) -> bool {
        self.indents.iter().any(|indent| indent.marker.is_some())
    }

    pub fn open_quote(&mut self, line_width: usize) {
        self.open(Indent { marker: None, rest: "│ ".into(), tone: Tone::MdQuoteBorder }, line_width);
    }

    /// False when there is no room, and the marker must go in the text.
    pub fn open_item(&mut self, marker: &str, line_width: usize) -> bool {
        let rest = " ".repeat(marker.chars().count());
        self.open(Indent { marker: Some(marker.into()), rest, tone: Tone::MdListBullet }, line_width)
    }

    fn open(&mut self, indent: Indent, line_width: usize) -> bool {
        let fits = self.unshown == 0 && self.width() + indent.rest.chars().count() <= line_width / 2;
        match fits {
            true => self.indents.push(indent),
            false => self.unshown += 1,
        }
        fits
    }

    pub fn close(&mut self) {
        match self.unshown {
            0 => drop(self.indents.pop()),
            _ => self.unshown -= 1,
        }
    }

    pub fn before(&mut self, content: Line) -> Line {
        if self.indents.is_empty() {
            return content;
        }
        let mut line = Line::default();
        for indent in &mut self.indents {
            line.push(indent.marker.take().as_ref().unwrap_or(&indent.rest), indent.tone);
        }
        (line.gutter, line.joint, line.code) = (line.text.len(), content.joint, content.code);
        line.append(&content);
        line
    }
}

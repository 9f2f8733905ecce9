//! The bullets, numbers and quote bars to the left of nested content.

use super::line::{Line, Tone};

#[derive(Clone)]
struct Level {
    /// Shown once, on the first line of a list item.
    marker: Option<String>,
    /// Shown on every other line.
    rest: String,
    tone: Tone,
}

#[derive(Clone, Default)]
pub struct Gutter {
    levels: Vec<Level>,
    /// Levels inside those, which would have left the content too little room.
    unshown: usize,
}

impl Gutter {
    pub fn width(&self) -> usize {
        self.levels.iter().map(|level| level.rest.chars().count()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty() && self.unshown == 0
    }

    pub fn has_unused_marker(&self) -> bool {
        self.levels.iter().any(|level| level.marker.is_some())
    }

    pub fn open_quote(&mut self, line_width: usize) {
        self.open(Level { marker: None, rest: "│ ".into(), tone: Tone::MdQuoteBorder }, line_width);
    }

    /// False when there is no room, and the marker must go in the text.
    pub fn open_item(&mut self, marker: &str, line_width: usize) -> bool {
        let rest = " ".repeat(marker.chars().count());
        self.open(Level { marker: Some(marker.into()), rest, tone: Tone::MdListBullet }, line_width)
    }

    fn open(&mut self, level: Level, line_width: usize) -> bool {
        let fits = self.unshown == 0 && self.width() + level.rest.chars().count() <= line_width / 2;
        match fits {
            true => self.levels.push(level),
            false => self.unshown += 1,
        }
        fits
    }

    pub fn close(&mut self) {
        match self.unshown {
            0 => drop(self.levels.pop()),
            _ => self.unshown -= 1,
        }
    }

    pub fn before(&mut self, content: Line) -> Line {
        if self.levels.is_empty() {
            return content;
        }
        let mut line = Line::default();
        for level in &mut self.levels {
            line.push(level.marker.take().as_ref().unwrap_or(&level.rest), level.tone);
        }
        (line.gutter, line.joint, line.code) = (line.text.len(), content.joint, content.code);
        line.append(&content);
        line
    }
}

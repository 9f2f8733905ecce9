//! Measures text exactly as the host does. pi ends on a line that it finds too wide, and Unicode's tables
//! disagree with it on emoji and many scripts, so anything but plain characters is measured by asking it.

use std::cell::RefCell;

use foldhash::HashMap;
use unicode_segmentation::UnicodeSegmentation;

/// Twice the longest emoji. A longer pile of marks is cut, and each piece takes a column, so that it wraps.
const MAX_CELL_BYTES: usize = 72;

pub struct Ruler<'a> {
    host: &'a dyn Fn(&str) -> usize,
    /// Typesets LaTeX as the host does, as a display formula or within a line. None where it cannot.
    pub typeset: &'a dyn Fn(&str, bool) -> Option<String>,
    known: RefCell<HashMap<String, usize>>,
}

impl<'a> Ruler<'a> {
    /// `host` gives the columns of one grapheme.
    pub fn new(host: &'a dyn Fn(&str) -> usize) -> Self {
        Self { host, typeset: &|_, _| None, known: RefCell::default() }
    }

    pub fn with_typesetter(self, typeset: &'a dyn Fn(&str, bool) -> Option<String>) -> Self {
        Self { typeset, ..self }
    }

    pub fn width(&self, text: &str) -> usize {
        if text.is_ascii() { text.len() } else { self.cells(text).map(|(_, _, width)| width).sum() }
    }

    /// Each grapheme with its offset and its columns.
    pub fn cells<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, &'t str, usize)> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let rest = &text[at..];
            let mut chars = rest.chars();
            let first = chars.next()?;
            let (cell, width) = match plain_width(first) {
                Some(width) if chars.next().is_none_or(|next| plain_width(next).is_some()) => {
                    (&rest[..first.len_utf8()], width)
                }
                _ => {
                    let cell = rest[..rest.floor_char_boundary(MAX_CELL_BYTES)].graphemes(true).next()?;
                    (cell, self.ask(cell).max(usize::from(cell.len() > MAX_CELL_BYTES / 2)))
                }
            };
            at += cell.len();
            Some((at - cell.len(), cell, width))
        })
    }

    fn ask(&self, cell: &str) -> usize {
        let mut known = self.known.borrow_mut();
        known.get(cell).copied().unwrap_or_else(|| *known.entry(cell.into()).or_insert((self.host)(cell)))
    }
}

/// Characters that never join a neighbour and whose width nobody disputes.
fn plain_width(c: char) -> Option<usize> {
    match c {
        ' '..='~' | '·' | 'À'..='ɏ' | 'А'..='я' | '‐'..='‧' | '─'..='╿' => Some(1),
        '、'..='〠' | 'ぁ'..='ゖ' | 'ァ'..='ヿ' | '一'..='\u{9fff}' | '가'..='힣' | '！'..='｠' => Some(2),
        _ => None,
    }
}

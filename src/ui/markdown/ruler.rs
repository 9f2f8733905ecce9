//! Measures text exactly as the host does. pi ends on a line that it finds too wide, and Unicode's tables
//! disagree with it on emoji and many scripts, so anything but plain characters is measured by asking it.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;
use unicode_segmentation::UnicodeSegmentation;

/// Twice the longest emoji. A longer pile of marks is cut, and each piece takes a column, so that it wraps.
const MAX_CELL_BYTES: usize = 72;
/// No character is wider, so a guess of this much for each never makes a line overflow.
const MAX_CHARACTER_COLUMNS: usize = 2;
/// The host typesets about this much LaTeX in the time that it takes to measure a grapheme.
const LATEX_BYTES_PER_CALL: usize = 16;
/// More than the graphemes and formulas that an ordinary answer keeps repeating.
const MAX_MEMO_ENTRIES: usize = 1024;

/// What the host has answered.
#[derive(Default)]
pub struct Memo {
    widths: HashMap<String, usize>,
    /// By the LaTeX, and whether it is a display formula.
    formulas: HashMap<(String, bool), Option<String>>,
}

pub struct Ruler<'a> {
    measure: &'a dyn Fn(&str) -> usize,
    typesetter: &'a dyn Fn(&str, bool) -> Option<String>,
    memo: RefCell<Memo>,
    host_calls_left: Cell<usize>,
    has_guessed: Cell<bool>,
}

impl<'a> Ruler<'a> {
    /// `measure` gives the columns of one grapheme.
    pub fn new(measure: &'a dyn Fn(&str) -> usize) -> Self {
        Self {
            measure,
            typesetter: &|_, _| None,
            memo: RefCell::default(),
            host_calls_left: Cell::new(usize::MAX),
            has_guessed: Cell::new(false),
        }
    }

    pub fn with_typesetter(self, typesetter: &'a dyn Fn(&str, bool) -> Option<String>) -> Self {
        Self { typesetter, ..self }
    }

    /// A ruler that knows what `memo` holds, asks the host only so often, and then guesses.
    pub(super) fn rationed(&self, host_calls: usize, memo: Memo) -> Self {
        Self {
            memo: RefCell::new(memo),
            host_calls_left: Cell::new(host_calls),
            has_guessed: Cell::new(false),
            ..*self
        }
    }

    pub(super) fn has_guessed(&self) -> bool {
        self.has_guessed.get()
    }

    pub(super) fn into_memo(self) -> Memo {
        self.memo.into_inner()
    }

    /// Only for when nothing is left to measure again, or a rationed ruler might never get through it.
    pub(super) fn trim_memo(&self) {
        let mut memo = self.memo.borrow_mut();
        if memo.widths.len() + memo.formulas.len() > MAX_MEMO_ENTRIES {
            *memo = Memo::default();
        }
    }

    pub fn width(&self, text: &str) -> usize {
        if text.is_ascii() {
            return text.len();
        }
        let plain: Option<usize> = text.chars().map(plain_width).sum();
        plain.unwrap_or_else(|| self.cells(text).map(|(_, _, columns)| columns).sum())
    }

    /// How many bytes at the start of `text` fit in `width` columns.
    pub fn fit(&self, text: &str, width: usize) -> usize {
        // The byte after the edge is checked too, since it could start a mark that widens the last character.
        if text.as_bytes()[..text.len().min(width + 1)].is_ascii() {
            return text.len().min(width);
        }
        let mut used = 0;
        for (at, _, columns) in self.cells(text) {
            used += columns;
            if used > width {
                return at;
            }
        }
        text.len()
    }

    /// Each grapheme with its offset and its columns.
    pub fn cells<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, &'t str, usize)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let at = next;
            let (cell, columns) = self.first_cell(&text[at..])?;
            next += cell.len();
            Some((at, cell, columns))
        })
    }

    #[inline]
    fn first_cell<'t>(&self, text: &'t str) -> Option<(&'t str, usize)> {
        let mut chars = text.chars();
        let first = chars.next()?;
        if let Some(columns) = plain_width(first)
            && chars.next().is_none_or(|next| plain_width(next).is_some())
        {
            return Some((&text[..first.len_utf8()], columns));
        }
        self.first_grapheme(text)
    }

    fn first_grapheme<'t>(&self, text: &'t str) -> Option<(&'t str, usize)> {
        let cell = text[..text.floor_char_boundary(MAX_CELL_BYTES)].graphemes(true).next()?;
        let is_pile = cell.len() > MAX_CELL_BYTES / 2;
        let columns = self.grapheme_width(cell);
        Some((cell, if is_pile { columns.max(1) } else { columns }))
    }

    fn grapheme_width(&self, cell: &str) -> usize {
        // Accents take no room of their own. Each question spared is also garbage that the host need not collect.
        let mut letters = cell.trim_end_matches(is_accent).chars();
        if let Some(columns) = letters.next().and_then(plain_width)
            && letters.next().is_none()
        {
            return columns;
        }
        let widths = &mut self.memo.borrow_mut().widths;
        if let Some(&columns) = widths.get(cell) {
            return columns;
        }
        if !self.may_ask(1) {
            return cell.chars().count() * MAX_CHARACTER_COLUMNS;
        }
        let columns = (self.measure)(cell);
        widths.insert(cell.into(), columns);
        columns
    }

    /// Typesets LaTeX as the host does, as a display formula or within a line. None where it cannot.
    pub fn typeset(&self, latex: &str, is_display: bool) -> Option<String> {
        let formulas = &mut self.memo.borrow_mut().formulas;
        let key = (latex.to_owned(), is_display);
        if let Some(known) = formulas.get(&key) {
            return known.clone();
        }
        if !self.may_ask(1 + latex.len() / LATEX_BYTES_PER_CALL) {
            return None;
        }
        let typeset = (self.typesetter)(latex, is_display);
        formulas.insert(key, typeset.clone());
        typeset
    }

    /// Takes `calls` from the ration. Any ration at all is enough, so that a long formula has its turn.
    fn may_ask(&self, calls: usize) -> bool {
        let left = self.host_calls_left.get();
        if left == 0 {
            self.has_guessed.set(true);
            return false;
        }
        self.host_calls_left.set(left.saturating_sub(calls));
        true
    }
}

/// Characters that never join a neighbour and whose width nobody disputes.
#[inline]
fn plain_width(c: char) -> Option<usize> {
    match c {
        ' '..='~' | '·' | 'À'..='ɏ' | 'А'..='я' | '‐'..='‧' | '‰'..='⁞' | '←'..='↓' | '─'..='╿' => {
            Some(1)
        }
        '、'..='〠' | 'ぁ'..='ゖ' | 'ァ'..='ヿ' | '一'..='\u{9fff}' | '가'..='힣' | '！'..='｠' => Some(2),
        '\u{3400}'..='\u{4dbf}' | '\u{20000}'..='\u{2fffd}' | '\u{30000}'..='\u{3fffd}' => Some(2),
        _ => None,
    }
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}')
}

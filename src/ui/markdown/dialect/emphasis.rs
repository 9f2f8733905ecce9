//! Makes the parser pair `*`, `_` and `~` as pi does.
//!
//! A single tilde is never a mark. And CommonMark takes a mark between punctuation and a letter to face the letter,
//! which leaves the stars in `**注意：**内容` as text. With that letter masked as punctuation, the mark faces both ways.

use std::ops::Range;

use memchr::memchr3_iter;

use super::mask::Mask;
use super::prose::is_escaped;
use crate::ui::markdown::script::is_cjk;

/// One or more of the same mark.
struct Run {
    mark: u8,
    range: Range<usize>,
    before: char,
    after: char,
}

impl Run {
    fn is_strikethrough(&self) -> bool {
        self.mark == b'~' && self.range.len() == 2
    }

    /// pi lets it both open and close, and CommonMark does not.
    fn is_misread(&self) -> bool {
        if self.before.is_whitespace() || self.after.is_whitespace() {
            return false;
        }
        if self.before.is_alphanumeric() == self.after.is_alphanumeric() {
            return false;
        }
        match self.mark {
            b'~' => self.is_strikethrough(),
            _ => is_cjk(self.before) || is_cjk(self.after),
        }
    }

    /// As in `是**不**，`, where masking the letter for one run changes the other too.
    fn shares_a_letter_with(&self, next: &Self) -> bool {
        let is_one_apart = self.range.end + self.after.len_utf8() == next.range.start;
        // An underscore within a word is not a mark, and must not become one.
        is_one_apart && self.after.is_alphanumeric() && self.mark != b'_' && next.mark != b'_'
    }

    fn letters_beside(&self) -> impl Iterator<Item = Range<usize>> {
        let Range { start, end } = self.range;
        let before = self.before.is_alphanumeric().then(|| start - self.before.len_utf8()..start);
        let after = self.after.is_alphanumeric().then(|| end..end + self.after.len_utf8());
        [before, after].into_iter().flatten()
    }
}

/// Says whether the text has a `~~`, so that strikethrough is to be parsed.
pub fn mask_marks(mask: &mut Mask, is_prose: impl Fn(usize) -> bool) -> bool {
    let runs = runs(mask.text());
    let tildes = || runs.iter().filter(|run| run.mark == b'~' && is_prose(run.range.start));
    let has_strikethrough = tildes().any(Run::is_strikethrough);
    if has_strikethrough {
        for run in tildes().filter(|run| !run.is_strikethrough()) {
            mask.hide_markup(run.range.clone());
        }
    }
    for chain in runs.chunk_by(Run::shares_a_letter_with).filter(|chain| chain.iter().any(Run::is_misread)) {
        for letter in chain.iter().flat_map(Run::letters_beside) {
            // After a backslash, punctuation would be an escape.
            if is_prose(letter.start) && !is_escaped(mask.text(), letter.start) {
                mask.as_punctuation(letter);
            }
        }
    }
    has_strikethrough
}

fn runs(text: &str) -> Vec<Run> {
    let bytes = text.as_bytes();
    let mut runs: Vec<Run> = Vec::new();
    for start in memchr3_iter(b'*', b'_', b'~', bytes) {
        if runs.last().is_some_and(|run| start < run.range.end) || is_escaped(text, start) {
            continue;
        }
        let mark = bytes[start];
        let end = start + bytes[start..].iter().take_while(|&&byte| byte == mark).count();
        let before = text[..start].chars().next_back().unwrap_or(' ');
        let after = text[end..].chars().next().unwrap_or(' ');
        runs.push(Run { mark, range: start..end, before, after });
    }
    runs
}

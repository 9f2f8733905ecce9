//! Styled text. Styles name a role in pi's theme, so a change of theme needs no new layout.

use std::ops::Range;

use crossterm::style::{Attribute, Attributes, Color};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::link::Address;

/// Colours of pi's theme, by pi's names for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, strum::VariantArray))]
#[serde(rename_all = "camelCase")]
pub enum Tone {
    #[default]
    Text,
    Accent,
    Border,
    Muted,
    Dim,
    Success,
    Warning,
    Error,
    MdHeading,
    MdLink,
    MdLinkUrl,
    MdCode,
    MdCodeBlock,
    MdCodeBlockBorder,
    MdQuote,
    MdQuoteBorder,
    MdHr,
    MdListBullet,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub tone: Tone,
    /// Overrides the tone's colour.
    pub color: Option<Color>,
    pub attributes: Attributes,
}

impl Style {
    pub fn with(self, attribute: Attribute) -> Self {
        Self { attributes: self.attributes | attribute, ..self }
    }

    pub fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

impl From<Tone> for Style {
    fn from(tone: Tone) -> Self {
        Self::default().toned(tone)
    }
}

/// What stood between a line and the next before wrapping.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Joint {
    #[default]
    Newline,
    Space,
    Nothing,
}

impl Joint {
    pub fn text(self) -> &'static str {
        match self {
            Self::Newline => "\n",
            Self::Space => " ",
            Self::Nothing => "",
        }
    }
}

/// A line's place in a code block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CodeRow {
    pub block: usize,
    pub row: usize,
}

/// Text in one style, from the end of the run before it.
#[derive(Clone, Debug, PartialEq)]
struct Run {
    end: u32,
    style: Style,
    link: Option<Address>,
}

/// A part of a line that has one style and leads to at most one address.
pub struct Span<'a> {
    pub text: &'a str,
    pub style: Style,
    pub link: Option<&'a Address>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub text: String,
    /// Most lines have one run, which then needs no allocation.
    runs: SmallVec<Run, 1>,
    /// Bytes at the start that are bullets and bars, not content.
    pub gutter: usize,
    pub joint: Joint,
    pub code: Option<CodeRow>,
}

impl Line {
    pub fn of(text: &str, style: impl Into<Style>) -> Self {
        Self::default().and(text, style)
    }

    pub fn with_capacity(bytes: usize, runs: usize) -> Self {
        Self { text: String::with_capacity(bytes), runs: SmallVec::with_capacity(runs), ..Self::default() }
    }

    pub fn and(mut self, text: &str, style: impl Into<Style>) -> Self {
        self.push(text, style);
        self
    }

    pub fn push(&mut self, text: &str, style: impl Into<Style>) {
        self.push_span(Span { text, style: style.into(), link: None });
    }

    #[inline]
    pub fn push_span(&mut self, Span { text, style, link }: Span) {
        if text.is_empty() {
            return;
        }
        self.text.push_str(text);
        let end = self.text.len() as u32;
        match self.runs.last_mut() {
            Some(last) if last.style == style && last.link.as_ref() == link => last.end = end,
            _ => self.runs.push(Run { end, style, link: link.cloned() }),
        }
    }

    pub fn push_spaces(&mut self, count: usize, style: impl Into<Style>) {
        if count > 0 {
            // The last space goes through `push`, which ends the run after all of them.
            self.text.extend(std::iter::repeat_n(' ', count - 1));
            self.push(" ", style);
        }
    }

    pub fn append(&mut self, other: &Self) {
        self.append_part(other, 0..other.text.len());
    }

    fn append_part(&mut self, other: &Self, range: Range<usize>) {
        for span in other.spans(range) {
            self.push_span(span);
        }
    }

    /// Empties the line, and keeps its memory for the next text.
    pub fn clear(&mut self) {
        self.text.clear();
        self.runs.clear();
    }

    /// The same line with `gutter` before it.
    pub fn behind(&self, mut gutter: Self) -> Self {
        gutter.gutter = gutter.text.len();
        gutter.append(self);
        Self { joint: self.joint, code: self.code, ..gutter }
    }

    pub fn content(&self) -> &str {
        &self.text[self.gutter..]
    }

    pub fn run_count(&self) -> usize {
        self.runs.len()
    }

    pub fn spans(&self, range: Range<usize>) -> impl Iterator<Item = Span<'_>> {
        let mut start = range.start;
        self.runs_in(&range).iter().map(move |run| {
            let end = range.end.min(run.end as usize);
            let text = &self.text[start..end];
            start = end;
            Span { text, style: run.style, link: run.link.as_ref() }
        })
    }

    fn runs_in(&self, range: &Range<usize>) -> &[Run] {
        if range.is_empty() {
            return &[];
        }
        let first = self.runs.partition_point(|run| run.end as usize <= range.start);
        let last = self.runs.partition_point(|run| (run.end as usize) < range.end);
        &self.runs[first..self.runs.len().min(last + 1)]
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let parts = self.runs_in(&range);
        let mut runs = SmallVec::with_capacity(parts.len());
        for run in parts {
            let end = range.end.min(run.end as usize) - range.start;
            runs.push(Run { end: end as u32, ..run.clone() });
        }
        Self { text: self.text[range].into(), runs, ..Self::default() }
    }

    /// Takes the styles of `content`, which has the same text as this line's.
    pub fn replace_content(&mut self, content: &Self) {
        let mut line = self.slice(0..self.gutter);
        line.append(content);
        self.runs = line.runs;
    }

    pub fn restyle(&mut self, range: Range<usize>, change: impl Fn(Style) -> Style) {
        self.change_part(range, None, change);
    }

    pub fn link(&mut self, range: Range<usize>, address: &Address) {
        self.change_part(range, Some(address), |style| style);
    }

    fn change_part(&mut self, range: Range<usize>, link: Option<&Address>, change: impl Fn(Style) -> Style) {
        let mut line = self.slice(0..range.start);
        for span in self.spans(range.clone()) {
            line.push_span(Span { text: span.text, style: change(span.style), link: span.link.or(link) });
        }
        line.append_part(self, range.end..self.text.len());
        self.runs = line.runs;
    }
}

//! Styled text. Styles name a role in pi's theme, so a change of theme needs no new layout.

use std::ops::Range;

use crossterm::style::{Attribute, Attributes, Color};
use serde::{Deserialize, Serialize};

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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub text: String,
    /// Where each style ends, in bytes.
    runs: Vec<(usize, Style)>,
    /// Bytes at the start that are bullets and bars, not content.
    pub gutter: usize,
    pub joint: Joint,
    pub code: Option<CodeRow>,
}

impl Line {
    pub fn of(text: &str, style: impl Into<Style>) -> Self {
        Self::default().and(text, style)
    }

    pub fn and(mut self, text: &str, style: impl Into<Style>) -> Self {
        self.push(text, style);
        self
    }

    pub fn push(&mut self, text: &str, style: impl Into<Style>) {
        let style = style.into();
        self.text.push_str(text);
        match self.runs.last_mut() {
            _ if text.is_empty() => {}
            Some((end, last)) if *last == style => *end = self.text.len(),
            _ => self.runs.push((self.text.len(), style)),
        }
    }

    pub fn append(&mut self, other: &Self) {
        other.spans(0..other.text.len()).for_each(|(text, style)| self.push(text, style));
    }

    pub fn content(&self) -> &str {
        &self.text[self.gutter..]
    }

    pub fn spans(&self, range: Range<usize>) -> impl Iterator<Item = (&str, Style)> {
        let first = self.runs.partition_point(|&(end, _)| end <= range.start);
        self.runs[first..].iter().scan(range.start, move |start, &(end, style)| {
            let span = std::mem::replace(start, end)..end.min(range.end);
            (!span.is_empty()).then(|| (&self.text[span], style))
        })
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        self.spans(range).fold(Self::default(), |line, (text, style)| line.and(text, style))
    }

    /// Takes the styles of `content`, which has the same text as this line's.
    pub fn replace_content(&mut self, content: &Self) {
        let mut line = self.slice(0..self.gutter);
        line.append(content);
        self.runs = line.runs;
    }

    pub fn restyle(&mut self, range: Range<usize>, change: impl Fn(Style) -> Style) {
        let mut line = self.slice(0..range.start);
        self.spans(range.clone()).for_each(|(text, style)| line.push(text, change(style)));
        line.append(&self.slice(range.end..self.text.len()));
        self.runs = line.runs;
    }
}

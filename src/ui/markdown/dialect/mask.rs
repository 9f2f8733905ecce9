//! A copy of a text with some characters replaced, to steer a parser that has no option for what is wanted.
//! Every byte keeps its offset, so what the parser gives can be read from the original.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, CowStr, Event, Tag};

/// Punctuation, like the markup that it replaces, but with no meaning in Markdown.
const INERT: &str = "%";
/// What has a meaning within a line.
const MARKUP: [char; 10] = ['*', '_', '~', '\\', '[', ']', '<', '&', '!', '|'];

pub struct Mask<'a> {
    original: &'a str,
    masked: Cow<'a, str>,
}

impl<'a> Mask<'a> {
    pub fn new(original: &'a str) -> Self {
        Self { original, masked: Cow::Borrowed(original) }
    }

    pub fn text(&self) -> &str {
        &self.masked
    }

    pub fn is_changed(&self) -> bool {
        matches!(self.masked, Cow::Owned(_))
    }

    /// The range is parsed as one piece of plain text.
    pub fn hide_markup(&mut self, range: Range<usize>) {
        if self.masked[range.clone()].contains(MARKUP) {
            let hidden = self.masked[range.clone()].replace(MARKUP, INERT);
            self.masked.to_mut().replace_range(range, &hidden);
        }
    }

    pub fn as_punctuation(&mut self, range: Range<usize>) {
        self.fill(range, INERT);
    }

    /// The range, however many lines it has, is parsed as one horizontal rule: a block that can follow any other.
    pub fn as_rule(&mut self, range: Range<usize>) {
        self.fill(range, "_");
    }

    fn fill(&mut self, range: Range<usize>, byte: &str) {
        let filler = byte.repeat(range.len());
        self.masked.to_mut().replace_range(range, &filler);
    }

    /// An event that was parsed from the masked text, with the characters of the original.
    pub fn restore(&self, event: Event) -> Event<'a> {
        match event {
            Event::Text(text) => Event::Text(self.unmasked(text)),
            Event::Code(code) => Event::Code(self.unmasked(code)),
            Event::Html(html) => Event::Html(self.unmasked(html)),
            Event::InlineHtml(html) => Event::InlineHtml(self.unmasked(html)),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(self.unmasked(info))))
            }
            Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
                let dest_url = self.unmasked(dest_url);
                Event::Start(Tag::Link { link_type, dest_url, title: title.into_static(), id: id.into_static() })
            }
            other => other.into_static(),
        }
    }

    /// The parser gives slices of the masked text, and a slice's address tells its offset. Text that the parser
    /// had to put together, such as a code span of two lines, is not prose and so was not masked.
    fn unmasked(&self, piece: CowStr) -> CowStr<'a> {
        let start = piece.as_ptr().addr().checked_sub(self.masked.as_ptr().addr());
        match start.and_then(|start| self.original.get(start..start + piece.len())) {
            Some(original) => original.into(),
            None => piece.into_static(),
        }
    }
}

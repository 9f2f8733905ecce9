//! A copy of a text with some characters replaced, to steer a parser that has no option for what is wanted.
//! Every byte keeps its offset, so what the parser gives can be read from the original.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use crate::ui::markdown::parse::Spanned;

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

    /// Events that were parsed from the masked text, with the characters of the original. None if masking made
    /// code, HTML or a link out of masked text, whose content could then show the mask.
    pub fn restore(&self, masked_events: Vec<Spanned>, original_events: &[Spanned]) -> Option<Vec<Spanned<'a>>> {
        let mut events = Vec::with_capacity(masked_events.len());
        for (event, range) in masked_events {
            let is_masked = || self.masked.as_bytes()[range.clone()] != self.original.as_bytes()[range.clone()];
            let is_new = || !original_events.iter().any(|original| original.1 == range && original.0 == event);
            if has_content(&event) && is_masked() && is_new() {
                return None;
            }
            let event = match event {
                Event::Text(_) if is_masked() => Event::Text(self.original.get(range.clone())?.into()),
                _ => event.into_static(),
            };
            events.push((event, range));
        }
        Some(events)
    }
}

/// Other than plain text, whose content is just its range.
fn has_content(event: &Event) -> bool {
    match event {
        Event::Start(tag) => matches!(tag, Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_)),
        _ => matches!(event, Event::Code(_) | Event::Html(_) | Event::InlineHtml(_)),
    }
}

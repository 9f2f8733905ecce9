//! Where a text is running prose, as opposed to code, raw HTML, markup or the destination of a link.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};

use crate::ui::markdown::parse::Spanned;

#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Block,
    Cell,
    Link,
}

/// The innermost list item, quote, table cell or link. Nothing that starts inside it may run past its end.
#[derive(Clone, Copy)]
pub struct Enclosure {
    pub within: Within,
    pub end: usize,
}

pub struct Prose {
    pieces: Vec<(Range<usize>, Enclosure)>,
    /// Where each table and each code fence starts.
    tables_and_fences: Vec<usize>,
}

impl Prose {
    pub fn of(text: &str, events: &[Spanned]) -> Self {
        let whole_text = Enclosure { within: Within::Block, end: text.len() };
        let mut prose = Self { pieces: Vec::new(), tables_and_fences: Vec::new() };
        let mut enclosures = Vec::new();
        let mut is_verbatim = false;
        for (event, range) in events {
            let enclosure = |within| Enclosure { within, end: range.end };
            match event {
                Event::Text(_) if !is_verbatim => {
                    prose.pieces.push((range.clone(), enclosures.last().copied().unwrap_or(whole_text)));
                }
                Event::Start(Tag::Item | Tag::BlockQuote(_)) => enclosures.push(enclosure(Within::Block)),
                Event::Start(Tag::TableCell) => enclosures.push(enclosure(Within::Cell)),
                Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => {
                    // The text of `<https://…>` is its destination.
                    is_verbatim = matches!(link_type, LinkType::Autolink | LinkType::Email);
                    enclosures.push(enclosure(Within::Link));
                }
                Event::End(TagEnd::Item | TagEnd::BlockQuote(_) | TagEnd::TableCell | TagEnd::Link | TagEnd::Image) => {
                    is_verbatim = false;
                    enclosures.pop();
                }
                Event::Start(Tag::Table(_)) => prose.tables_and_fences.push(range.start),
                Event::Start(Tag::CodeBlock(kind)) => {
                    is_verbatim = true;
                    if matches!(kind, CodeBlockKind::Fenced(_)) {
                        prose.tables_and_fences.push(range.start);
                    }
                }
                Event::End(TagEnd::CodeBlock) => is_verbatim = false,
                _ => {}
            }
        }
        prose
    }

    /// None where the byte at `at` is not prose.
    pub fn enclosure_at(&self, at: usize) -> Option<Enclosure> {
        let index = self.pieces.partition_point(|(range, _)| range.end <= at);
        let (range, enclosure) = self.pieces.get(index)?;
        range.contains(&at).then_some(*enclosure)
    }

    pub fn contains(&self, at: usize) -> bool {
        self.enclosure_at(at).is_some()
    }

    pub fn next_table_or_fence(&self, at: usize) -> Option<usize> {
        self.tables_and_fences.get(self.tables_and_fences.partition_point(|&start| start <= at)).copied()
    }
}

/// Whether a backslash takes the meaning from the character at `at`.
pub fn is_escaped(text: &str, at: usize) -> bool {
    text.as_bytes()[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

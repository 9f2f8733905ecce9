//! Finds a place from which a parse can start afresh, even deep inside a fence, table, list or paragraph.
//!
//! A few short lines, the lead, reopen the blocks that are open there. A place is accepted only if parsing the
//! lead and the text after it gives the very events that the full parse gave.

use std::collections::BTreeMap;
use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::parse::{Spanned, blank_line_before, divide, parse};

/// Stands in for the content of a line in a lead.
const FILLER: &str = "x";
/// A failure seldom has to do with the one place, so few are tried before the window is widened.
const PLACES_TRIED: usize = 6;

pub struct Cut<'a> {
    pub at: usize,
    pub before: Vec<Spanned<'a>>,
    pub lead: String,
}

/// The latest workable place `within` the text: the start of a line if possible.
pub fn find<'a>(text: &'a str, events: &[Spanned<'a>], within: Range<usize>) -> Option<Cut<'a>> {
    let within = text.ceil_char_boundary(within.start)..text.floor_char_boundary(within.end);
    let line_starts = text[within.clone()].rmatch_indices('\n').map(|(at, _)| within.start + at + 1).take(PLACES_TRIED);
    let in_text = |(event, range): &Spanned| {
        let at = text.floor_char_boundary(range.end.min(within.end).saturating_sub(1));
        (matches!(event, Event::Text(_)) && at > range.start.max(within.start)).then_some(at)
    };
    let mid_lines: Vec<usize> = events.iter().rev().filter_map(in_text).take(PLACES_TRIED).collect();
    line_starts.chain(mid_lines).find_map(|at| {
        let mut divided = events.to_vec();
        let index = divide(&mut divided, text, at);
        let lead = lead(text, &divided, index, at).filter(|lead| lead.len() < within.end / 2)?;
        let resumed_text = format!("{lead}{}", &text[at..]);
        let mut resumed = parse(&resumed_text);
        let first = divide(&mut resumed, &resumed_text, lead.len());
        let agrees = index < divided.len() && significant(&resumed[first..]).eq(significant(&divided[index..]));
        divided.truncate(index);
        agrees.then_some(Cut { at, before: divided, lead })
    })
}

/// Whether a list item's text is a paragraph depends on the whole list, and the layout does not care.
fn significant<'a>(events: &'a [Spanned]) -> impl Iterator<Item = &'a Event<'a>> {
    events
        .iter()
        .map(|(event, _)| event)
        .filter(|event| !matches!(event, Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph)))
}

fn lead(text: &str, events: &[Spanned], index: usize, at: usize) -> Option<String> {
    let mut open = Vec::new();
    for (event, range) in &events[..index] {
        match event {
            Event::Start(tag) => open.push((tag, range.start)),
            Event::End(_) => drop(open.pop()),
            _ => {}
        }
    }
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let whole_lines = |start: usize, count: usize| text[start..].split_inclusive('\n').take(count).collect::<String>();
    let stand_in = |start: usize| {
        let is_nesting = |event: &Event| {
            matches!(event, Event::End(_) | Event::Start(Tag::List(_) | Tag::Item | Tag::BlockQuote(_)))
        };
        let content = events[..index].iter().find(|(event, range)| range.start >= start && !is_nesting(event));
        let marks = content.map_or("", |(_, range)| &text[start..range.start]);
        format!("{}{FILLER}", marks.lines().next().unwrap_or_default())
    };

    // More open blocks than this are no real answer's, and each costs a search.
    let mut lines = BTreeMap::new();
    for &(tag, start) in Some(&open).filter(|open| open.len() <= 64)? {
        let start = line_start(start);
        let line = match tag {
            Tag::Table(_) => whole_lines(start, 2),
            Tag::CodeBlock(_) | Tag::HtmlBlock => whole_lines(start, 1),
            Tag::List(_) | Tag::Item | Tag::BlockQuote(_) | Tag::Paragraph => stand_in(start) + "\n",
            _ => return None,
        };
        lines.insert(start, line);
    }
    let last = line_start(at);
    lines.insert(last, if last == at { String::new() } else { stand_in(last) });
    Some(
        lines
            .into_iter()
            .map(|(start, line)| format!("{}{line}", blank_line_before(text, start).unwrap_or_default()))
            .collect(),
    )
}

//! Finds a place from which a parse can start afresh, even deep inside a fence, table, list or paragraph.
//!
//! A few short lines, the lead, reopen the blocks that are open there. A place is accepted only if parsing the
//! lead and the text after it gives the very events that the full parse gave.

use std::collections::BTreeMap;
use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::dialect::parse;
use super::parse::{Spanned, blank_line_before, divide};

/// Stands in for the content of a line in a lead.
const FILLER: &str = "x";
/// A failure seldom has to do with the one place, so few of each kind are tried before the window is widened.
const PLACES_TRIED: usize = 6;
/// More open blocks than this are no real answer's, and each costs a search.
const MAX_OPEN_BLOCKS: usize = 64;

pub struct Cut<'a> {
    pub at: usize,
    pub before: Vec<Spanned<'a>>,
    pub lead: String,
}

/// The places to try `within` the text, best first: the latest starts of lines, then places in running text.
pub fn places(text: &str, events: &[Spanned], within: Range<usize>) -> Vec<usize> {
    let start = text.ceil_char_boundary(within.start);
    let end = text.floor_char_boundary(within.end);
    let line_starts = text[start..end].rmatch_indices('\n').map(|(newline, _)| start + newline + 1);
    let mut places: Vec<usize> = line_starts.take(PLACES_TRIED).collect();
    places.extend(mid_lines(text, events, start..end).take(PLACES_TRIED));
    places
}

/// Before the last character of each text that is outside emphasis and links, latest first.
fn mid_lines(text: &str, events: &[Spanned], within: Range<usize>) -> impl Iterator<Item = usize> {
    let mut open_spans = 0;
    events.array_windows().rev().filter_map(move |[(previous, previous_range), (event, range)]| {
        match event {
            Event::End(tag) if is_span(*tag) => open_spans += 1,
            Event::Start(tag) if is_span(tag.to_end()) => open_spans -= 1,
            _ => {}
        }
        if open_spans > 0 || !matches!(event, Event::Text(_)) {
            return None;
        }
        let at = text.floor_char_boundary(range.end.min(within.end).saturating_sub(1));
        // A text of one character will do, like the comma in `**甲**，**乙**`, unless it starts its line.
        let follows_span = at == previous_range.end
            && match previous {
                Event::End(tag) => is_span(*tag),
                _ => matches!(previous, Event::Code(_) | Event::InlineMath(_)),
            };
        (at > within.start && (at > range.start || follows_span)).then_some(at)
    })
}

fn is_span(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
}

/// None if a parse cannot resume at `at`.
pub fn cut<'a>(text: &'a str, events: &[Spanned<'a>], at: usize, max_lead_bytes: usize) -> Option<Cut<'a>> {
    let mut before = events.to_vec();
    let index = divide(&mut before, text, at);
    let after = before.split_off(index);
    if after.is_empty() {
        return None;
    }
    let lead = lead(text, &before, at).filter(|lead| lead.len() <= max_lead_bytes)?;
    let resumed_text = format!("{lead}{}", &text[at..]);
    let mut resumed = parse(&resumed_text);
    let first = divide(&mut resumed, &resumed_text, lead.len());
    if !significant(&resumed[first..]).eq(significant(&after)) {
        return None;
    }
    Some(Cut { at, before, lead })
}

/// Whether a list item's text is a paragraph depends on the whole list, and the layout does not care.
fn significant<'a>(events: &'a [Spanned]) -> impl Iterator<Item = &'a Event<'a>> {
    events
        .iter()
        .map(|(event, _)| event)
        .filter(|event| !matches!(event, Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph)))
}

/// None inside a heading, a table's row, a link or emphasis, which no line can reopen.
fn lead(text: &str, before: &[Spanned], at: usize) -> Option<String> {
    let open = open_tags(before);
    if open.len() > MAX_OPEN_BLOCKS {
        return None;
    }
    // Of the blocks that open on one line, the innermost decides what stands for that line.
    let mut lines = BTreeMap::new();
    for (tag, start) in open {
        let start = line_start(text, start);
        let line = match tag {
            Tag::Table(_) => text[start..].split_inclusive('\n').take(2).collect(),
            Tag::CodeBlock(_) | Tag::HtmlBlock => text[start..].split_inclusive('\n').take(1).collect(),
            Tag::List(_) | Tag::Item | Tag::BlockQuote(_) | Tag::Paragraph => stand_in(text, before, start) + "\n",
            _ => return None,
        };
        lines.insert(start, line);
    }
    let last = line_start(text, at);
    lines.insert(last, if last == at { String::new() } else { stand_in(text, before, last) });

    let mut lead = String::new();
    for (start, line) in lines {
        lead.push_str(blank_line_before(text, start).unwrap_or_default());
        lead.push_str(&line);
    }
    Some(lead)
}

/// The tags that `events` leave open, outermost first, and where each starts.
fn open_tags<'a>(events: &'a [Spanned]) -> Vec<(&'a Tag<'a>, usize)> {
    let mut open = Vec::new();
    for (event, range) in events {
        match event {
            Event::Start(tag) => open.push((tag, range.start)),
            Event::End(_) => {
                open.pop();
            }
            _ => {}
        }
    }
    open
}

/// The line at `start` with its list markers and quote marks, and a filler for its content.
fn stand_in(text: &str, events: &[Spanned], start: usize) -> String {
    let is_nesting =
        |event: &Event| matches!(event, Event::End(_) | Event::Start(Tag::List(_) | Tag::Item | Tag::BlockQuote(_)));
    let content = events.iter().find(|(event, range)| range.start >= start && !is_nesting(event));
    let marks = content.map_or("", |(_, range)| &text[start..range.start]);
    format!("{}{FILLER}", marks.lines().next().unwrap_or_default())
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

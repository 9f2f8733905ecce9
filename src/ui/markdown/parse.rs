//! CommonMark to a list of events that can be divided at a byte offset.

use std::cmp::Reverse;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

/// Indentation and quote marks before a block are looked through for no more than this.
const MAX_PREFIX_BYTES: usize = 256;
/// Sizes the list of events so that it seldom has to move. Only a text that is mostly tables is denser.
const BYTES_PER_EVENT: usize = 5;

/// An event, and the part of the text that it comes from.
pub type Spanned<'a> = (Event<'a>, Range<usize>);

/// With tables, task lists and any `extra` options.
pub fn commonmark(text: &str, extra: Options) -> Vec<Spanned<'_>> {
    let parser = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | extra);
    let mut definitions: Vec<_> =
        parser.reference_definitions().iter().map(|(_, definition)| definition.span.clone()).collect();
    definitions.sort_by_key(|span| Reverse(span.start));

    let mut events = Vec::with_capacity(text.len() / BYTES_PER_EVENT);
    for (event, range) in parser.into_offset_iter() {
        let at = if matches!(event, Event::End(_)) { range.end } else { range.start };
        while let Some(span) = definitions.pop_if(|span| span.end <= at) {
            push_definition(&mut events, text, span);
        }
        match event {
            // An entity stays as written, as in pi. Decoded, `&#27;` would be an escape character.
            Event::Text(_) if text[range.clone()].starts_with('&') => {
                events.push((Event::Text(text[range.clone()].into()), range));
            }
            _ => events.push((event, range)),
        }
    }
    while let Some(span) = definitions.pop() {
        push_definition(&mut events, text, span);
    }
    events
}

/// A link's definition is shown as written, since the link that uses it may be too far away to be resolved.
fn push_definition<'a>(events: &mut Vec<Spanned<'a>>, text: &'a str, span: Range<usize>) {
    events.push((Event::Html(text[span.clone()].into()), span.clone()));
    events.push((Event::Html("\n".into()), span));
}

/// The index of the first event that starts at or after `at`. Text that runs across `at` is split there first.
pub fn divide<'a>(events: &mut Vec<Spanned<'a>>, text: &'a str, at: usize) -> usize {
    let runs_across = |(event, range): &Spanned| {
        range.start < at && at < range.end && matches!(event, Event::Text(content) if **content == text[range.clone()])
    };
    if let Some(index) = events.iter().position(runs_across) {
        let Range { start, end } = events[index].1;
        events[index] = (Event::Text(text[start..at].into()), start..at);
        events.insert(index + 1, (Event::Text(text[at..end].into()), at..end));
    }
    events
        .iter()
        .position(|(event, range)| range.start >= at && !matches!(event, Event::End(_)))
        .unwrap_or(events.len())
}

/// The line above the one that the block at `at` opens, if it is blank.
pub fn blank_line_before(text: &str, at: usize) -> Option<&str> {
    let is_filler = |c| matches!(c, ' ' | '\t' | '>');
    let before = &text[text.ceil_char_boundary(at.saturating_sub(MAX_PREFIX_BYTES))..at];
    let through_line_above = before.trim_end_matches(is_filler);
    let earlier_lines = through_line_above.strip_suffix('\n')?.trim_end_matches(is_filler);
    if !earlier_lines.is_empty() && !earlier_lines.ends_with('\n') {
        return None;
    }
    Some(&through_line_above[earlier_lines.len()..])
}

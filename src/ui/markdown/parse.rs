//! Markdown text to a list of events that can be divided at a byte offset.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Indentation and quote marks before a block are looked through for no more than this.
const MAX_PREFIX_BYTES: usize = 256;

pub type Spanned<'a> = (Event<'a>, Range<usize>);

pub fn parse(text: &str) -> Vec<Spanned<'_>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let parser = Parser::new_ext(text, options);
    let mut definitions: Vec<_> =
        parser.reference_definitions().iter().map(|(_, definition)| definition.span.clone()).collect();
    definitions.sort_by_key(|span| std::cmp::Reverse(span.start));

    // Link definitions are shown as written: the link that uses one may be too far away to be resolved.
    let shown = |span: Range<usize>| (Event::Html(format!("{}\n", &text[span.clone()]).into()), span);
    let (mut events, mut has_stars) = (Vec::with_capacity(text.len() / 8), false);
    for (event, range) in parser.into_offset_iter() {
        let at = if matches!(event, Event::End(_)) { range.end } else { range.start };
        while let Some(span) = definitions.pop_if(|span| span.end <= at) {
            events.push(shown(span));
        }
        has_stars |= matches!(&event, Event::Text(text) if **text == *"*");
        events.push((event, range));
    }
    events.extend(definitions.into_iter().rev().map(shown));
    if has_stars && !text.is_ascii() {
        events = with_cjk_bold(events, text);
    }
    events
}

/// CommonMark leaves the stars in `**注意：**内容` as text, since it expects a space after punctuation.
/// This pairs such leftovers.
fn with_cjk_bold<'a>(events: Vec<Spanned<'a>>, text: &str) -> Vec<Spanned<'a>> {
    let is_star = |(event, range): &Spanned| {
        matches!(event, Event::Text(_)) && &text[range.clone()] == "*" && !text[..range.start].ends_with('\\')
    };
    let mut out: Vec<Spanned> = Vec::with_capacity(events.len());
    // The opening stars, and how many tags have opened since.
    let mut opener: Option<(usize, usize)> = None;
    for spanned in events {
        match (&spanned.0, opener) {
            (Event::Start(_), Some((index, depth))) => opener = Some((index, depth + 1)),
            (Event::End(_), Some((index, depth))) => opener = depth.checked_sub(1).map(|depth| (index, depth)),
            _ => {}
        }
        let Some((_, first)) = out.pop_if(|last| is_star(&spanned) && is_star(last)) else {
            out.push(spanned);
            continue;
        };
        let stars = first.start..spanned.1.end;
        let (before, after) =
            (text[..stars.start].chars().next_back().unwrap_or(' '), text[stars.end..].chars().next().unwrap_or(' '));
        let is_cjk = |index: usize| !after.is_ascii() || !text[out[index].1.start..stars.end].is_ascii();
        match opener {
            Some((index, 0)) if !before.is_whitespace() && is_cjk(index) => {
                (out[index].0, opener) = (Event::Start(Tag::Strong), None);
                out.push((Event::End(TagEnd::Strong), stars));
            }
            _ => {
                opener = (!after.is_whitespace()).then_some((out.len(), 0));
                out.push((Event::Text("**".into()), stars));
            }
        }
    }
    out
}

/// The index of the first event that starts at or after `at`. Text that runs across `at` is split there first.
pub fn divide<'a>(events: &mut Vec<Spanned<'a>>, text: &'a str, at: usize) -> usize {
    let runs_across = |(event, range): &Spanned| {
        range.start < at && at < range.end && matches!(event, Event::Text(content) if **content == text[range.clone()])
    };
    if let Some(index) = events.iter().position(runs_across) {
        let Range { start, end } = events[index].1;
        events.splice(index..=index, [start..at, at..end].map(|part| (Event::Text(text[part.clone()].into()), part)));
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
    let above = before.trim_end_matches(is_filler).strip_suffix('\n')?;
    let end_of_previous = above.trim_end_matches(is_filler);
    (end_of_previous.is_empty() || end_of_previous.ends_with('\n'))
        .then(|| &before[end_of_previous.len()..=above.len()])
}

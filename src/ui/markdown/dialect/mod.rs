//! What pi's Markdown has beyond CommonMark: formulas, bare addresses, and its own rules for emphasis.
//!
//! A first parse tells where the prose is. Formulas and addresses are found there and masked, so that their stars
//! and backslashes are not taken for markup. If anything was masked, the text is parsed again.

mod emphasis;
mod mask;
mod math;
mod prose;

use std::cell::LazyCell;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Tag, TagEnd};

use self::mask::Mask;
pub use self::math::latex;
use self::prose::{Prose, Within};
use super::link;
use super::parse::{Spanned, commonmark};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    InlineFormula,
    DisplayFormula,
    Address,
}

/// A part of the prose that is not Markdown.
struct Literal {
    kind: Kind,
    range: Range<usize>,
}

/// The math events hold a formula as it is written, with its delimiters.
pub fn parse(text: &str) -> Vec<Spanned<'_>> {
    let mut events = commonmark(text, Options::empty());
    // Most texts have nothing to look up in it.
    let prose = LazyCell::new(|| Prose::of(text, &events));
    let literals = literals(text, |start| literal_at(text, start, &prose));

    let mut mask = Mask::new(text);
    for Literal { kind, range } in &literals {
        match kind {
            Kind::DisplayFormula => mask.as_rule(range.clone()),
            Kind::InlineFormula | Kind::Address => mask.hide_markup(range.clone()),
        }
    }
    let has_strikethrough = emphasis::mask_marks(&mut mask, |at| prose.contains(at));
    drop(prose);
    if mask.is_changed() || has_strikethrough {
        let options = if has_strikethrough { Options::ENABLE_STRIKETHROUGH } else { Options::empty() };
        if let Some(restored) = mask.restore(commonmark(mask.text(), options), &events) {
            events = restored;
        }
    }
    if literals.is_empty() { events } else { with_literals(events, &literals, text) }
}

/// In order. Of two that overlap, the one that starts first counts.
fn literals(text: &str, literal_at: impl Fn(usize) -> Option<Literal>) -> Vec<Literal> {
    let mut starts: Vec<usize> = math::starts(text).chain(link::starts(text)).collect();
    starts.sort_unstable();
    let mut literals: Vec<Literal> = Vec::new();
    for start in starts {
        if literals.last().is_none_or(|last| last.range.end <= start) {
            literals.extend(literal_at(start));
        }
    }
    literals
}

fn literal_at(text: &str, start: usize, prose: &Prose) -> Option<Literal> {
    if let Some(formula) = math::formula(text, start, prose) {
        let kind = if formula.is_display { Kind::DisplayFormula } else { Kind::InlineFormula };
        return Some(Literal { kind, range: formula.range });
    }
    let enclosure = prose.enclosure_at(start).filter(|enclosure| enclosure.within != Within::Link)?;
    Some(Literal { kind: Kind::Address, range: link::bare_address(&text[..enclosure.end], start)? })
}

/// Cuts each literal out of the text or the rule that it was parsed as.
fn with_literals<'a>(events: Vec<Spanned<'a>>, literals: &[Literal], text: &'a str) -> Vec<Spanned<'a>> {
    let mut out = Vec::with_capacity(events.len() + 2 * literals.len());
    let plain = |range: Range<usize>| (Event::Text(text[range.clone()].into()), range);
    for (event, range) in events {
        let first = literals.partition_point(|literal| literal.range.start < range.start);
        let end = literals.partition_point(|literal| literal.range.end <= range.end);
        let inside = literals.get(first..end).unwrap_or_default();
        match (event, inside) {
            (Event::Rule, [formula]) => {
                let written = math::unindented(text, formula.range.clone());
                out.push((Event::DisplayMath(written.into()), range));
            }
            (Event::Text(_), [_, ..]) => {
                let mut at = range.start;
                for literal in inside {
                    if at < literal.range.start {
                        out.push(plain(at..literal.range.start));
                    }
                    push_inline(&mut out, literal, text);
                    at = literal.range.end;
                }
                if at < range.end {
                    out.push(plain(at..range.end));
                }
            }
            (event, _) => out.push((event, range)),
        }
    }
    out
}

fn push_inline<'a>(out: &mut Vec<Spanned<'a>>, Literal { kind, range }: &Literal, text: &'a str) {
    let written = &text[range.clone()];
    if *kind != Kind::Address {
        out.push((Event::InlineMath(written.into()), range.clone()));
        return;
    }
    let dest_url = link::destination(written).into();
    let link = Tag::Link { link_type: LinkType::Autolink, dest_url, title: "".into(), id: "".into() };
    for event in [Event::Start(link), Event::Text(written.into()), Event::End(TagEnd::Link)] {
        out.push((event, range.clone()));
    }
}

#[cfg(test)]
mod tests;

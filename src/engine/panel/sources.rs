//! `/sources`: what a thread's model looked at or cited, each one openable.

use std::cmp::Reverse;

use super::context::Context;
use crate::base::failure::{Failure, Result};
use crate::command::action::Invocation;
use crate::context::Conversation;
use crate::lookup::project::{Project, read_text};
use crate::lookup::source::cited_in;
use crate::lookup::{Source, Words};
use crate::ui::pager::status::ago;
use crate::ui::pager::{Intent, Menu, Row, SourceView};

/// What the answers cite comes first, and the latest answer's before the others'.
pub fn list(cx: &mut Context, _: Invocation) -> Result<()> {
    // On another branch, an entry's number means another entry.
    let turns = || cx.threads().turns().iter().rev().filter(|turn| !turn.is_on_other_branch);
    let cited = turns().flat_map(|turn| cited_in(&turn.answer)).map(|source| (source, "cited"));
    let looked_at = turns().flat_map(|turn| &turn.lookups).flat_map(|lookup| lookup.sources.clone());
    let mut sources: Vec<(Source, &str)> = Vec::new();
    for (source, how) in cited.chain(looked_at.map(|source| (source, "looked at"))) {
        if sources.iter().all(|(listed, _)| *listed != source) {
            sources.push((source, how));
        }
    }
    let (cwd, conversation) = (cx.step.requests.cwd().to_owned(), cx.step.requests.conversation().clone());
    let make_rows = move || {
        let project = Project::at(&cwd).ok();
        let row = |(source, how): (Source, &str)| {
            let label = match &source {
                Source::Entry(number) => entry(&conversation, *number)?.0,
                Source::File { path, .. } => project.as_ref()?.check(path).ok().map(|_| source.to_string())?,
            };
            Some(Row::new(&label, how, Intent::OpenSource(source)))
        };
        Ok(sources.into_iter().filter_map(row).collect::<Vec<_>>())
    };
    cx.after(make_rows, |cx, rows| {
        if rows.is_empty() {
            return Err(Failure::invalid("Nothing was looked up or cited in this thread."));
        }
        cx.pager.show_layer(Menu::new("sources", rows));
        Ok(())
    });
    Ok(())
}

pub fn open(cx: &mut Context, source: Source) -> Result<()> {
    let (cwd, conversation) = (cx.step.requests.cwd().to_owned(), cx.step.requests.conversation().clone());
    let answer = cx.answer_in_view().map(|turn| turn.answer.clone()).unwrap_or_default();
    let read = move || {
        let unreadable = |refusal: String| Failure::invalid(format!("{source} {refusal}."));
        match &source {
            Source::Entry(number) => {
                let (title, text) = entry(&conversation, *number).ok_or_else(|| unreadable("is gone".into()))?;
                let marked = line_most_like(&answer, &text);
                Ok(SourceView::new(&title, text, marked))
            }
            Source::File { path, lines } => {
                let project = Project::at(&cwd).map_err(|error| unreadable(format!("could not be read ({error})")))?;
                let text =
                    project.check(path).and_then(|name| read_text(&project.path_of(&name))).map_err(unreadable)?;
                let numbered =
                    text.lines().zip(1..).map(|(line, number): (&str, usize)| format!("{number:>4}  {line}\n"));
                let marked = lines.map(|lines| lines.first - 1);
                Ok(SourceView::new(&format!("{source}, as it is now"), numbered.collect(), marked))
            }
        }
    };
    cx.after(read, |cx, view| {
        cx.pager.show_layer(view);
        Ok(())
    });
    Ok(())
}

/// An entry's title and text.
fn entry(conversation: &Conversation, number: usize) -> Option<(String, String)> {
    let entry = conversation.entry_text(number)?;
    let said = entry.timestamp.and_then(|time| humantime::parse_rfc3339(&time).ok());
    let when = said.map(|time| format!(", {}", ago(time))).unwrap_or_default();
    Some((format!("{}{when}", entry.heading.trim()), entry.text))
}

/// The line of a long entry that has most of an answer's words, which is likely the place that it means.
fn line_most_like(answer: &str, text: &str) -> Option<usize> {
    let words = Words::of(answer);
    let shared = text.lines().map(|line| words.among(line).count_ones()).enumerate();
    shared.filter(|&(_, count)| count > 0).min_by_key(|&(_, count)| Reverse(count)).map(|(number, _)| number)
}

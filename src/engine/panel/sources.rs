//! `/sources`: what a thread's model looked at or cited, each one openable.

use std::cmp::Reverse;
use std::path::PathBuf;

use super::context::Context;
use crate::base::failure::{Failure, Result};
use crate::command::action::Invocation;
use crate::context::{Conversation, FUNCTION_WORDS, Vocabulary};
use crate::engine::protocol::SessionFacts;
use crate::lookup::past::Past;
use crate::lookup::project::Project;
use crate::lookup::source::{Lines, cited_in};
use crate::lookup::{Refusal, Source, Verdict, text};
use crate::thread::{Turn, TurnId};
use crate::ui::pager::status::ago;
use crate::ui::pager::{Intent, Menu, Row, SourceView};

/// Of one answer. Each costs a look at the disk, which the next question may have to wait for.
const MAX_LINKS: usize = 20;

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
    let shelf = Shelf::of(cx);
    let make_rows = move || {
        let row =
            |(source, how): (Source, &str)| Some(Row::new(&shelf.label(&source)?, how, Intent::OpenSource(source)));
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
    let shelf = Shelf::of(cx);
    let answer = cx.answer_in_view().map(|turn| turn.answer.clone()).unwrap_or_default();
    let read = move || shelf.view(&source, &answer).map_err(|refusal| Failure::invalid(format!("{source} {refusal}.")));
    cx.after(read, |cx, view| {
        cx.pager.show_layer(view);
        Ok(())
    });
    Ok(())
}

/// Finds the files that the current thread's finished answers cite, so that they can be drawn as links.
pub fn find_cited_files(cx: &mut Context) {
    let is_new = |turn: &&Turn| turn.cited_files.is_none() && turn.has_text() && !turn.is_running();
    let answers: Vec<(TurnId, String)> =
        cx.threads().turns().iter().filter(is_new).map(|turn| (turn.id, turn.answer.clone())).collect();
    for (id, answer) in answers {
        let keep = move |cx: &mut Context, files| {
            if let Some(turn) = cx.threads_mut().turn_mut(id) {
                turn.cited_files = Some(files);
            }
            cx.pager.changed();
            Ok(())
        };
        _ = keep(cx, Vec::new());
        let shelf = Shelf::of(cx);
        cx.after(move || Ok(shelf.cited_files(&answer)), keep);
    }
}

/// Where sources are read from, off pi's thread.
struct Shelf {
    cwd: PathBuf,
    session: SessionFacts,
    conversation: Conversation,
}

impl Shelf {
    fn of(cx: &Context) -> Self {
        let requests = &cx.step.requests;
        Self {
            cwd: requests.cwd().into(),
            session: cx.turns.session.clone(),
            conversation: requests.conversation().clone(),
        }
    }

    fn cited_files(&self, answer: &str) -> Vec<(String, PathBuf)> {
        let Ok(project) = Project::at(&self.cwd, None) else { return Vec::new() };
        let top = project.path_of(".");
        // Nothing is read, so git need not be asked.
        let found = |source: Source| {
            let Source::File { path, .. } = &source else { return None };
            let path = project.path_of(path);
            (path.starts_with(&top) && path.is_file()).then(|| (source.to_string(), path))
        };
        cited_in(answer).into_iter().take(MAX_LINKS).filter_map(found).collect()
    }

    /// None for what cannot be opened.
    fn label(&self, source: &Source) -> Option<String> {
        match source {
            Source::File { path, .. } => self.file(path).ok().map(|_| source.to_string()),
            Source::Past { entry, .. } => entry.map(|_| source.to_string()),
            Source::Entry(_) => self.entry(source).map(|(title, _)| title),
        }
    }

    fn view(&self, source: &Source, answer: &str) -> Verdict<SourceView> {
        let Source::File { path, lines } = source else {
            let (title, text) = self.entry(source).ok_or(Refusal::Other("is gone".into()))?;
            let marked = line_most_like(answer, &text).map_or(0..0, |line| line..line + 1);
            return Ok(SourceView::new(&title, text, None, marked));
        };
        let file = self.file(path)?;
        let text = text::read(&file, text::MAX_NAMED_MIB)?;
        let marked = lines.map_or(0..0, |Lines { first, last, .. }| first - 1..last.unwrap_or(first).max(first));
        Ok(SourceView::new(&format!("{source}, as it is now"), text, Some(file), marked))
    }

    fn file(&self, name: &str) -> Verdict<PathBuf> {
        Ok(Project::at(&self.cwd, self.session.pi_folder.as_deref())?.find(name)?.path)
    }

    /// An entry's title and text.
    fn entry(&self, source: &Source) -> Option<(String, String)> {
        let (entry, place) = match source {
            Source::Entry(number) => (self.conversation.entry_text(*number)?, String::new()),
            Source::Past { session, entry } => {
                (Past::entry_text(self.session.file.as_ref()?, session, (*entry)?)?, format!(" in {session}"))
            }
            Source::File { .. } => return None,
        };
        let said = entry.timestamp.and_then(|time| humantime::parse_rfc3339(&time).ok());
        let when = said.map(|time| format!(", {}", ago(time))).unwrap_or_default();
        Some((format!("{}{place}{when}", entry.heading.trim()), entry.text))
    }
}

/// The line of a long entry that has most of an answer's terms, which is likely the place that it means.
fn line_most_like(answer: &str, text: &str) -> Option<usize> {
    let mut vocabulary = Vocabulary::default();
    let mut terms_of = |text: &str| {
        let mut terms = Vec::new();
        vocabulary.terms(text, &mut terms);
        terms
    };
    // Terms are numbered as they are met.
    let of_answer = terms_of(FUNCTION_WORDS).len()..terms_of(&format!("{FUNCTION_WORDS} {answer}")).len();
    let shared = text
        .lines()
        .map(|line| terms_of(line).iter().filter(|&&term| of_answer.contains(&(term as usize))).count())
        .enumerate();
    shared.filter(|&(_, count)| count > 0).min_by_key(|&(_, count)| Reverse(count)).map(|(number, _)| number)
}

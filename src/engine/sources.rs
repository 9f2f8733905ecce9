//! `/sources`: what a thread's model looked at or cited, each one openable.

use super::Engine;
use crate::failure::{Failure, Result};
use crate::lookup::project::{Project, read_text};
use crate::lookup::reference::{Reference, cited_in};
use crate::ui::pager::status::ago;
use crate::ui::pager::{Intent, Menu, Row};

impl Engine {
    /// What the answers cite comes first, and the latest answer's before the others'.
    pub(super) fn list_sources(&mut self) -> Result<()> {
        // On another branch, an entry's number means another entry.
        let turns = || self.threads.turns().iter().rev().filter(|turn| !turn.is_on_other_branch);
        let cited = turns().flat_map(|turn| cited_in(&turn.answer)).map(|source| (source, "cited"));
        let looked_at = turns().flat_map(|turn| &turn.lookups).flat_map(|lookup| lookup.sources.clone());
        let project = Project::at(&self.options.cwd).ok();
        let mut listed: Vec<String> = Vec::new();
        let mut rows = Vec::new();
        for (source, how) in cited.chain(looked_at.map(|source| (source, "looked at"))) {
            if listed.contains(&source) {
                continue;
            }
            let described = match Reference::parse(&source) {
                Reference::Entry(number) => self.entry_title(number),
                Reference::Path { path, .. } => {
                    project.as_ref().and_then(|project| project.check(&path).ok()).map(|_| source.clone())
                }
            };
            rows.extend(described.map(|label| Row::new(&label, how, Intent::OpenSource(source.clone()))));
            listed.push(source);
        }
        if rows.is_empty() {
            return Err(Failure::invalid("Nothing was looked up or cited in this thread."));
        }
        self.pager.show_menu(Menu::new("sources", rows));
        Ok(())
    }

    pub(super) fn open_source(&mut self, source: &str) -> Result<()> {
        let unreadable = |refusal: String| Failure::invalid(format!("{source} {refusal}."));
        match Reference::parse(source) {
            Reference::Entry(number) => {
                let (title, entry) = self
                    .entry_title(number)
                    .zip(self.conversation.source(number))
                    .ok_or_else(|| unreadable("is gone".into()))?;
                let marked = self.line_quoted_in_answers(&entry.text);
                self.pager.show_sheet(&title, entry.text, marked);
            }
            Reference::Path { path, lines } => {
                let project = Project::at(&self.options.cwd)
                    .map_err(|error| unreadable(format!("could not be read ({error})")))?;
                let text =
                    project.check(&path).and_then(|name| read_text(&project.path_of(&name))).map_err(unreadable)?;
                let numbered =
                    text.lines().zip(1..).map(|(line, number): (&str, usize)| format!("{number:>4}  {line}\n"));
                self.pager.show_sheet(
                    &format!("{source}, as it is now"),
                    numbered.collect(),
                    lines.map(|lines| lines.first - 1),
                );
            }
        }
        Ok(())
    }

    fn entry_title(&self, number: usize) -> Option<String> {
        let entry = self.conversation.source(number)?;
        let said = entry.timestamp.and_then(|time| humantime::parse_rfc3339(&time).ok());
        Some(format!("{}{}", entry.heading.trim(), said.map(|time| format!(", {}", ago(time))).unwrap_or_default()))
    }

    /// The line of a long entry that has most of the latest answer's words, which is likely the place that it means.
    fn line_quoted_in_answers(&self, text: &str) -> Option<usize> {
        let answer = &self.threads.turns().iter().rfind(|turn| turn.has_text())?.answer;
        let words = crate::lookup::Words::of(answer);
        let shared = text.lines().map(|line| words.among(line).count_ones()).enumerate();
        shared
            .filter(|&(_, count)| count > 0)
            .min_by_key(|&(_, count)| std::cmp::Reverse(count))
            .map(|(number, _)| number)
    }
}

//! Searches the project: a scope's files are scanned and ranked, and the best pass the guard and are cut to excerpts.

mod pattern;
mod scan;
mod scope;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use pattern::Pattern;
pub use pattern::Reading;
use scan::{Hit, Scanned, Scanner};
use scope::Glob;
pub use scope::Scope;

use super::excerpts::{self, Candidate, Excerpts, Reach, Spot, WIDENING};
use super::files::{Files, TIME_LIMIT, in_time};
use super::listing::some_of;
use super::project::Project;
use super::refusal::{LeftOut, Refusal, Verdict};
use super::secrets::masked;
use super::text::{self, MAX_NAMED_MIB, MAX_SEARCHED_MIB};
use super::{Findings, usefulness};
use crate::base::failure::Result;
use crate::base::runtime::blocking;
use crate::base::size::Size;

/// Room for a function and a dozen other matches. More seldom saves a round, and is read again in each.
const USUAL_CHARS: usize = 3600;
/// Of the room, this part is for the names of files, and the note at the end.
const PART_FOR_NAMES: f32 = 0.2;
/// So many of the best files are read again, to find their best lines.
const MAX_FILES: usize = 24;
const MAX_MATCHES: usize = 30;
/// Beside a good match, lines that score under this share of it only bury it. Words must mostly stand together.
const MIN_SHARE_OF_BEST: f32 = 0.15;
const MIN_SHARE_FOR_WORDS: f32 = 0.4;
/// A word counts for this much on a line when it stands within a few lines of it, or in the file's name.
const NEARBY: f32 = 0.5;
const NEARBY_LINES: usize = 3;
const IN_NAME: f32 = 0.4;

#[derive(Clone, Default)]
pub struct Search {
    pub query: String,
    pub scope: Scope,
    pub reading: Reading,
    /// pi's `find` is about names alone.
    pub only_names: bool,
    /// The lines around each match and the number of matches, where pi's tools are asked for them.
    pub context: Option<usize>,
    pub most: Option<usize>,
}

/// A file that may be shown.
struct Best {
    name: String,
    text: String,
    by_name: f32,
}

/// What a scan has found, before the guard has seen it.
struct Found {
    pattern: Pattern,
    /// The query's words stand together somewhere. What has only some of them is then not counted as a match.
    has_phrase: bool,
    weights: Vec<f32>,
    best: Vec<Best>,
    by_text: Vec<String>,
    by_name: Vec<String>,
    searched: usize,
    left_out: LeftOut,
    stopped_early: bool,
}

impl Search {
    pub async fn find(&self, files: &Files, limit: Size) -> Result<Findings> {
        let (search, project) = (Arc::new(self.clone()), files.project.clone());
        let found = in_time({
            let search = search.clone();
            move || search.scan(&project)
        })
        .await;
        let mut found = match found.flatten() {
            Ok(found) => found,
            Err(refusal) => return Ok(Findings::refused(self.scope.path.as_deref().unwrap_or("The project"), refusal)),
        };
        let is_sized = self.context.or(self.most).is_some();
        let room = if is_sized { limit } else { limit.at_most(USUAL_CHARS) };
        if files.is_guarded() {
            // Only the files that would be shown are offered to the guard, and it sees each of them whole.
            let shown = self.cut(&found, room).files;
            let wanted: Vec<Best> = std::mem::take(&mut found.best)
                .into_iter()
                .enumerate()
                .filter(|(index, _)| shown.contains(index))
                .map(|(_, best)| best)
                .collect();
            let texts =
                files.let_through(wanted.iter().map(|best| (best.name.clone(), best.text.clone())).collect()).await?;
            for (best, text) in wanted.into_iter().zip(texts) {
                found.by_text.retain(|name| *name != best.name);
                found.by_name.retain(|name| *name != best.name || text.is_ok());
                found.best.extend(found.left_out.keep(text).map(|text| Best { text, ..best }));
            }
        }
        let may_name_more = !files.is_guarded();
        Ok(blocking(move || search.write(&found, may_name_more, room)).await)
    }

    fn scan(&self, project: &Project) -> Verdict<Found> {
        let deadline = Instant::now() + TIME_LIMIT;
        let pattern = Pattern::of(&self.query, self.reading)
            .ok_or(Refusal::Other("was not searched, because the query is too complex".into()))?;
        let glob = Some(&self.query)
            .filter(|query| query.contains(['*', '{']) && !self.reading.is_literal)
            .and_then(|query| Glob::of(query));
        let mut walked = self.scope.files(project, deadline)?;
        let max_mib = if walked.files.len() <= MAX_FILES { MAX_NAMED_MIB } else { MAX_SEARCHED_MIB };
        let scanner = Scanner {
            project,
            pattern: &pattern,
            glob: glob.as_ref(),
            max_mib: (!self.only_names).then_some(max_mib),
            deadline,
        };
        let scanned = scanner.scan(&walked.files);
        let by_name = scanned.matching_by_name(&pattern);
        // A glob that has found files was not meant as words.
        let is_glob =
            by_name.first().is_some_and(|hit| hit.is_globbed) && pattern.has_words || self.only_names && glob.is_some();
        let by_text = if is_glob { Vec::new() } else { scanned.matching_by_text() };
        let by_name: Vec<&Hit> = by_name
            .into_iter()
            .filter(|hit| (hit.is_globbed || !is_glob) && (!self.only_names || hit.path.symlink_metadata().is_ok()))
            .collect();
        // The start of the one file that a name leads to is what the model would open next.
        let only_named = by_name
            .iter()
            .filter(|hit| by_name.len() == 1 && !self.only_names && by_text.iter().all(|other| other.path != hit.path));
        let best = by_text
            .iter()
            .take(MAX_FILES)
            .chain(only_named)
            .filter_map(|hit| read_again(hit, &scanned, max_mib))
            .collect();
        walked.left_out.extend(scanned.left_out.clone());
        let named =
            |hit: &&Hit| hit.unread.as_ref().map_or(hit.name.clone(), |refusal| format!("{} ({refusal})", hit.name));
        let has_phrase = pattern.has_words && by_text.iter().any(|hit| hit.has_first_term());
        Ok(Found {
            best,
            has_phrase,
            by_text: by_text
                .iter()
                .filter(|hit| !has_phrase || hit.has_first_term())
                .map(|hit| hit.name.clone())
                .collect(),
            by_name: by_name.iter().map(named).collect(),
            searched: walked.files.len(),
            left_out: walked.left_out,
            stopped_early: walked.stopped_early || scanned.stopped_early,
            weights: scanned.weights.clone(),
            pattern,
        })
    }

    fn cut(&self, found: &Found, room: Size) -> Excerpts {
        let candidates: Vec<Candidate> = found.best.iter().map(|best| found.candidate(best)).collect();
        let least = if found.pattern.has_words { MIN_SHARE_FOR_WORDS } else { MIN_SHARE_OF_BEST };
        let asked =
            self.context.map(|lines| [Reach { matches: usize::MAX, before: lines, after: lines, in_block: None }]);
        let widening = asked.as_ref().map_or(&WIDENING[..], |asked| asked);
        excerpts::cut(&candidates, self.most.unwrap_or(MAX_MATCHES), least, widening, room.share(1. - PART_FOR_NAMES))
    }

    fn write(&self, found: &Found, may_name_more: bool, room: Size) -> Findings {
        let Excerpts { mut text, sources, files } = self.cut(found, room);
        let is_shown = |name: &&String| files.iter().any(|&file| found.best[file].name == **name);
        let more: Vec<String> = found.by_text.iter().filter(|name| !is_shown(name)).cloned().collect();
        let by_name: Vec<String> = found.by_name.iter().filter(|name| !is_shown(name)).cloned().collect();
        let has_lines = found.best.iter().any(|best| !found.pattern.matches(&best.text).is_empty());
        if text.is_empty() && has_lines {
            text += "There is no room to show the matching lines.\n";
        }
        if !by_name.is_empty() {
            let by_name = &by_name[..by_name.len().min(self.most.unwrap_or(usize::MAX))];
            let part = if text.is_empty() { 1. - PART_FOR_NAMES } else { PART_FOR_NAMES / 2. };
            text += &format!("Files by name: {}\n", some_of(by_name, room.share(part)));
        }
        if !more.is_empty() {
            let how = if found.pattern.has_words && !found.has_phrase { "have some of the words" } else { "match" };
            let names = if may_name_more {
                format!(": {}", some_of(&more, room.share(PART_FOR_NAMES / 2.)))
            } else {
                ".".into()
            };
            text += &format!("{} more files {how}{names}\n", more.len());
        }
        if found.stopped_early {
            text += &format!(
                "The search stopped after {} s, before it had read every file. A path narrows it.\n",
                TIME_LIMIT.as_secs()
            );
        } else if text.is_empty() {
            text += &format!(
                "No match. Files searched: {}. Ignored files were not; installed packages and logs are only when path points to them.\n",
                found.searched
            );
        }
        // What was left out matters most where little was found, but what a guard holds back always does.
        if files.is_empty() || !may_name_more {
            text += &found.left_out.to_string();
        }
        Findings { text, sources, refusal: None }
    }
}

fn read_again(hit: &Hit, scanned: &Scanned, max_mib: u64) -> Option<Best> {
    let text = masked(&hit.name, text::read(&hit.path, max_mib).ok()?);
    Some(Best { name: hit.name.clone(), text, by_name: scanned.by_name(hit) })
}

impl Found {
    fn candidate<'a>(&self, best: &'a Best) -> Candidate<'a> {
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', best.text.as_bytes()).collect();
        // For each matching line, where its first match starts, and each term's worth there.
        let mut lines: BTreeMap<usize, (usize, Vec<f32>)> = BTreeMap::new();
        for found in self.pattern.matches(&best.text) {
            let line = line_ends.partition_point(|&end| end < found.at);
            let at = found.at - line.checked_sub(1).map_or(0, |before| line_ends[before] + 1);
            let worth = &mut lines.entry(line).or_insert_with(|| (at, vec![0.; self.weights.len()])).1[found.term];
            *worth = worth.max(found.worth);
        }
        let usefulness = usefulness::of(&best.name);
        let spot = |(&line, (at, worths)): (&usize, &(usize, Vec<f32>))| {
            let near = lines.range(line.saturating_sub(NEARBY_LINES)..=line + NEARBY_LINES);
            let worth = |term: usize| {
                near.clone().map(|(_, (_, other))| NEARBY * other[term].min(1.)).fold(worths[term], f32::max)
            };
            let by_text: f32 = self.weights.iter().enumerate().map(|(term, weight)| weight * worth(term)).sum();
            Spot { line, at: *at, score: (by_text + IN_NAME * best.by_name) * usefulness }
        };
        let mut spots: Vec<Spot> = lines.iter().map(spot).collect();
        let counts = |(_, (_, worths)): &(&usize, &(usize, Vec<f32>))| !self.has_phrase || worths[0] > 0.;
        let matching = lines.iter().filter(counts).map(|(&line, _)| line).collect();
        if spots.is_empty() && best.by_name > 0. {
            spots.push(Spot { line: 0, at: 0, score: best.by_name });
        }
        Candidate { name: &best.name, text: &best.text, spots, matching }
    }
}

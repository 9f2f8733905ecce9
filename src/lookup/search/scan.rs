//! Reads every file of a scope, on all cores, and ranks those that match by name or by text.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use unicode_normalization::UnicodeNormalization;

use super::pattern::{MAX_TERMS, Pattern};
use super::scope::Glob;
use crate::lookup::project::Project;
use crate::lookup::refusal::{LeftOut, Refusal, Verdict};
use crate::lookup::{text, usefulness};

/// More threads only wait for the disk.
const MAX_THREADS: usize = 8;
/// Starting a thread takes as long as reading this many files.
const FILES_A_THREAD: usize = 50;
/// A word in a file's own name says about as much as one in its text, and one in a folder's name less.
const FOLDER_WEIGHT: f32 = 0.3;
/// A phrase counts as this part of its words, on top of them.
const PHRASE_WEIGHT: f32 = 0.6;
/// A name matches if it has this part of the words' weight, in a match worth more than one inside a word.
const MOST_WORDS: f32 = 0.6;
const CLEAR_MATCH: f32 = 0.4;

/// For each term, the worth of its best match.
type Worths = [f32; MAX_TERMS];

pub struct Hit {
    pub path: PathBuf,
    pub name: String,
    in_text: Worths,
    in_name: Worths,
    in_path: Worths,
    pub is_globbed: bool,
    /// Why its text was not searched.
    pub unread: Option<Refusal>,
}

impl Hit {
    pub fn has_first_term(&self) -> bool {
        self.in_text[0] > 0.
    }
}

pub struct Scanner<'a> {
    pub project: &'a Project,
    pub pattern: &'a Pattern,
    /// The query, where it can be read as a glob.
    pub glob: Option<&'a Glob>,
    /// None where only names are searched.
    pub max_mib: Option<u64>,
    pub deadline: Instant,
}

#[derive(Default)]
pub struct Scanned {
    hits: Vec<Hit>,
    /// For each term, how much it counts: the rarer among the files, the more.
    pub weights: Vec<f32>,
    pub left_out: LeftOut,
    pub stopped_early: bool,
}

impl Scanner<'_> {
    pub fn scan(&self, files: &[PathBuf]) -> Scanned {
        let next = AtomicUsize::new(0);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = cores.min(MAX_THREADS).min(files.len() / FILES_A_THREAD + 1);
        let mut all = std::thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(|| self.work(files, &next))).collect();
            let mut all = self.work(files, &next);
            for other in others {
                let part = other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                all.hits.extend(part.hits);
                all.left_out.extend(part.left_out);
            }
            all
        });
        all.stopped_early = next.into_inner() < files.len();
        all.weigh_terms(self.pattern, files.len());
        all
    }

    fn work(&self, files: &[PathBuf], next: &AtomicUsize) -> Scanned {
        let pattern = self.pattern.clone();
        let mut part = Scanned::default();
        while Instant::now() < self.deadline
            && let Some(path) = files.get(next.fetch_add(1, Ordering::Relaxed))
        {
            let in_text =
                self.max_mib.map_or(Ok(Worths::default()), |most| Ok(worths(&pattern, &text::read(path, most)?)));
            if in_text != Err(Refusal::Missing) {
                part.hits.extend(self.hit(&pattern, path, &in_text));
            }
            // A link's text is searched under its own name.
            if !matches!(in_text, Err(Refusal::NotRegular)) {
                part.left_out.keep(in_text);
            }
        }
        part
    }

    fn hit(&self, pattern: &Pattern, path: &Path, in_text: &Verdict<Worths>) -> Option<Hit> {
        let name = self.project.name_of(path);
        let composed = if name.is_ascii() { None } else { Some(name.nfc().collect::<String>()) };
        let spelled = composed.as_deref().unwrap_or(&name);
        let in_path = worths(pattern, spelled);
        let is_globbed = self.glob.is_some_and(|glob| glob.matches(path));
        let (unread, in_text) = (in_text.clone().err(), in_text.clone().unwrap_or_default());
        if !is_globbed && in_path == Worths::default() && in_text == Worths::default() {
            return None;
        }
        let in_name = worths(pattern, spelled.rsplit('/').next().unwrap_or_default());
        Some(Hit { path: path.into(), name, in_text, in_name, in_path, is_globbed, unread })
    }
}

fn worths(pattern: &Pattern, text: &str) -> Worths {
    let mut best = Worths::default();
    for found in pattern.matches(text) {
        best[found.term] = best[found.term].max(found.worth);
    }
    best
}

impl Scanned {
    fn weigh_terms(&mut self, pattern: &Pattern, files: usize) {
        let rarity = |term: usize| {
            let having = self.hits.iter().filter(|hit| hit.in_text[term] + hit.in_path[term] > 0.).count();
            (1.5 + files as f32 / having.max(1) as f32).ln()
        };
        self.weights = (0..pattern.term_count()).map(rarity).collect();
        if pattern.has_words {
            self.weights[0] = PHRASE_WEIGHT * self.weights[1..].iter().sum::<f32>();
        }
    }

    fn weigh(&self, worths: &Worths) -> f32 {
        self.weights.iter().zip(worths).map(|(weight, worth)| weight * worth).sum()
    }

    /// How much a file's name and folders speak for its lines.
    pub fn by_name(&self, hit: &Hit) -> f32 {
        self.weigh(&hit.in_name) + FOLDER_WEIGHT * self.weigh(&hit.in_path)
    }

    pub fn matching_by_text(&self) -> Vec<&Hit> {
        self.best_first(
            |hit| if self.weigh(&hit.in_text) > 0. { self.weigh(&hit.in_text) + self.by_name(hit) } else { 0. },
        )
    }

    /// A name must have most of a query's words, or one of its alternatives, and not inside another word.
    pub fn matching_by_name(&self, pattern: &Pattern) -> Vec<&Hit> {
        let needed = if pattern.has_words { self.weights[1..].iter().sum::<f32>() * MOST_WORDS } else { 0. };
        let is_named =
            |hit: &Hit| hit.in_path.iter().any(|&worth| worth > CLEAR_MATCH) && self.weigh(&hit.in_path) > needed;
        let mut named = self.best_first(|hit| if hit.is_globbed { 1. } else { 0. });
        if named.is_empty() {
            named = self.best_first(|hit| if is_named(hit) { self.by_name(hit) } else { 0. });
        }
        named
    }

    fn best_first(&self, score: impl Fn(&Hit) -> f32) -> Vec<&Hit> {
        let scored = self.hits.iter().map(|hit| (score(hit), hit)).filter(|(score, _)| *score > 0.);
        let mut scored: Vec<(f32, &Hit)> =
            scored.map(|(score, hit)| (score * usefulness::of(&hit.name), hit)).collect();
        // Of equals, the shorter path is likelier to be the project's own file than a copy in a test.
        scored.sort_unstable_by(|(a_score, a), (b_score, b)| {
            b_score.total_cmp(a_score).then(a.name.len().cmp(&b.name.len())).then_with(|| a.name.cmp(&b.name))
        });
        scored.into_iter().map(|(_, hit)| hit).collect()
    }
}

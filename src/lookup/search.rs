//! Finds the files that best match a few words, by name and by content.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, sinks};
use ignore::{DirEntry, WalkState};

use super::project::{MAX_FILE_BYTES, Project};
use crate::base::runtime::blocking;

/// Enough for a million files that the system has cached, and as long as a waiting user will bear.
pub const TIME_LIMIT: Duration = Duration::from_secs(3);
/// A query's words are bits of a `u16`.
const MAX_WORDS: usize = 16;
/// By then a file has shown what it has, and a common word costs little time.
const MAX_LINES_READ: usize = 50;
/// A word in a file's own name says more than one in its text.
const NAME_WEIGHT: f32 = 2.;
const FOLDER_WEIGHT: f32 = 0.5;
/// Words that stand anywhere in a file say less than words on one line.
const SCATTERED_WEIGHT: f32 = 0.5;
/// A lock file names everything, and explains nothing.
const LOCK_FILE_WEIGHT: f32 = 0.5;
/// Beside a good match, files that score under this share of it only bury it.
const MIN_SHARE_OF_BEST: f32 = 0.25;

/// A query's words, in lower case. Models write patterns whatever they are told, so a pattern's signs part words.
#[derive(Clone)]
pub struct Words(Vec<String>);

impl Words {
    pub fn of(query: &str) -> Self {
        let plain = query.to_lowercase().replace(".*", " ").replace("\\.", ".").replace("\\b", " ");
        let mut words: Vec<String> = Vec::new();
        for word in plain.split(|c: char| c.is_whitespace() || "|*^\"`()，、".contains(c)) {
            let word = word.trim_start_matches('/').trim_end_matches(['$', '?', ',', '\\']);
            if word.contains(char::is_alphanumeric) && !words.iter().any(|known| known == word) {
                words.push(word.into());
            }
        }
        words.truncate(MAX_WORDS);
        Self(words)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Which of the words a text has, as bits.
    pub fn among(&self, text: &str) -> u16 {
        let text = text.to_lowercase();
        let present = self.0.iter().enumerate().filter(|(_, word)| text.contains(word.as_str()));
        present.fold(0, |bits, (index, _)| bits | 1 << index)
    }

    /// Where in a text the first of them stands, near enough.
    pub fn first_in(&self, text: &str) -> usize {
        let lower = text.to_lowercase();
        text.floor_char_boundary(self.0.iter().filter_map(|word| lower.find(word)).min().unwrap_or(0))
    }

    fn for_paths(&self) -> Self {
        Self(self.0.iter().map(|word| word.replace('\\', "/")).collect())
    }
}

pub struct Hit {
    pub name: String,
    /// Bits of the words in the file's own name, in its whole path, in its text, and on its best line.
    pub in_name: u16,
    pub in_path: u16,
    pub in_text: u16,
    on_one_line: u16,
}

pub struct Found {
    /// Best first.
    pub hits: Vec<Hit>,
    /// For each word, how rare it is among the files.
    weights: Vec<f32>,
    pub stopped_early: bool,
}

impl Found {
    pub fn weigh(&self, bits: u16) -> f32 {
        self.weights.iter().enumerate().filter(|(index, _)| bits >> index & 1 == 1).map(|(_, weight)| weight).sum()
    }
}

/// Tells the walk to end when the search is over, however that came about.
struct Stopper(Arc<AtomicBool>);

impl Drop for Stopper {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// After `time_limit` it gives what it has found so far, even if a read is stuck.
pub async fn search(project: &Project, words: &Words, time_limit: Duration) -> Found {
    let hits = Arc::new(Mutex::new(Vec::new()));
    let stopper = Stopper(Arc::default());
    let walk = {
        let (project, words, hits, stop) = (project.clone(), words.clone(), hits.clone(), stopper.0.clone());
        blocking(move || walk(&project, &words, &hits, &stop))
    };
    let stopped_early = tokio::time::timeout(time_limit, walk).await.is_err();
    drop(stopper);
    let hits = std::mem::take(&mut *hits.lock().expect("no search panics with the lock held"));
    let count = words.0.len();
    blocking(move || ranked(hits, count, stopped_early)).await
}

fn walk(project: &Project, words: &Words, hits: &Mutex<Vec<Hit>>, stop: &AtomicBool) {
    let Ok(matcher) = RegexMatcherBuilder::new()
        .case_insensitive(true)
        .fixed_strings(true)
        .line_terminator(Some(b'\n'))
        .build_many(&words.0)
    else {
        return;
    };
    let path_words = &words.for_paths();
    project.walk(|_| true).build_parallel().run(|| {
        let matcher = matcher.clone();
        let mut searcher = SearcherBuilder::new();
        searcher.binary_detection(BinaryDetection::quit(0)).heap_limit(Some(MAX_FILE_BYTES as usize));
        let mut searcher = searcher.build();
        Box::new(move |entry| {
            if let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())) {
                let name = project.name_of(entry.path());
                let in_name = path_words.among(&entry.file_name().to_string_lossy());
                let mut hit = Hit { in_name, in_path: path_words.among(&name), in_text: 0, on_one_line: 0, name };
                match_text(&mut searcher, &matcher, &entry, words, &mut hit);
                if hit.in_path | hit.in_text != 0 {
                    hits.lock().expect("no search panics with the lock held").push(hit);
                }
            }
            if stop.load(Ordering::Relaxed) { WalkState::Quit } else { WalkState::Continue }
        })
    });
}

fn match_text(searcher: &mut Searcher, matcher: &RegexMatcher, file: &DirEntry, words: &Words, hit: &mut Hit) {
    let mut lines_read = 0;
    let sink = sinks::Lossy(|_, line| {
        let found = words.among(line);
        hit.in_text |= found;
        if found.count_ones() > hit.on_one_line.count_ones() {
            hit.on_one_line = found;
        }
        lines_read += 1;
        Ok(lines_read < MAX_LINES_READ && (found.count_ones() as usize) < words.0.len())
    });
    // A file that cannot be read has no matching lines.
    let _ = searcher.search_path(matcher, file.path(), sink);
}

fn ranked(hits: Vec<Hit>, word_count: usize, stopped_early: bool) -> Found {
    let weight = |index| {
        let files = hits.iter().filter(|hit| (hit.in_path | hit.in_text) >> index & 1 == 1).count();
        (1. + hits.len() as f32 / (files as f32 + 1.)).ln()
    };
    let mut found = Found { weights: (0..word_count).map(weight).collect(), hits: Vec::new(), stopped_early };
    let score = |hit: &Hit| {
        let by_path = NAME_WEIGHT * found.weigh(hit.in_name) + FOLDER_WEIGHT * found.weigh(hit.in_path);
        let by_text = found.weigh(hit.on_one_line) + SCATTERED_WEIGHT * found.weigh(hit.in_text);
        let is_lock_file = hit.name.ends_with(".lock") || hit.name.contains("-lock.");
        by_path + by_text * if is_lock_file { LOCK_FILE_WEIGHT } else { 1. }
    };
    let mut scored: Vec<(f32, Hit)> = hits.into_iter().map(|hit| (score(&hit), hit)).collect();
    // Of equals, the shorter path is likelier to be the project's own file than a copy in a test.
    scored.sort_unstable_by(|(a_score, a), (b_score, b)| {
        b_score.total_cmp(a_score).then(a.name.len().cmp(&b.name.len())).then_with(|| a.name.cmp(&b.name))
    });
    let least = scored.first().map_or(0., |(best, _)| best * MIN_SHARE_OF_BEST);
    found.hits = scored.into_iter().take_while(|(score, _)| *score >= least).map(|(_, hit)| hit).collect();
    found
}

//! Gathers in the background what a briefing is made of, and keeps it for a session's later questions.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::index::Index;
use super::state::State;
use crate::base::runtime::{self, Haste};
use crate::lookup::access::Standing;
use crate::lookup::files::TIME_LIMIT;
use crate::lookup::project::Project;
use crate::lookup::usefulness;
use crate::lookup::walk::Walked;

/// The agent may be editing, so a state that is older than this is not sent.
const STATE_LASTS: Duration = Duration::from_secs(6);
/// So is an index, since what may be read can change too. Bringing it up to date reads only what has changed.
const INDEX_LASTS: Duration = Duration::from_secs(12);
/// In a larger project the index covers the likeliest files, which bounds its memory and time.
const MAX_FILES: usize = 10_000;
const MAX_BYTES: u64 = 24 << 20;
/// pi gives these to the agent, through hooks that see no file.
const INSTRUCTION_FILES: [&str; 3] = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md"];

/// Work that is under way, or when it last began.
#[derive(Clone, Copy, Default)]
struct Pass {
    is_running: bool,
    began: Option<Instant>,
}

impl Pass {
    fn begins(&mut self, lasts: Duration) -> bool {
        let is_due = !self.is_running && self.began.is_none_or(|began| began.elapsed() >= lasts);
        if is_due {
            *self = Self { is_running: true, began: Some(Instant::now()) };
        }
        is_due
    }
}

#[derive(Default)]
struct Progress {
    of_state: Pass,
    of_index: Pass,
    /// The latest state, and when its gathering began.
    state: Option<(State, Instant)>,
    /// When git last said which files the index may hold.
    listed_at: Option<Instant>,
    /// When a question was last being typed.
    typed_at: Option<Instant>,
}

impl Progress {
    fn is_listing_fresh(&self) -> bool {
        self.listed_at.is_some_and(|at| at.elapsed() < INDEX_LASTS)
    }

    fn fresh_state(&self) -> Option<&State> {
        self.state.as_ref().filter(|(_, began)| began.elapsed() < STATE_LASTS).map(|(state, _)| state)
    }
}

#[derive(Default)]
struct Gathered {
    progress: watch::Sender<Progress>,
    index: Mutex<Index>,
    /// Held by a question, and between two files by the indexer, which would otherwise keep a question waiting.
    turnstile: Mutex<()>,
}

/// A clone shares it. The work stops when the last is dropped.
#[derive(Clone, Default)]
pub struct Survey(Arc<Gathered>);

impl Survey {
    /// A question is being typed.
    pub fn prepare(&self, project: &Project) {
        if project.git.is_none() {
            return;
        }
        self.0.progress.send_modify(|progress| progress.typed_at = Some(Instant::now()));
        self.refresh(project, STATE_LASTS / 3, Haste::Spare);
    }

    /// The state, if it is there in time. For a question that was typed, the work has had its time.
    pub(super) async fn state(&self, project: &Project, patience: Duration) -> Option<State> {
        if !self.was_typed() {
            self.refresh(project, Duration::ZERO, Haste::Awaited);
            let is_done = |progress: &Progress| !progress.of_state.is_running && !progress.of_index.is_running;
            let _done_or_late =
                tokio::time::timeout(patience, self.0.progress.subscribe().wait_for(is_done)).await.is_ok();
        }
        self.0.progress.borrow().fresh_state().cloned()
    }

    pub(super) fn was_typed(&self) -> bool {
        self.0.progress.borrow().typed_at.is_some_and(|at| at.elapsed() < STATE_LASTS)
    }

    /// Starts what is due, where a state of this age is.
    fn refresh(&self, project: &Project, state_lasts: Duration, haste: Haste) {
        let (mut is_state_due, mut is_index_due) = (false, false);
        self.0.progress.send_modify(|progress| {
            is_state_due = progress.of_state.begins(state_lasts);
            is_index_due = progress.of_index.begins(state_lasts * 3);
        });
        if is_state_due {
            let (survey, project, began) = (self.clone(), project.clone(), Instant::now());
            runtime::on_own_thread(haste, move || {
                let state = State::of(&project);
                survey.0.progress.send_modify(|progress| {
                    progress.state = Some((state, began));
                    progress.of_state.is_running = false;
                });
            });
        }
        if is_index_due {
            let (gathered, project) = (Arc::downgrade(&self.0), project.clone());
            runtime::on_own_thread(haste, move || index(&gathered, &project));
        }
    }

    pub(super) fn may_use_index(&self) -> bool {
        self.0.progress.borrow().is_listing_fresh()
    }

    /// The index as far as it has got.
    pub(super) fn index(&self) -> MutexGuard<'_, Index> {
        let _turn = self.0.turnstile.lock().unwrap_or_else(PoisonError::into_inner);
        self.0.index.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn index(gathered: &Weak<Gathered>, project: &Project) {
    let mut walked = Walked::default();
    walked.add(project, &project.root, Standing::Own, Instant::now() + TIME_LIMIT);
    let is_wanted = |path: &Path| {
        path.file_name().is_some_and(|name| !INSTRUCTION_FILES.iter().any(|known| name.eq_ignore_ascii_case(known)))
    };
    let mut files: Vec<(String, &Path)> = walked
        .files
        .iter()
        .filter(|path| is_wanted(path))
        .map(|path| (project.name_of(path), path.as_path()))
        .collect();
    files.sort_by_cached_key(|(name, _)| (usefulness::of(name) < 1., name.matches('/').count()));
    files.truncate(MAX_FILES);
    let listed: HashSet<&Path> = files.iter().map(|(_, path)| *path).collect();
    if let Some(survey) = gathered.upgrade().map(Survey) {
        survey.index().forget_all_but(|path| listed.contains(path));
        survey.0.progress.send_modify(|progress| progress.listed_at = progress.of_index.began);
    }
    let mut bytes = 0;
    for (name, path) in &files {
        let Some(survey) = gathered.upgrade().map(Survey).filter(|_| bytes < MAX_BYTES) else { break };
        bytes += survey.index().update(path, name);
    }
    if let Some(survey) = gathered.upgrade().map(Survey) {
        survey.0.progress.send_modify(|progress| progress.of_index.is_running = false);
    }
}

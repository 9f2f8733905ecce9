//! `--past`: this session's other branches, and the directory's earlier sessions. Nothing of them is kept in memory
//! between look-ups.

mod sessions;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::bytes::RegexSetBuilder;
use sessions::SavedSession;

use super::Findings;
use super::guard::{AgentCall, Guard};
use super::source::OTHER_BRANCHES;
use crate::base::failure::Result;
use crate::base::runtime::{blocking, give_memory_back};
use crate::base::size::Size;
use crate::context::{Conversation, Entry, EntryText, Query, Shown, stem_of};

/// So many sessions are read whole for one search.
const MAX_SEARCHED: usize = 4;
/// A session that matches less than this part of the best one is left out.
const MIN_SHARE_OF_BEST: f32 = 0.6;
const MAX_WORDS: usize = 32;
/// A first request has a glimpse of so many, and names some more.
const MAX_GLIMPSED: usize = 4;
const MAX_NAMED: usize = 20;
const OPENED_CHARS: usize = 10_000;

#[derive(Clone)]
pub struct Past {
    pub folder: PathBuf,
    /// Only this directory's sessions count. Without it, all in the folder do.
    pub cwd: Option<PathBuf>,
    /// This session's file, and its current branch, whose entries are not the past.
    pub file: Option<PathBuf>,
    pub branch: Conversation,
    pub guard: Arc<dyn Guard>,
}

/// Takes excerpts from a session, and notes which entries they are from.
type Take = Arc<dyn Fn(&Conversation, &mut Shown) -> String + Send + Sync>;

impl Past {
    /// For a first request: which sessions there are, and a little of the latest.
    pub async fn overview(&self, question: &str, room: Size) -> Result<String> {
        let sessions = self.sessions().await;
        let (glimpsed, others) = sessions.split_at(sessions.len().min(MAX_GLIMPSED));
        let named: Vec<String> = others.iter().take(MAX_NAMED).map(|session| format!("§{}", session.label)).collect();
        let mut text =
            "Other branches and earlier sessions can be searched, and opened whole or by entry.\n".to_owned();
        let ending = if others.is_empty() {
            String::new()
        } else {
            format!("{} older sessions, the latest first: {}\n", others.len(), named.join(" "))
        };
        for (index, session) in glimpsed.iter().enumerate() {
            let share =
                (room.share(0.9) - Size::of(&text) - Size::of(&ending)).share(1. / (glimpsed.len() - index) as f32);
            text += &self.excerpts(session, snapshot(question, share)).await?;
        }
        give_memory_back();
        Ok(text + &ending)
    }

    pub async fn search(&self, words: &str, limit: Size) -> Result<String> {
        let (sessions, wanted) = (self.sessions().await, words.to_owned());
        let searched = sessions.len();
        let best = blocking(move || best_first(sessions, &wanted)).await;
        let (mut text, mut read) = (String::new(), 0);
        for (index, session) in best.iter().enumerate().take(MAX_SEARCHED) {
            let (words, share) =
                (words.to_owned(), (limit.share(0.9) - Size::of(&text)).share(1. / (best.len() - index).min(2) as f32));
            text += &self
                .excerpts(
                    session,
                    Arc::new(move |conversation, shown| conversation.search(&words, &Query::default(), share, shown)),
                )
                .await?;
            read += 1;
        }
        give_memory_back();
        let more: Vec<String> =
            best[read..].iter().take(MAX_NAMED).map(|session| format!("§{}", session.label)).collect();
        Ok(match (text.is_empty(), more.is_empty()) {
            (true, true) => format!(
                "Nothing matches in the other branches or the earlier sessions; {searched} files were searched."
            ),
            (_, true) => text,
            (_, false) => format!(
                "{text}There is no room for {} more sessions with these words: {}",
                best.len() - read,
                more.join(" ")
            ),
        })
    }

    /// One entry, or the whole session in short. None if there is no such thing.
    pub async fn open(
        &self,
        label: &str,
        entry: Option<usize>,
        query: &Query,
        limit: Size,
    ) -> Result<Option<Findings>> {
        let Some(session) = self.sessions().await.into_iter().find(|session| session.label == label) else {
            return Ok(None);
        };
        let (question, limit) = (query.question.clone(), limit.at_most(OPENED_CHARS).share(0.9));
        let take: Take = match entry {
            None => snapshot(&question, limit),
            Some(number) => Arc::new(move |conversation, shown| {
                conversation
                    .open(number, &Query { question: question.clone(), ..Query::default() }, limit, shown)
                    .unwrap_or_default()
            }),
        };
        let text = self.excerpts(&session, take).await?;
        give_memory_back();
        Ok((!text.is_empty()).then(|| Findings::of_entries(text)))
    }

    /// An entry as the user is shown it. It reads the disk.
    pub fn entry_text(this_session: &Path, label: &str, number: usize) -> Option<EntryText> {
        let session = sessions::in_folder(this_session.parent()?, None, Some(this_session))
            .into_iter()
            .find(|session| session.label == label)?;
        session.read(|_| false).0.entry_text(number)
    }

    async fn sessions(&self) -> Vec<SavedSession> {
        let past = self.clone();
        blocking(move || sessions::in_folder(&past.folder, past.cwd.as_deref(), past.file.as_deref())).await
    }

    /// What `take` gives of a session, under a heading. The entries that it uses pass the guard whole.
    async fn excerpts(&self, session: &SavedSession, take: Take) -> Result<String> {
        let (saved, branch, first_take) = (session.clone(), self.branch.clone(), take.clone());
        let (conversation, name, mut text, shown) = blocking(move || {
            let known: HashSet<&str> = branch.entries().iter().map(|entry| entry.id.as_str()).collect();
            // Ids are short and only unique in one file, so they are compared only there.
            let (conversation, name) = saved.read(|id| saved.label == OTHER_BRANCHES && known.contains(id));
            let mut shown = Shown::default();
            let text = first_take(&conversation, &mut shown);
            (conversation, name, text, shown)
        })
        .await;
        let mut name = name.map(|name| format!(", named {name:?}")).unwrap_or_default();
        if self.guard.is_active() && !text.is_empty() {
            let is_used = |(entry, number): &(&Arc<Entry>, usize)| shown.has_entry(*number) || entry.is_edit();
            let entries = || conversation.entries().iter().zip(1..);
            let used = entries().filter(is_used).map(|(entry, _)| Entry::clone(entry)).collect();
            let mut filtered = self.guard.screen_entries(used).await?.into_iter();
            let kept: Vec<Arc<Entry>> = entries()
                .map(|one| if is_used(&one) { filtered.next().unwrap_or_default() } else { Entry::default() }.into())
                .collect();
            text = blocking(move || take(&conversation.with_entries(&kept), &mut Shown::default())).await;
            name = self.guard.screen_one(AgentCall::read(&session.label), name).await?.unwrap_or_default();
        }
        if !text.contains('§') {
            return Ok(String::new());
        }
        let label = &session.label;
        let hours = session.last_active.elapsed().unwrap_or_default().as_secs() / 3600;
        let heading = match label.as_str() {
            OTHER_BRANCHES => "the branches of this session that were left".into(),
            _ => format!("an earlier session{name}, last active {hours} hours ago"),
        };
        let renumbered = |line: &str| match line.strip_prefix('§') {
            Some(rest) if rest.starts_with(|c: char| c.is_ascii_digit()) => format!("§{label}/{rest}"),
            _ => line.into(),
        };
        Ok(format!("§{label} is {heading}.\n{}\n", text.split_inclusive('\n').map(renumbered).collect::<String>()))
    }
}

fn snapshot(question: &str, limit: Size) -> Take {
    let query = Query { question: question.into(), ..Query::default() };
    Arc::new(move |conversation, shown| conversation.snapshot(&query, limit, shown))
}

/// The sessions that have most of the words in one entry, the rarer the better. Their JSON is not parsed for this.
fn best_first(sessions: Vec<SavedSession>, words: &str) -> Vec<SavedSession> {
    let words = starts_of_words(words);
    let Ok(patterns) =
        RegexSetBuilder::new(words.iter().map(|word| regex::escape(word))).case_insensitive(true).build()
    else {
        return Vec::new();
    };
    let in_line = |line: Vec<u8>| patterns.matches(&line).iter().fold(0u32, |bits, word| bits | 1 << word);
    let found: Vec<HashSet<u32>> = sessions.iter().map(|session| session.lines().map(in_line).collect()).collect();
    let rarity = |word: usize| {
        let having = found.iter().filter(|lines| lines.iter().any(|bits| bits >> word & 1 == 1)).count();
        (1. + sessions.len() as f32 / having.max(1) as f32).ln()
    };
    let weights: Vec<f32> = (0..words.len()).map(rarity).collect();
    let weigh = |bits: &u32| {
        weights.iter().enumerate().filter(|(word, _)| bits >> word & 1 == 1).map(|(_, weight)| weight).sum()
    };
    let mut scored: Vec<(f32, SavedSession)> =
        found.iter().map(|lines| lines.iter().map(weigh).fold(0., f32::max)).zip(sessions.iter().cloned()).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = scored.first().map_or(0., |(best, _)| best * MIN_SHARE_OF_BEST);
    scored.into_iter().filter(|(score, _)| *score > 0. && *score >= least).map(|(_, session)| session).collect()
}

/// What a text with these words must contain: each word without its ending, and Chinese in pairs of characters.
fn starts_of_words(words: &str) -> Vec<String> {
    let mut starts = Vec::new();
    for word in words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let characters: Vec<char> = word.chars().collect();
        if word.is_ascii() || characters.len() == 1 {
            starts.push(stem_of(word).trim_end_matches('i').to_owned());
        } else {
            starts.extend(characters.windows(2).map(String::from_iter));
        }
    }
    starts.retain(|start| !start.is_empty());
    starts.truncate(MAX_WORDS);
    starts
}

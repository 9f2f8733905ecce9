//! Chooses between a snapshot and the main conversation's own prefix.

use serde::{Deserialize, Serialize};

use super::size::Size;
use super::{Conversation, SNAPSHOT_CHARS};
use crate::model::{Level, Model, Usage};

/// What a full-size snapshot comes to, at the 3.5 characters a token that coding conversations average.
const SNAPSHOT_TOKENS: usize = SNAPSHOT_CHARS * 2 / 7;
/// The shortest cache lifetime among providers, for models that declare none.
const DEFAULT_CACHE_SECONDS: f64 = 300.;
/// The most text that follows a prefix: a long tool result and some recalled history.
const BEYOND_CHARS: usize = 16_000;
/// With less than this to spend on what the prefix lacks, a snapshot tells the model more.
const MIN_BEYOND_TOKENS: usize = 1_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Auto,
    Snapshot,
    Full,
    Fresh,
}

/// What the host knows of the main conversation's requests.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Main {
    /// The host can hand over its transcript.
    pub can_replay: bool,
    pub last: Option<LastRequest>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LastRequest {
    /// `provider/id` of the model that it went to.
    pub model: String,
    pub thinking_level: Level,
    pub age_seconds: f64,
    /// The newest entry that it covered.
    pub leaf_id: String,
    #[serde(default)]
    pub usage: Usage,
    /// Its reply is finished and calls no tool, so it can follow the prefix as it is.
    pub answered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Transcript {
    /// The last main request, with its reply if that is final.
    Sent,
    /// The session's current messages: nothing was sent yet, or what was sent is out of date.
    Current,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prefix {
    pub transcript: Transcript,
    /// The first entry that it does not cover.
    pub end: usize,
    /// What may follow it.
    pub room: Size,
    /// It goes to the model that holds the main conversation's cache.
    pub shares_cache: bool,
}

#[derive(Debug, PartialEq)]
pub enum Choice {
    Nothing,
    /// With the reason, when `full` was asked for.
    Snapshot(Option<&'static str>),
    Prefix(Prefix),
}

pub struct Situation<'a> {
    pub conversation: &'a Conversation,
    pub main: &'a Main,
    pub model: &'a Model,
    pub level: Level,
    /// Tokens of the question and its thread.
    pub asked: usize,
    /// Tokens that the model's window leaves for context.
    pub room: usize,
}

pub const DOES_NOT_FIT: &str = "The full conversation does not fit this model's window, so a snapshot was used.";
const TOO_OLD: &str = "The full conversation needs pi 0.87 or later, so a snapshot was used.";

impl Situation<'_> {
    pub fn choose(&self, mode: Mode) -> Choice {
        match mode {
            Mode::Fresh => Choice::Nothing,
            Mode::Snapshot => Choice::Snapshot(None),
            Mode::Auto => self.cheap_prefix().map_or(Choice::Snapshot(None), Choice::Prefix),
            Mode::Full if !self.main.can_replay => Choice::Snapshot(Some(TOO_OLD)),
            Mode::Full => self.any_prefix().map_or(Choice::Snapshot(Some(DOES_NOT_FIT)), Choice::Prefix),
        }
    }

    /// The last main request and where it ends, while the branch has only grown since.
    fn intact(&self) -> Option<(&LastRequest, usize)> {
        let last = self.main.last.as_ref()?;
        Some((last, self.conversation.unchanged_through(&last.leaf_id, last.answered)?))
    }

    fn prefix(&self, transcript: Transcript, end: usize, tokens: usize, affordable: usize) -> Option<Prefix> {
        let spare = self.room.checked_sub(tokens)?.min(affordable);
        let shares_cache = self.main.last.as_ref().is_some_and(|last| last.model == self.model.label());
        (spare >= self.conversation.size_from(end).tokens().min(MIN_BEYOND_TOKENS)).then(|| Prefix {
            transcript,
            end,
            room: Size::limit(BEYOND_CHARS, spare),
            shares_cache,
        })
    }

    fn any_prefix(&self) -> Option<Prefix> {
        let estimate = self.conversation.current_size().tokens();
        match self.intact() {
            Some((last, end)) => {
                let counted = last.usage.prompt() + last.usage.output as usize;
                self.prefix(Transcript::Sent, end, if counted > 0 { counted } else { estimate }, usize::MAX)
            }
            None => self.prefix(Transcript::Current, self.conversation.entry_count(), estimate, usize::MAX),
        }
    }

    /// The prefix, if there is evidence that it is cached and costs no more than a full-size snapshot.
    fn cheap_prefix(&self) -> Option<Prefix> {
        let (last, end) = self.intact()?;
        let lifetime = self.model.prompt_cache.get("short").copied().unwrap_or(DEFAULT_CACHE_SECONDS);
        let same = last.model == self.model.label() && last.thinking_level == self.level;
        if !same || last.usage.cached() == 0 || last.age_seconds >= lifetime {
            return None;
        }
        let reply = if last.answered { last.usage.output as usize } else { 0 };
        let (prices, snapshot_prices) = (self.model.cost.at(last.usage.prompt()), self.model.cost.at(SNAPSHOT_TOKENS));
        let snapshot = (SNAPSHOT_TOKENS.min(self.room) + self.asked) as f64 * snapshot_prices.input;
        let new = last.usage.input as usize + reply + self.asked;
        let spare = snapshot - last.usage.cached() as f64 * prices.cache_read - new as f64 * prices.input;
        let affordable = if prices.input > 0. { (spare / prices.input) as usize } else { usize::MAX };
        self.prefix(Transcript::Sent, end, last.usage.prompt() + reply, affordable).filter(|_| spare >= 0.)
    }
}

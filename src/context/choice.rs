//! Chooses between a snapshot and the main conversation's own prefix.

use serde::{Deserialize, Serialize};

use super::size::Size;
use super::{Conversation, SNAPSHOT_CHARS};
use crate::model::{Model, ThinkingLevel, Usage};
use crate::question::Mode;

/// What a full-size snapshot comes to, at the 3.5 characters a token that coding conversations average.
const SNAPSHOT_TOKENS: usize = SNAPSHOT_CHARS * 2 / 7;
/// The shortest cache lifetime among providers, for models that declare none.
const DEFAULT_CACHE_SECONDS: f64 = 300.;
/// The most text that follows a prefix: a long tool result and some recalled history.
const SUPPLEMENT_CHARS: usize = 16_000;
/// With less than this to spend on what the prefix lacks, a snapshot tells the model more.
const MIN_SUPPLEMENT_TOKENS: usize = 1_000;

/// What the host knows of the main conversation's requests.
#[derive(Debug, Default)]
pub struct MainRequests {
    /// The host can hand over its transcript.
    pub can_replay: bool,
    pub last: Option<LastRequest>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LastRequest {
    /// `provider/id` of the model that it went to.
    pub model: String,
    pub thinking_level: ThinkingLevel,
    pub age_seconds: f64,
    /// The newest entry that it covered.
    pub leaf_id: String,
    pub usage: Usage,
    /// Its reply is finished and calls no tool, so it can follow the prefix as it is.
    pub answered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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
    pub main: &'a MainRequests,
    pub model: &'a Model,
    pub level: ThinkingLevel,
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
        (spare >= self.conversation.size_from(end).tokens().min(MIN_SUPPLEMENT_TOKENS)).then(|| Prefix {
            transcript,
            end,
            room: Size::limit(SUPPLEMENT_CHARS, spare),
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

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::samples::{self, assistant, user};

    /// A main request that was answered a moment ago, with this many tokens from the cache.
    fn last(cache_read: u32) -> LastRequest {
        LastRequest {
            model: "mock/m1".into(),
            thinking_level: ThinkingLevel::Off,
            age_seconds: 1.,
            leaf_id: "e0".into(),
            usage: Usage { input: 10, output: 10, cache_read, ..Usage::default() },
            answered: true,
        }
    }

    fn priced() -> Value {
        json!({ "cost": { "input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75 } })
    }

    fn choice(mode: Mode, model: Value, last: LastRequest, room: usize) -> Choice {
        let conversation = &samples::conversation([user("the task"), assistant("done")]);
        let main = &MainRequests { can_replay: true, last: Some(last) };
        let model = &samples::model_with(model);
        Situation { conversation, main, model, level: ThinkingLevel::Off, asked: 10, room }.choose(mode)
    }

    #[test]
    fn auto_takes_the_prefix_only_while_it_is_cached_and_cheap() {
        for (why, last, room, takes_prefix) in [
            ("a small warm cache", last(5000), 100_000, true),
            ("no cache was reported", last(0), 100_000, false),
            ("the cache costs more to read than a snapshot", last(120_000), 400_000, false),
            ("the window is nearly full", last(20_000), 17_000, false),
            ("the cache has expired", LastRequest { age_seconds: 301., ..last(5000) }, 100_000, false),
            ("another model", LastRequest { model: "mock/m2".into(), ..last(5000) }, 100_000, false),
            ("another level", LastRequest { thinking_level: ThinkingLevel::High, ..last(5000) }, 100_000, false),
            ("another branch", LastRequest { leaf_id: "gone".into(), ..last(5000) }, 100_000, false),
        ] {
            assert_eq!(matches!(choice(Mode::Auto, priced(), last, room), Choice::Prefix(_)), takes_prefix, "{why}");
        }
    }

    #[test]
    fn a_model_may_keep_its_cache_longer() {
        let old = LastRequest { age_seconds: 600., ..last(5000) };
        assert!(matches!(
            choice(Mode::Auto, json!({ "promptCache": { "short": 1800 } }), old, 100_000),
            Choice::Prefix(_)
        ));
    }

    #[test]
    fn a_named_mode_is_followed_where_it_fits() {
        assert_eq!(choice(Mode::Fresh, priced(), last(5000), 100_000), Choice::Nothing);
        assert_eq!(choice(Mode::Snapshot, priced(), last(5000), 100_000), Choice::Snapshot(None));
        assert!(matches!(choice(Mode::Full, priced(), last(0), 100_000), Choice::Prefix(_)));
        assert_eq!(choice(Mode::Full, priced(), last(20_000), 17_000), Choice::Snapshot(Some(DOES_NOT_FIT)));
    }
}

//! Chooses between a snapshot and the main conversation's own prefix.

use serde::{Deserialize, Serialize};

use super::price::{Rates, Tokens};
use crate::base::model::{Model, ThinkingLevel, Usage};
use crate::base::question::Mode;
use crate::base::size::Size;
use crate::context::{Conversation, SNAPSHOT_CHARS};

/// A prefix tells the model more than a snapshot does, so it may cost a little more. This is under the 1.25 that is
/// promised, because tokens are only estimated.
const MAX_COST_IN_SNAPSHOTS: f64 = 1.15;
/// A snapshot's ledger, and the words that a provider adds to a request with tools.
const UNCOUNTED_TOKENS: usize = 150;
/// Anthropic looks for a cached prefix 20 blocks back, and a tool step with thinking is three or four blocks in two
/// entries.
const LOOKBACK_ENTRIES: usize = 8;
/// The most text that follows a prefix: a long tool result and some recalled history.
const SUPPLEMENT_CHARS: usize = 16_000;
/// With less than this to spend on what the prefix lacks, a snapshot tells the model more.
const MIN_SUPPLEMENT_TOKENS: usize = 1_000;

/// What the host knows of the main conversation's requests.
#[derive(Debug, Default)]
pub struct MainRequests {
    /// Why its transcript cannot be sent, as a warning for someone who has asked for that.
    pub cannot_replay: Option<&'static str>,
    pub last: Option<LastRequest>,
    /// The key of the one prefix that the host still keeps.
    pub kept_prefix: Option<u32>,
}

#[derive(Clone, Debug, Deserialize)]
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
    /// pi asks for the longer-lived cache, whose writes cost more.
    pub is_long_retention: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Transcript {
    /// The last main request.
    Sent,
    SentAndReply,
    /// The session's current messages: nothing was sent yet, or what was sent is out of date.
    Current,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prefix {
    pub transcript: Transcript,
    /// The first entry that it does not cover.
    pub end: usize,
    pub tokens: usize,
    /// Those of them that `auto` counts on finding in the cache.
    pub cached: usize,
    /// What may follow it.
    pub room: Size,
    /// It goes to the model that holds the main conversation's cache.
    pub shares_cache: bool,
    /// The name under which the host keeps its messages, so that a follow-up gets the very same ones.
    pub key: u32,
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
    /// The question and its thread.
    pub asked: Size,
    /// The system prompt and tools that would go with a snapshot.
    pub overhead: Size,
    /// An earlier prefix request missed the cache, or was refused.
    pub prefix_fails: bool,
    /// Tokens that the model's window leaves for context.
    pub room: usize,
}

pub const DOES_NOT_FIT: &str = "The full conversation does not fit this model's window, so a snapshot was used.";

impl Situation<'_> {
    pub fn choose(&self, mode: Mode) -> Choice {
        match mode {
            Mode::Fresh => Choice::Nothing,
            Mode::Snapshot => Choice::Snapshot(None),
            Mode::Auto => self.cheap_prefix().map_or(Choice::Snapshot(None), Choice::Prefix),
            Mode::Full if self.main.cannot_replay.is_some() => Choice::Snapshot(self.main.cannot_replay),
            Mode::Full => self.any_prefix().map_or(Choice::Snapshot(Some(DOES_NOT_FIT)), Choice::Prefix),
        }
    }

    /// The last main request as a prefix, while the branch has only grown since.
    fn as_sent(&self) -> Option<(&LastRequest, Prefix)> {
        let last = self.main.last.as_ref()?;
        let end = self.conversation.unchanged_through(&last.leaf_id, last.answered)?;
        let reply = if last.answered { last.usage.output as usize } else { 0 };
        let transcript = if last.answered { Transcript::SentAndReply } else { Transcript::Sent };
        Some((last, self.prefix(transcript, end, last.usage.prompt() + reply)))
    }

    fn prefix(&self, transcript: Transcript, end: usize, tokens: usize) -> Prefix {
        let shares_cache = self.main.last.as_ref().is_none_or(|last| last.model == self.model.label());
        Prefix { transcript, end, tokens, cached: 0, room: Size::default(), shares_cache, key: fastrand::u32(..) }
    }

    /// None if too little of what the prefix lacks could follow it.
    fn with_room(&self, prefix: Prefix, affordable: usize) -> Option<Prefix> {
        let spare = self.room.checked_sub(prefix.tokens)?.min(affordable);
        let needed = self.conversation.size_from(prefix.end).tokens().min(MIN_SUPPLEMENT_TOKENS);
        (spare >= needed).then(|| Prefix { room: Size::limit(SUPPLEMENT_CHARS, spare), ..prefix })
    }

    fn any_prefix(&self) -> Option<Prefix> {
        let mut prefix = match self.as_sent() {
            Some((_, prefix)) => prefix,
            None => self.prefix(Transcript::Current, self.conversation.entry_count(), 0),
        };
        if prefix.tokens == 0 {
            prefix.tokens = self.conversation.current_size().tokens();
        }
        self.with_room(prefix, usize::MAX)
    }

    /// The prefix, if there is evidence that it is cached and costs about as little as a snapshot.
    fn cheap_prefix(&self) -> Option<Prefix> {
        let (last, prefix) = self.as_sent()?;
        let is_same = last.model == self.model.label() && last.thinking_level == self.level;
        let is_warm = last.usage.cached() > 0 && last.age_seconds < self.model.cache_lifetime().as_secs_f64();
        if self.prefix_fails || !is_same || !is_warm {
            return None;
        }
        let cached = self.still_cached(last.usage.cached());
        let rates = Rates::of(self.model, prefix.tokens, last.is_long_retention);
        let new = prefix.tokens - cached + self.asked.tokens();
        let affordable = rates.spare_tokens(Tokens { cached, new }, self.snapshot_cost() * MAX_COST_IN_SNAPSHOTS)?;
        self.with_room(Prefix { cached, ..prefix }, affordable)
    }

    /// A user's message makes most models drop the current turn's thinking, and what follows it leaves the cache.
    fn still_cached(&self, cached: usize) -> usize {
        if self.model.keeps_thinking() || !self.conversation.has_thinking_since_last_user() {
            return cached;
        }
        let turn_entries = self.conversation.entry_count() - self.conversation.turn_start();
        if turn_entries > LOOKBACK_ENTRIES && self.model.caches_only_on_request() {
            return 0;
        }
        cached.saturating_sub(self.conversation.size_since_last_user().tokens())
    }

    fn snapshot_cost(&self) -> f64 {
        let everything = self.conversation.size_from(0);
        let part = (SNAPSHOT_CHARS as f32 / everything.chars.max(1) as f32).min(1.);
        let tokens =
            everything.share(part).fewest_tokens().min(self.room) + (self.overhead + self.asked).fewest_tokens();
        let tokens = tokens + UNCOUNTED_TOKENS;
        Rates::of(self.model, tokens, false).uncached(tokens)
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
            is_long_retention: false,
        }
    }

    fn priced() -> Value {
        json!({ "cost": { "input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75 } })
    }

    fn choice(mode: Mode, model: Value, last: LastRequest, room: usize) -> Choice {
        choice_in(&samples::conversation([user(&"the task ".repeat(9000)), assistant("done")]), mode, model, last, room)
    }

    fn choice_in(conversation: &Conversation, mode: Mode, model: Value, last: LastRequest, room: usize) -> Choice {
        let main = &MainRequests { cannot_replay: None, last: Some(last), kept_prefix: None };
        let model = &samples::model_with(model);
        Situation {
            conversation,
            main,
            model,
            level: ThinkingLevel::Off,
            asked: Size::of("why?"),
            overhead: Size::of(&"x".repeat(2000)),
            prefix_fails: false,
            room,
        }
        .choose(mode)
    }

    #[test]
    fn auto_takes_the_prefix_only_while_it_is_cached_and_cheap() {
        for (why, last, room, takes_prefix) in [
            ("a small warm cache", last(5000), 100_000, true),
            ("no cache was reported", last(0), 100_000, false),
            ("the cache costs more to read than a snapshot", last(160_000), 400_000, false),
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
    fn a_missing_price_is_not_free() {
        let mostly_new = |input| LastRequest { usage: Usage { input, ..last(64).usage }, ..last(64) };
        let long = LastRequest { is_long_retention: true, ..mostly_new(8000) };
        for (why, model, last, takes_prefix) in [
            ("no prices, little cached", json!({}), mostly_new(400_000), false),
            ("no prices, all cached", json!({}), last(50_000), true),
            ("no price for a read", json!({ "cost": { "input": 3 } }), last(400_000), false),
            ("new tokens at the input price", json!({ "cost": { "input": 3 } }), mostly_new(11_000), true),
            ("new tokens at the write price", priced(), mostly_new(11_000), false),
            ("fewer of them", priced(), mostly_new(8000), true),
            ("those at the price of a long write", priced(), long, false),
        ] {
            assert_eq!(matches!(choice(Mode::Auto, model, last, 1_000_000), Choice::Prefix(_)), takes_prefix, "{why}");
        }
    }

    #[test]
    fn thinking_in_the_turn_leaves_the_cache_unless_the_model_keeps_it() {
        let thought = json!({ "type": "message", "message": { "role": "assistant", "content": [{ "type": "thinking", "thinking": "hm" }] } });
        for (id, steps, takes_prefix) in [
            ("claude-haiku-4-5", 2, true),
            ("claude-haiku-4-5", 16, false),
            ("claude-sonnet-4-20250514", 16, false),
            ("claude-sonnet-4-5", 16, false),
            ("anthropic/claude-sonnet-4.6", 16, true),
            ("claude-opus-5", 16, true),
        ] {
            let conversation =
                samples::conversation([vec![user(&"the task ".repeat(9000))], vec![thought.clone(); steps]].concat());
            let last = LastRequest {
                model: format!("mock/{id}"),
                leaf_id: format!("e{steps}"),
                answered: false,
                ..last(80_000)
            };
            let choice = choice_in(&conversation, Mode::Auto, json!({ "id": id }), last, 200_000);
            assert_eq!(matches!(choice, Choice::Prefix(_)), takes_prefix, "{id} after {steps}");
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

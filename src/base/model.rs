//! What `/btw` knows about a model: pi's `Model`, thinking levels, and prices.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use strum::VariantArray;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ThinkingLevel {
    #[default]
    Off,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

impl ThinkingLevel {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Header names to values; `None` removes a header that would otherwise be sent.
pub type Headers = BTreeMap<String, Option<String>>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub id: String,
    pub provider: String,
    pub api: String,
    pub base_url: String,
    #[serde(default, deserialize_with = "or_default")]
    pub reasoning: bool,
    /// A level's name on the wire; `None` marks a level that the model lacks.
    #[serde(default, deserialize_with = "or_default")]
    pub thinking_level_map: HashMap<String, Option<String>>,
    /// Zero when unknown, as is `max_tokens`.
    #[serde(default, deserialize_with = "count")]
    pub context_window: usize,
    #[serde(default, deserialize_with = "count")]
    pub max_tokens: usize,
    #[serde(default, deserialize_with = "or_default")]
    pub cost: Prices,
    /// Cache lifetimes in seconds.
    #[serde(default, deserialize_with = "or_default")]
    pub prompt_cache: HashMap<String, f64>,
    #[serde(default, deserialize_with = "headers")]
    pub headers: Headers,
    #[serde(default, deserialize_with = "or_default")]
    pub compat: Map<String, Value>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl Model {
    /// `provider/id`, as btw.json spells it.
    pub fn label(&self) -> String {
        format!("{}/{}", self.provider, self.id)
    }

    pub fn takes_images(&self) -> bool {
        self.other.get("input").and_then(Value::as_array).is_some_and(|kinds| kinds.iter().any(|kind| kind == "image"))
    }

    /// Five minutes is the shortest among providers.
    pub fn cache_lifetime(&self) -> Duration {
        let declared = self.prompt_cache.get("short").and_then(|&seconds| Duration::try_from_secs_f64(seconds).ok());
        declared.unwrap_or(Duration::from_secs(300))
    }

    pub fn is_claude_like(&self) -> bool {
        self.api == "anthropic-messages" || self.id.contains("claude")
    }

    /// Others cache every prompt unasked, and charge nothing for it.
    pub fn caches_only_on_request(&self) -> bool {
        self.is_claude_like() || self.cost.cache_write > self.cost.input
    }

    /// Whether the current turn's thinking stays in the prompt when a user's message follows it. Claude keeps it from
    /// Opus 4.5 and Sonnet 4.6 on. Of other models it is not known.
    pub fn keeps_thinking(&self) -> bool {
        let id = self.id.to_lowercase();
        let version_after = |family: &str| {
            let mut numbers = id.split_once(family)?.1.split(['-', '.', '@']).map_while(|part| part.parse::<u8>().ok());
            Some((numbers.next()?, numbers.next().unwrap_or(0)))
        };
        version_after("claude-opus-") >= Some((4, 5)) || version_after("claude-sonnet-") >= Some((4, 6))
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.compat.get(name)?.as_bool()
    }

    pub fn choice(&self, name: &str) -> Option<&str> {
        self.compat.get(name)?.as_str()
    }

    pub fn supports(&self, level: ThinkingLevel) -> bool {
        if !self.reasoning {
            return level == ThinkingLevel::Off;
        }
        match self.thinking_level_map.get(level.name()) {
            Some(mapped) => mapped.is_some(),
            None => level < ThinkingLevel::Xhigh,
        }
    }

    /// The nearest supported level, looking upwards first, as pi does.
    pub fn clamp(&self, wanted: ThinkingLevel) -> ThinkingLevel {
        let mut supported = ThinkingLevel::VARIANTS.iter().copied().filter(|&level| self.supports(level));
        let highest = supported.clone().next_back().unwrap_or_default();
        supported.find(|&level| level >= wanted).unwrap_or(highest)
    }

    /// The provider's own name for `level`, where the model declares one.
    pub fn effort(&self, level: ThinkingLevel) -> Option<&str> {
        self.thinking_level_map.get(level.name())?.as_deref()
    }
}

/// US dollars for a million tokens.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    tiers: Vec<Prices>,
    input_tokens_above: usize,
}

impl Prices {
    /// The prices that hold for a prompt of this many tokens.
    pub fn at(&self, prompt_tokens: usize) -> &Self {
        let reached = self.tiers.iter().filter(|tier| prompt_tokens > tier.input_tokens_above);
        reached.max_by_key(|tier| tier.input_tokens_above).unwrap_or(self)
    }

    /// False when the cost was worked out from prices that leave out the tokens read from the cache.
    pub fn covers(&self, usage: &Usage) -> bool {
        let is_billed = (usage.cost - self.of(usage)).abs() > 1e-9;
        is_billed || usage.cache_read == 0 || self.cache_read > 0.
    }

    pub fn of(&self, usage: &Usage) -> f64 {
        let prices = self.at(usage.prompt());
        (usage.input as f64 * prices.input
            + usage.output as f64 * prices.output
            + usage.cache_read as f64 * prices.cache_read
            + usage.cache_write as f64 * prices.cache_write)
            / 1e6
    }
}

/// Token counts. `input` leaves out what was read from or written to the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Usage {
    #[serde(deserialize_with = "count")]
    pub input: u32,
    #[serde(deserialize_with = "count")]
    pub output: u32,
    #[serde(deserialize_with = "count")]
    pub cache_read: u32,
    #[serde(deserialize_with = "count")]
    pub cache_write: u32,
    /// US dollars, where the provider or pi has said what the request cost.
    #[serde(deserialize_with = "or_default")]
    pub cost: f64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
        self.cache_read = self.cache_read.saturating_add(more.cache_read);
        self.cache_write = self.cache_write.saturating_add(more.cache_write);
        self.cost += more.cost;
    }
}

impl Usage {
    pub fn cached(&self) -> usize {
        self.cache_read as usize + self.cache_write as usize
    }

    pub fn prompt(&self) -> usize {
        self.input as usize + self.cached()
    }
}

/// Extensions work out their models and usage themselves, and pi accepts a null, a NaN or a fraction from them.
fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(from: D) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(from)?).unwrap_or_default())
}

fn count<'de, D: Deserializer<'de>, T: TryFrom<u32> + Default>(from: D) -> Result<T, D::Error> {
    Ok(T::try_from(or_default::<_, f64>(from)? as u32).unwrap_or_default())
}

/// A value that is not text is sent as its text, as `fetch` would send it.
pub fn headers<'de, D: Deserializer<'de>>(from: D) -> Result<Headers, D::Error> {
    let text = |value: Value| match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    };
    let fields = Option::<Map<String, Value>>::deserialize(from)?.unwrap_or_default();
    Ok(fields.into_iter().map(|(name, value)| (name, text(value))).collect())
}

/// `provider/id`, as btw.json spells a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ModelName {
    pub provider: String,
    pub id: String,
}

impl ModelName {
    /// Ids have slashes of their own, so only the first one splits.
    pub fn parse(text: &str) -> Option<Self> {
        let (provider, id) = text.split_once('/')?;
        let name = Self { provider: provider.trim().into(), id: id.trim().into() };
        (!name.provider.is_empty() && !name.id.is_empty()).then_some(name)
    }

    pub fn label(&self) -> String {
        format!("{}/{}", self.provider, self.id)
    }
}

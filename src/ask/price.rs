//! What the ways to ask a question cost: a new snapshot, the main conversation's prefix, or a thread's last request.
//! The figures are for comparing them, and are not shown.

use crate::base::model::Model;

/// The tokens of a prompt that is marked for caching.
#[derive(Clone, Copy)]
pub struct Tokens {
    /// Those that the provider is expected to find in its cache.
    pub cached: usize,
    pub new: usize,
}

/// What one token of a prompt costs.
pub struct Rates {
    input: f64,
    cache_read: f64,
    cache_write: f64,
}

impl Rates {
    /// A price that is missing or zero is unknown, not free, and gets the usual proportion.
    pub fn of(model: &Model, prompt_tokens: usize, is_long_retention: bool) -> Self {
        let prices = model.cost.at(prompt_tokens);
        let known = |price: f64| (price > 0. && prices.input > 0.).then_some(price);
        let input = known(prices.input).unwrap_or(1.);
        let cache_write = match known(prices.cache_write) {
            _ if is_long_retention && model.caches_only_on_request() => input * 2.,
            Some(price) => price.max(input),
            None if model.caches_only_on_request() => input * 1.25,
            None => input,
        };
        Self { input, cache_read: known(prices.cache_read).unwrap_or(input / 10.), cache_write }
    }

    /// The cost of a prompt that is neither read from a cache nor written to one.
    pub fn uncached(&self, tokens: usize) -> f64 {
        tokens as f64 * self.input
    }

    /// How many more new tokens the prompt could have and still cost at most `budget`. None if it costs more already.
    pub fn spare_tokens(&self, Tokens { cached, new }: Tokens, budget: f64) -> Option<usize> {
        let spare = budget - cached as f64 * self.cache_read - new as f64 * self.cache_write;
        (spare >= 0.).then(|| (spare / self.cache_write) as usize)
    }
}

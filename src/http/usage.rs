//! Token counts and prices that more than one protocol reports alike.

use super::json::Object;
use crate::ask::Target;
use crate::base::model::Usage;

/// Both of OpenAI's APIs count alike, under different names. Their input includes what was cached.
pub fn openai(usage: &Object, input: &str, output: &str) -> Usage {
    let details = usage.get(&format!("{input}_details")).object();
    // DeepSeek and Kimi each have a name of their own.
    let hits = [details.get("cached_tokens"), usage.get("prompt_cache_hit_tokens"), usage.get("cached_tokens")];
    let cache_read = hits.into_iter().find_map(|hits| hits.count()).unwrap_or(0);
    let cache_write = details.get("cache_write_tokens").count().unwrap_or(0);
    Usage {
        input: usage.get(input).count().unwrap_or(0).saturating_sub(cache_read).saturating_sub(cache_write),
        output: usage.get(output).count().unwrap_or(0),
        cache_read,
        cache_write,
        cost: 0.,
    }
}

/// US dollars, if OpenRouter says what the request cost in all. Other services use `cost` for other things.
pub fn billed(target: &Target, usage: &Object) -> Option<f64> {
    if target.model.provider != "openrouter" && !target.base_url().contains("openrouter.ai") {
        return None;
    }
    let dollars = |object: &Object, field| object.get(field).number().filter(|&dollars| dollars >= 0.);
    let charged = dollars(usage, "cost")?;
    if !usage.get("is_byok").flag()? {
        return Some(charged);
    }
    // With the user's own key, OpenRouter charges only its fee, and the provider bills the rest.
    let details = usage.get("cost_details").object();
    let upstream = dollars(&details, "upstream_inference_cost").or_else(|| {
        let prompt = dollars(&details, "upstream_inference_prompt_cost")?;
        Some(prompt + dollars(&details, "upstream_inference_completions_cost")?)
    })?;
    Some(charged + upstream)
}

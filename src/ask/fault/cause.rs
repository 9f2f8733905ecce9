//! Names the cause of an error. The status decides, except where providers are known to give one status to several
//! causes; there, and where there is no status, the words do.

use crate::base::failure::Code;

const OVERFLOW: &[&str] = &[
    "context length",
    "context size",
    "context window",
    "body exceeds",
    "input is too long",
    "input length",
    "maximum prompt length",
    "prompt exceeds",
    "prompt is too long",
    "prompt too long",
    "prompt 超长",
    "prompt超长",
];
/// These mean an overflow too, except under status 429, where they are about tokens a minute.
const TOO_MUCH: &[&str] = &[
    "exceeds the limit of",
    "input token count",
    "reduce the length",
    "request too large",
    "token limit",
    "too many tokens",
];
const QUOTA: &[&str] = &[
    "allowance",
    "available balance",
    "billing",
    "credit balance",
    "current quota",
    "insufficient balance",
    "insufficient quota",
    "insufficient user quota",
    "out of budget",
    "quota exceeded",
    "reached today's",
    "reached your monthly",
    "usage limit",
    "usagelimit",
    "余额不足",
    "使用上限",
    "额度不足",
];
/// Zhipu's code for a plan's spent allowance, whatever the language of the message.
const ZHIPU_QUOTA: u64 = 1308;
const RATE_LIMIT: &[&str] = &["rate increased", "rate limit", "ratelimit", "throttl", "too many requests"];
const BAD_KEY: &[&str] = &["api key invalid", "api key not valid"];
/// Gateways pass on a fault of the provider behind them under any status.
const BUSY: &[&str] = &[
    "at capacity",
    "busy",
    "high demand",
    "overloaded",
    "provider returned",
    "temporarily unavailable",
    "upstream connect",
    "upstream request failed",
];

const AUTH: &[&str] = &["api key", "authentication", "not configured", "oauth", "unauthorized"];
const REFUSAL: &[&str] =
    &["blocklist", "content filter", "prohibited", "recitation", "refusal", "safety", "sensitive", "spii"];
const SERVER: &[&str] = &[
    "api error",
    "bad gateway",
    "empty response",
    "enforcement failed",
    "exhausted",
    "finish reason: error",
    "in queue",
    "internal",
    "malformed response",
    "request again",
    "request later",
    "retry your request",
    "server error",
    "stopped with error",
    "unavailable",
    "upstream",
    "while generating",
];
/// A gateway can mention the status that it got anywhere in its message.
const PASSING_STATUSES: [&str; 8] = ["429", "500", "502", "503", "504", "520", "524", "529"];
const TIMEOUT: &[&str] = &["timed out", "timeout"];
const NETWORK: &[&str] = &[
    "before completi",
    "before it was complete",
    "connection",
    "cut short",
    "eai again",
    "econn",
    "ended before",
    "ended without",
    "enotfound",
    "epipe",
    "etimedout",
    "fetch failed",
    "interrupted",
    "network",
    "side closed",
    "socket",
    "stream failed",
    "terminated",
];
const UNREADABLE: &[&str] = &["could not parse", "json"];

/// For errors inside a stream or from a provider's own code. The first match counts.
const WITHOUT_STATUS: &[(Code, &[&str])] = &[
    (Code::Auth, AUTH),
    (Code::Refused, REFUSAL),
    (Code::ServerError, SERVER),
    (Code::Timeout, TIMEOUT),
    (Code::Network, NETWORK),
    (Code::BadResponse, UNREADABLE),
];

/// `text` as the phrases are written: in lower case and with spaces for `_` and `-`, so that they match codes too.
pub fn words(text: &str) -> String {
    text.to_lowercase().replace(['_', '-'], " ")
}

pub struct Complaint {
    pub status: Option<u16>,
    /// The number that the provider gives the error.
    pub own_code: Option<u64>,
    /// From [`words`].
    pub words: String,
    pub states_a_wait: bool,
    pub is_html: bool,
}

impl Complaint {
    pub fn cause(&self) -> Code {
        match self.status {
            Some(300..=399) => Code::Redirect,
            Some(401) => Code::Auth,
            Some(402) => Code::Quota,
            Some(413) => Code::ContextOverflow,
            _ if self.is_overflow() => Code::ContextOverflow,
            _ if self.is_quota() => Code::Quota,
            Some(429) => Code::RateLimited,
            Some(408 | 500..) => Code::ServerError,
            _ if self.says(RATE_LIMIT) => Code::RateLimited,
            _ if self.says(BAD_KEY) => Code::Auth,
            Some(403) => Code::Auth,
            Some(404) => Code::NotFound,
            _ if self.says(BUSY) => Code::ServerError,
            Some(_) => Code::BadRequest,
            None if self.is_html => Code::BadResponse,
            None => self.cause_without_status(),
        }
    }

    fn is_overflow(&self) -> bool {
        if self.says(RATE_LIMIT) {
            return false;
        }
        self.says(OVERFLOW) || (self.says(TOO_MUCH) && self.status != Some(429))
    }

    fn is_quota(&self) -> bool {
        // Gemini calls a limit per minute a quota too, and then says when to come back.
        if self.states_a_wait {
            return false;
        }
        self.says(QUOTA) || self.own_code == Some(ZHIPU_QUOTA)
    }

    fn cause_without_status(&self) -> Code {
        if self.states_a_wait {
            return Code::RateLimited;
        }
        if self.words.split(|c: char| !c.is_alphanumeric()).any(|word| PASSING_STATUSES.contains(&word)) {
            return Code::ServerError;
        }
        WITHOUT_STATUS.iter().find(|(_, phrases)| self.says(phrases)).map_or(Code::Provider, |&(code, _)| code)
    }

    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.words.contains(phrase))
    }
}

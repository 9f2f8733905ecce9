//! How long a provider asks us to wait before the next request.

use std::time::{Duration, SystemTime};

/// What comes before a wait in an error's text. The first is a field of Gemini's.
const LEAD_INS: [&str; 4] = ["retrydelay", "retry in", "retry after", "try again in"];

pub fn in_headers<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Option<Duration> {
    if let Some(wait) = header("retry-after-ms").and_then(seconds) {
        return Some(wait / 1000);
    }
    let text = header("retry-after")?;
    seconds(text).or_else(|| until(text))
}

/// Only seconds and milliseconds are read. A limit that lifts in hours is a spent quota.
pub fn in_words(text: &str) -> Option<Duration> {
    let text = text.to_ascii_lowercase();
    LEAD_INS.iter().find_map(|lead_in| {
        let (_, rest) = text.split_once(lead_in)?;
        // JSON's punctuation is skipped too, also where it is escaped inside a string.
        let rest = rest.trim_start_matches([' ', ':', '"', '\\']);
        let (number, unit) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        match unit.trim_start().split(|c: char| !c.is_ascii_alphabetic()).next()? {
            "s" | "second" | "seconds" => seconds(number),
            "ms" => Some(seconds(number)? / 1000),
            _ => None,
        }
    })
}

fn seconds(number: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(number.trim().parse().ok()?).ok()
}

fn until(date: &str) -> Option<Duration> {
    let date = httpdate::parse_http_date(date).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

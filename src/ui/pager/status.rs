//! The words under an answer: what is happening, or how it ended. The most important part comes first.

use std::time::{Duration, Instant, SystemTime};

use crate::ask::{ContextUsed, StopReason};
use crate::base::printable::one_line;
use crate::base::question::Mode;
use crate::thread::{State, Threads, Turn};
use crate::ui::markdown::Tone;

/// A pause shorter than this is ordinary between tokens.
const STALL: Duration = Duration::from_secs(3);
const SPINNER: [char; 8] = ['⠋', '⠙', '⠹', '⠸', '⠴', '⠦', '⠧', '⠇'];
const SPINNER_FRAME_MS: u128 = 100;

/// `provider/id` as its id.
pub fn short_name(model: &str) -> String {
    one_line(model.split_once('/').map_or(model, |(_, id)| id), 60)
}

/// The model of the thread on screen: the one chosen for it, or else the one that answered last.
pub fn model_of(threads: &Threads) -> String {
    let Some(thread) = threads.current() else { return String::new() };
    let last_used = threads.active().map_or("", |turn| &turn.model);
    let name = short_name(thread.overrides.model.as_deref().unwrap_or(last_used));
    match thread.overrides.thinking_level {
        Some(level) => format!("{name} (thinking {})", level.name()).trim_start().into(),
        None => name,
    }
}

pub fn status(turn: &Turn, now: Instant) -> (Vec<String>, Tone) {
    let frames = (now - turn.started).as_millis() / SPINNER_FRAME_MS;
    let spinner = SPINNER[frames as usize % SPINNER.len()];
    let silence = now - turn.last_progress;
    let stall = (silence >= STALL).then(|| format!("nothing for {} s", silence.as_secs()));
    let model = short_name(&turn.model);
    let loader = |doing: &str| {
        let elapsed = format!("{:.1} s", (frames * SPINNER_FRAME_MS) as f64 / 1000.);
        vec![format!("{spinner} {doing}"), elapsed, stall.clone().unwrap_or_default(), model.clone()]
    };
    let ended = |how: &str| vec![how.to_owned(), "/retry asks again".into()];
    match &turn.state {
        State::Queued | State::Waiting => (loader("asking"), Tone::Accent),
        State::Thinking { .. } => (loader("thinking"), Tone::Accent),
        State::LookingUp => (loader("looking it up"), Tone::Accent),
        State::Retrying { at, reason } => {
            let seconds = at.saturating_duration_since(now).as_secs_f64().ceil();
            (vec![format!("{spinner} retrying in {seconds} s"), format!("{model} {reason}")], Tone::Warning)
        }
        State::Streaming => match stall {
            Some(stall) => (vec!["answering…".into(), stall], Tone::Warning),
            None => (vec!["answering…".into()], Tone::Accent),
        },
        State::Stopped if turn.has_text() => (ended("stopped: incomplete"), Tone::Warning),
        State::Stopped => (ended("cancelled"), Tone::Warning),
        State::Failed { .. } if turn.has_text() => (ended("failed: incomplete"), Tone::Error),
        State::Failed { .. } => (ended("failed"), Tone::Error),
        State::Done { stop_reason: StopReason::Stop, .. } => ([receipt(turn), vec![model]].concat(), Tone::Dim),
        State::Done { .. } => ([vec!["cut off".into()], receipt(turn), vec![model]].concat(), Tone::Warning),
    }
}

/// How much of the conversation the model saw, the time, the cost, and whether the answer is on disk.
pub fn receipt(turn: &Turn) -> Vec<String> {
    let saved = if turn.is_saved { "saved" } else { "not saved" };
    let usage = turn.usage;
    let State::Done { took, .. } = &turn.state else { return vec![dollars(usage.cost), saved.into()] };
    let mut seen = seen(turn.context);
    if usage.cache_read > 0 {
        seen += &format!(", {}% cached", usage.cache_read as usize * 100 / usage.prompt());
    }
    vec![seen, format!("{:.1} s", took.as_secs_f64()), dollars(usage.cost), saved.into()]
}

fn seen(ContextUsed { kind, chars, total }: ContextUsed) -> String {
    match kind {
        Mode::Fresh => "saw no conversation".into(),
        _ if chars >= total => "saw the whole conversation".into(),
        _ => format!("saw {} of {} characters", amount(chars), amount(total)),
    }
}

/// Empty for zero, which means that the price is unknown.
pub fn dollars(cost: f64) -> String {
    match cost {
        cost if cost >= 0.001 => format!("${cost:.3}"),
        cost if cost > 0. => "<$0.001".into(),
        _ => String::new(),
    }
}

pub fn ago(time: SystemTime) -> String {
    match time.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

fn amount(chars: usize) -> String {
    match chars {
        0..1_000 => chars.to_string(),
        1_000..999_500 => format!("{:.0}K", chars as f64 / 1e3),
        _ => format!("{:.1}M", chars as f64 / 1e6),
    }
}

//! The words under an answer: what is happening, or how it ended. The most important part comes first.

use std::time::{Duration, Instant, SystemTime};

use crate::ask::StopReason;
use crate::base::printable::one_line;
use crate::base::question::Mode;
use crate::thread::{State, Thread, Turn};
use crate::ui::markdown::Tone;

/// A pause shorter than this is ordinary between tokens.
const STALL: Duration = Duration::from_secs(3);
const SPINNER: [char; 8] = ['⠋', '⠙', '⠹', '⠸', '⠴', '⠦', '⠧', '⠇'];
const SPINNER_FRAME_MS: u128 = 100;

/// `provider/id` as its id.
pub fn short_name(model: &str) -> String {
    one_line(model.split_once('/').map_or(model, |(_, id)| id), 60)
}

/// The model that wrote the answers in view, if one wrote them all, and any other that is chosen for the next question.
/// The lowest answer comes first in `in_view`.
pub fn models_of<'a>(thread: &Thread, in_view: impl Iterator<Item = &'a Turn>) -> String {
    let mut writers: Vec<&str> = in_view.map(|turn| turn.model.as_str()).filter(|model| !model.is_empty()).collect();
    writers.dedup();
    let writer = if let [only] = writers[..] { Some(only) } else { None };
    let chosen = thread.overrides.model.as_deref().filter(|chosen| writers.first() != Some(chosen));
    let next = |name: &str| format!("{}{}", if writers.is_empty() { "" } else { "next: " }, short_name(name));
    let level = thread.overrides.thinking_level.map(|level| format!("thinking {}", level.name()));
    [writer.map(short_name), chosen.map(next), level].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// None once the answer is whole.
pub fn status(turn: &Turn, now: Instant) -> Option<(Vec<String>, Tone)> {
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
    Some(match &turn.state {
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
        State::Done { stop_reason: StopReason::Stop, .. } => return None,
        State::Done { .. } => (ended("cut off"), Tone::Warning),
    })
}

/// The model, the time and the cost, and that the conversation was left out if it was.
pub fn receipt(turn: &Turn) -> Vec<String> {
    let took =
        if let State::Done { took, .. } = turn.state { format!("{:.1} s", took.as_secs_f64()) } else { String::new() };
    let scope = if turn.context.kind == Mode::Fresh { "without the conversation" } else { "" };
    vec![short_name(&turn.model), took, dollars(turn.usage.cost), scope.into()]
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

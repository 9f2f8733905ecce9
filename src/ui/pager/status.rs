//! The words under an answer: what is happening, or how it ended. The most important part comes first.

use std::time::{Duration, Instant};

use crate::ask::{ContextUsed, StopReason};
use crate::engine::turn::{State, Turn};
use crate::model::Usage;
use crate::printable::one_line;
use crate::question::Mode;
use crate::ui::markdown::Tone;

/// A pause shorter than this is ordinary between tokens.
const STALL: Duration = Duration::from_secs(3);
const SPINNER: [char; 8] = ['⠋', '⠙', '⠹', '⠸', '⠴', '⠦', '⠧', '⠇'];
const SPINNER_FRAME_MS: u128 = 100;

/// The model's id, without its provider.
pub fn model_of(turn: &Turn) -> String {
    one_line(turn.model.split_once('/').map_or("", |(_, id)| id), 60)
}

pub fn status(turn: &Turn, now: Instant) -> (Vec<String>, Tone) {
    let frames = (now - turn.started).as_millis() / SPINNER_FRAME_MS;
    let spinner = SPINNER[frames as usize % SPINNER.len()];
    let silence = now - turn.last_progress;
    let stall = (silence >= STALL).then(|| format!("nothing for {} s", silence.as_secs()));
    let loader = |doing: &str| {
        let elapsed = format!("{:.1} s", (frames * SPINNER_FRAME_MS) as f64 / 1000.);
        vec![format!("{spinner} {doing}"), elapsed, stall.clone().unwrap_or_default(), model_of(turn)]
    };
    let ended = |how: &str| vec![how.to_owned(), "r asks again".into()];
    match &turn.state {
        State::Queued | State::Waiting => (loader("asking"), Tone::Accent),
        State::Thinking => (loader("thinking"), Tone::Accent),
        State::Retrying { at, reason } => {
            let seconds = at.saturating_duration_since(now).as_secs_f64().ceil();
            (vec![format!("{spinner} retrying in {seconds} s"), format!("{} {reason}", model_of(turn))], Tone::Warning)
        }
        State::Streaming => match stall {
            Some(stall) => (vec!["answering…".into(), stall], Tone::Warning),
            None => (vec!["answering…".into()], Tone::Accent),
        },
        State::Stopped if turn.has_text() => (ended("stopped: incomplete"), Tone::Warning),
        State::Stopped => (ended("cancelled"), Tone::Warning),
        State::Failed(_) if turn.has_text() => (ended("failed: incomplete"), Tone::Error),
        State::Failed(_) => (ended("failed"), Tone::Error),
        State::Done { stop_reason: StopReason::Stop, usage, took } => (receipt(turn.context, usage, *took), Tone::Dim),
        State::Done { usage, took, .. } => {
            ([vec!["cut off".into()], receipt(turn.context, usage, *took)].concat(), Tone::Warning)
        }
    }
}

/// Which context was used, how much of the conversation that was, the time and the cost.
pub fn receipt(context: ContextUsed, usage: &Usage, took: Duration) -> Vec<String> {
    let share = format!("{} of {}", amount(context.chars), amount(context.total.max(context.chars)));
    let used = match context.kind {
        Mode::Full if usage.cache_read > 0 => {
            format!("full {share}, {}% cached", usage.cache_read as usize * 100 / usage.prompt())
        }
        Mode::Full => format!("full {share}"),
        Mode::Snapshot if context.chars > 0 => format!("snapshot {share}"),
        _ => "no context".into(),
    };
    let cost = match usage.cost {
        cost if cost >= 0.001 => format!("${cost:.3}"),
        cost if cost > 0. => "<$0.001".into(),
        _ if usage.prompt() > 0 => "$0".into(),
        _ => String::new(),
    };
    vec![used, format!("{:.1} s", took.as_secs_f64()), cost, "not saved".into()]
}

fn amount(chars: usize) -> String {
    match chars {
        0..1_000 => chars.to_string(),
        1_000..999_500 => format!("{:.0}K", chars as f64 / 1e3),
        _ => format!("{:.1}M", chars as f64 / 1e6),
    }
}

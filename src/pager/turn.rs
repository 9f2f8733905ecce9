//! One question and its answer.

use std::time::{Duration, Instant};

use super::chrome::Chrome;
use super::protocol::TurnId;
use crate::ask::{self, ContextUsed, Event, StopReason};
use crate::context::choice::Mode;
use crate::markdown::{Document, Line, Ruler, Tone, wrap_plain};
use crate::model::Usage;
use crate::printable::one_line;
use crate::report::{CUT_OFF, INCOMPLETE};

/// A pause shorter than this is ordinary between tokens.
const STALL: Duration = Duration::from_secs(3);
const SPINNER: [char; 8] = ['⠋', '⠙', '⠹', '⠸', '⠴', '⠦', '⠧', '⠇'];
const SPINNER_FRAME_MS: u128 = 100;

#[derive(Debug, PartialEq)]
pub enum State {
    /// Behind an earlier turn of its thread.
    Queued,
    Waiting,
    Thinking,
    Retrying {
        at: Instant,
        reason: String,
    },
    Streaming,
    Done {
        stop_reason: StopReason,
        usage: Usage,
        took: Duration,
    },
    Stopped,
    Failed(String),
}

pub struct Turn {
    pub id: TurnId,
    pub question: String,
    pub mode: Option<Mode>,
    pub answer: Document,
    pub model: String,
    /// What was sent: the main conversation, if it was, and then the rest.
    prefix: String,
    sent: String,
    pub state: State,
    context: ContextUsed,
    warnings: Vec<String>,
    started: Instant,
    last_news: Instant,
    /// The question and any warnings, wrapped to `head_width`.
    pub head: Vec<Line>,
    head_width: usize,
    pub question_lines: usize,
    pub foot: Vec<Line>,
}

impl Turn {
    pub fn new(id: TurnId, question: String, mode: Option<Mode>, now: Instant) -> Self {
        let (answer, model, prefix, sent, context, warnings, head, foot) = Default::default();
        let state = State::Queued;
        Self {
            id,
            question,
            mode,
            answer,
            model,
            prefix,
            sent,
            state,
            context,
            warnings,
            started: now,
            last_news: now,
            head,
            head_width: 0,
            question_lines: 0,
            foot,
        }
    }

    pub fn start(&mut self, now: Instant) {
        (self.state, self.started, self.last_news) = (State::Waiting, now, now);
    }

    pub fn is_running(&self) -> bool {
        matches!(self.state, State::Waiting | State::Thinking | State::Retrying { .. } | State::Streaming)
    }

    pub fn has_text(&self) -> bool {
        !self.answer.source().is_empty()
    }

    pub fn is_complete(&self) -> bool {
        matches!(self.state, State::Done { stop_reason: StopReason::Stop, .. })
    }

    pub fn progress(&mut self, event: Event, now: Instant) {
        self.last_news = now;
        match event {
            Event::Asking { model, context, sent } => {
                self.prefix.clear();
                (self.model, self.context, self.sent, self.state) =
                    (one_line(&model, 60), context, sent, State::Waiting);
            }
            Event::Prefix { sent } => self.prefix.push_str(&sent),
            Event::Warning { text } => {
                self.warnings.push(text);
                self.head_width = 0;
            }
            Event::Thinking if !self.has_text() => self.state = State::Thinking,
            Event::Delta { text } => {
                self.answer.push(&text);
                self.state = State::Streaming;
            }
            Event::Retry { seconds, reason } => {
                self.state =
                    State::Retrying { at: now + Duration::try_from_secs_f64(seconds).unwrap_or_default(), reason };
            }
            Event::Thinking | Event::Relay(_) => {}
        }
    }

    pub fn finish(&mut self, stop_reason: StopReason, usage: Usage, now: Instant) {
        self.state = State::Done { stop_reason, usage, took: now - self.started };
    }

    pub fn fail(&mut self, code: Option<&str>, message: String) {
        self.state = State::Failed(message);
        // Asked again in the same way, with tools in sight, the model would reach for one again.
        if code == Some("tool_call") && self.context.kind == Mode::Full {
            self.mode = Some(Mode::Snapshot);
        }
    }

    /// The answer as it leaves the panel, for a follow-up or the editor.
    pub fn marked_answer(&self) -> String {
        let source = self.answer.source();
        if self.is_complete() { source.into() } else { format!("{source}\n\n{INCOMPLETE}") }
    }

    pub fn sent(&self) -> Option<String> {
        (!self.sent.is_empty()).then(|| format!("{}{}", self.prefix, self.sent))
    }

    pub fn as_history(&self) -> Option<ask::Turn> {
        self.has_text().then(|| ask::Turn { question: self.question.clone(), answer: self.marked_answer() })
    }

    /// The active turn's receipt is in the panel's status line, and any other's is under its answer.
    pub fn lay_out(&mut self, width: usize, height: usize, is_active: bool, ruler: &Ruler) {
        if std::mem::replace(&mut self.head_width, width) != width {
            self.head = wrap_plain(&format!("› {}", self.question), Tone::Accent, width, ruler);
            self.question_lines = self.head.len();
            self.head.extend(
                self.warnings
                    .iter()
                    .flat_map(|text| wrap_plain(&format!("Warning: {text}"), Tone::Warning, width, ruler)),
            );
        }
        self.answer.lay_out(width, height, ruler);
        let (note, tone) = match &self.state {
            State::Queued => ("[waits for the answer above]".into(), Tone::Dim),
            State::Done { stop_reason: StopReason::Length, .. } => (CUT_OFF.into(), Tone::Warning),
            State::Stopped if self.has_text() => ("[stopped: the answer is incomplete]".into(), Tone::Warning),
            State::Failed(message) => (format!("Error: {message}"), Tone::Error),
            _ => (String::new(), Tone::Text),
        };
        self.foot = wrap_plain(&note, tone, width, ruler);
        if let (State::Done { usage, took, .. }, false) = (&self.state, is_active) {
            self.foot.push(Chrome { width, ruler }.parts(&receipt(self.context, usage, *took), Tone::Dim));
        }
    }

    /// What is happening or how it ended, most important part first.
    pub fn status(&self, now: Instant) -> (Vec<String>, Tone) {
        let frames = (now - self.started).as_millis() / SPINNER_FRAME_MS;
        let spinner = SPINNER[frames as usize % SPINNER.len()];
        let idle = Some(now - self.last_news)
            .filter(|&idle| idle >= STALL)
            .map(|idle| format!("nothing for {} s", idle.as_secs()));
        let loader = |doing: &str| {
            let elapsed = format!("{:.1} s", (frames * SPINNER_FRAME_MS) as f64 / 1000.);
            [format!("{spinner} {doing}"), elapsed]
                .into_iter()
                .chain(idle.clone())
                .chain([self.model.clone()])
                .collect()
        };
        let ended = |how: &str| vec![how.to_owned(), "r asks again".into()];
        match &self.state {
            State::Queued | State::Waiting => (loader("asking"), Tone::Accent),
            State::Thinking => (loader("thinking"), Tone::Accent),
            State::Retrying { at, reason } => {
                let seconds = at.saturating_duration_since(now).as_secs_f64().ceil();
                (vec![format!("{spinner} retrying in {seconds} s"), format!("{} {reason}", self.model)], Tone::Warning)
            }
            State::Streaming if idle.is_some() => {
                (["answering…".into()].into_iter().chain(idle).collect(), Tone::Warning)
            }
            State::Streaming => (vec!["answering…".into()], Tone::Accent),
            State::Stopped => (ended(if self.has_text() { "stopped: incomplete" } else { "cancelled" }), Tone::Warning),
            State::Failed(_) => (ended(if self.has_text() { "failed: incomplete" } else { "failed" }), Tone::Error),
            State::Done { stop_reason: StopReason::Stop, usage, took } => {
                (receipt(self.context, usage, *took), Tone::Dim)
            }
            State::Done { usage, took, .. } => {
                ([vec!["cut off".into()], receipt(self.context, usage, *took)].concat(), Tone::Warning)
            }
        }
    }
}

/// Which context was used, how much of the conversation that was, the time and the cost.
fn receipt(context: ContextUsed, usage: &Usage, took: Duration) -> Vec<String> {
    let amount = |chars: usize| match chars {
        0..1_000 => chars.to_string(),
        1_000..999_500 => format!("{:.0}K", chars as f64 / 1e3),
        _ => format!("{:.1}M", chars as f64 / 1e6),
    };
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

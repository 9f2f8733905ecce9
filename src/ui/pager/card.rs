//! One turn, laid out as lines. Only the thread on screen has cards, so the others cost no more than their text.

use super::chrome::Chrome;
use super::status::receipt;
use crate::ask::StopReason;
use crate::engine::RequestId;
use crate::engine::turn::{State, Turn};
use crate::failure::CUT_OFF;
use crate::ui::markdown::{Document, Line, Tone, wrap_plain};

#[derive(Default)]
pub struct Card {
    pub turn: RequestId,
    /// The question, and then any warnings.
    pub head: Vec<Line>,
    pub question_lines: usize,
    /// The width and the number of warnings that `head` was made for.
    head_made_for: (usize, usize),
    pub answer: Document,
    pub foot: Vec<Line>,
}

impl Card {
    /// Makes `cards` those of `turns`, keeping what is already laid out.
    pub fn match_up(cards: &mut Vec<Self>, turns: &[Turn]) {
        let kept = cards.iter().zip(turns).take_while(|(card, turn)| card.turn == turn.id).count();
        cards.truncate(kept);
        cards.extend(turns[kept..].iter().map(|turn| Self { turn: turn.id, ..Self::default() }));
    }

    /// The active turn's receipt is in the panel's status line, and any other's is under its answer.
    pub fn lay_out(&mut self, turn: &Turn, is_active: bool, chrome: &Chrome, height: usize) {
        let Chrome { width, ruler } = *chrome;
        if self.head_made_for != (width, turn.warnings.len()) {
            self.head_made_for = (width, turn.warnings.len());
            self.head = wrap_plain(&format!("› {}", turn.question), Tone::Accent, width, ruler);
            self.question_lines = self.head.len();
            for warning in &turn.warnings {
                self.head.extend(wrap_plain(&format!("Warning: {warning}"), Tone::Warning, width, ruler));
            }
        }

        self.answer.push(&turn.answer[self.answer.source().len()..]);
        self.answer.lay_out(width, height, ruler);

        self.foot.clear();
        if let Some((note, tone)) = ending_note(turn) {
            self.foot = wrap_plain(&note, tone, width, ruler);
        }
        if let State::Done { usage, took, .. } = &turn.state
            && !is_active
        {
            self.foot.push(chrome.parts(&receipt(turn.context, usage, *took), Tone::Dim));
        }
    }
}

fn ending_note(turn: &Turn) -> Option<(String, Tone)> {
    match &turn.state {
        State::Queued => Some(("[waits for the answer above]".into(), Tone::Dim)),
        State::Done { stop_reason: StopReason::Length, .. } => Some((CUT_OFF.into(), Tone::Warning)),
        State::Stopped if turn.has_text() => Some(("[stopped: the answer is incomplete]".into(), Tone::Warning)),
        State::Failed(message) => Some((format!("Error: {message}"), Tone::Error)),
        _ => None,
    }
}

//! One turn, laid out as lines. Only the thread on screen has cards, so the others cost no more than their text.

use super::chrome::Chrome;
use super::status::{receipt, short_name};
use crate::ask::StopReason;
use crate::base::failure::CUT_OFF;
use crate::base::printable::one_line;
use crate::lookup::Lookup;
use crate::thread::{OTHER_BRANCH, State, Turn, TurnId};
use crate::ui::markdown::{Document, Line, Tone, wrap_plain};

/// A longer question is folded to its first and last line, as pi's editor folds a long paste.
const MAX_QUESTION_LINES: usize = 6;
const MAX_QUESTION_CHARS: usize = 600;
/// What is kept of each end of a folded question.
const FOLDED_END_CHARS: usize = 160;

/// Of a query or a path.
const MAX_INPUT_CHARS: usize = 60;

#[derive(Default, PartialEq)]
struct HeadMadeFor {
    width: usize,
    is_expanded: bool,
    remarks: usize,
    is_looking_up: bool,
}

#[derive(Default)]
pub struct Card {
    pub turn: TurnId,
    /// The question, and then what was remarked before the answer.
    pub head: Vec<Line>,
    pub question_lines: usize,
    head_made_for: HeadMadeFor,
    pub answer: Document,
    /// The turn's revision that `answer` was made from.
    revision: usize,
    pub foot: Vec<Line>,
}

impl Card {
    /// Makes `cards` those of `turns`, keeping what is already laid out.
    pub fn match_up(cards: &mut Vec<Self>, turns: &[Turn]) {
        let kept = cards.iter().zip(turns).take_while(|(card, turn)| card.turn == turn.id).count();
        cards.truncate(kept);
        cards.extend(turns[kept..].iter().map(|turn| Self { turn: turn.id, ..Self::default() }));
    }

    /// Its answer has more lines than are laid out so far.
    pub fn is_counting(&self) -> bool {
        !self.answer.is_laid_out()
    }

    pub fn lay_out_head(&mut self, turn: &Turn, is_expanded: bool, chrome: &Chrome) {
        let Chrome { width, ruler } = *chrome;
        let made_for = HeadMadeFor {
            width,
            is_expanded,
            remarks: turn.warnings.len() + turn.attachments.len() + turn.lookups.len(),
            is_looking_up: turn.state == State::LookingUp,
        };
        if self.head_made_for == made_for {
            return;
        }
        self.head_made_for = made_for;
        let question = if is_expanded { turn.question.clone() } else { folded(&turn.question) };
        let sign = if turn.is_retry { "↻" } else { "›" };
        self.head = wrap_plain(&format!("{sign} {question}"), Tone::Accent, width, ruler);
        self.question_lines = self.head.len();
        for warning in &turn.warnings {
            self.head.extend(wrap_plain(&format!("Warning: {warning}"), Tone::Warning, width, ruler));
        }
        let attached = turn
            .attachments
            .iter()
            .map(|attachment| format!("attached {}", one_line(&attachment.name, MAX_INPUT_CHARS)));
        let (done, running) = turn.lookups.split_at(turn.lookups.len() - usize::from(turn.state == State::LookingUp));
        let remarks: Vec<String> =
            attached.chain(done.iter().map(|lookup| described(lookup.wording.done, lookup))).collect();
        self.head.extend(wrap_plain(&remarks.join(" · "), Tone::Dim, width, ruler));
        for lookup in running {
            self.head
                .push(chrome.clipped(Line::of(&format!("{}…", described(lookup.wording.doing, lookup)), Tone::Dim)));
        }
    }

    /// The active turn's receipt is in the panel's status line, and any other's is under its answer.
    pub fn lay_out_answer(&mut self, turn: &Turn, is_active: bool, chrome: &Chrome, height: usize) {
        let Chrome { width, ruler } = *chrome;
        if std::mem::replace(&mut self.revision, turn.revision) != turn.revision {
            self.answer = Document::default();
        }
        self.answer.push(&turn.answer[self.answer.source().len()..]);
        self.answer.lay_out(width, height, ruler);

        self.foot.clear();
        if let State::Thinking { latest } = &turn.state
            && !latest.trim().is_empty()
        {
            self.foot.push(chrome.clipped_at_start(Line::of(&one_line(latest, usize::MAX), Tone::Dim)));
        }
        if let Some((note, tone)) = ending_note(turn, is_active) {
            self.foot.extend(wrap_plain(&note, tone, width, ruler));
        }
        if turn.is_on_other_branch {
            self.foot.extend(wrap_plain(OTHER_BRANCH, Tone::Warning, width, ruler));
        }
        if !is_active && turn.has_text() && !turn.is_running() {
            self.foot.push(chrome.parts(&[vec![short_name(&turn.model)], receipt(turn)].concat(), Tone::Dim));
        }
    }
}

fn described(verb: &str, lookup: &Lookup) -> String {
    format!("{verb} {}", one_line(&lookup.wording.object, 2 * MAX_INPUT_CHARS))
}

fn folded(question: &str) -> String {
    let lines = question.lines().count();
    let chars = question.chars().count();
    if lines <= MAX_QUESTION_LINES && chars <= MAX_QUESTION_CHARS {
        return question.into();
    }
    let start: String = question.chars().take_while(|&c| c != '\n').take(FOLDED_END_CHARS).collect();
    let end: Vec<char> = question.chars().rev().take_while(|&c| c != '\n').take(FOLDED_END_CHARS).collect();
    let size = if lines > MAX_QUESTION_LINES { format!("{lines} lines") } else { format!("{chars} characters") };
    format!("{start} [… {size} …] {}", end.into_iter().rev().collect::<String>())
}

fn ending_note(turn: &Turn, is_active: bool) -> Option<(String, Tone)> {
    match &turn.state {
        State::Queued => Some(("[waits for the answer above]".into(), Tone::Dim)),
        State::Done { stop_reason: StopReason::Length, .. } => Some((CUT_OFF.into(), Tone::Warning)),
        State::Stopped if turn.has_text() => Some(("[stopped: the answer is incomplete]".into(), Tone::Warning)),
        State::Stopped if !is_active => Some(("[cancelled]".into(), Tone::Dim)),
        State::Failed { message } => Some((format!("Error: {message}"), Tone::Error)),
        _ => None,
    }
}

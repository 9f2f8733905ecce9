//! One turn, laid out as lines. Only the thread on screen has cards, so the others cost no more than their text.

use crossterm::style::Attribute;

use super::chrome::Chrome;
use super::status::receipt;
use crate::ask::StopReason;
use crate::base::failure::CUT_OFF;
use crate::base::printable::one_line;
use crate::lookup::Lookup;
use crate::lookup::tools::Wording;
use crate::thread::{OTHER_BRANCH, State, Turn, TurnId};
use crate::ui::markdown::{Document, Line, Style, Tone, wrap_plain};

/// A longer question is folded to its first and last line, as pi's editor folds a long paste.
const MAX_QUESTION_LINES: usize = 6;
const MAX_QUESTION_CHARS: usize = 600;
/// What is kept of each end of a folded question.
const FOLDED_END_CHARS: usize = 160;

/// Longer than any real path.
const MAX_REMARK_CHARS: usize = 400;
/// As wide as the sign before a question.
const INDENT: &str = "  ";
/// In fewer rows than this, a blank line under the question costs too much of the answer.
const MIN_HEIGHT_FOR_GAP: usize = 6;

#[derive(Default, PartialEq)]
struct HeadMadeFor {
    width: usize,
    is_expanded: bool,
    remarks: usize,
    refusals: usize,
    is_looking_up: bool,
    has_gap: bool,
}

#[derive(Default)]
pub struct Card {
    pub turn: TurnId,
    /// The question, and then what was remarked before the answer.
    pub head: Vec<Line>,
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

    pub fn lay_out_head(&mut self, turn: &Turn, is_expanded: bool, chrome: &Chrome, height: usize) {
        let Chrome { width, ruler } = *chrome;
        let has_gap = turn.has_text() && height >= MIN_HEIGHT_FOR_GAP;
        let made_for = HeadMadeFor {
            width,
            is_expanded,
            remarks: turn.warnings.len() + turn.attachments.len() + turn.lookups.len(),
            refusals: turn.lookups.iter().filter(|lookup| lookup.refusal.is_some()).count(),
            is_looking_up: turn.state == State::LookingUp,
            has_gap,
        };
        if self.head_made_for == made_for {
            return;
        }
        self.head_made_for = made_for;
        let question = if is_expanded { turn.question.clone() } else { folded(&turn.question) };
        self.head = question_lines(&question, if turn.is_retry { "↻ " } else { "› " }, chrome);
        self.head.extend(turn.attachments.iter().map(|attachment| remark("attached", &attachment.name, chrome)));
        for (index, lookup) in turn.lookups.iter().enumerate() {
            let is_running = turn.state == State::LookingUp && index + 1 == turn.lookups.len();
            self.head.extend(lookup_lines(lookup, is_running, chrome));
        }
        for warning in &turn.warnings {
            self.head.extend(wrap_plain(&format!("Warning: {warning}"), Tone::Warning, width, ruler));
        }
        self.head.extend(has_gap.then(Line::default));
    }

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
        if turn.has_text() && !turn.is_running() {
            self.foot.push(chrome.parts(&receipt(turn), Tone::Dim));
        }
    }
}

fn question_lines(question: &str, sign: &str, chrome: &Chrome) -> Vec<Line> {
    let style = Style::from(Tone::Text).with(Attribute::Bold);
    let rows = wrap_plain(question, style, chrome.width.saturating_sub(INDENT.len()), chrome.ruler);
    let signed = |(index, row): (usize, &Line)| {
        let mut line = Line::of(if index == 0 { sign } else { INDENT }, Tone::Accent);
        line.append(row);
        chrome.clipped(line)
    };
    rows.iter().enumerate().map(signed).collect()
}

fn lookup_lines(lookup: &Lookup, is_running: bool, chrome: &Chrome) -> Vec<Line> {
    let Wording { doing, done, object } = &lookup.wording;
    let Some(refusal) = &lookup.refusal else {
        return vec![remark(if is_running { doing } else { done }, object, chrome)];
    };
    let asked = one_line(&lookup.input, MAX_REMARK_CHARS);
    let text = match lookup.tool {
        "open" if refusal.yields_to_the_user() => format!("not read: {asked} {refusal}; @{asked} attaches it"),
        "open" => format!("not read: {asked} {refusal}"),
        _ => format!("not read: {}; what it names {refusal}", one_line(object, MAX_REMARK_CHARS)),
    };
    let rows = wrap_plain(&text, Tone::Muted, chrome.width.saturating_sub(INDENT.len()), chrome.ruler);
    rows.iter().map(|row| chrome.clipped(Line::of(&format!("{INDENT}{}", row.text), Tone::Warning))).collect()
}

/// One line. It keeps the end of a path, and the start of anything else.
fn remark(verb: &str, object: &str, chrome: &Chrome) -> Line {
    let mut line = Line::of(&format!("{INDENT}{verb} "), Tone::Dim);
    let room = Chrome { width: chrome.width.saturating_sub(line.text.len()), ruler: chrome.ruler };
    let is_path = object.contains(['/', '\\']) && !object.contains('"');
    let object = Line::of(&one_line(object, MAX_REMARK_CHARS), Tone::Dim);
    line.append(&if is_path { room.clipped_at_start(object) } else { object });
    chrome.clipped(line)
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

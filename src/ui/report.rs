//! What is written where when there is no panel: text for `-p`, JSON Lines for `--mode json`, and otherwise
//! notifications. Like the pager, it only says what the host is to do.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::ask::{Answer, Progress, StopReason};
use crate::base::failure::{CUT_OFF, Failure, INCOMPLETE};
use crate::base::printable::printable;

/// pi's `ctx.mode`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum PiMode {
    Tui,
    Rpc,
    Json,
    Print,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", content = "text", rename_all = "camelCase")]
pub enum Output {
    Stdout(String),
    Stderr(String),
    Info(String),
    Warning(String),
    Error(String),
    /// These two stay until they are replaced. Empty ones clear them.
    Status(String),
    Widget(Vec<String>),
    /// The process is to end with status 1.
    Fail,
}

pub struct Reporter {
    mode: PiMode,
    /// The answer so far, safe for a terminal.
    text: String,
}

impl Reporter {
    pub fn new(mode: PiMode) -> Self {
        Self { mode, text: String::new() }
    }

    pub fn progress(&mut self, progress: &Progress) -> Vec<Output> {
        match progress {
            Progress::Delta(text) => {
                let text = printable(text).into_owned();
                self.text.push_str(&text);
                if self.mode == PiMode::Print { vec![Output::Stdout(text)] } else { Vec::new() }
            }
            Progress::TakeBack { kept } => {
                self.text = printable(kept).into();
                // What has been printed cannot be taken back.
                let note =
                    [vec![Output::Stdout("\n".into())], self.warning("The text so far was the model's thinking.")];
                if self.mode == PiMode::Print { note.concat() } else { Vec::new() }
            }
            Progress::Retry { delay, reason } => {
                self.warning(&format!("The model {reason}; retrying in {:.1} s.", delay.as_secs_f64()))
            }
            Progress::Warning(text) => self.warning(text),
            _ => Vec::new(),
        }
    }

    pub fn message(&self, text: &str) -> Vec<Output> {
        let text = printable(text);
        vec![match self.mode {
            PiMode::Print => Output::Stdout(format!("{text}\n")),
            PiMode::Json => record("btw_message", json!({ "message": text })),
            PiMode::Tui | PiMode::Rpc => Output::Info(text.into()),
        }]
    }

    pub fn warning(&self, text: &str) -> Vec<Output> {
        let text = printable(text);
        vec![match self.mode {
            PiMode::Print => Output::Stderr(format!("btw: {text}\n")),
            PiMode::Json => record("btw_warning", json!({ "message": text })),
            PiMode::Tui | PiMode::Rpc => Output::Warning(text.into()),
        }]
    }

    pub fn answered(self, answer: Answer) -> Vec<Output> {
        let is_whole = answer.stop_reason == StopReason::Stop;
        match self.mode {
            PiMode::Print if is_whole => self.end_of_print(None),
            PiMode::Print => self.end_of_print(Some(CUT_OFF)),
            PiMode::Json => vec![record("btw_answer", json!(Answer { text: self.text, ..answer }))],
            PiMode::Tui | PiMode::Rpc if is_whole => vec![Output::Info(self.text)],
            PiMode::Tui | PiMode::Rpc => vec![Output::Warning(format!("{}\n\n{CUT_OFF}", self.text))],
        }
    }

    pub fn failed(self, failure: &Failure) -> Vec<Output> {
        let message = printable(&failure.message).into_owned();
        let has_text = !self.text.is_empty();
        match self.mode {
            PiMode::Print if has_text => self.end_of_print(Some(&format!("{INCOMPLETE} {message}"))),
            PiMode::Print => self.end_of_print(Some(&message)),
            PiMode::Json => {
                let failure = Failure { message, partial_text: has_text.then_some(self.text), ..failure.clone() };
                vec![record("btw_error", json!(failure)), Output::Fail]
            }
            PiMode::Tui | PiMode::Rpc if has_text => {
                vec![Output::Error(format!("{}\n\n{INCOMPLETE} {message}", self.text))]
            }
            PiMode::Tui | PiMode::Rpc => vec![Output::Error(message)],
        }
    }

    pub fn cancelled(self) -> Vec<Output> {
        let lead = if self.text.is_empty() { String::new() } else { format!("{}\n\n{INCOMPLETE} ", self.text) };
        self.warning(&format!("{lead}The side question was cancelled."))
    }

    fn end_of_print(&self, problem: Option<&str>) -> Vec<Output> {
        let mut outputs = Vec::new();
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            outputs.push(Output::Stdout("\n".into()));
        }
        if let Some(problem) = problem {
            outputs.push(Output::Stderr(format!("btw: {problem}\n")));
            outputs.push(Output::Fail);
        }
        outputs
    }
}

fn record(kind: &str, fields: Value) -> Output {
    let mut record = json!({ "type": kind });
    for (name, value) in fields.as_object().into_iter().flatten() {
        record[name] = value.clone();
    }
    Output::Stdout(format!("{record}\n"))
}

#[cfg(test)]
mod tests {
    use super::Output::*;
    use super::*;
    use crate::base::failure::Code;

    fn after(mode: PiMode, text: &str) -> Reporter {
        let mut reporter = Reporter::new(mode);
        reporter.progress(&Progress::Delta(text.into()));
        reporter
    }

    #[test]
    fn a_failure_after_text_is_marked_in_every_mode() {
        let line = r#"{"type":"btw_error","code":"incomplete","message":"broke ␛","partialText":"half"}"#;
        for (mode, expected) in [
            (PiMode::Print, vec![Stdout("\n".into()), Stderr("btw: [incomplete] broke ␛\n".into()), Fail]),
            (PiMode::Json, vec![Stdout(format!("{line}\n")), Fail]),
            (PiMode::Rpc, vec![Error("half\n\n[incomplete] broke ␛".into())]),
        ] {
            assert_eq!(after(mode, "half").failed(&Failure::new(Code::Incomplete, "broke \x1b")), expected);
        }
    }

    #[test]
    fn an_answer_that_was_cut_off_does_not_pass_for_whole() {
        for (mode, stop_reason, expected) in [
            (PiMode::Print, StopReason::Stop, vec![]),
            (PiMode::Print, StopReason::Length, vec![Stderr(format!("btw: {CUT_OFF}\n")), Fail]),
            (PiMode::Rpc, StopReason::Stop, vec![Info("most\n".into())]),
            (PiMode::Rpc, StopReason::Length, vec![Warning(format!("most\n\n\n{CUT_OFF}"))]),
        ] {
            assert_eq!(after(mode, "most\n").answered(Answer { stop_reason, ..Answer::default() }), expected);
        }
    }
}

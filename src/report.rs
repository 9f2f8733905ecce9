//! What is written where when there is no panel: text for `-p`, JSON Lines for `--mode json`, and otherwise
//! notifications. Like the pager, it only says what the host is to do.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::ask::{Answer, Event, StopReason};
use crate::printable::printable;

pub const CUT_OFF: &str = "[cut off at the model's output limit]";
pub const INCOMPLETE: &str = "[incomplete]";

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum News {
    Progress { event: Event },
    Warning { text: String },
    Message { text: String },
    Answered { answer: Answer },
    Failed { code: Option<String>, status: Option<u16>, message: String },
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "type", content = "text", rename_all = "camelCase")]
pub enum Output {
    Stdout(String),
    Stderr(String),
    Info(String),
    Warning(String),
    Error(String),
    /// The process is to end with status 1.
    Fail,
}

pub struct Reporter {
    /// pi's `ctx.mode`.
    mode: String,
    text: String,
}

impl Reporter {
    pub fn new(mode: String) -> Self {
        Self { mode, text: String::new() }
    }

    pub fn report(&mut self, news: News) -> Vec<Output> {
        match news {
            News::Progress { event: Event::Delta { text } } => {
                let text = printable(&text).into_owned();
                self.text.push_str(&text);
                if self.mode == "print" { vec![Output::Stdout(text)] } else { Vec::new() }
            }
            News::Progress { event: Event::Retry { seconds, reason } } => {
                self.warning(&format!("The model {reason}; retrying in {seconds:.1} s."))
            }
            News::Progress { event: Event::Warning { text } } | News::Warning { text } => {
                self.warning(&printable(&text))
            }
            News::Progress { .. } => Vec::new(),
            News::Message { text } => vec![match self.mode.as_str() {
                "print" => Output::Stdout(format!("{text}\n")),
                "json" => record("btw_message", json!({ "message": text })),
                _ => Output::Info(text),
            }],
            News::Answered { answer } => self.answered(answer),
            News::Failed { code, status, message } => self.failed(code, status, &printable(&message)),
        }
    }

    fn warning(&self, text: &str) -> Vec<Output> {
        vec![match self.mode.as_str() {
            "print" => Output::Stderr(format!("btw: {text}\n")),
            "json" => record("btw_warning", json!({ "message": text })),
            _ => Output::Warning(text.into()),
        }]
    }

    fn answered(&self, answer: Answer) -> Vec<Output> {
        let is_whole = answer.stop_reason == StopReason::Stop;
        match self.mode.as_str() {
            "print" => self.end_of_print(Some(CUT_OFF).filter(|_| !is_whole)),
            "json" => vec![record("btw_answer", json!(Answer { text: self.text.clone(), ..answer }))],
            _ if is_whole => vec![Output::Info(self.text.clone())],
            _ => vec![Output::Warning(format!("{}\n\n{CUT_OFF}", self.text))],
        }
    }

    fn failed(&self, code: Option<String>, status: Option<u16>, message: &str) -> Vec<Output> {
        let partial = Some(&self.text).filter(|text| !text.is_empty());
        let marked = partial.map_or_else(|| message.to_owned(), |_| format!("{INCOMPLETE} {message}"));
        match self.mode.as_str() {
            "print" => self.end_of_print(Some(&marked)),
            "json" => vec![
                record(
                    "btw_error",
                    json!({ "code": code, "status": status, "message": message, "partialText": partial }),
                ),
                Output::Fail,
            ],
            _ => vec![Output::Error(partial.map(|text| format!("{text}\n\n")).unwrap_or_default() + &marked)],
        }
    }

    fn end_of_print(&self, problem: Option<&str>) -> Vec<Output> {
        let newline = (!self.text.is_empty() && !self.text.ends_with('\n')).then(|| Output::Stdout("\n".into()));
        newline
            .into_iter()
            .chain(problem.into_iter().flat_map(|problem| [Output::Stderr(format!("btw: {problem}\n")), Output::Fail]))
            .collect()
    }
}

fn record(kind: &str, fields: Value) -> Output {
    let mut record = json!({ "type": kind });
    for (name, value) in fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        record[name] = value.clone();
    }
    Output::Stdout(format!("{record}\n"))
}

//! What the main agent is doing at the moment of a question, as the panel's title and the model are told it.

use std::time::{Duration, SystemTime};

use humantime::{format_duration, format_rfc3339_seconds};
use serde::Deserialize;

use crate::base::printable::{CURSOR_MARKER, one_line, words_on_screen};
use crate::base::size::Size;
use crate::context::Conversation;
use crate::lookup::masked;

/// Of a dialog, and of the subagents' status. A long command fits.
const MAX_REPORT_CHARS: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", deny_unknown_fields)]
pub enum MainState {
    /// It has not run since pi started.
    #[default]
    Idle,
    Working,
    Running {
        tool: String,
    },
    /// Its request failed, and pi waits to send it again.
    Retrying,
    Compacting,
    Finished,
    Failed,
    Stopped,
}

impl MainState {
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Working | Self::Running { .. } | Self::Retrying | Self::Compacting)
    }

    /// `is_asking` says that an extension's dialog waits for the user.
    pub fn label(&self, is_asking: bool) -> String {
        match self {
            Self::Running { .. } if is_asking => "needs approval",
            Self::Running { tool } => return format!("running {}", one_line(tool, 32)),
            Self::Idle => "idle",
            Self::Working => "working",
            Self::Retrying => "retrying",
            Self::Compacting => "compacting",
            Self::Finished => "finished",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
        }
        .into()
    }
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Activity {
    pub state: MainState,
    /// Since the agent last began to run.
    pub turn_seconds: f64,
    pub has_queued_messages: bool,
    /// Of the agent's model, in tokens.
    pub context_window: Option<f64>,
    /// How far the user's clock is ahead of UTC.
    pub utc_offset_minutes: i32,
    /// Another extension's dialog that waits for the user, as it is drawn.
    pub dialog: Option<Vec<String>>,
    /// What pi-subagents says of its runs.
    pub subagents: Option<String>,
}

impl Activity {
    /// Sentences that quote nobody, so no hook needs to see them.
    pub fn summary(&self, conversation: &Conversation, now: SystemTime) -> String {
        let offset = self.utc_offset_minutes;
        let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.unsigned_abs());
        let zone = format!("; the user's zone is {sign}{:02}:{:02}", minutes / 60, minutes % 60);
        let time = format!("It is {}{}.", format_rfc3339_seconds(now), if offset == 0 { "" } else { &zone });
        let is_in_turn = self.state.is_busy() && self.state != MainState::Compacting;
        let used = conversation.tokens_in_use().zip(self.context_window.filter(|&window| window > 0.));
        let sentences = [
            Some(time),
            Some(self.doing(conversation, now)),
            is_in_turn.then(|| format!("This turn began {} ago.", span(self.turn_seconds))),
            self.has_queued_messages.then(|| "Messages from the user are queued for it.".into()),
            used.map(|(used, window)| format!("Its context is {:.0}% full.", 100. * used / window)),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// What other extensions have written. It is to pass the chosen hooks.
    pub fn reports(&self) -> Option<String> {
        // The user may be typing a password into the dialog.
        let lines = self.dialog.iter().flatten().filter(|line| !line.contains(CURSOR_MARKER));
        let dialog: Vec<String> = lines.filter_map(|line| words_on_screen(line)).collect();
        let dialog = self.dialog.as_ref().map(|_| ("This dialog waits for the user's answer:", dialog.join("\n")));
        let subagents = self.subagents.clone().map(|status| ("Subagents:", status));
        let report = |(heading, text): (&str, String)| {
            format!("{heading}\n{}", Size::limit(MAX_REPORT_CHARS, usize::MAX).start_of(&masked("", text)))
        };
        let reports: Vec<String> = dialog.into_iter().chain(subagents).map(report).collect();
        (!reports.is_empty()).then(|| reports.join("\n"))
    }

    fn doing(&self, conversation: &Conversation, now: SystemTime) -> String {
        match &self.state {
            MainState::Idle => match conversation.unfinished_call() {
                Some((number, made)) => format!(
                    "The call in §{number} was made {} ago and has no result. This pi is not running it: it may be \
                     running in another terminal, or have been interrupted. Its output cannot be seen from here.",
                    span(now.duration_since(made).unwrap_or_default().as_secs_f64())
                ),
                None => "The agent is not running in this pi.".into(),
            },
            MainState::Running { .. } if self.dialog.is_some() => "The agent's latest call waits for the user.".into(),
            MainState::Running { .. } => "The agent is running tools.".into(),
            MainState::Working => "The agent is waiting for its model, or writing.".into(),
            MainState::Retrying => "The agent's request failed, and pi is about to send it again.".into(),
            MainState::Compacting => "pi is compacting the conversation.".into(),
            MainState::Finished => "The agent has finished.".into(),
            MainState::Failed => "The agent's run ended with an error.".into(),
            MainState::Stopped => "The agent was stopped.".into(),
        }
    }
}

fn span(seconds: f64) -> String {
    format_duration(Duration::from_secs(seconds as u64)).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::samples::conversation;

    #[test]
    fn a_second_terminal_is_told_how_old_the_unfinished_call_is_and_how_full_the_context() {
        let call = json!({ "type": "toolCall", "id": "c1", "name": "bash", "arguments": { "command": "make" } });
        let reply = json!({ "role": "assistant", "content": [call], "usage": { "input": 200, "cacheRead": 2300 } });
        let reply = json!({ "type": "message", "timestamp": "2027-01-01T10:00:00.000Z", "message": reply });
        let result =
            json!({ "type": "message", "message": { "role": "toolResult", "toolCallId": "c1", "content": "" } });
        let activity = Activity { context_window: Some(10_000.), utc_offset_minutes: -210, ..Activity::default() };
        let now = humantime::parse_rfc3339("2027-01-01T10:05:07Z").unwrap();

        let told = activity.summary(&conversation([reply.clone()]), now);
        assert!(
            told.starts_with("It is 2027-01-01T10:05:07Z; the user's zone is -03:30. The call in §1 was made 5m 7s")
        );
        assert!(told.ends_with("cannot be seen from here. Its context is 25% full."), "{told}");
        assert!(activity.summary(&conversation([reply, result]), now).contains("The agent is not running in this pi."));
    }

    #[test]
    fn a_dialog_is_told_without_its_frame_its_credentials_or_what_is_being_typed() {
        let typed = format!("> hunter2{CURSOR_MARKER}");
        let lines = ["────", "", " \x1b[1mRun psql postgres://me:s3cr3t@db/app?\x1b[0m ", &typed];
        let activity = Activity { dialog: Some(lines.map(Into::into).into()), ..Activity::default() };
        let report = activity.reports().unwrap();
        assert!(report.starts_with("This dialog waits for the user's answer:\nRun psql postgres://me:"), "{report}");
        assert!(report.ends_with("@db/app?") && !report.contains("s3cr3t"), "{report}");
    }
}

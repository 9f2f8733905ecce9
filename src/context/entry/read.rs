//! pi's session format. Only the fields named here are ever read, which is what keeps `details`, thinking, signatures and
//! image data out of a snapshot.

use std::ffi::CStr;
use std::sync::Arc;

use super::block::{Block, Kind, Operation, Subject};
use super::field::Field;
use super::instructions::{self, WORKING_DIRECTORY};
use super::{BranchChange, Entry, Outcome, Spent, call, clean};

const IMAGE: &str = "[image]";

/// All of an entry but its id and its time.
pub fn contents(entry: &impl Field) -> Option<Entry> {
    match entry.string(c"type")?.as_str() {
        "message" => message(&entry.get(c"message")?),
        "custom_message" => extension(entry),
        "branch_summary" => summary(entry, Kind::BranchSummary),
        "compaction" => {
            let first_kept = entry.string(c"firstKeptEntryId").unwrap_or_default();
            Some(Entry { change: BranchChange::Compacts { first_kept }, ..summary(entry, Kind::Summary)? })
        }
        "context_edit" => {
            let blocks = entry.get(c"replacement").map(|replacement| edit_blocks(&replacement)).unwrap_or_default();
            Some(Entry {
                change: BranchChange::Edits { target: entry.string(c"targetId")? },
                blocks,
                ..Entry::default()
            })
        }
        "model_change" => Some(Entry { model: model(entry, c"modelId")?, ..Entry::default() }),
        "usage" => Some(Entry { spent: spent(entry), ..Entry::default() }),
        "session" => Some(Entry::of([instructions::block(WORKING_DIRECTORY, &entry.string(c"cwd")?)])),
        _ => None,
    }
}

/// `replacement` is the new content, or holds it.
pub fn edit_blocks(replacement: &impl Field) -> Vec<Arc<Block>> {
    Entry::of(reply_blocks(&replacement.get(c"content").unwrap_or(replacement.clone())).0).blocks
}

pub fn message(message: &impl Field) -> Option<Entry> {
    match message.string(c"role")?.as_str() {
        "user" => Some(Entry::of([Block::new(Kind::User, text_of(&message.get(c"content")?))])),
        "assistant" => reply(message),
        "toolResult" => Some(result(message)),
        "bashExecution" if !message.is_set(c"excludeFromContext") => shell_run(message),
        "custom" | "hookMessage" => extension(message),
        "compactionSummary" => summary(message, Kind::Summary),
        "branchSummary" => summary(message, Kind::BranchSummary),
        "system" => Some(Entry::of(instructions::of_sections(&message.get(c"sections")?.json()))),
        _ => None,
    }
}

fn summary(entry: &impl Field, kind: Kind) -> Option<Entry> {
    Some(Entry { spent: spent(entry), ..Entry::of([Block::new(kind, entry.string(c"summary")?)]) })
}

fn extension(message: &impl Field) -> Option<Entry> {
    let name = message.string(c"customType").unwrap_or_default();
    Some(Entry::of([Block::named(Kind::Extension, name, text_of(&message.get(c"content")?))]))
}

fn reply(message: &impl Field) -> Option<Entry> {
    let (mut blocks, thinking_chars) = reply_blocks(&message.get(c"content")?);
    let stop_reason = message.string(c"stopReason").unwrap_or_default();
    let outcome = match stop_reason.as_str() {
        "error" => Outcome::Failed,
        "aborted" => Outcome::Aborted,
        "length" => Outcome::CutOff,
        _ => Outcome::Done,
    };
    // An abort needs no words of its own where the reply has a heading to mark.
    if outcome == Outcome::Failed || (outcome == Outcome::Aborted && blocks.iter().all(Block::is_blank)) {
        blocks.push(Block::new(Kind::Interruption, message.string(c"errorMessage").unwrap_or(stop_reason)));
    }
    let model = model(message, c"model").unwrap_or_default();
    Some(Entry { outcome, model, thinking_chars, spent: spent(message), ..Entry::of(blocks) })
}

/// Its text, even if that is blank, and then its tool calls. Also gives the length of its thinking.
fn reply_blocks(content: &impl Field) -> (Vec<Block>, Option<usize>) {
    let mut thinking_chars = None;
    let mut text = content.text().unwrap_or_default();
    let mut calls = Vec::new();
    for part in content.items() {
        match part.string(c"type").unwrap_or_default().as_str() {
            "toolCall" => calls.extend(call::blocks(&part)),
            "thinking" => {
                let length = part.get(c"thinking").and_then(|thinking| thinking.text_length());
                *thinking_chars.get_or_insert(0) += length.unwrap_or(0);
            }
            other => append(&mut text, part_text(&part, other)),
        }
    }
    (std::iter::once(Block::new(Kind::Assistant, text)).chain(calls).collect(), thinking_chars)
}

fn result(message: &impl Field) -> Entry {
    let text = message.get(c"content").map(|content| text_of(&content)).filter(|text| !text.is_empty());
    let name = message.string(c"toolName").unwrap_or_default();
    let nested = message.get(c"nestedCalls").and_then(|nested| nested.get(c"calls")).map(|calls| calls.items());
    let block = Block {
        call_id: message.string(c"toolCallId").unwrap_or_default(),
        nested_changes: nested.unwrap_or_default().iter().filter_map(call::nested_change).collect(),
        ..Block::named(Kind::Result, name, text.unwrap_or_else(|| "(no output)".into()))
    };
    let outcome = if message.is_set(c"isError") { Outcome::Failed } else { Outcome::Done };
    Entry { outcome, spent: spent(message), ..Entry::of([block]) }
}

fn shell_run(message: &impl Field) -> Option<Entry> {
    let command = clean::writing(message.string(c"command")?);
    let mut text = format!("$ {command}");
    append(&mut text, message.string(c"output"));
    append(&mut text, message.is_set(c"truncated").then(|| "(output truncated)".into()));
    let (outcome, ending) = match message.get(c"exitCode").and_then(|code| code.number()) {
        _ if message.is_set(c"cancelled") => (Outcome::Cancelled, None),
        Some(0.) => (Outcome::Done, None),
        Some(code) => (Outcome::Failed, Some(format!("(exit code {code})"))),
        None => (Outcome::NoResult, None),
    };
    append(&mut text, ending);
    let subject = Some(Subject { operation: Operation::Run, text: command });
    Some(Entry { outcome, ..Entry::of([Block { subject, ..Block::new(Kind::Shell, text) }]) })
}

fn text_of(content: &impl Field) -> String {
    let mut text = content.text().unwrap_or_default();
    for part in content.items() {
        append(&mut text, part_text(&part, &part.string(c"type").unwrap_or_default()));
    }
    text
}

fn part_text(part: &impl Field, part_type: &str) -> Option<String> {
    match part_type {
        "text" => part.string(c"text"),
        "image" => Some(IMAGE.into()),
        _ => None,
    }
}

/// Adds `more` on a new line.
fn append(text: &mut String, more: Option<String>) {
    match more {
        None => {}
        Some(more) if text.is_empty() => *text = more,
        Some(more) => {
            text.push('\n');
            text.push_str(&more);
        }
    }
}

fn model(holder: &impl Field, id_key: &CStr) -> Option<String> {
    Some([holder.string(c"provider")?, holder.string(id_key)?].join("/"))
}

fn spent(holder: &impl Field) -> Spent {
    let Some(usage) = holder.get(c"usage") else { return Spent::default() };
    Spent {
        input: amount(&usage, c"input"),
        output: amount(&usage, c"output"),
        cache_read: amount(&usage, c"cacheRead"),
        cache_write: amount(&usage, c"cacheWrite"),
        dollars: usage.get(c"cost").map_or(0., |cost| amount(&cost, c"total")),
    }
}

/// Extensions work out usage themselves, and pi accepts a NaN or a negative number from them.
fn amount(holder: &impl Field, key: &CStr) -> f64 {
    holder.get(key).and_then(|value| value.number()).filter(|number| number.is_finite() && *number > 0.).unwrap_or(0.)
}

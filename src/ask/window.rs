//! How a model's window is shared between prompt and answer. All figures are tokens.

use super::transport::Prompt;
use crate::base::message::{Message, Part};
use crate::base::model::Model;
use crate::base::size::Size;

/// pi takes this much off the window before it sizes a reply. A prompt that eats into it gets a one-token answer.
const MARGIN: usize = 4096;
/// Kept for the answer: an eighth of the window, up to a long answer with some thinking.
pub const MAX_ANSWER_ROOM: usize = 8192;
/// However little room is left, this much context and answer is tried, and the provider has the last word.
pub const MIN_TOKENS: usize = 256;
/// What the largest image that pi sends costs at the main providers.
const IMAGE_TOKENS: usize = 1600;

/// What a window leaves for the whole prompt. A window of zero is unknown.
pub fn prompt_room(window: usize) -> usize {
    if window == 0 { usize::MAX } else { usable(window) - (window / 8).min(MAX_ANSWER_ROOM) }
}

/// The output limit to ask for. None where neither the model nor its window sets one.
pub fn answer_room(model: &Model, prompt: &Prompt) -> Option<usize> {
    let left = match model.context_window {
        0 => usize::MAX,
        window => usable(window).saturating_sub(size_of(prompt).tokens()).max(MIN_TOKENS),
    };
    Some(model.max_tokens.min(left)).filter(|&tokens| tokens > 0)
}

/// Without a prefix, if it has one.
pub fn size_of(prompt: &Prompt) -> Size {
    let tools = prompt.tools.iter().map(|tool| Size::of(tool.description) + Size::of(&tool.parameters.to_string()));
    Size::of(&prompt.system) + tools.sum() + prompt.messages.iter().map(|message| size_of_message(message)).sum()
}

fn size_of_message(message: &Message) -> Size {
    match message {
        Message::User(parts) => size_of_parts(parts),
        Message::Assistant(turn) => {
            Size::of(&turn.text) + turn.calls.iter().map(|call| Size::of(&call.arguments)).sum()
        }
        Message::Results(results) => results.iter().map(|result| Size::of(&result.text)).sum(),
    }
}

pub fn size_of_parts(parts: &[Part]) -> Size {
    let size = |part: &Part| match part {
        Part::Text { text } => Size::of(text),
        Part::Image { .. } => Size::limit(IMAGE_TOKENS * 4, IMAGE_TOKENS),
    };
    parts.iter().map(size).sum()
}

fn usable(window: usize) -> usize {
    window - MARGIN.min(window / 2)
}

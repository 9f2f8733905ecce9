mod connections;
mod events;
mod patience;
mod requests;
mod server;

use serde_json::Value;

use crate::ask::Target;
use crate::samples;

const ANTHROPIC: &str = "anthropic-messages";
const COMPLETIONS: &str = "openai-completions";
const RESPONSES: &str = "openai-responses";
const GEMINI: &str = "google-generative-ai";

/// Events of the Chat Completions API.
const SAYS_HI: &str = "data: {\"choices\":[{\"delta\":{\"content\":\"hi\"}}]}\n\n";
const STOPS: &str = "data: {\"choices\":[{\"finish_reason\":\"stop\"}]}\n\n";
const DONE: &str = "data: [DONE]\n\n";

fn target(model_fields: Value) -> Target {
    Target { model: samples::model_with(model_fields), ..Target::default() }
}

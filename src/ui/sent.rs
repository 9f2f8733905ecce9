//! A request as text, for the user to check what was sent.

use serde_json::Value;

use crate::ask::Sent;
use crate::base::message::{Message, Part};

const PREFIX_GONE: &str = "The main conversation went first. Only the latest question keeps a copy of it.";

/// `prefix` is the main conversation's messages, if they went first and the host still has them.
pub fn text(sent: &Sent, prefix: Option<&[Value]>) -> String {
    let mut out = String::new();
    match prefix {
        Some(messages) => out.extend(messages.iter().map(main_message)),
        None if sent.prompt.prefix.is_some() => out.push_str(&section("main conversation", PREFIX_GONE)),
        None => out.push_str(&section("system", &sent.prompt.system)),
    }
    for tool in &sent.prompt.tools {
        out.push_str(&section(&format!("tool {}", tool.name), &format!("{}\n{}", tool.description, tool.parameters)));
    }
    out.extend(sent.prompt.messages.iter().map(|message| own_message(message)));
    sent.secrets.mask_excerpts(&out)
}

/// Empty where there are no other extensions to speak of.
pub fn extensions((run, not_run): &(Vec<String>, Vec<String>)) -> String {
    if run.is_empty() && not_run.is_empty() {
        return String::new();
    }
    let list = |names: &[String]| if names.is_empty() { "none".into() } else { names.join(", ") };
    section("other extensions (/btw hooks chooses)", &format!("run: {}\nnot run: {}", list(run), list(not_run)))
}

/// The request as other extensions' payload hooks left it.
pub fn body(sent: &Sent, json: &str) -> String {
    sent.secrets.mask_excerpts(&section("request, after other extensions' hooks", json))
}

fn section(role: &str, text: &str) -> String {
    format!("━━ {role}\n{text}\n")
}

fn own_message(message: &Message) -> String {
    match message {
        Message::User(parts) => {
            let texts = parts.iter().map(|part| match part {
                Part::Text { text } => text.as_str(),
                Part::Image { .. } => "[image]",
            });
            section("user", &texts.collect::<Vec<_>>().join("\n"))
        }
        Message::Assistant(turn) => {
            let calls: String = turn.calls.iter().map(|call| format!("\n{} {}", call.name, call.arguments)).collect();
            section("assistant", format!("{}{calls}", turn.text).trim_start())
        }
        Message::Results(results) => {
            results.iter().map(|result| section(&format!("result of {}", result.tool_name), &result.text)).collect()
        }
    }
}

fn main_message(message: &Value) -> String {
    let mut lines = Vec::new();
    for field in ["content", "sections", "toolsAdded"] {
        collect_lines(&message[field], &mut lines);
    }
    section(message["role"].as_str().unwrap_or_default(), lines.join("\n").trim_end())
}

fn collect_lines(part: &Value, lines: &mut Vec<String>) {
    match (part, part["type"].as_str()) {
        (Value::Null, _) => {}
        (Value::String(text), _) => lines.push(text.clone()),
        (Value::Array(parts), _) => parts.iter().for_each(|part| collect_lines(part, lines)),
        (_, Some(kind @ ("text" | "thinking"))) => collect_lines(&part[kind], lines),
        (_, Some("image")) => lines.push("[image]".into()),
        (Value::Object(sections), None) if sections.values().all(Value::is_string) => {
            sections.values().for_each(|section| collect_lines(section, lines));
        }
        _ => lines.push(part.to_string()),
    }
}

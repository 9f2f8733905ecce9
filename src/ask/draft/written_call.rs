//! Calls that a model writes as text, because its server has no parser for them.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::base::json;
use crate::base::message::ToolCall;
use crate::lookup::tools;

/// Four calls with the longest arguments are shorter.
const MAX_BYTES: usize = 8 << 10;
/// The first tag of a call has one of these in it, whichever family the model is of.
const TAG_WORDS: [&str; 4] = ["tool", "function", "invoke", "dsml"];
/// The first key of a call in JSON is one of these.
const FIRST_KEYS: [&str; 9] =
    ["name", "tool", "tool_name", "tool_call", "tool_calls", "function", "type", "id", "arguments"];
const NAME_KEYS: [&str; 4] = ["name", "tool", "tool_name", "function"];
const ARGUMENT_KEYS: [&str; 4] = ["arguments", "parameters", "input", "args"];

/// `<function=open>` or `<invoke name="open">`, and the same two forms for a parameter with its value.
static TAGS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?:function=|invoke name=")([0-9A-Za-z_.]+)|parameter(?:=| name=")([0-9A-Za-z_]+)[^>]*>([^<]*)"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Whether a reply that starts so could turn out to be nothing but calls. It is not shown until that is known.
pub fn may_start(text: &str) -> bool {
    let Some(inside) = unfenced(text.trim_start()) else { return true };
    if text.len() > MAX_BYTES {
        return false;
    }
    let json = inside.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
    if let Some(rest) = json.strip_prefix('{') {
        let key = rest.trim_start().trim_start_matches('"');
        return match key.split_once('"') {
            Some((key, _)) => FIRST_KEYS.contains(&key),
            None => FIRST_KEYS.iter().any(|known| known.starts_with(key)),
        };
    }
    let Some(tag) = inside.strip_prefix(['<', '[']) else { return inside.is_empty() };
    match tag.find(['>', ']', ' ', '\n']) {
        Some(end) => json.is_empty() || TAG_WORDS.iter().any(|word| tag[..end].to_lowercase().contains(word)),
        None => true,
    }
}

/// The calls of a whole reply that is nothing else. Those that cannot be read are left out.
pub fn parse(text: &str) -> Option<Vec<ToolCall>> {
    let inside = unfenced(text.trim())?.trim_end_matches("```").trim_end();
    if !may_start(text) || !inside.ends_with(['>', '}', ']']) {
        return None;
    }
    let is_json = inside.trim_start_matches(|c: char| c == '[' || c.is_whitespace()).starts_with('{');
    let calls = if TAGS.is_match(inside) { in_tags(inside) } else { in_json(inside) };
    // JSON is a call only if it names one of our tools. So is markup in a fence, which may be an example.
    let needs_our_name = is_json || text.trim_start().starts_with('`');
    let is_call = if needs_our_name {
        calls.iter().any(|call| tools::named(&call.name).is_some())
    } else {
        !calls.is_empty() || inside.ends_with('>')
    };
    is_call.then_some(calls)
}

/// The text after a fence's first line, or all of it if there is no fence. None while that line is unfinished.
fn unfenced(text: &str) -> Option<&str> {
    match text.strip_prefix("```") {
        Some(fenced) => fenced.split_once('\n').map(|(_, inside)| inside.trim_start()),
        None => Some(text).filter(|text| text.is_empty() || !"```".starts_with(text)),
    }
}

fn call(name: &str, arguments: String) -> ToolCall {
    ToolCall { id: String::new(), name: name.into(), arguments }
}

fn in_tags(text: &str) -> Vec<ToolCall> {
    let mut calls: Vec<(&str, Map<String, Value>)> = Vec::new();
    for found in TAGS.captures_iter(text) {
        match (found.get(1), calls.last_mut()) {
            // Llama follows the tag with JSON.
            (Some(name), _) => {
                let json = text[name.end()..].strip_prefix('>').filter(|json| json.starts_with('{'));
                calls.push((name.as_str(), json.map(json::object_in).unwrap_or_default()));
            }
            (None, Some((_, arguments))) => _ = arguments.insert(found[2].into(), found[3].trim().into()),
            (None, None) => {}
        }
    }
    calls.into_iter().map(|(name, arguments)| call(name, Value::from(arguments).to_string())).collect()
}

fn in_json(text: &str) -> Vec<ToolCall> {
    let text = json::mend(text);
    let mut calls = Vec::new();
    let mut rest = text.as_str();
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let object = values.next().and_then(Result::ok).unwrap_or_default();
        let name = NAME_KEYS.iter().find_map(|&key| object[key].as_str());
        let found = name.zip(ARGUMENT_KEYS.iter().find_map(|&key| object.get(key)));
        // An object that is no call may hold one.
        rest = &rest[start + if found.is_some() { values.byte_offset() } else { 1 }..];
        calls.extend(found.map(|(name, arguments)| call(name, arguments.to_string())));
    }
    calls
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_call_in_any_familys_markup_is_held_back_and_read() {
        for text in [
            "<tool_call>\n{\"name\": \"open\", \"arguments\": {\"ref\": \"a.ts\"}}\n</tool_call>",
            "<tool_call><function=open><parameter=ref>\na.ts\n</parameter></function></tool_call>",
            r#"<function=open>{"ref": "a.ts"}</function>"#,
            r#"<｜DSML｜function_calls><｜DSML｜invoke name="open"><｜DSML｜parameter name="ref" string="true">a.ts</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>"#,
            r#"[TOOL_CALLS][{"name": "open", "arguments": {"ref": "a.ts"}}]"#,
            r#" {"name": "open", "parameters": {"ref": "a.ts"}}"#,
            r#"[ {"type": "function", "function": {"name": "open", "arguments": "{\"ref\": \"a.ts\"}"}}]"#,
            "```json\n{\"tool\": \"open\", \"input\": {\"ref\": \"a.ts\"}}\n```\n",
        ] {
            assert!(text.char_indices().all(|(at, _)| may_start(&text[..at])), "{text}");
            let calls = parse(text).expect(text);
            assert_eq!((calls.len(), calls[0].name.as_str()), (1, "open"), "{text}");
            assert_eq!(Value::from(calls[0].fields()), json!({ "ref": "a.ts" }), "{text}");
        }
        assert_eq!(parse("<｜tool▁calls▁begin｜>open<｜tool▁calls▁end｜>"), Some(Vec::new()));
    }

    #[test]
    fn an_answer_that_only_holds_or_resembles_a_call_is_an_answer() {
        for (text, is_held) in [
            (r#"Qwen writes <tool_call>{"name": "open", "arguments": {}}</tool_call>"#, false),
            ("<tool_call> is the tag that Qwen uses.", true),
            (r#"{"name": "open", "version": "1.0.0"}"#, true),
            (r#"{"name": "get_weather", "arguments": {"city": "Oslo"}}"#, true),
            ("```xml\n<tool_call>{\"name\": \"get_weather\", \"arguments\": {}}</tool_call>\n```", true),
            (r#"{"port": 8443}"#, false),
            ("```sh\nnpm test\n```", false),
            ("<div>hello</div>", false),
            ("[README.md](README.md) says so", false),
            ("`open` does", false),
        ] {
            assert_eq!((may_start(text), parse(text)), (is_held, None), "{text}");
        }
    }
}

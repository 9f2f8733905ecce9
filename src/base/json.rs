//! JSON as servers and models really write it.

use serde_json::{Map, Value};

/// The object that `text` stands for, also where it is encoded twice, given twice, cut short or badly quoted.
pub fn object_in(text: &str) -> Map<String, Value> {
    // The library would drop the backslash of `\s`, which changes a pattern.
    let escaped = mend(text);
    let values =
        |json: &str| serde_json::Deserializer::from_str(json).into_iter().map_while(Result::ok).collect::<Vec<Value>>();
    let mut found = values(&escaped);
    if found.is_empty() {
        found = values(&jsonrepair_rs::jsonrepair(&escaped).unwrap_or_default());
    }
    let mut object = Map::new();
    for value in found.into_iter().flat_map(|value| value.as_array().cloned().unwrap_or(vec![value])) {
        let fields = match value {
            Value::Object(fields) => fields,
            Value::String(inner) if inner.trim_start().starts_with('{') => object_in(&inner),
            _ => continue,
        };
        for (name, value) in fields {
            object.entry(name).or_insert(value);
        }
    }
    object
}

/// Escapes what some servers leave bare inside strings: control characters, and a backslash that starts no escape.
pub fn mend(json: &str) -> String {
    let mut mended = String::with_capacity(json.len());
    let mut is_in_string = false;
    let mut chars = json.chars();
    while let Some(next) = chars.next() {
        match next {
            '\\' if starts_an_escape(chars.as_str()) => {
                mended.push('\\');
                mended.extend(chars.next());
            }
            '\\' => mended.push_str(r"\\"),
            '\0'..' ' if is_in_string => mended.push_str(&format!(r"\u{:04x}", u32::from(next))),
            '"' => {
                is_in_string = !is_in_string;
                mended.push('"');
            }
            _ => mended.push(next),
        }
    }
    mended
}

fn starts_an_escape(after_backslash: &str) -> bool {
    match after_backslash.as_bytes() {
        [b'u', rest @ ..] => rest.get(..4).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)),
        [next, ..] => br#""\/bfnrt"#.contains(next),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn sloppy_arguments_are_read_as_they_were_meant() {
        for text in [
            r#"{"query": "def\\s+a"}"#,
            r#"{"query": "def\s+a"}"#,
            r#""{\"query\": \"def\\\\s+a\"}""#,
            r#"{"query": "def\\s+a"}{"query": "other"}"#,
            r#"{}{"query": "def\\s+a"}"#,
            r#"[{"query": "def\\s+a"}]"#,
            r#"{query: 'def\s+a',}"#,
            r#"{"query": "def\\s+a"#,
            "```json\n{\"query\": \"def\\\\s+a\"}\n```",
        ] {
            assert_eq!(Value::from(object_in(text)), json!({ "query": r"def\s+a" }), "{text}");
        }
        for text in ["", "null", "words", &"[".repeat(20_000)] {
            assert_eq!(object_in(text), Map::new());
        }
    }
}

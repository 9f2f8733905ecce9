//! Which keys can show and hide the panel. They are named as pi names them, in lower case.

const MODIFIERS: [&str; 4] = ["ctrl", "alt", "shift", "super"];
const NAMED_KEYS: [&str; 13] =
    ["space", "enter", "tab", "backspace", "delete", "insert", "home", "end", "up", "down", "left", "right", "escape"];

/// A function key, or a chord that types nothing.
pub fn is_usable(name: &str) -> bool {
    let mut modifiers: Vec<&str> = name.split('+').collect();
    let key = modifiers.pop().unwrap_or_default();
    if !modifiers.iter().all(|modifier| MODIFIERS.contains(modifier)) {
        return false;
    }
    if (1..=12).any(|number| key == format!("f{number}")) {
        return true;
    }
    let is_key = matches!(key.as_bytes(), [b'!'..=b'~']) || NAMED_KEYS.contains(&key);
    is_key && modifiers.iter().any(|&modifier| modifier != "shift")
}

/// The everyday key that has the same byte.
pub fn sent_as(name: &str) -> Option<&'static str> {
    match name {
        "ctrl+m" | "ctrl+j" => Some("Enter"),
        "ctrl+i" => Some("Tab"),
        "ctrl+[" => Some("Esc"),
        "ctrl+h" => Some("Backspace"),
        _ => None,
    }
}

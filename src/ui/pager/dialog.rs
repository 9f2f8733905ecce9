//! Another's dialog, drawn in as few rows as it can be read in, above the panel.

use super::chrome::Chrome;
use super::paint::Palette;
use crate::base::printable::{CURSOR_MARKER, words_on_screen};
use crate::ui::markdown::{Line, Tone};

const HEADING: &str = "waiting for you";

/// A heading, and the dialog's lines that have words. What does not fit in `most` rows is counted.
pub fn compact(drawn: &[String], most: usize, chrome: &Chrome, palette: &Palette) -> Vec<String> {
    let worded = drawn.iter().filter(|line| words_on_screen(line).is_some());
    // The cursor belongs in the panel's line.
    let mut lines: Vec<String> = worded.map(|line| line.replace(CURSOR_MARKER, "")).collect();
    if lines.is_empty() || most < 2 {
        return Vec::new();
    }
    let left_out = lines.len().saturating_sub(most - 1);
    lines.truncate(most - 1);
    let count = if left_out > 0 { format!("{left_out} more lines, once btw is closed") } else { String::new() };
    let heading = chrome.header(Line::of(HEADING, Tone::Warning), &count, "");
    [vec![palette.paint(&heading)], lines].concat()
}

//! The part of a file that is shown when it is opened.

use super::refusal::{Refusal, Verdict};
use super::source::Lines;
use super::text::around;
use crate::base::size::Size;

/// Without a range, a file is shown whole up to this size, and otherwise this much of it.
const FROM_THE_TOP_CHARS: usize = 7000;
const AROUND_A_LINE_CHARS: usize = 3600;
/// Room for a paragraph that is one line. A line that is asked for by itself gets all the room there is.
const MAX_LINE_BYTES: usize = 1500;
/// Kept free for the notes on where the text goes on.
const NOTE_CHARS: usize = 80;

/// `text` starts at line `first_number` of the file that is called `name`.
pub fn of(name: &str, text: &str, first_number: usize, asked: Option<Lines>, limit: Size) -> Verdict<String> {
    let lines: Vec<&str> = text.lines().collect();
    let total = first_number - 1 + lines.len();
    let target = asked.map_or(first_number, |asked| asked.first);
    let Some(&target_line) = target.checked_sub(first_number).and_then(|index| lines.get(index)) else {
        return if total == 0 {
            Ok("The file is empty.".into())
        } else {
            Err(Refusal::Other(format!("has {total} lines")))
        };
    };
    let limit = limit - Size::of_ascii(NOTE_CHARS + name.len());
    let (room, lowest, highest) = match asked {
        None => (limit.at_most(FROM_THE_TOP_CHARS), target, total),
        Some(Lines { last: Some(last), .. }) => (limit, target, last.min(total)),
        Some(_) => (limit.at_most(AROUND_A_LINE_CHARS), first_number, total),
    };
    let numbered = |number: usize| match around(lines[number - first_number], 0, MAX_LINE_BYTES) {
        line if line.len() > MAX_LINE_BYTES => format!("{number}: {line} (open line {number} for all of it)\n"),
        line => format!("{number}: {line}\n"),
    };
    let mut shown = match asked {
        Some(asked) => long_line(name, target_line, asked, limit),
        None => long_line(name, target_line, Lines::at(target), room),
    };
    let mut size = Size::of(&shown);
    let mut fits = |line: &str| {
        let larger = size + Size::of(line);
        larger.fits(room).then(|| size = larger).is_some()
    };
    let (mut first, mut last) = (target, target);
    // The two sides grow in turn, and both end when either is out of room, so that the line stays in the middle.
    while last < highest || first > lowest {
        if last < highest {
            let Some(line) = Some(numbered(last + 1)).filter(|line| fits(line)) else { break };
            shown += &line;
            last += 1;
        }
        if first > lowest {
            let Some(line) = Some(numbered(first - 1)).filter(|line| fits(line)) else { break };
            shown.insert_str(0, &line);
            first -= 1;
        }
    }
    if last < highest {
        shown += &format!("[…] It goes on at {name}:{}-{highest}.", last + 1);
    }
    Ok(shown)
}

/// The line that was asked for: whole, or else from its column on, as far as it fits.
fn long_line(name: &str, line: &str, Lines { first, column, .. }: Lines, room: Size) -> String {
    if Size::of(line).fits(room) {
        return format!("{first}: {line}\n");
    }
    let skipped = column.unwrap_or(1).saturating_sub(1);
    let rest = &line[line.char_indices().nth(skipped).map_or(line.len(), |(at, _)| at)..];
    let part = room.start_of(rest);
    let before = if skipped > 0 { "[…]" } else { "" };
    let after = if part == rest {
        String::new()
    } else {
        format!("[…] The line goes on at {name}:{first}:{}.", skipped + part.chars().count() + 1)
    };
    format!("{first}: {before}{part}{after}\n")
}

//! On an empty line, j, k, q and Space act at once. This takes them back when they turn out to start a sentence.

use std::time::{Duration, Instant};

use super::reader::Position;
use crate::command::spelling::SLASHES;
use crate::command::words::opens_a_sentence;

/// Keys of one word follow each other sooner than this, for all but the slowest typists.
pub const TYPING_PACE: Duration = Duration::from_secs(1);
/// No sentence starts with more of these keys.
const MAX_TAKEN: usize = 8;

struct Press {
    key: char,
    at: Instant,
    /// Where the view was before it.
    position: Position,
}

/// The keys that have acted since the line was last typed into.
#[derive(Default)]
pub struct RecentKeys {
    presses: Vec<Press>,
    /// The line starts with one letter that was taken back.
    took_a_letter: bool,
    /// The one letter that came just before the slash that is now the line.
    before_slash: Option<char>,
}

impl RecentKeys {
    pub fn push(&mut self, key: char, at: Instant, position: Position) {
        if self.presses.len() > MAX_TAKEN {
            self.presses.remove(0);
        }
        self.presses.push(Press { key, at, position });
    }

    pub fn clear(&mut self) {
        self.presses.clear();
    }

    /// `next` is typed on the empty line. Gives the text that goes before it, and where the view was then.
    pub fn take_back(&mut self, next: char, now: Instant) -> Option<(String, Position)> {
        let count = self.count_before(next, now);
        self.before_slash = match &self.presses[..] {
            [only] if count == 0 && SLASHES.contains(&next) && now - only.at < TYPING_PACE => Some(only.key),
            _ => None,
        };
        let presses = std::mem::take(&mut self.presses);
        let taken = &presses[presses.len() - count..];
        self.took_a_letter = count == 1;
        Some((taken.iter().map(|press| press.key).collect(), taken.first()?.position))
    }

    pub fn take_before_slash(&mut self) -> Option<char> {
        self.before_slash.take()
    }

    /// When the first word ends, "jwhy" shows that the j was a scroll after all. Gives the line without it.
    pub fn mend<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        let word = line.get(1..).filter(|_| std::mem::take(&mut self.took_a_letter))?;
        (opens_a_sentence(word) || word == "/btw").then_some(word)
    }

    fn count_before(&self, next: char, now: Instant) -> usize {
        let Some(last) = self.presses.last() else { return 0 };
        let is_prompt = now - last.at < TYPING_PACE;
        let burst = self.burst();
        // As in "k is", "jq just" and "qq". Scrolling repeats a key more often than that.
        let reads_as_words =
            burst.trim_end().split(' ').all(|word| (1..=2).contains(&word.len())) && !burst.ends_with("  ");
        match last.key {
            // Nobody scrolls right after closing: "kqueue".
            'q' if reads_as_words => burst.len(),
            'q' => 1,
            // An action after scrolling.
            _ if SLASHES.contains(&next) => 0,
            _ if is_prompt && reads_as_words && burst.contains(' ') => burst.len(),
            // Typed slowly, "k is" is told from scrolling only by there being nothing before it.
            ' ' if self.presses.len() == 2 && self.presses[0].key != ' ' => 2,
            ' ' => 0,
            key => {
                let signs = [is_prompt, burst.len() == 1, can_follow(key, next)];
                usize::from(signs.into_iter().filter(|&sign| sign).count() >= 2)
            }
        }
    }

    /// The latest keys, back to the last pause.
    fn burst(&self) -> String {
        let after_pause = self.presses.windows(2).rposition(|pair| pair[1].at - pair[0].at >= TYPING_PACE);
        self.presses[after_pause.map_or(0, |index| index + 1)..].iter().map(|press| press.key).collect()
    }
}

/// Whether words start with these two, in English or in programming: json, jwt, k8s, kv, qwen.
pub fn can_follow(key: char, next: char) -> bool {
    let followers = match key {
        'j' => "aeiouswvdp",
        'k' => "aeiouynvbw8",
        _ => "uw",
    };
    followers.contains(next)
}

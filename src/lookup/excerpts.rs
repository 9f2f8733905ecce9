//! Cuts files down to their best lines, and then adds as much around those as there is room for.

use super::blocks;
use std::collections::BTreeMap;

use super::source::Source;
use super::text::around;
use crate::base::size::Size;

/// A longer line is minified, data or a whole paragraph, and is shown around its match.
const MAX_MATCH_BYTES: usize = 280;
const MAX_CONTEXT_BYTES: usize = 160;
/// The matching lines themselves take at most this part of the room.
const PART_FOR_MATCHES: f32 = 0.55;
/// Each further match in a file counts for this much of the one before, so that other files get their turn.
const FURTHER_MATCH: f32 = 0.92;
/// A line's number, its sign and its end.
const CHARS_A_LINE: usize = 7;
/// A file's heading without its name, and the gap before it.
const CHARS_A_HEADING: usize = 60;
/// Where no more matching lines than this are left out, their numbers are given.
const MAX_NUMBERED: usize = 5;

/// So many of the best matches get so many lines before and after them.
#[derive(Clone, Copy)]
pub struct Reach {
    pub matches: usize,
    pub before: usize,
    pub after: usize,
    /// They also get the lines that open the blocks around them, and up to so many lines to their block's end.
    pub in_block: Option<usize>,
}

/// Taken in turn. What explains a line mostly follows it.
pub const WIDENING: [Reach; 4] = [
    Reach { matches: 2, before: 3, after: 6, in_block: Some(12) },
    Reach { matches: 8, before: 1, after: 2, in_block: Some(3) },
    Reach { matches: 2, before: 6, after: 8, in_block: Some(50) },
    Reach { matches: 4, before: 3, after: 8, in_block: Some(14) },
];

#[derive(Clone, Copy)]
pub struct Spot {
    /// From 0.
    pub line: usize,
    /// The byte in the line at which its match starts.
    pub at: usize,
    pub score: f32,
}

pub struct Candidate<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub spots: Vec<Spot>,
    /// The lines that count as matching, in order. A spot may be only a lead.
    pub matching: Vec<usize>,
}

#[derive(Default)]
pub struct Excerpts {
    pub text: String,
    pub sources: Vec<Source>,
    /// The indexes of the candidates that are shown, best first.
    pub files: Vec<usize>,
}

struct Cutter<'a> {
    candidates: &'a [Candidate<'a>],
    lines: Vec<Vec<&'a str>>,
    /// For each candidate, its chosen lines, each with the byte of its match if it has one.
    chosen: Vec<BTreeMap<usize, Option<usize>>>,
    used: Size,
}

/// Takes up to `most` spots, of those that score at least `least` times the best one.
pub fn cut(candidates: &[Candidate], most: usize, least: f32, widening: &[Reach], room: Size) -> Excerpts {
    let mut cutter = Cutter {
        candidates,
        lines: candidates.iter().map(|candidate| candidate.text.lines().collect()).collect(),
        chosen: vec![BTreeMap::new(); candidates.len()],
        used: Size::default(),
    };
    let mut taken: Vec<(usize, Spot)> = Vec::new();
    for (file, spot) in best_first(candidates, least).into_iter().take(most) {
        let room = if taken.is_empty() { room } else { room.share(PART_FOR_MATCHES) };
        if cutter.add(file, spot.line, Some(spot.at), room) {
            taken.push((file, spot));
        }
    }
    for reach in widening {
        for &(file, Spot { line, .. }) in taken.iter().take(reach.matches) {
            cutter.widen(file, line, *reach, room);
        }
    }
    let mut excerpts = Excerpts::default();
    for (file, spot) in taken {
        if !excerpts.files.contains(&file) {
            let source = Source::file(candidates[file].name, Some(spot.line + 1));
            excerpts.text += &cutter.write(file, &source);
            excerpts.sources.push(source);
            excerpts.files.push(file);
        }
    }
    excerpts
}

fn best_first(candidates: &[Candidate], least: f32) -> Vec<(usize, Spot)> {
    let best = candidates.iter().flat_map(|candidate| &candidate.spots).map(|spot| spot.score).fold(0., f32::max);
    let mut all = Vec::new();
    for (file, candidate) in candidates.iter().enumerate() {
        let mut spots = candidate.spots.clone();
        spots.retain(|spot| spot.score >= least * best);
        spots.sort_by(|a, b| b.score.total_cmp(&a.score));
        let discounted =
            |(spot, rank): (Spot, i32)| (file, Spot { score: spot.score * FURTHER_MATCH.powi(rank), ..spot });
        all.extend(spots.into_iter().zip(0..).map(discounted));
    }
    all.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
    all
}

impl Cutter<'_> {
    /// Whether the line is now among the chosen.
    fn add(&mut self, file: usize, line: usize, at: Option<usize>, room: Size) -> bool {
        let Some(text) = self.lines[file].get(line) else { return false };
        if self.chosen[file].contains_key(&line) {
            return true;
        }
        let mut used = self.used + Size::of(&shown(text, at)) + Size::of_ascii(CHARS_A_LINE);
        if self.chosen[file].is_empty() {
            used = used + Size::of(self.candidates[file].name) + Size::of_ascii(CHARS_A_HEADING);
        }
        if used.fits(room) {
            self.used = used;
            self.chosen[file].insert(line, at);
        }
        used.fits(room)
    }

    fn widen(&mut self, file: usize, line: usize, reach: Reach, room: Size) {
        let mut last = line.saturating_add(reach.after);
        if let Some(most) = reach.in_block {
            last = last.max(blocks::end(&self.lines[file], line).min(line + most));
            self.extend(file, blocks::openers(&self.lines[file], line).into_iter(), room);
        }
        self.extend(file, line + 1..=last, room);
        self.extend(file, (line.saturating_sub(reach.before)..line).rev(), room);
    }

    /// Adds lines until one does not fit.
    fn extend(&mut self, file: usize, lines: impl Iterator<Item = usize>, room: Size) {
        for line in lines {
            if !self.add(file, line, None, room) {
                break;
            }
        }
    }

    fn write(&self, file: usize, source: &Source) -> String {
        let (matching, chosen) = (&self.candidates[file].matching, &self.chosen[file]);
        let others: Vec<String> =
            matching.iter().filter(|line| !chosen.contains_key(line)).map(|line| (line + 1).to_string()).collect();
        let mut text = match others.len() {
            0 => format!("{source}\n"),
            1..=MAX_NUMBERED => format!("{source} (also at {})\n", others.join(",")),
            more => format!("{source} ({} of {} matching lines)\n", matching.len() - more, matching.len()),
        };
        let mut next = None;
        for (&line, &at) in chosen {
            if next.replace(line + 1).is_some_and(|next| next != line) {
                text += "…\n";
            }
            let sign = if matching.binary_search(&line).is_ok() { ':' } else { '-' };
            if !self.lines[file][line].trim().is_empty() {
                text += &format!("{}{sign} {}\n", line + 1, shown(self.lines[file][line], at));
            }
        }
        text + "\n"
    }
}

fn shown(line: &str, at: Option<usize>) -> String {
    around(line.trim_end(), at.unwrap_or(0), if at.is_some() { MAX_MATCH_BYTES } else { MAX_CONTEXT_BYTES }).into()
}

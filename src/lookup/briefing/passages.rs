//! The passages of a few files that best match a question.

use super::index::{Asked, Index, has};
use crate::base::size::Size;
use crate::lookup::excerpts::{self, Candidate, Excerpts, Reach, Spot};
use crate::lookup::usefulness;

/// A passage is this many lines, and the next starts half way through it.
const LINES: usize = 8;
/// The best passage matches clearly if it has this part of the question's weight, and more than one rare word's.
const CLEAR_SHARE_OF_QUESTION: f32 = 0.4;
const CLEAR_IN_RARE_WORDS: f32 = 1.2;
/// Below this many rare words, a passage is not even a lead.
const MIN_IN_RARE_WORDS: f32 = 0.45;
const MIN_SHARE_OF_BEST: f32 = 0.55;
/// A file that the question names counts as this many rare words.
const NAMED: f32 = 1.5;
/// Of two passages with the same words, the one that has them on one line is a little better.
const ON_ONE_LINE: f32 = 0.12;
/// A word counts this much for a passage when it stands elsewhere in the file.
const IN_THE_FILE: f32 = 0.15;
const MAX_PASSAGES: usize = 10;
const WIDENING: [Reach; 3] = [
    Reach { matches: MAX_PASSAGES, before: 3, after: 6, in_block: None },
    Reach { matches: 2, before: 8, after: 20, in_block: Some(36) },
    Reach { matches: 4, before: 5, after: 12, in_block: Some(20) },
];

/// How much may be shown where the best passage matches clearly, and where it is only a lead.
#[derive(Clone, Copy)]
pub struct Room {
    pub if_clear: Size,
    pub otherwise: Size,
}

/// `files` are names with their texts.
pub fn best(index: &mut Index, question: &str, asked: &Asked, files: &[(String, String)], room: Room) -> Excerpts {
    let candidates: Vec<Candidate> = files
        .iter()
        .map(|(name, text)| Candidate {
            name,
            text,
            spots: spots(index, question, asked, name, text),
            matching: Vec::new(),
        })
        .collect();
    let best = candidates.iter().flat_map(|candidate| &candidate.spots).map(|spot| spot.score).fold(0., f32::max);
    let is_clear = best >= (CLEAR_SHARE_OF_QUESTION * asked.total()).max(CLEAR_IN_RARE_WORDS * asked.rarest);
    let room = if is_clear { room.if_clear } else { room.otherwise };
    excerpts::cut(&candidates, MAX_PASSAGES, MIN_SHARE_OF_BEST, &WIDENING, room)
}

fn spots(index: &mut Index, question: &str, asked: &Asked, name: &str, text: &str) -> Vec<Spot> {
    let mut bits_of = |text: &str| {
        let terms = index.terms(text);
        asked
            .terms
            .iter()
            .zip(0..u64::BITS)
            .filter(|((term, _), _)| has(&terms, *term))
            .fold(0u64, |bits, (_, bit)| bits | 1 << bit)
    };
    let weigh = |bits: u64| {
        asked
            .terms
            .iter()
            .zip(0..u64::BITS)
            .filter(|(_, bit)| bits >> bit & 1 == 1)
            .map(|((_, weight), _)| weight)
            .sum::<f32>()
    };
    let in_name = bits_of(name);
    let file_name = name.rsplit('/').next().unwrap_or_default();
    let is_named = question.contains(file_name) && file_name.contains(|c: char| !c.is_lowercase());
    let lines: Vec<u64> = text.lines().map(bits_of).collect();
    let least = MIN_IN_RARE_WORDS * asked.rarest;
    let in_file = weigh(lines.iter().fold(in_name, |all, line| all | line));
    let mut spots: Vec<Spot> = Vec::new();
    for start in (0..lines.len()).step_by(LINES / 2) {
        let passage = &lines[start..lines.len().min(start + LINES)];
        let found = passage.iter().fold(in_name, |all, line| all | line);
        let matched = weigh(found) + if is_named { NAMED * asked.rarest } else { 0. };
        let own = |offset: &usize| weigh(passage[*offset] & !in_name) + weigh(passage[*offset]);
        let best = (0..passage.len()).rev().max_by(|a, b| own(a).total_cmp(&own(b))).unwrap_or(0);
        if matched >= least && (is_named || found.count_ones() > 1) && (passage[best] != 0 || start == 0) {
            let score = (matched + IN_THE_FILE * (in_file - weigh(found)) + ON_ONE_LINE * own(&best))
                * if is_named { 1. } else { usefulness::of(name) };
            match spots.last_mut().filter(|last| last.line + LINES > start + best) {
                Some(last) if last.score >= score => {}
                Some(last) => *last = Spot { line: start + best, at: 0, score },
                None => spots.push(Spot { line: start + best, at: 0, score }),
            }
        }
    }
    spots
}

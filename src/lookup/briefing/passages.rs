//! The passages of a few files that clearly match a question.

use super::index::{Asked, Index, has};
use crate::base::size::Size;
use crate::lookup::excerpts::{self, Candidate, Excerpts, Reach, Spot};
use crate::lookup::usefulness;

/// A passage is this many lines, and the next starts half way through it.
const LINES: usize = 8;
/// A passage matches clearly if it has this part of the question's weight, and more than one rare word's.
const MIN_SHARE_OF_QUESTION: f32 = 0.4;
const MIN_IN_RARE_WORDS: f32 = 1.2;
const MIN_SHARE_OF_BEST: f32 = 0.6;
/// A file that the question names counts as this many rare words.
const NAMED: f32 = 1.5;
/// Of two passages with the same words, the one that has them on one line is a little better.
const ON_ONE_LINE: f32 = 0.12;
const MAX_PASSAGES: usize = 7;
const WIDENING: [Reach; 3] = [
    Reach { matches: MAX_PASSAGES, before: 3, after: 6 },
    Reach { matches: 2, before: 8, after: 20 },
    Reach { matches: 4, before: 5, after: 12 },
];

/// `files` are names with their texts.
pub fn clearly_matching(
    index: &mut Index,
    question: &str,
    asked: &Asked,
    files: &[(String, String)],
    room: Size,
) -> Excerpts {
    let mut candidates: Vec<Candidate> = files
        .iter()
        .map(|(name, text)| Candidate { name, text, spots: spots(index, question, asked, name, text), count: 0 })
        .collect();
    let best = candidates.iter().flat_map(|candidate| &candidate.spots).map(|spot| spot.score).fold(0., f32::max);
    for candidate in &mut candidates {
        candidate.spots.retain(|spot| spot.score >= MIN_SHARE_OF_BEST * best);
    }
    excerpts::cut(&candidates, MAX_PASSAGES, &WIDENING, room)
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
    let least = (MIN_SHARE_OF_QUESTION * asked.total()).max(MIN_IN_RARE_WORDS * asked.rarest);
    let mut spots: Vec<Spot> = Vec::new();
    for start in (0..lines.len()).step_by(LINES / 2) {
        let passage = &lines[start..lines.len().min(start + LINES)];
        let matched = weigh(passage.iter().fold(in_name, |all, line| all | line))
            + if is_named { NAMED * asked.rarest } else { 0. };
        let own = |offset: &usize| weigh(passage[*offset] & !in_name) + weigh(passage[*offset]);
        let best = (0..passage.len()).rev().max_by(|a, b| own(a).total_cmp(&own(b))).unwrap_or(0);
        if matched >= least && (passage[best] != 0 || start == 0) {
            let score = (matched + ON_ONE_LINE * own(&best)) * if is_named { 1. } else { usefulness::of(name) };
            match spots.last_mut().filter(|last| last.line + LINES > start + best) {
                Some(last) if last.score >= score => {}
                Some(last) => *last = Spot { line: start + best, at: 0, score },
                None => spots.push(Spot { line: start + best, at: 0, score }),
            }
        }
    }
    spots
}

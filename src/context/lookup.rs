//! Looking into the conversation after the first context: the model's `search` and `open`, and the user's view of a
//! source.

use super::corpus::Corpus;
use super::entry::Kind;
use super::heading::{disarmed, heading};
use super::matching::{best, wanted_by};
use super::outline::{Item, Outline};
use super::search::Search;
use super::selection::Selection;
use super::wanted::Wanted;
use super::{Conversation, Query, Shown, in_flight};
use crate::base::size::Size;

/// The most of a search's limit that goes to what is in flight, which has no number to be opened by.
const IN_FLIGHT: f32 = 0.25;
/// Of an entry too long to open whole, this part of the limit goes to matches, and the rest to reading on.
const MATCHES_WHEN_OPENED: f32 = 0.5;

/// An entry as the user is shown it. The text is not yet safe for a terminal.
#[derive(Clone, Debug, PartialEq)]
pub struct EntryText {
    pub heading: String,
    /// The entry's time, in ISO 8601.
    pub timestamp: Option<String>,
    /// Where it has several parts, such as a call and its result, each is under its own heading.
    pub text: String,
}

impl Conversation {
    /// The passages that best match `words` and are not shown yet, in reading order; empty when there are none.
    pub fn search(&self, words: &str, query: &Query, limit: Size, shown: &mut Shown) -> String {
        shown.follow(&self.branch);
        let mut index = self.index(query);
        let mut running = in_flight::corpus(query, &index.corpus.outline);
        let in_flight = search_in(&mut running, words, limit.share(IN_FLIGHT), shown);
        search_in(&mut index.corpus, words, limit - Size::of(&in_flight), shown) + &in_flight
    }

    /// Entry `number`, a call together with its result: whole if it fits, and otherwise more of it each time.
    /// `None` if there is no such entry or nothing of it may be shown.
    pub fn open(&self, number: usize, query: &Query, limit: Size, shown: &mut Shown) -> Option<String> {
        let mut index = self.index(query);
        let wanted = wanted_by(query, &mut index.corpus);
        let corpus = &index.corpus;
        let all: Vec<usize> = corpus.outline.exchange(number).into_iter().flat_map(|item| corpus.span(item)).collect();
        if all.is_empty() {
            return None;
        }
        shown.follow(&self.branch);
        let within_limit = |note: String| if Size::of(&note).fits(limit) { note } else { String::new() };
        let unread: Vec<usize> = all.iter().copied().filter(|&at| !shown.has(corpus, at)).collect();
        if unread.is_empty() {
            return Some(within_limit(format!("(All of §{number} is already shown.)\n")));
        }
        if let Some(selection) = all_of(corpus, &all, limit).or_else(|| all_of(corpus, &unread, limit)) {
            return Some(selection.write(shown));
        }
        let note = within_limit(format!("(§{number} has more. Open it again to read on.)\n"));
        Some(part_of(corpus, &unread, &wanted, limit - Size::of(&note)).write(shown) + &note)
    }

    /// All that `open` could give of entry `number`. It needs no index, so it never waits for one.
    pub fn entry_text(&self, number: usize) -> Option<EntryText> {
        let outline = Outline::new(&self.branch, None, None);
        let items: Vec<&Item> = outline.exchange(number).into_iter().map(|item| &outline.items[item]).collect();
        let is_aside = |item: &Item| item.kind() == Kind::OldText;
        let main = items.iter().filter(|item| item.number == Some(number)).min_by_key(|item| is_aside(item))?;
        let under_heading =
            |item: &&Item| format!("{}\n{}\n", heading(item, &outline.project), disarmed(item.block.text.trim_end()));
        Some(EntryText {
            heading: heading(main, &outline.project),
            timestamp: self.branch[number - 1].timestamp.clone(),
            text: if items.len() == 1 { main.block.text.clone() } else { items.iter().map(under_heading).collect() },
        })
    }
}

fn search_in(corpus: &mut Corpus, words: &str, limit: Size, shown: &mut Shown) -> String {
    let wanted = Wanted::new(corpus, &[(words, 1.)]);
    let mut selection = Selection::scattered(corpus, limit);
    Search::new(corpus, &wanted, shown).take_best(words, &mut selection);
    selection.write(shown)
}

fn all_of<'a>(corpus: &'a Corpus, excerpts: &[usize], limit: Size) -> Option<Selection<'a>> {
    let mut selection = Selection::scattered(corpus, limit);
    excerpts.iter().all(|&at| selection.add(at)).then_some(selection)
}

/// The best matches with what stands beside them, and then the rest in order.
fn part_of<'a>(corpus: &'a Corpus, excerpts: &[usize], wanted: &Wanted, limit: Size) -> Selection<'a> {
    let mut selection = Selection::scattered(corpus, limit);
    let scores: Vec<f32> = excerpts.iter().map(|&at| wanted.weigh(wanted.among(corpus.terms(at)))).collect();
    let hits = best(&scores, selection.capacity()).into_iter();
    let with_neighbours = hits.flat_map(|hit| [hit, hit + 1, hit.saturating_sub(1)]);
    selection.take(with_neighbours.filter_map(|hit| excerpts.get(hit).copied()), limit.share(MATCHES_WHEN_OPENED));
    selection.take(excerpts.iter().copied(), limit);
    selection
}

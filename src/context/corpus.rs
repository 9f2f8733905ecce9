//! The passages of an outline in one flat list, for ranking and packing to refer to by number. Nothing in it
//! depends on a question.

use std::ops::Range;

use foldhash::HashSet;

use super::outline::Item;
use super::passage::{Passage, Passages};
use super::terms::{Term, Vocabulary};

/// Shorter text ("ok", "No matches") means something each time it is said, and costs little to repeat.
const MIN_REPEAT_BYTES: usize = 80;
/// English function words. They fill questions but are rare in code, where rarity would pass for meaning.
const FUNCTION_WORDS: &str = "a about again am an and any are as at be been but by can could did didn do does doesn \
    don for from had has have how i if in into is isn it its just me much many my of on or our s should so some t \
    than that the their them then there these they this those to up us was we were what when where which who why \
    will with would you your";
/// A CJK word yields about three terms where a spaced one yields one.
const PAIR_WEIGHT: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Excerpt {
    pub item: usize,
    /// The same text stands again later in the conversation.
    pub repeated: bool,
}

pub struct Corpus {
    pub items: Vec<Item>,
    pub excerpts: Vec<Excerpt>,
    /// For each term, its inverse document frequency; zero for one that no excerpt has.
    pub rarity: Vec<f32>,
    starts: Vec<usize>,
}

impl Corpus {
    pub fn new(items: Vec<Item>, vocabulary: &mut Vocabulary) -> Self {
        let mut starts = vec![0];
        let mut excerpts = Vec::new();
        for (index, Item { block, .. }) in items.iter().enumerate() {
            let passages = block.passages.get_or_init(|| Passages::cut(&block.text, vocabulary));
            excerpts.extend(std::iter::repeat_n(Excerpt { item: index, repeated: false }, passages.list.len()));
            starts.push(excerpts.len());
        }
        let mut corpus = Self { items, excerpts, rarity: Vec::new(), starts };
        let mut later = HashSet::with_capacity_and_hasher(corpus.excerpts.len(), Default::default());
        for at in (0..corpus.excerpts.len()).rev() {
            let passage = corpus.passage(at);
            corpus.excerpts[at].repeated =
                passage.bytes.len() >= MIN_REPEAT_BYTES && !later.insert(passage.fingerprint);
        }
        corpus.rarity = corpus.rarities(vocabulary);
        corpus
    }

    fn rarities(&self, vocabulary: &mut Vocabulary) -> Vec<f32> {
        let mut function_words = Vec::new();
        vocabulary.terms(FUNCTION_WORDS, &mut function_words);
        let (mut counts, mut total) = (vec![0u32; vocabulary.size()], 1.);
        for at in (0..self.excerpts.len()).filter(|&at| !self.excerpts[at].repeated) {
            self.terms(at).iter().for_each(|&term| counts[term as usize] += 1);
            total += 1.;
        }
        function_words.into_iter().for_each(|term| counts[term as usize] = 0);
        let rarity_of = |count: u32| if count == 0 { 0. } else { (total / (count as f32 + 0.5)).ln() };
        let mut rarity: Vec<f32> = counts.into_iter().map(rarity_of).collect();
        vocabulary.pair_terms().for_each(|term| rarity[term as usize] *= PAIR_WEIGHT);
        rarity
    }

    /// The excerpts of one item.
    pub fn span(&self, item: usize) -> Range<usize> {
        self.starts[item]..self.starts[item + 1]
    }

    pub fn item_of(&self, at: usize) -> &Item {
        &self.items[self.excerpts[at].item]
    }

    pub fn passage(&self, at: usize) -> &Passage {
        &self.item_of(at).block.cut().list[at - self.starts[self.excerpts[at].item]]
    }

    pub fn text(&self, at: usize) -> &str {
        &self.item_of(at).block.text[self.passage(at).bytes.clone()]
    }

    pub fn terms(&self, at: usize) -> &[Term] {
        self.item_of(at).block.cut().terms(self.passage(at))
    }
}

//! The passages of an outline in one flat list, for ranking and packing to refer to by number.

use std::ops::Range;

use foldhash::HashSet;

use super::outline::Item;
use super::passage::Passages;
use super::terms::{Term, Vocabulary};

/// Shorter text ("ok", "No matches") means something each time it is said, and costs little to repeat.
const MIN_REPEAT_BYTES: usize = 80;

pub struct Excerpt<'a> {
    pub item: usize,
    pub text: &'a str,
    pub terms: &'a [Term],
    pub prose: f32,
    /// The same text stands again later in the conversation.
    pub repeated: bool,
}

pub struct Corpus<'a> {
    pub items: Vec<Item<'a>>,
    pub excerpts: Vec<Excerpt<'a>>,
    starts: Vec<usize>,
}

impl<'a> Corpus<'a> {
    pub fn new(items: Vec<Item<'a>>, vocabulary: &mut Vocabulary) -> Self {
        let mut cut = |item: &Item<'a>| item.block.passages.get_or_init(|| Passages::cut(&item.block.text, vocabulary));
        let count = items.iter().map(|item| cut(item).list.len()).sum();
        let (mut excerpts, mut fingerprints, mut starts) =
            (Vec::with_capacity(count), Vec::with_capacity(count), vec![0]);
        for (index, item) in items.iter().enumerate() {
            let (block, passages) = (item.block, cut(item));
            for passage in &passages.list {
                let (text, terms) = (&block.text[passage.bytes.clone()], passages.terms(passage));
                excerpts.push(Excerpt { item: index, text, terms, prose: passage.prose, repeated: false });
                fingerprints.push(passage.fingerprint);
            }
            starts.push(excerpts.len());
        }
        let mut later = HashSet::with_capacity_and_hasher(excerpts.len(), Default::default());
        for (excerpt, fingerprint) in excerpts.iter_mut().zip(fingerprints).rev() {
            excerpt.repeated = excerpt.text.len() >= MIN_REPEAT_BYTES && !later.insert(fingerprint);
        }
        Self { items, excerpts, starts }
    }

    /// The excerpts of one item.
    pub fn span(&self, item: usize) -> Range<usize> {
        self.starts[item]..self.starts[item + 1]
    }

    pub fn item_of(&self, excerpt: usize) -> &Item<'a> {
        &self.items[self.excerpts[excerpt].item]
    }
}

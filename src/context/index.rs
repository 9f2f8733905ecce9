//! All that is worked out from a branch before any question, kept from one question to the next.

use std::sync::Arc;

use super::Query;
use super::corpus::Corpus;
use super::entry::Entry;
use super::ledger::Ledger;
use super::outline::Outline;
use super::rank::Priors;

#[derive(Default)]
pub struct Index {
    pub corpus: Corpus,
    pub priors: Priors,
    pub ledger: Ledger,
    // What it was made from.
    branch: Vec<Arc<Entry>>,
    cwd: Option<String>,
    system_prompt: Option<String>,
    /// `system_prompt` as blocks, which must stay the same ones for the corpus to know them again.
    instructions: Option<Entry>,
}

impl Index {
    /// Does only the work that the differences call for. What is in flight plays no part.
    pub fn update(&mut self, branch: &[Arc<Entry>], query: &Query) {
        if self.is_made_from(branch, query) {
            return;
        }
        if self.system_prompt != query.system_prompt {
            self.system_prompt = query.system_prompt.clone();
            self.instructions = query.system_prompt.as_deref().map(Entry::system_prompt);
        }
        self.branch = branch.to_vec();
        self.cwd = query.cwd.clone();
        let outline = Outline::new(branch, self.instructions.as_ref(), self.cwd.as_deref());
        self.ledger = Ledger::new(branch, &outline);
        let kept = self.corpus.update(outline);
        self.priors.update(&self.corpus, kept);
    }

    fn is_made_from(&self, branch: &[Arc<Entry>], query: &Query) -> bool {
        self.branch.iter().map(Arc::as_ptr).eq(branch.iter().map(Arc::as_ptr))
            && self.cwd == query.cwd
            && self.system_prompt == query.system_prompt
    }
}

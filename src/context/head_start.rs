//! Reading a long branch keeps one core busy. Meanwhile another cuts what has been read into passages.

use std::sync::{Arc, Mutex, mpsc};

use super::entry::Entry;
use super::index::Index;

/// The work stops when the last clone is dropped, and the index then does the rest.
#[derive(Clone)]
pub struct HeadStart(Arc<mpsc::Sender<Arc<Entry>>>);

impl HeadStart {
    pub fn new(index: Arc<Mutex<Index>>) -> Self {
        let (sender, entries) = mpsc::channel::<Arc<Entry>>();
        let sender = Arc::new(sender);
        let wanted = Arc::downgrade(&sender);
        std::thread::spawn(move || {
            for entry in entries.iter().take_while(|_| wanted.strong_count() > 0) {
                let Ok(mut index) = index.lock() else { return };
                entry.blocks.iter().for_each(|block| index.corpus.cut_ahead(block));
            }
        });
        Self(sender)
    }

    pub fn give(&self, entries: &[Arc<Entry>]) {
        // The thread has gone only after a panic, and the index is then built anew.
        _ = entries.iter().try_for_each(|entry| self.0.send(entry.clone()));
    }
}

//! The threads of sessions that have ended. They belong to the process, so they outlive `/reload`.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use super::Threads;

/// More sessions than anyone goes back to in one run of pi.
const MAX_SESSIONS: usize = 20;

/// Each session's id and its threads, the latest first.
static SHELF: Mutex<VecDeque<(String, Threads)>> = Mutex::new(VecDeque::new());

pub fn put(session_id: &str, threads: Threads) {
    if threads.count() > 0 {
        let mut shelf = SHELF.lock().unwrap_or_else(PoisonError::into_inner);
        shelf.push_front((session_id.into(), threads));
        shelf.truncate(MAX_SESSIONS);
    }
}

pub fn take(session_id: &str) -> Option<Threads> {
    let mut shelf = SHELF.lock().unwrap_or_else(PoisonError::into_inner);
    let index = shelf.iter().position(|(id, _)| id == session_id)?;
    shelf.remove(index).map(|(_, threads)| threads)
}

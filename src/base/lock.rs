//! Keeps two pi processes from saving the same file at once.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

/// About as long as a save on a fast disk.
const RETRY: Duration = Duration::from_millis(1);

/// The lock is held until `file` is dropped. A process that holds it may be suspended, and pi must not hang on it.
pub fn take(file: &File, patience: Duration) -> Result<(), TryLockError> {
    let deadline = Instant::now() + patience;
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(RETRY),
            outcome => return outcome,
        }
    }
}

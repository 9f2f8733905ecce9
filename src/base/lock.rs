//! Keeps two pi processes from saving the same file at once.

use std::fs::{File, TryLockError};
use std::io;
use std::time::{Duration, Instant};

/// About as long as a save on a fast disk.
const RETRY: Duration = Duration::from_millis(1);

/// The lock is held until `file` is dropped. A process that holds it may be suspended, and pi must not hang on it.
pub fn take(file: &File, patience: Duration) -> io::Result<()> {
    let deadline = Instant::now() + patience;
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(RETRY),
            Err(TryLockError::WouldBlock) => return Err(io::Error::other("another process is saving it")),
            // Any other error is that of a file system without locks, where saving unguarded is better than not at all.
            _ => return Ok(()),
        }
    }
}

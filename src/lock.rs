//! Keeps two pi processes from saving the same file at once.

use std::fs::{File, TryLockError};
use std::io;
use std::time::{Duration, Instant};

/// A save takes milliseconds. A process that holds the lock for this long is suspended, and pi must not hang on it.
const PATIENCE: Duration = Duration::from_secs(5);
/// About as long as a save on a fast disk.
const RETRY: Duration = Duration::from_millis(1);

/// The lock is held until the result is dropped.
pub fn take(file: File) -> io::Result<File> {
    let deadline = Instant::now() + PATIENCE;
    // Any other error is that of a file system without locks, where saving unguarded is better than not at all.
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if Instant::now() > deadline {
            return Err(io::Error::other("another process is saving it"));
        }
        std::thread::sleep(RETRY);
    }
    Ok(file)
}

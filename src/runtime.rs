//! The background threads on which questions run. They start on first use and never keep a process alive.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};
use tokio::task::AbortHandle;

use crate::failure::{Failure, Result};

/// One worker is enough: it only moves bytes, and all that computes goes through [`blocking`].
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("btw").enable_all().build();
    runtime.expect("the system allows one more thread")
});

/// Work in the background. Dropping this cancels it, which closes its socket.
pub struct Task(AbortHandle);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Starts `work`, and gives its outcome to `done` unless it is cancelled. A panic in it becomes a failure.
pub fn start<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
    done: impl FnOnce(Result<T>) + Send + 'static,
) -> Task {
    let working = RUNTIME.spawn(work);
    let task = Task(working.abort_handle());
    RUNTIME.spawn(async move {
        match working.await {
            Ok(outcome) => done(outcome),
            Err(error) if error.is_panic() => done(Err(Failure::from_panic(error.into_panic()))),
            Err(_cancelled) => {}
        }
    });
    task
}

/// Runs what computes or waits for a disk on a thread of its own, so that it holds up no other question.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    }
}

/// glibc keeps what is freed in the middle of its heap until it is asked to return it.
pub fn give_memory_back() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        RUNTIME.spawn_blocking(|| malloc_trim(0));
    }
}

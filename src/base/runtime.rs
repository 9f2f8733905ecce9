//! The background threads on which questions run. They start on first use and never keep a process alive.

use std::sync::{LazyLock, mpsc};

use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;
use tokio::task::AbortHandle;

use crate::base::failure::{Failure, Result, catching};

/// One worker is enough: it only moves bytes, and all that computes goes through [`blocking`].
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("btw").enable_all().build();
    runtime.expect("the system allows one more thread")
});

type Job = Box<dyn FnOnce() + Send>;

/// The thread behind [`in_order`]. It is one for the process, so the order also holds across a `/reload`.
static IN_ORDER: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| {
    let (sender, jobs) = mpsc::channel::<Job>();
    let thread = std::thread::Builder::new().name("btw-files".into()).spawn(move || {
        for job in jobs {
            job();
        }
    });
    thread.expect("the system allows one more thread");
    sender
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

#[derive(Clone, Copy, PartialEq)]
pub enum Haste {
    Awaited,
    /// It may turn out to be for nothing, and must not slow pi or an answer.
    Spare,
}

pub fn on_own_thread(haste: Haste, work: impl FnOnce() + Send + 'static) {
    std::thread::spawn(move || {
        if haste == Haste::Spare {
            lower_priority();
        }
        work();
    });
}

/// Only on Linux does this hold for one thread, and the programs that it starts.
fn lower_priority() {
    // SAFETY: it takes no pointer. A failure leaves the priority as it was.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::nice(10)
    };
}

/// Runs `work` in the background, after all that was given to this function before it. Our own files are read and
/// written so, because a read must see every earlier save. A panic in `work` becomes a failure.
pub fn in_order<T>(work: impl FnOnce() -> Result<T> + Send + 'static, done: impl FnOnce(Result<T>) + Send + 'static) {
    let job = Box::new(move || done(catching(work).flatten()));
    IN_ORDER.send(job).expect("the thread lives as long as the process");
}

/// As [`in_order`], for a caller that can wait.
pub async fn after_earlier_work<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let (sender, outcome) = oneshot::channel();
    in_order(work, move |outcome| _ = sender.send(outcome));
    outcome.await.expect("every job is run")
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

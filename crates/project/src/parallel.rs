//! Threads, and what keeps one thread's panic from ending the run.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::Error;

/// Room for the deepest JSON that the limits allow.
const STACK_BYTES: usize = 16 << 20;

/// Told how many models are done, and how many there are.
pub type Progress = Arc<dyn Fn(usize, usize) + Send + Sync>;

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Runs work on a pool of its own. With no `jobs`, there is a thread for each core.
pub fn on_threads<T: Send>(jobs: Option<usize>, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    match rayon::ThreadPoolBuilder::new().num_threads(jobs.unwrap_or(0)).stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(work),
        Err(error) => Err(Error::new(format!("threads cannot be started: {error}"))),
    }
}

/// Locks a mutex even if a caught panic has poisoned it.
pub(crate) fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether a panic on this thread would now become a finding.
pub fn is_catching_panics() -> bool {
    IS_CATCHING.get()
}

/// Turns a panic into a message, so that a bug of ours or of a decoder fails one model and not the run.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let was_catching = IS_CATCHING.replace(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    result.map_err(|payload| {
        let cause = match payload.downcast_ref::<String>() {
            Some(text) => text.as_str(),
            None => payload.downcast_ref::<&str>().copied().unwrap_or("no cause given"),
        };
        format!("this program failed on it, which is a bug worth reporting: {cause}")
    })
}

//! Gives up an attempt that has relied on a wrong cache entry.
//!
//! This can turn up at any depth of any pass, and nothing done so far can be trusted then. So it unwinds, as a panic does
//! but without a message, and passes need no error paths for it.

use ingot_diagnostics::{Reporter, Result};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What did not come out as the cache said.
struct Stale(&'static str);

/// How many warm attempts are under way.
static ATTEMPTS: AtomicUsize = AtomicUsize::new(0);

#[cold]
pub fn give_up(what: &'static str) -> ! {
    resume_unwind(Box::new(Stale(what)))
}

/// Whether an attempt may use what earlier links have left in the query cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Warm,
    Cold,
}

/// Makes a warm attempt, and a cold one if that fails in any way: a wrong entry can break any invariant of a pass, so an
/// error or a panic may come from one too. A fault that has another cause will repeat.
pub fn with_cold_retry<T>(reporter: &Reporter, mut attempt: impl FnMut(Start) -> Result<T>) -> Result<T> {
    let checkpoint = reporter.checkpoint();
    ATTEMPTS.fetch_add(1, Relaxed);
    let outcome = catch_unwind(AssertUnwindSafe(|| attempt(Start::Warm)));
    ATTEMPTS.fetch_sub(1, Relaxed);
    let symptom = match outcome {
        Ok(Ok(result)) => return Ok(result),
        Ok(Err(_)) => "an error".into(),
        Err(payload) => match payload.downcast_ref() {
            Some(Stale(what)) => format!("{what} came out differently"),
            None => "a panic".into(),
        },
    };
    reporter.rewind(checkpoint);
    let result = attempt(Start::Cold)?;
    reporter.remark(format!("cache: an entry was wrong ({symptom}), so the optimizer ran again without any"));
    Ok(result)
}

/// Whether the optimizer would start again without the cache if it panicked now.  A panic hook should then stay silent.
pub fn will_retry_after_panic() -> bool {
    ATTEMPTS.load(Relaxed) > 0
}

//! The threads that libLLVM runs on.
//!
//! They are new threads, not rayon's, because glibc then gives each a new heap. The optimizer's heaps are full of
//! holes by now, and allocating from those makes libLLVM markedly slower.

use ingot_diagnostics::{Diagnostic, Result};
use std::sync::{Mutex, PoisonError};
use std::thread;

/// libLLVM recurses deeply.
pub const STACK_SIZE: usize = 64 << 20;

/// Runs `work` on each job with its number, and returns the results in the jobs' order. The biggest jobs start
/// first and each thread takes one at a time, so that all threads finish together.
pub fn run_biggest_first<J: Send, R: Send>(
    jobs: Vec<J>,
    weight: impl Fn(&J) -> u64,
    work: impl Fn(usize, J) -> R + Sync,
) -> Result<Vec<R>> {
    let threads = rayon::current_num_threads().min(jobs.len());
    let mut jobs: Vec<(usize, J)> = jobs.into_iter().enumerate().collect();
    jobs.sort_by_key(|(_, job)| weight(job));
    let queue = Mutex::new(jobs);
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).pop();
    let drain = || std::iter::from_fn(next).map(|(number, job)| (number, work(number, job))).collect::<Vec<_>>();
    let mut results = thread::scope(|scope| -> Result<Vec<_>> {
        let spawn = |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, drain);
        let workers: Vec<_> = (0..threads).map(spawn).collect::<std::io::Result<_>>().map_err(cannot_start)?;
        Ok(workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect())
    })?;
    results.sort_by_key(|&(number, _)| number);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

pub fn cannot_start(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot start threads: {error}")).remedy("try a lower --threads")
}

/// Hands the old heaps' pages back to the system, since the new threads will not reuse them.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(padding: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

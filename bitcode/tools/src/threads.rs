//! Threads with stacks deep enough for IR.

use ingot_diagnostics::{Diagnostic, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::thread;

/// libLLVM and the walks over constants recurse deeply.
const STACK_SIZE: usize = 64 << 20;

pub fn pool() -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
    pool.map_err(|error| Diagnostic::new(format!("cannot start threads: {error}")).into())
}

/// Gives each item a thread, since they mostly wait for other processes.
pub fn all_at_once<T: Sync, R: Send>(items: &[T], work: &(impl Fn(&T) -> R + Sync)) -> Result<Vec<R>> {
    thread::scope(|scope| {
        let spawn = |item| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || work(item));
        let threads = items.iter().map(spawn).collect::<std::io::Result<Vec<_>>>();
        let threads = threads
            .map_err(|error| Diagnostic::new(format!("cannot start threads: {error}")).remedy("try a lower -j"))?;
        Ok(threads.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect())
    })
}

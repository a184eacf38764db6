//! Warnings, and the phase times and counts that `--time` prints.

use crate::Diagnostic;
use std::fmt::Write as _;
use std::io::Write as _;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Shared by all phases and threads of one run.
#[derive(Default)]
pub struct Reporter {
    warnings: AtomicUsize,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    depth: usize,
    phases: Vec<Phase>,
    counts: Vec<(&'static str, u64)>,
}

struct Phase {
    name: &'static str,
    depth: usize,
    elapsed: Duration,
}

impl Reporter {
    pub fn warn(&self, warning: &Diagnostic) {
        self.warnings.fetch_add(1, Ordering::Relaxed);
        // A closed standard error is no reason to fail a link.
        let _ = writeln!(std::io::stderr(), "ingot: warning: {warning}");
    }

    pub fn warning_count(&self) -> usize {
        self.warnings.load(Ordering::Relaxed)
    }

    /// Times one phase. Phases nest, and are started by one thread at a time.
    pub fn phase<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let index = {
            let mut log = self.log();
            let depth = log.depth;
            log.depth += 1;
            log.phases.push(Phase { name, depth, elapsed: Duration::ZERO });
            log.phases.len() - 1
        };
        let start = Instant::now();
        let result = work();
        let mut log = self.log();
        log.depth -= 1;
        log.phases[index].elapsed = start.elapsed();
        result
    }

    /// Adds to a named figure, such as the number of calls inlined.
    pub fn count(&self, name: &'static str, amount: usize) {
        let mut log = self.log();
        match log.counts.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += amount as u64,
            None => log.counts.push((name, amount as u64)),
        }
    }

    /// The text that `--time` prints.
    pub fn time_report(&self) -> String {
        let log = self.log();
        let mut text = String::new();
        for Phase { name, depth, elapsed } in &log.phases {
            let _ = writeln!(text, "{:10.1} ms  {:indent$}{name}", elapsed.as_secs_f64() * 1e3, "", indent = depth * 2);
        }
        for (name, total) in &log.counts {
            let _ = writeln!(text, "{total:10}     {name}");
        }
        text
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! The threads that run the code generator's jobs. With libLLVM, each hands its job to a worker process and waits.

use super::memory;
use super::tokens::Tokens;
use ingot_codegen::Job;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

/// Passes and code generators recurse as deeply as the IR is nested.
pub const STACK_SIZE: usize = 64 << 20;
/// How long to wait for a token before checking that there is still a job for it.
const TOKEN_WAIT: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Cost {
    pub weight: u64,
    /// In bytes.
    pub memory: u64,
}

impl Cost {
    pub fn of(job: &Job) -> Self {
        Self { weight: job.weight, memory: job.memory }
    }
}

pub struct Workers<'a> {
    /// The threads that may run without asking.
    pub granted: usize,
    /// The most that may run, given tokens.
    pub most: usize,
    pub tokens: Option<&'a Tokens>,
    pub memory_budget: Option<u64>,
    pub reporter: &'a Reporter,
}

impl Workers<'_> {
    /// Runs `work` on each job, and returns the results in no particular order. The biggest jobs start first and each
    /// thread takes one at a time, so that all threads finish together.
    pub fn run<J: Send, R: Send>(&self, mut jobs: Vec<(Cost, J)>, work: impl Fn(J) -> R + Sync) -> Result<Vec<R>> {
        let most = self.most.min(jobs.len());
        let granted = self.granted.min(most);
        jobs.sort_by_key(|(cost, _)| cost.weight);
        let queue = Queue::new(jobs, self.memory_budget);
        let results = thread::scope(|scope| -> Result<Vec<_>> {
            let spawn = |token| {
                let run = || {
                    // It goes back to the jobserver as soon as this thread has nothing left to do.
                    let _token = token;
                    let mut results = Vec::new();
                    while let Some(result) = queue.run_next(&work) {
                        results.push(result);
                    }
                    results
                };
                thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, run).map_err(cannot_start)
            };
            let mut workers = Vec::new();
            for _ in 0..granted {
                workers.push(spawn(None)?);
            }
            if let Some(tokens) = self.tokens
                && let Some(order) = tokens.order(most - granted)
            {
                while workers.len() < most && !queue.state().waiting.is_empty() {
                    if let Some(token) = order.next(TOKEN_WAIT) {
                        workers.push(spawn(Some(token))?);
                    }
                }
            }
            let mut results = Vec::new();
            for worker in workers {
                match worker.join() {
                    Ok(own) => results.extend(own),
                    Err(panic) => std::panic::resume_unwind(panic),
                }
            }
            Ok(results)
        })?;
        self.reporter.count("partitions compiled at once, at most", queue.state().most_running);
        Ok(results)
    }
}

struct Queue<J> {
    state: Mutex<State<J>>,
    finished: Condvar,
    budget: u64,
}

struct State<J> {
    /// The next job is last.
    waiting: Vec<(Cost, J)>,
    running: usize,
    most_running: usize,
    reserved_memory: u64,
}

impl<J> Queue<J> {
    fn new(waiting: Vec<(Cost, J)>, budget: Option<u64>) -> Self {
        let state = Mutex::new(State { waiting, running: 0, most_running: 0, reserved_memory: 0 });
        Self { state, finished: Condvar::new(), budget: budget.unwrap_or(u64::MAX) }
    }

    /// Waits until a job fits in memory beside the running ones. Alone, any job may run.
    fn run_next<R>(&self, work: impl Fn(J) -> R) -> Option<R> {
        let mut state = self.state();
        let (cost, job) = loop {
            if state.waiting.is_empty() {
                return None;
            }
            // Other processes come and go, so this is asked for each job.
            let limit = self.budget.min(memory::available().unwrap_or(u64::MAX));
            let fits = |(cost, _): &(Cost, J)| state.running == 0 || state.reserved_memory + cost.memory <= limit;
            match state.waiting.iter().rposition(fits) {
                Some(position) => break state.waiting.remove(position),
                None => state = self.finished.wait(state).unwrap_or_else(PoisonError::into_inner),
            }
        };
        state.running += 1;
        state.most_running = state.most_running.max(state.running);
        state.reserved_memory += cost.memory;
        drop(state);
        let result = work(job);
        let mut state = self.state();
        state.running -= 1;
        state.reserved_memory -= cost.memory;
        self.finished.notify_all();
        Some(result)
    }

    fn state(&self) -> MutexGuard<'_, State<J>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn cannot_start(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot start threads: {error}")).remedy("try a lower --threads")
}

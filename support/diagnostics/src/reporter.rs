//! Warnings, the phase times and counts that `--time` prints, and what the explanations of a link are made from.

use crate::Diagnostic;
use crate::remarks::Definition;
use crate::trace::{Event, thread_number};
use std::fmt::Write as _;
use std::io::Write as _;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// Shared by all phases and threads of one run.
pub struct Reporter {
    origin: Instant,
    is_tracing: AtomicBool,
    ignores_warnings: AtomicBool,
    log: Mutex<Log>,
    remarks: OnceLock<Vec<Definition>>,
}

#[derive(Default)]
struct Log {
    depth: usize,
    phases: Vec<Phase>,
    spans: Vec<Event>,
    counts: Vec<(&'static str, u64)>,
    remarks: Vec<String>,
    warnings: Vec<Diagnostic>,
    /// The warnings of work that was abandoned. They have been printed, and will not be again.
    rewound: Vec<Diagnostic>,
}

/// How much a [`Reporter`] had been told at one moment.
pub struct Checkpoint {
    depth: usize,
    phases: usize,
    counts: Vec<(&'static str, u64)>,
    remarks: usize,
    warnings: usize,
}

struct Phase {
    event: Event,
    depth: usize,
    is_over: bool,
}

/// Work of one thread, which ends when this is dropped.
pub struct Span<'a>(Option<(&'a Reporter, Event)>);

impl Drop for Span<'_> {
    fn drop(&mut self) {
        if let Some((reporter, event)) = self.0.take() {
            let event = reporter.until_now(event);
            reporter.log().spans.push(event);
        }
    }
}

impl Default for Reporter {
    fn default() -> Self {
        Self {
            origin: Instant::now(),
            is_tracing: AtomicBool::new(false),
            ignores_warnings: AtomicBool::new(false),
            log: Mutex::default(),
            remarks: OnceLock::new(),
        }
    }
}

impl Reporter {
    /// Drops all later warnings, unseen and uncounted.
    pub fn ignore_warnings(&self) {
        self.ignores_warnings.store(true, std::sync::atomic::Ordering::Relaxed);
    }

    pub fn warn(&self, warning: &Diagnostic) {
        if self.ignores_warnings.load(std::sync::atomic::Ordering::Relaxed) {
            return;
        }
        let mut log = self.log();
        log.warnings.push(warning.clone());
        if log.rewound.contains(warning) {
            return;
        }
        // A closed standard error is no reason to fail a link.
        let _ = writeln!(std::io::stderr(), "ingot: warning: {warning}");
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let log = self.log();
        Checkpoint {
            depth: log.depth,
            phases: log.phases.len(),
            counts: log.counts.clone(),
            remarks: log.remarks.len(),
            warnings: log.warnings.len(),
        }
    }

    /// Forgets the work since a checkpoint, which is about to be done again.
    pub fn rewind(&self, checkpoint: Checkpoint) {
        let mut log = self.log();
        log.depth = checkpoint.depth;
        log.phases.truncate(checkpoint.phases);
        log.counts = checkpoint.counts;
        log.remarks.truncate(checkpoint.remarks);
        log.rewound = log.warnings.split_off(checkpoint.warnings);
    }

    pub fn warning_count(&self) -> usize {
        self.log().warnings.len()
    }

    /// The warnings after the first `count`.
    pub fn warnings_after(&self, count: usize) -> Vec<Diagnostic> {
        self.log().warnings.iter().skip(count).cloned().collect()
    }

    /// Times one phase. Phases nest, and are started by one thread at a time.
    pub fn phase<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let index = {
            let mut log = self.log();
            let depth = log.depth;
            log.depth += 1;
            log.phases.push(Phase { event: self.begin(name, String::new()), depth, is_over: false });
            log.phases.len() - 1
        };
        let result = work();
        let mut log = self.log();
        log.depth -= 1;
        let phase = &mut log.phases[index];
        phase.event = self.until_now(phase.event.clone());
        phase.is_over = true;
        result
    }

    /// Makes [`Self::span`] record from now on.
    pub fn start_tracing(&self) {
        self.is_tracing.store(true, Ordering::Relaxed);
    }

    /// Times a job on any thread, for the timeline. It costs nothing unless tracing has started.
    #[must_use]
    pub fn span(&self, name: &'static str, detail: impl FnOnce() -> String) -> Span<'_> {
        if !self.is_tracing.load(Ordering::Relaxed) {
            return Span(None);
        }
        Span(Some((self, self.begin(name, detail()))))
    }

    /// All phases and spans by their start. A phase that is still going on ends now.
    pub fn timeline(&self) -> Vec<Event> {
        let log = self.log();
        let mut events = Vec::new();
        for phase in &log.phases {
            let event = phase.event.clone();
            events.push(if phase.is_over { event } else { self.until_now(event) });
        }
        events.extend_from_slice(&log.spans);
        events.sort_by_key(|event| event.start);
        events
    }

    /// Adds to a named figure, such as the number of calls inlined.
    pub fn count(&self, name: &'static str, amount: usize) {
        let mut log = self.log();
        match log.counts.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += amount as u64,
            None => log.counts.push((name, amount as u64)),
        }
    }

    /// Each figure, in the order in which they were first counted.
    pub fn counts(&self) -> Vec<(&'static str, u64)> {
        self.log().counts.clone()
    }

    /// Adds a line of text to the end of what `--time` prints.
    pub fn remark(&self, line: String) {
        self.log().remarks.push(line);
    }

    /// Takes the optimizer's account of the link. It runs once, so a second account is ignored.
    pub fn set_remarks(&self, definitions: Vec<Definition>) {
        let _ = self.remarks.set(definitions);
    }

    /// Empty unless the optimizer has run and was asked to explain itself.
    pub fn remarks(&self) -> &[Definition] {
        self.remarks.get().map_or(&[], Vec::as_slice)
    }

    /// The text that `--time` prints.
    pub fn time_report(&self) -> String {
        let log = self.log();
        let mut text = String::new();
        for Phase { event: Event { name, elapsed, .. }, depth, .. } in &log.phases {
            let _ = writeln!(text, "{:10.1} ms  {:indent$}{name}", elapsed.as_secs_f64() * 1e3, "", indent = depth * 2);
        }
        for (name, total) in &log.counts {
            let _ = writeln!(text, "{total:10}     {name}");
        }
        for remark in &log.remarks {
            let _ = writeln!(text, "{remark}");
        }
        text
    }

    fn begin(&self, name: &'static str, detail: String) -> Event {
        Event { name, detail, thread: thread_number(), start: self.origin.elapsed(), elapsed: Duration::ZERO }
    }

    fn until_now(&self, event: Event) -> Event {
        Event { elapsed: self.origin.elapsed() - event.start, ..event }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! What each thread did and when.

use serde_json::json;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// A stretch of one thread's work.
#[derive(Clone, Debug)]
pub struct Event {
    pub name: &'static str,
    /// What the work was on; it may be empty.
    pub detail: String,
    /// Threads are numbered from zero, in the order of their first event.
    pub thread: usize,
    /// Since the reporter was made.
    pub start: Duration,
    pub elapsed: Duration,
}

pub(crate) fn thread_number() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static NUMBER: usize = NEXT.fetch_add(1, Ordering::Relaxed));
    NUMBER.with(|number| *number)
}

/// The Trace Event format, which Perfetto and `chrome://tracing` read.
pub fn chrome_trace(events: &[Event]) -> String {
    let process = json!({"ph": "M", "pid": 1, "tid": 0, "name": "process_name", "args": {"name": "ingot"}});
    let events = events.iter().map(|event| {
        json!({
            "ph": "X", "pid": 1, "tid": event.thread, "name": event.name, "args": {"detail": event.detail},
            "ts": event.start.as_nanos() as f64 / 1e3, "dur": event.elapsed.as_nanos() as f64 / 1e3,
        })
    });
    json!({"traceEvents": std::iter::once(process).chain(events).collect::<Vec<_>>()}).to_string()
}

//! A progress bar for long links. It appears only on a terminal, and only once the link has taken a while.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const QUIET_TIME: Duration = Duration::from_secs(2);
const REFRESH: Duration = Duration::from_millis(100);

/// Dropping it clears the bar.
pub struct Progress {
    bar: ProgressBar,
    /// Dropped to wake the thread that draws.
    drawer: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn start() -> Self {
        let bar = ProgressBar::hidden().with_message("optimizing").with_finish(ProgressFinish::AndClear);
        bar.set_length(1);
        let drawer = start_drawing(&bar);
        Self { bar, drawer }
    }

    /// Starts code generation, which has this much to do.
    pub fn expect(&self, work: u64) {
        self.bar.set_message("generating code");
        self.bar.set_length(work);
    }

    pub fn advance(&self, work: u64) {
        self.bar.inc(work);
    }
}

fn start_drawing(bar: &ProgressBar) -> Option<(Sender<()>, JoinHandle<()>)> {
    if !std::io::stderr().is_terminal() {
        return None;
    }
    let style = ProgressStyle::with_template("ingot: {msg} [{wide_bar}] {percent}%").ok()?;
    let bar = bar.clone().with_style(style.progress_chars("=> "));
    let (stop, stopped) = mpsc::channel();
    let draw = move || {
        let lasts = |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
        if !lasts(QUIET_TIME) {
            return;
        }
        bar.set_draw_target(ProgressDrawTarget::stderr());
        bar.tick();
        while lasts(REFRESH) {
            bar.tick();
        }
    };
    let thread = thread::Builder::new().spawn(draw).ok()?;
    Some((stop, thread))
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.drawer.take() {
            drop(stop);
            let _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}

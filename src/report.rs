//! What a command prints when it ends: its errors, and the times of its phases.

use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use std::io::{self, Write};
use std::process::ExitCode;

/// Runs a command as one phase, and prints what `--time` asks for even if it fails.
pub fn timed(name: &'static str, prints_times: bool, work: impl FnOnce(&Reporter) -> Result<()>) -> Result<()> {
    let reporter = Reporter::default();
    let result = reporter.phase(name, || work(&reporter));
    if prints_times {
        let _ = io::stderr().write_all(reporter.time_report().as_bytes());
    }
    result
}

/// Prints at most `limit` errors, or all for zero.
pub fn fail(mut error: Error, limit: usize) -> ExitCode {
    if limit != 0 && error.0.len() > limit {
        let hidden = error.0.split_off(limit).len();
        error.0.push(Diagnostic::new(format!("{hidden} more not shown")).remedy("--error-limit=0 shows all errors"));
    }
    let _ = io::stderr().write_all(error.to_string().as_bytes());
    ExitCode::FAILURE
}

/// As [`fail`], if there is an error.
pub fn exit_code(result: Result<()>, limit: usize) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => fail(error, limit),
    }
}

//! The link command for ld64's command line.

use ingot_diagnostics::Diagnostic;
use std::ffi::OsString;
use std::process::ExitCode;

pub fn run(_arguments: Vec<OsString>) -> ExitCode {
    crate::link::fail(Diagnostic::new("Ingot cannot write Mach-O files").into(), 0)
}

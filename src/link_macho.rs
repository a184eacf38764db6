//! The link command for ld64's command line.

use crate::optimizer::Optimizer;
use crate::report::{exit_code, fail, timed};
use ingot_diagnostics::{Reporter, Result};
use ingot_driver::Backend;
use ingot_linker_common::IDENTITY;
use ingot_macho::{Options, Task};
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let options = match Options::parse(arguments) {
        Ok(options) => options,
        Err(error) => return fail(error, 0),
    };
    // A closed output stream is no reason to fail. Build systems look for ld64's version on standard error.
    let _ = match options.task {
        Task::Link => Ok(()),
        Task::PrintHelp => io::stdout().write_all(Options::help(&ingot_driver::help()).as_bytes()),
        Task::PrintVersion | Task::PrintVersionAndLink => writeln!(io::stderr(), "{IDENTITY} (compatible with ld64)"),
    };
    if matches!(options.task, Task::PrintHelp | Task::PrintVersion) {
        return ExitCode::SUCCESS;
    }
    let result = timed("link", options.time, |reporter| link(&options, reporter));
    exit_code(result, options.error_limit)
}

pub fn link(options: &Options, reporter: &Reporter) -> Result<()> {
    let optimizer = Optimizer(Backend::new(&options.lto_arguments, &options.output, reporter)?);
    optimizer.0.start_threads(options.threads)?;
    rayon::scope(|_| ingot_macho::link(options, &optimizer, reporter))
}

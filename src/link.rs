//! The link command: joins the linker to the optimizer, and prints what they have to say.

use crate::optimizer::Optimizer;
use crate::whole_link::WholeLink;
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use ingot_driver::Backend;
use ingot_elf::{Options, Task};
use ingot_linker_common::IDENTITY;
use ingot_offload::Toolkit;
use ingot_passes::Config;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

/// Links as the `ingot` command does, with its arguments, messages and exit status.
pub fn run(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    run_with(arguments, |_| Ok(()))
}

/// As [`run`], after `configure` has changed the optimizer's settings, for example to add a pass.
pub fn run_with(
    arguments: impl Iterator<Item = OsString>,
    configure: impl FnOnce(&mut Config) -> Result<()>,
) -> ExitCode {
    let mut options = match Options::parse(arguments) {
        Ok(options) => options,
        Err(error) => return fail(error, 0),
    };
    options.exit_follows = true;
    // A closed output stream is no reason to fail.
    let _ = match options.task {
        Task::Link => Ok(()),
        Task::PrintHelp => io::stdout().write_all(Options::help(&ingot_driver::help()).as_bytes()),
        Task::PrintVersion | Task::PrintVersionAndLink => {
            // libtool looks for "GNU" here, and Meson allows ThinLTO only if it finds "LLD".
            writeln!(io::stdout(), "{IDENTITY} (compatible with GNU linkers and LLD)")
        }
    };
    if matches!(options.task, Task::PrintHelp | Task::PrintVersion) {
        return ExitCode::SUCCESS;
    }
    let result = timed("link", options.time, |reporter| link(&options, configure, reporter));
    result.map_or_else(|error| fail(error, options.error_limit), |()| ExitCode::SUCCESS)
}

/// Runs one ELF or Mach-O link, and returns its errors. Unlike [`run`], it frees all that it used, and so suits a program
/// that links many times. The first link decides the number of threads.
pub fn try_link(arguments: Vec<OsString>) -> Result<()> {
    let reporter = Reporter::default();
    if ingot_macho::is_selected(&arguments) {
        return crate::link_macho::link(&ingot_macho::Options::parse(arguments)?, &reporter);
    }
    link(&Options::parse(arguments)?, |_| Ok(()), &reporter)
}

fn link(options: &Options, configure: impl FnOnce(&mut Config) -> Result<()>, reporter: &Reporter) -> Result<()> {
    let (toolkit, arguments) = Toolkit::extract(&options.lto_arguments);
    let mut backend = Backend::new(&arguments, &options.output, reporter)?;
    configure(backend.config_mut())?;
    backend.config_mut().store = options.store_bitcode.is_some();
    if backend.config().store {
        ingot_retarget::llvm_options::check(&backend.llvm_options().arguments)?;
        backend.config_mut().pipeline_mut().push(ingot_retarget::SplitMultiplyAdds);
    }
    backend.config_mut().is_partial = options.relocatable;
    backend.start_threads(options.threads)?;
    let side_path = options.store_bitcode.as_ref().and_then(Option::as_ref);
    let mut optimizer = WholeLink::new(Optimizer(backend), toolkit);
    optimizer.side_file = side_path.map(|_| OnceLock::new());
    // Running inside the pool spares each parallel step a hand-over from this thread.
    rayon::scope(|_| ingot_elf::link(options, &optimizer, reporter))?;
    let side_file = side_path.zip(optimizer.side_file.and_then(OnceLock::into_inner));
    side_file.map_or(Ok(()), |(path, container)| ingot_retarget::write_side_file(path, container, &options.output))
}

/// Runs a command as one phase, and prints what `--time` asks for even if it fails.
pub(crate) fn timed(name: &'static str, prints_times: bool, work: impl FnOnce(&Reporter) -> Result<()>) -> Result<()> {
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

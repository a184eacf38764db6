//! The link command: joins the linker to the optimizer, and prints what they have to say.

use crate::optimizer::Optimizer;
use crate::report::{exit_code, fail, timed};
use crate::whole_link::WholeLink;
use ingot_diagnostics::{Reporter, Result};
use ingot_driver::Backend;
use ingot_elf::{Options, Task};
use ingot_linker_common::IDENTITY;
use ingot_offload::Toolkit;
use ingot_passes::Config;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

/// libtool looks for "GNU" here. Meson allows ThinLTO only if it finds "LLD", and Linux wants a version after that.
const COMPATIBILITY: &str = "(compatible with GNU linkers and LLD 22.0.0)";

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
        Task::PrintVersion => writeln!(io::stdout(), "{IDENTITY} {COMPATIBILITY}"),
        // libtool takes a word that starts with `0.` or `1.` for an ancient GNU ld, and then writes no version script.
        Task::AnnounceVersion | Task::PrintVersionAndLink => {
            writeln!(io::stdout(), "{} {COMPATIBILITY}", IDENTITY.replace(' ', " v"))
        }
    };
    if matches!(options.task, Task::PrintHelp | Task::PrintVersion | Task::AnnounceVersion) {
        return ExitCode::SUCCESS;
    }
    let result = timed("link", options.time, |reporter| link(&options, configure, reporter));
    exit_code(result, options.error_limit)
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
    let (toolkit, arguments) = Toolkit::extract(&options.lto_arguments)?;
    let mut backend = Backend::new(&arguments, &options.output, reporter)?;
    configure(backend.config_mut())?;
    backend.config_mut().store = options.store_bitcode.is_some();
    if backend.config().store {
        ingot_retarget::llvm_options::check(&backend.llvm_options().arguments)?;
        backend.config_mut().pipeline_mut().push(ingot_retarget::SplitMultiplyAdds);
        // Retargeting must round as this link does, and two back ends may order fast math differently.
        backend.config_mut().backend = ingot_passes::Choice::Llvm;
    }
    backend.config_mut().is_partial = options.relocatable;
    backend.start_threads(options.threads)?;
    let side_path = options.store_bitcode.as_ref().and_then(Option::as_ref);
    let mut optimizer = WholeLink::new(Optimizer(backend), toolkit);
    if side_path.is_some() {
        optimizer.side_file = Some(OnceLock::new());
    }
    // Running inside the pool spares each parallel step a hand-over from this thread.
    rayon::scope(|_| ingot_elf::link(options, &optimizer, reporter))?;
    if let Some(path) = side_path
        && let Some(container) = optimizer.side_file.and_then(OnceLock::into_inner)
    {
        ingot_retarget::write_side_file(path, container, &options.output)?;
    }
    Ok(())
}

//! Inputs, symbol resolution and output files. It sees symbols, never instructions.

mod elf;
mod explain;
mod input;
mod optimizer;
mod options;
mod reproduce;
mod resolve;
mod script;
pub mod snapshot;

pub use ingot_linker_common::Machine;
pub use optimizer::ElfOptimizer;
pub use options::{Options, Task};

use ingot_diagnostics::{Reporter, Result};
use ingot_files::{OutputFile, Storage};

/// Runs one link on the current rayon pool. If it fails, the output file is as it was before.
pub fn link(options: &Options, optimizer: &dyn ElfOptimizer, reporter: &Reporter) -> Result<()> {
    snapshot::check(options)?;
    link_from(Storage::default(), options, optimizer, reporter)
}

fn link_from(storage: Storage, options: &Options, optimizer: &dyn ElfOptimizer, reporter: &Reporter) -> Result<()> {
    run_phases(&storage, options, optimizer, reporter).map_err(ingot_files::unless_input_changed)?;
    if options.exit_follows {
        storage.leak();
    }
    Ok(())
}

fn run_phases(storage: &Storage, options: &Options, optimizer: &dyn ElfOptimizer, reporter: &Reporter) -> Result<()> {
    options.explain.start(reporter);
    let loader = input::Loader::new(options, storage, reporter);
    let (files, loader) = reporter.phase("read inputs", || loader.load_command_line())?;
    options.check_machine(loader.machine())?;
    let resolved = reporter.phase("resolve symbols", || resolve::resolve(files, loader))?;
    reproduce::write(&resolved)?;
    if resolved.has_bitcode() {
        // A mistake in the output's path should not wait for LTO to finish.
        OutputFile::create(&options.output, 0)?;
    }
    let resolved = resolved.link_devices(optimizer, reporter)?.compile_bitcode(optimizer, reporter)?;
    resolved.trace();
    explain::write_extractions(&resolved)?;
    let resolved = resolved.store(optimizer, reporter)?;
    reporter.phase("write ELF", || elf::link(&resolved, storage, reporter))?;
    explain::write_time_trace(options, reporter)?;
    options.release(resolved);
    Ok(())
}

//! The phases of an ELF link. Each returns a value that later ones borrow, and imports only the modules above it:
//!
//! | Module | Returns |
//! |---|---|
//! | `input` | The parsed files |
//! | `resolve` | `Resolved`: the files that join the link, and the definition of each name. LTO runs here |
//! | `program` | `Program`: every input section and symbol under a dense id |
//! | `prune` | `Kept`: what survives garbage collection, merging and folding |
//! | `sections` | The output sections that the input sections make up |
//! | `scan` | `Scan`: the GOT entries, PLT entries and dynamic relocations that the relocations need |
//! | `tables` | `Tables`: the linker's own sections, with their sizes |
//! | `layout` | `Layout` and `Image`: the address and file offset of everything |
//! | `write` | The file |
//!
//! From `scan` on, the phases are generic over [`Arch`], which describes a processor's relocations and PLT. Thunks are
//! outside that trait, and exist only for AArch64.

use crate::arch::aarch64::AArch64;
use crate::arch::{Arch, X86_64};
use crate::layout::{self, Image};
use crate::optimizer::ElfOptimizer;
use crate::options::{Options, check_storable};
use crate::program::{Program, check_executable_stack};
use crate::resolve::{self, Resolved};
use crate::{explain, input, prune, report, reproduce, scan, sections, tables, write};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_files::{OutputFile, Storage};
use ingot_linker_common::Machine;

/// Runs one link on the current rayon pool. If it fails, the output file is as it was before.
pub fn link(options: &Options, optimizer: &dyn ElfOptimizer, reporter: &Reporter) -> Result<()> {
    check_storable(options)?;
    link_from(Storage::default(), options, optimizer, reporter)
}

pub fn link_from(storage: Storage, options: &Options, optimizer: &dyn ElfOptimizer, reporter: &Reporter) -> Result<()> {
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
    reporter.phase("write ELF", || match resolved.loader.machine() {
        Machine::X86_64 => link_objects::<X86_64>(&resolved, storage, reporter),
        Machine::AArch64 => link_objects::<AArch64>(&resolved, storage, reporter),
    })?;
    explain::write_time_trace(options, reporter)?;
    options.release(resolved);
    Ok(())
}

/// Links what resolution has loaded, which by now is native objects and shared libraries.
fn link_objects<'a, A: Arch>(resolved: &'a Resolved<'a>, storage: &'a Storage, reporter: &Reporter) -> Result<()> {
    let options = resolved.options;
    let mut program = reporter.phase("read sections", || Program::build(resolved, storage))?;
    check_executable_stack(&program)?;
    let (kept, libraries) = prune::prune(&mut program, storage, reporter)?;
    let scan = reporter.phase("scan relocations", || scan::scan::<A>(&program, &kept, &libraries, reporter))?;
    let sections = reporter.phase("group sections", || sections::gather(&program, &kept, reporter))?;
    let tables = reporter.phase("build tables", || tables::build::<A>(&program, &kept, &libraries, scan, &sections))?;
    let mut layout = reporter.phase("assign addresses", || layout::lay_out::<A>(&program, &kept, &tables, sections))?;
    if let Some(format) = options.compression {
        let image = Image::new::<A>(&program, &kept, &tables, &layout);
        let compressed = reporter.phase("compress debug sections", || write::compress::<A>(&image, format))?;
        layout.set_compressed(compressed);
    }
    let image = Image::new::<A>(&program, &kept, &tables, &layout);
    image.warn_of_missing_entry(reporter);
    tables::report_missing_features::<A>(&program, reporter)?;
    if options.fatal_warnings && reporter.warning_count() > 0 {
        return Err(Diagnostic::new("warnings are errors under --fatal-warnings").into());
    }
    let output = reporter.phase("write output", || write::write::<A>(&image))?;
    report::print_requested(&image)?;
    explain::explain_output(&image, reporter)?;
    reporter.phase("replace output", || output.commit())?;
    options.release(image);
    options.release((layout, tables, kept));
    options.release(program);
    Ok(())
}

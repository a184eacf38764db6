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
//! | `relax` | For RISC-V, shorter code. The phases from `scan` on are repeated until it settles |
//! | `write` | The file |
//!
//! From `scan` on, the phases are generic over [`Arch`], which describes a processor's relocations and PLT.

use crate::arch::aarch64::AArch64;
use crate::arch::arm::Arm;
use crate::arch::riscv::RiscV;
use crate::arch::{Arch, X86_64};
use crate::layout::{self, Image};
use crate::optimizer::ElfOptimizer;
use crate::options::{Options, check_storable};
use crate::program::{Program, check_executable_stack};
use crate::prune::{Kept, Libraries};
use crate::relax::Relaxer;
use crate::resolve::{self, Resolved};
use crate::{explain, input, prune, report, reproduce, scan, sections, tables, write};
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result, show_mangled_names};
use ingot_files::Storage;
use ingot_linker_common::Machine;
use ingot_linker_common::ids::SymbolId;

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
    show_mangled_names(options.no_demangle);
    if options.no_warnings {
        reporter.ignore_warnings();
    }
    // What LTO's objects need shows only afterwards. If that is more bitcode, it has to be loaded in time.
    let mut late = Vec::new();
    let resolved = loop {
        let checkpoint = reporter.checkpoint();
        let resolved = resolve_and_optimize(storage, options, &late, optimizer, reporter)?;
        if resolved.late_bitcode.iter().all(|name| late.contains(name)) {
            break resolved;
        }
        late.extend(&resolved.late_bitcode);
        reporter.rewind(checkpoint);
    };
    let resolved = resolved.add_secure_gateways(reporter)?;
    resolved.trace();
    explain::write_extractions(&resolved)?;
    let resolved = resolved.store(optimizer, reporter)?;
    reporter.phase("write ELF", || match resolved.loader.machine() {
        Machine::X86_64 => link_objects::<X86_64>(&resolved, storage, reporter),
        Machine::AArch64 => link_objects::<AArch64>(&resolved, storage, reporter),
        Machine::Arm => link_objects::<Arm>(&resolved, storage, reporter),
        Machine::RiscV32 => link_objects::<RiscV<32>>(&resolved, storage, reporter),
        Machine::RiscV64 => link_objects::<RiscV<64>>(&resolved, storage, reporter),
    })?;
    explain::write_time_trace(options, reporter)?;
    options.release(resolved);
    Ok(())
}

fn resolve_and_optimize<'a>(
    storage: &'a Storage,
    options: &'a Options,
    late: &[&'a [u8]],
    optimizer: &dyn ElfOptimizer,
    reporter: &'a Reporter,
) -> Result<Resolved<'a>> {
    let loader = input::Loader::new(options, storage, reporter);
    let (files, loader) = reporter.phase("read inputs", || loader.load_command_line())?;
    options.check_machine(loader.machine())?;
    let resolved = reporter.phase("resolve symbols", || resolve::resolve(files, loader, late))?;
    resolved.warn_of_commons(reporter);
    reproduce::write(&resolved)?;
    if resolved.has_bitcode() {
        // A mistake in the output's path should not wait for LTO to finish.
        write::create(resolved.loader.output(), 0)?;
    }
    let resolved = resolved.compile_gcc_code(reporter)?;
    resolved.link_devices(optimizer, reporter)?.compile_bitcode(optimizer, reporter)
}

/// Links what resolution has loaded, which by now is native objects and shared libraries.
fn link_objects<'a, A: Arch>(resolved: &'a Resolved<'a>, storage: &'a Storage, reporter: &Reporter) -> Result<()> {
    let mut program = reporter.phase("read sections", || Program::build(resolved, storage))?;
    check_executable_stack(&program)?;
    let (kept, libraries) = prune::prune(&mut program, storage, reporter)?;
    let mut relaxer = Relaxer::new(&program, &kept);
    loop {
        let checkpoint = reporter.checkpoint();
        relaxer.apply(&mut program, storage)?;
        match lay_out_and_write::<A>(&program, &kept, &libraries, &mut relaxer, reporter)? {
            Attempt::Written => break,
            Attempt::Relaxed => {}
            Attempt::TooFar(symbols) => {
                for symbol in symbols {
                    program.symbols[symbol].is_far = true;
                }
            }
        }
        reporter.rewind(checkpoint);
    }
    resolved.options.release((program, kept));
    Ok(())
}

enum Attempt {
    Written,
    /// Nothing was written, since the layout calls for other relaxations than it has.
    Relaxed,
    /// Nothing was written, since loads of these from the GOT should not have been relaxed.
    TooFar(Vec<SymbolId>),
}

fn lay_out_and_write<'a, A: Arch>(
    program: &'a Program<'a>,
    kept: &Kept,
    libraries: &Libraries<'a>,
    relaxer: &mut Relaxer<'_>,
    reporter: &Reporter,
) -> Result<Attempt> {
    let options = program.options;
    let scan = reporter.phase("scan relocations", || scan::scan::<A>(program, kept, libraries, reporter))?;
    let sections = reporter.phase("group sections", || sections::gather(program, kept, reporter))?;
    let mut tables =
        reporter.phase("build tables", || tables::build::<A>(program, kept, libraries, scan, &sections))?;
    let mut layout =
        reporter.phase("assign addresses", || layout::lay_out::<A>(program, kept, &mut tables, sections))?;
    if A::MACHINE.is_riscv() && relaxer.revise(&Image::new::<A>(program, kept, &tables, &layout)) {
        return Ok(Attempt::Relaxed);
    }
    Error::unless_empty(std::mem::take(&mut layout.errors))?;
    if options.gdb_index || options.merge_debug_names {
        let image = Image::new::<A>(program, kept, &tables, &layout);
        let indexes = reporter.phase("index debug sections", || write::debug_indexes::<A>(&image, reporter))?;
        layout.replace_contents(indexes, false);
    }
    if options.compression.is_some() || !options.compressed_sections.is_empty() {
        let image = Image::new::<A>(program, kept, &tables, &layout);
        let compressed = reporter.phase("compress debug sections", || write::compress::<A>(&image, reporter))?;
        layout.replace_contents(compressed, true);
    }
    let image = Image::new::<A>(program, kept, &tables, &layout);
    let far = layout::far_symbols::<A>(&image);
    if !far.is_empty() {
        return Ok(Attempt::TooFar(far));
    }
    layout::check(&image, reporter)?;
    image.warn_of_missing_entry(reporter);
    tables::report_missing_features::<A>(program, reporter)?;
    if options.fatal_warnings && reporter.warning_count() > 0 {
        return Err(Diagnostic::new("warnings are errors under --fatal-warnings").into());
    }
    let output = reporter.phase("write output", || write::write::<A>(&image))?;
    write::import_library(&image)?;
    report::print_requested(&image)?;
    explain::explain_output(&image, reporter)?;
    reporter.phase("replace output", || output.commit())?;
    options.release(image);
    options.release((layout, tables));
    Ok(Attempt::Written)
}

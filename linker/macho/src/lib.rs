//! The Mach-O linker. It shares utilities and a design with the ELF linker, and reaches LTO through the same trait.

mod bytes;
mod graph;
mod input;
mod layout;
mod linkedit;
mod options;
mod report;
mod resolve;
mod target;
mod write;

pub use options::{Options, Task, is_selected};

use graph::Graph;
use ingot_diagnostics::{Reporter, Result};
use ingot_files::{OutputFile, Storage};
use ingot_linker_common::Optimizer;
use layout::Layout;

/// Runs one link on the current rayon pool. If it fails, the output file is as it was before.
pub fn link(options: &Options, optimizer: &dyn Optimizer, reporter: &Reporter) -> Result<()> {
    let storage = Storage::default();
    run_phases(&storage, options, optimizer, reporter).map_err(ingot_files::unless_input_changed)
}

fn run_phases(storage: &Storage, options: &Options, optimizer: &dyn Optimizer, reporter: &Reporter) -> Result<()> {
    let inputs = reporter.phase("read inputs", || input::Inputs::load(options, storage, reporter))?;
    let mut resolved = reporter.phase("resolve symbols", || resolve::Resolved::new(inputs))?;
    report::trace(&resolved);
    if resolved.has_bitcode() {
        // A mistake in the output's path should not wait for LTO to finish.
        OutputFile::create(&options.output, 0)?;
        resolved.compile_bitcode(optimizer)?;
    }
    resolved.finish()?;
    let mut graph = reporter.phase("split into atoms", || Graph::new(&resolved))?;
    reporter.phase("find live atoms", || graph.mark_live())?;
    reporter.phase("add stubs", || graph.add_indirections())?;
    let layout = reporter.phase("lay out", || Layout::new(&mut graph, write::header_size))?;
    let image = reporter.phase("write Mach-O", || write::image(&graph, &layout))?;
    report::check_warnings(options, reporter)?;
    report::write_side_files(&graph, &layout)?;
    let output = OutputFile::create(&options.output, image.len() as u64)?;
    output.write_at(0, &image)?;
    output.commit()
}

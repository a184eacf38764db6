//! Turns resolved native objects into an ELF executable, shared library or object.

mod arch;
mod explain;
mod gc;
mod icf;
mod layout;
mod libraries;
mod merge;
mod probes;
mod program;
mod relocate;
mod report;
mod stack;
mod tables;
mod veneers;
mod write;

use crate::resolve::Resolved;
use arch::Arch;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_files::Storage;
use ingot_linker_common::Machine;
use ingot_linker_common::ids::{SectionId, Table};
use program::Program;

/// Which parts of the inputs reach the output.
pub struct Kept {
    pub live: gc::Liveness,
    pub merged: merge::Merged,
    /// The section that stands for each one: itself, unless it was folded into an identical one.
    pub survivors: Table<SectionId, SectionId>,
}

impl Kept {
    pub fn is_emitted(&self, section: SectionId) -> bool {
        self.live.sections[section] && self.survivors[section] == section
    }
}

pub fn link<'a>(resolved: &'a Resolved<'a>, storage: &'a Storage, reporter: &Reporter) -> Result<()> {
    match resolved.loader.machine() {
        Machine::X86_64 => link_for::<arch::X86_64>(resolved, storage, reporter),
        Machine::AArch64 => link_for::<arch::aarch64::AArch64>(resolved, storage, reporter),
    }
}

fn link_for<'a, A: Arch>(resolved: &'a Resolved<'a>, storage: &'a Storage, reporter: &Reporter) -> Result<()> {
    let options = resolved.options;
    let mut program = reporter.phase("read sections", || Program::build(resolved, storage))?;
    stack::check(&program)?;
    let probes = probes::Probes::read(&program)?;
    let live = reporter.phase("mark live sections", || gc::mark(&program, &probes));
    probes.drop_dead(&mut program, &live, storage);
    let libraries = libraries::select(&mut program, &live);
    let merged = reporter.phase("merge constants", || merge::merge(&program, &live));
    let survivors = reporter.phase("fold identical code", || icf::fold(&program, &live, &merged, &probes, reporter));
    let kept = Kept { live, merged, survivors };
    let scan = reporter.phase("scan relocations", || relocate::scan::<A>(&program, &kept, &libraries, reporter))?;
    let sections = reporter.phase("group sections", || layout::gather(&program, &kept, reporter))?;
    let tables = reporter.phase("build tables", || tables::build::<A>(&program, &kept, &libraries, scan, &sections))?;
    let mut layout = reporter.phase("assign addresses", || lay_out::<A>(&program, &kept, &tables, sections))?;
    if let Some(format) = options.compression {
        let image = write::Image::new::<A>(&program, &kept, &tables, &layout);
        let packed = reporter.phase("compress debug sections", || write::compress::<A>(&image, format))?;
        layout.pack(packed);
    }
    let image = write::Image::new::<A>(&program, &kept, &tables, &layout);
    image.warn_of_missing_entry(reporter);
    tables::report_missing_features::<A>(&program, reporter)?;
    if options.fatal_warnings && reporter.warning_count() > 0 {
        return Err(Diagnostic::new("warnings are errors under --fatal-warnings").into());
    }
    let output = reporter.phase("write output", || write::write::<A>(&image))?;
    report::print_requested(&image)?;
    explain::describe(&image, reporter)?;
    reporter.phase("replace output", || output.commit())?;
    options.release(image);
    options.release((layout, tables, kept));
    options.release(program);
    Ok(())
}

fn lay_out<'a, A: Arch>(
    program: &Program<'a>,
    kept: &Kept,
    tables: &tables::Tables<'_>,
    sections: Vec<layout::OutputSection<'a>>,
) -> Result<layout::Layout<'a>> {
    let mut veneers = veneers::Veneers::default();
    if !A::HAS_VENEERS {
        return layout::place::<A>(program, kept, tables, sections, veneers);
    }
    loop {
        let layout = layout::place::<A>(program, kept, tables, sections.clone(), veneers)?;
        match veneers::extend(&write::Image::new::<A>(program, kept, tables, &layout)) {
            Some(more) => veneers = more,
            None => return Ok(layout),
        }
    }
}

//! Turns resolved native objects into an ELF executable or shared library.

mod arch;
mod gc;
mod icf;
mod layout;
mod libraries;
mod merge;
mod program;
mod relocate;
mod report;
mod tables;
mod write;

pub use arch::X86_64;

use crate::ids::{SectionId, Table};
use crate::resolve::Resolved;
use arch::Arch;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_files::Storage;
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

pub fn link<'a, A: Arch>(resolved: &'a Resolved<'a>, storage: &'a Storage, reporter: &Reporter) -> Result<()> {
    let options = resolved.options;
    let mut program = reporter.phase("read sections", || Program::build(resolved, storage))?;
    let live = reporter.phase("mark live sections", || gc::mark(&program));
    let libraries = libraries::select(&mut program, &live);
    let merged = reporter.phase("merge constants", || merge::merge(&program, &live));
    let survivors = reporter.phase("fold identical code", || icf::fold(&program, &live, &merged, reporter));
    let kept = Kept { live, merged, survivors };
    let scan = reporter.phase("scan relocations", || relocate::scan::<A>(&program, &kept, &libraries, reporter))?;
    let sections = reporter.phase("group sections", || layout::gather(&program, &kept));
    let tables = reporter.phase("build tables", || tables::build::<A>(&program, &kept, &libraries, scan, &sections))?;
    let layout = reporter.phase("assign addresses", || layout::place::<A>(&program, &kept, &tables, sections))?;
    let image = write::Image::new::<A>(&program, &kept, &tables, &layout, reporter);
    if options.fatal_warnings && reporter.warning_count() > 0 {
        return Err(Diagnostic::new("warnings are errors under --fatal-warnings").into());
    }
    let output = reporter.phase("write output", || write::write::<A>(&image))?;
    report::print_requested(&image)?;
    reporter.phase("replace output", || output.commit())?;
    options.release(image);
    options.release((layout, tables, kept));
    options.release(program);
    Ok(())
}

//! Decides which parts of the inputs reach the output: garbage collection, merging of constants and identical code
//! folding. It also finds the shared libraries that the live code needs.

mod gc;
mod icf;
mod libraries;
mod merge;
mod probes;

pub use libraries::{Libraries, unmet_needs};

use crate::program::Program;
use ingot_diagnostics::{Reporter, Result};
use ingot_files::Storage;
use ingot_linker_common::ids::{SectionId, Table};
use probes::Probes;

/// Which parts of the inputs reach the output.
pub struct Kept {
    pub live: gc::Liveness,
    pub merged: merge::Merged,
    /// The section that stands for each one: itself, unless it was folded into an identical one.
    pub leaders: Table<SectionId, SectionId>,
}

impl Kept {
    pub fn is_emitted(&self, section: SectionId) -> bool {
        self.live.sections[section] && self.leaders[section] == section
    }
}

/// It changes the program in two ways: probes in dead code leave their notes, and weak references to libraries that are
/// not needed become undefined.
pub fn prune<'a>(
    program: &mut Program<'a>,
    storage: &'a Storage,
    reporter: &Reporter,
) -> Result<(Kept, Libraries<'a>)> {
    let probes = Probes::read(program)?;
    let live = reporter.phase("mark live sections", || gc::mark(program, &probes));
    probes.drop_dead(program, &live.sections, storage);
    let libraries = libraries::select(program, &live);
    let merged = reporter.phase("merge constants", || merge::merge(program, &live));
    let leaders = reporter.phase("fold identical code", || icf::fold(program, &live, &merged, &probes, reporter));
    Ok((Kept { live, merged, leaders }, libraries))
}

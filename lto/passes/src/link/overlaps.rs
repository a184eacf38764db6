//! Keeps apart the uses of names that may be one object, where the IR cannot say that they are.
//!
//! LLVM takes two globals for two objects. So a function that uses the address of such a name is *isolated*: it stays
//! as its compiler left it, and no other file's code or constants come to stand beside that use.

use super::linker::Linker;
use crate::engine::Program;
use ingot_bitcode::ir::GlobalId;

impl Linker<'_, '_> {
    pub(super) fn isolate_overlapping_names(&self, program: &mut Program<'_>) {
        let mut overlaps = vec![false; program.len()];
        for id in program.live() {
            overlaps[id.index()] = self.may_overlap(program, id);
        }
        for name in self.units.iter().flat_map(|unit| &unit.assembly.assigned) {
            if let Some(id) = self.symbols.find(name).filter(|&id| program.interface(id).variable().is_some()) {
                overlaps[id.index()] = program.facts(id).live;
            }
        }
        if !overlaps.contains(&true) {
            return;
        }
        for id in program.ids() {
            if program.summary(id).is_some_and(|summary| summary.addressed.iter().any(|used| overlaps[used.index()])) {
                program.facts_mut(id).is_isolated = true;
            }
            if overlaps[id.index()] {
                program.facts_mut(id).is_confined = true;
            }
        }
    }

    fn may_overlap(&self, program: &Program<'_>, id: GlobalId) -> bool {
        let resolution = self.entry(id).resolution;
        let is_bound = |name: &[u8]| name.starts_with(b"__start_") || name.starts_with(b"__stop_");
        resolution.overlaps
            || resolution.undefined && is_bound(program.name(id))
            // Inlining would give one file's way of addressing it to another.
            || program.facts(id).is_direct_unless_pic
    }
}

//! Keeps apart the uses of names that may be one object, where the IR cannot say that they are.
//!
//! LLVM takes two globals for two objects. So a function that uses the address of such a name is *isolated*: it stays as
//! its compiler left it, and no other file's code or constants come to stand beside that use.

use super::Linker;
use crate::program::Program;
use ingot_bitcode::ir::GlobalId;

impl Linker<'_, '_> {
    pub(super) fn isolate_overlapping_names(&self, program: &mut Program<'_>) {
        let mut overlaps = vec![false; program.len()];
        for id in program.live() {
            overlaps[id.index()] = self.may_overlap(program, id);
        }
        for name in self.units.iter().flat_map(|unit| &unit.assembly.assigned) {
            if let Some(id) = self.symbols.find(name).filter(|&id| program[id].variable().is_some()) {
                overlaps[id.index()] = program.facts(id).live;
            }
        }
        if !overlaps.contains(&true) {
            return;
        }
        for id in program.module.ids() {
            let mut addressed = program.digest(id).into_iter().flat_map(|digest| &digest.addressed);
            let is_user = addressed.any(|used| overlaps[used.index()]);
            drop(addressed);
            let facts = program.facts_mut(id);
            facts.is_isolated |= is_user;
            facts.is_confined |= overlaps[id.index()];
        }
    }

    fn may_overlap(&self, program: &Program<'_>, id: GlobalId) -> bool {
        let resolution = self.entry(id).resolution;
        let is_bound = |name: &[u8]| name.starts_with(b"__start_") || name.starts_with(b"__stop_");
        resolution.overlaps
            || resolution.undefined && is_bound(self.context.text(program[id].name))
            // Inlining would give one file's way of addressing it to another.
            || program.facts(id).is_direct_unless_pic
    }
}

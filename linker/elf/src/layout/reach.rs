//! Finds the loads from the GOT that were relaxed in vain, since the layout has put their symbols out of reach.
//!
//! Relaxation is decided before there are addresses. The few programs that are too large for it are laid out again.

use super::image::Image;
use crate::arch::{Arch, Relaxation};
use crate::scan::{Action, RelocatedBytes, plan_relocation};
use ingot_linker_common::ids::{Id, SectionId, SymbolId};
use object::elf;
use rayon::prelude::*;

/// What a 32-bit distance spans, less a page for addends and rounding.
const REACH: u64 = (1 << 31) - 4096;

pub fn far_symbols<A: Arch>(image: &Image<'_>) -> Vec<SymbolId> {
    let program = image.program;
    let loaded = || image.layout.sections.iter().filter(|section| section.occupies_memory());
    let start = loaded().map(|section| section.address).min().unwrap_or(0);
    if loaded().all(|section| section.end().wrapping_sub(start) < REACH) {
        return Vec::new();
    }
    let ids = (0..program.sections.len()).into_par_iter().map(SectionId::at);
    let code = ids.filter(|&id| image.kept.is_emitted(id) && program.sections[id].has(elf::SHF_ALLOC));
    let far = code.flat_map_iter(|id| {
        let section = &program.sections[id];
        let object = program.object_of(section);
        section.relocations.iter().filter_map(move |rela| {
            let relocation = object?.decode(rela);
            let (action, _) = plan_relocation::<A>(program, RelocatedBytes::of(program, section), &relocation).ok()?;
            let place = image.layout.placements[id].address.wrapping_add(relocation.offset);
            let distance = image.address(relocation.symbol).wrapping_sub(place) as i64;
            let is_far = matches!(action, Action::Relax(Relaxation::BypassGot)) && distance.unsigned_abs() >= REACH;
            is_far.then_some(relocation.symbol)
        })
    });
    far.collect()
}

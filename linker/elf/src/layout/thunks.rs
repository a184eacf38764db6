//! The thunks of a layout, and where each stands. `thunk_search` decides which are needed.

use crate::arch::ThunkShape;
use ingot_linker_common::ids::{SectionId, SymbolId};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Thunk {
    /// Jumps to a target that a branch cannot reach, or to its landing pad. On Arm, `mode` is 1 for Thumb code.
    Range { symbol: SymbolId, addend: i64, landing_pad: Option<Slot>, mode: u64 },
    /// Accepts the indirect jump of a range thunk under BTI, and branches on to the target.
    LandingPad { symbol: SymbolId, addend: i64 },
    /// Runs the instruction from this place, and goes back to the next.
    ErratumPatch(SectionId, u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub(super) host: SectionId,
    pub(super) index: u32,
}

#[derive(Clone, Default)]
pub struct Thunks {
    pub shape: ThunkShape,
    islands: FxHashMap<SectionId, Vec<Thunk>>,
    pub(super) slots: FxHashMap<(SectionId, Thunk), Slot>,
    /// By the section and offset of the branch.
    pub(super) branches: FxHashMap<(SectionId, u64), Slot>,
    /// By the section and offset of the instruction that moves.
    pub(super) patches: BTreeMap<(SectionId, u64), Slot>,
}

impl Thunks {
    pub(super) fn new(shape: ThunkShape) -> Self {
        Self { shape, ..Self::default() }
    }

    /// Given the address at which the host's own bytes end.
    pub fn address(&self, slot: Slot, host_end: u64) -> u64 {
        let ThunkShape { size, alignment, .. } = self.shape;
        let island = host_end.wrapping_add(alignment - 1) & !(alignment - 1);
        island.wrapping_add(u64::from(slot.index) * size)
    }

    pub fn is_empty(&self) -> bool {
        self.islands.is_empty()
    }

    pub fn island(&self, host: SectionId) -> &[Thunk] {
        self.islands.get(&host).map_or(&[], Vec::as_slice)
    }

    /// The size of a section together with its island.
    pub fn extended_size(&self, host: SectionId, size: u64) -> u64 {
        match self.island(host).len() as u64 {
            0 => size,
            count => size.next_multiple_of(self.shape.alignment) + self.shape.alignment + count * self.shape.size,
        }
    }

    pub fn thunk_for(&self, section: SectionId, offset: u64) -> Option<Slot> {
        self.branches.get(&(section, offset)).copied()
    }

    pub fn patches_of(&self, section: SectionId) -> impl Iterator<Item = (u64, Slot)> {
        self.patches.range((section, 0)..=(section, u64::MAX)).map(|(&(_, offset), &slot)| (offset, slot))
    }

    pub(super) fn place(&mut self, host: SectionId, thunk: Thunk) -> Slot {
        *self.slots.entry((host, thunk)).or_insert_with(|| {
            let island = self.islands.entry(host).or_default();
            island.push(thunk);
            Slot { host, index: island.len() as u32 - 1 }
        })
    }
}

impl Slot {
    pub fn first_of(host: SectionId) -> Self {
        Self { host, index: 0 }
    }
}

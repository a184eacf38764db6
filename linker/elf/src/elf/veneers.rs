//! Short pieces of AArch64 code that the linker adds: thunks for branches that reach only 128 MiB, landing pads for
//! the thunks' indirect jumps, and detours around erratum 843419.
//!
//! Veneers stand in islands, each of which lengthens one input section, its host. That moves other code, which may
//! then need veneers too, so layout repeats until nothing is added. It ends because nothing is ever taken away.

use super::arch::aarch64::{code, guards_branches};
use super::layout::{Chunk, Layout};
use super::program::Relocation;
use super::write::Image;
use ingot_linker_common::aarch64::{BRANCH_RANGE, branch_reaches, read_instruction};
use ingot_linker_common::ids::{SectionId, SymbolId};
use object::elf;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The most code between two hosts. The rest of a branch's reach is left for islands to grow in.
const HOST_SPACING: u64 = 96 << 20;
pub const VENEER_SIZE: u64 = 16;
/// A thunk may hold an address.
const ISLAND_ALIGNMENT: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Veneer {
    Thunk {
        symbol: SymbolId,
        addend: i64,
        landing_pad: Option<Slot>,
    },
    LandingPad {
        symbol: SymbolId,
        addend: i64,
    },
    /// Runs the instruction from this place, and goes back to the next.
    Detour(SectionId, u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    host: SectionId,
    index: u32,
}

#[derive(Clone, Default)]
pub struct Veneers {
    islands: FxHashMap<SectionId, Vec<Veneer>>,
    slots: FxHashMap<(SectionId, Veneer), Slot>,
    /// By the section and offset of the branch.
    thunks: FxHashMap<(SectionId, u64), Slot>,
    /// By the section and offset of the instruction that moves.
    detours: BTreeMap<(SectionId, u64), Slot>,
}

impl Veneers {
    pub fn is_empty(&self) -> bool {
        self.islands.is_empty()
    }

    pub fn island(&self, host: SectionId) -> &[Veneer] {
        self.islands.get(&host).map_or(&[], Vec::as_slice)
    }

    /// The size of a section together with its island.
    pub fn extended_size(&self, host: SectionId, size: u64) -> u64 {
        match self.island(host).len() as u64 {
            0 => size,
            count => size.next_multiple_of(ISLAND_ALIGNMENT) + ISLAND_ALIGNMENT + count * VENEER_SIZE,
        }
    }

    pub fn thunk_for(&self, section: SectionId, offset: u64) -> Option<Slot> {
        self.thunks.get(&(section, offset)).copied()
    }

    pub fn detours_of(&self, section: SectionId) -> impl Iterator<Item = (u64, Slot)> {
        self.detours.range((section, 0)..=(section, u64::MAX)).map(|(&(_, offset), &slot)| (offset, slot))
    }

    fn place(&mut self, host: SectionId, veneer: Veneer) -> Slot {
        *self.slots.entry((host, veneer)).or_insert_with(|| {
            let island = self.islands.entry(host).or_default();
            island.push(veneer);
            Slot { host, index: island.len() as u32 - 1 }
        })
    }
}

impl Slot {
    pub fn first_of(host: SectionId) -> Self {
        Self { host, index: 0 }
    }

    pub fn address(self, image: &Image<'_>) -> u64 {
        let end = image.layout.placements[self.host].address.wrapping_add(image.program.sections[self.host].size);
        (end.wrapping_add(ISLAND_ALIGNMENT - 1) & !(ISLAND_ALIGNMENT - 1))
            .wrapping_add(u64::from(self.index) * VENEER_SIZE)
    }
}

/// The veneers for another attempt, if this layout lacks any.
pub fn extend(image: &Image<'_>) -> Option<Veneers> {
    let old = &image.layout.veneers;
    let far = far_branches(image);
    let endangered = endangered_accesses(image);
    if far.is_empty() && endangered.is_empty() {
        return None;
    }
    let hosts = hosts(image);
    let host_near = |address: u64| {
        let next = hosts.partition_point(|&(start, _)| start <= address);
        let island_end = |host| Slot { host, index: old.island(host).len() as u32 }.address(image);
        let candidates = hosts.get(next).into_iter().chain(hosts[..next].last());
        candidates
            .map(|&(_, host)| host)
            .find(|&host| branch_reaches(address, island_end(host)) && branch_reaches(island_end(host), address))
    };
    let mut new = old.clone();
    let address_of = |section, offset: u64| image.layout.placements[section].address.wrapping_add(offset);
    // A branch with no host in reach is reported when it is written.
    for (section, Relocation { offset, symbol, addend, .. }) in far {
        let Some(host) = host_near(address_of(section, offset)) else { continue };
        let pad_host = needs_landing_pad(image, symbol, addend).then(|| host_near(image.callee(symbol, addend)));
        let landing_pad = pad_host.flatten().map(|host| new.place(host, Veneer::LandingPad { symbol, addend }));
        let slot = new.place(host, Veneer::Thunk { symbol, addend, landing_pad });
        new.thunks.insert((section, offset), slot);
    }
    for (section, offset) in endangered {
        let Some(host) = host_near(address_of(section, offset)) else { continue };
        let slot = new.place(host, Veneer::Detour(section, offset));
        new.detours.insert((section, offset), slot);
    }
    (new.slots.len() > old.slots.len() || new.thunks != old.thunks).then_some(new)
}

/// Each input section of code, with its address.
fn code_sections<'a>(layout: &'a Layout<'_>) -> impl ParallelIterator<Item = (SectionId, u64)> + 'a {
    let sections = layout.sections.par_iter().filter(|it| it.has(elf::SHF_EXECINSTR) && it.has(elf::SHF_ALLOC));
    sections.flat_map(|section| {
        section.members.par_iter().filter_map(|member| match member.chunk {
            Chunk::Input(id) => Some((id, section.address + member.offset)),
            _ => None,
        })
    })
}

/// The branches that reach neither their target nor a thunk for it.
fn far_branches(image: &Image<'_>) -> Vec<(SectionId, Relocation)> {
    let program = image.program;
    let layout = image.layout;
    let code = || layout.sections.iter().filter(|section| section.has(elf::SHF_EXECINSTR));
    let span = code().map(|it| it.end()).max().unwrap_or(0) - code().map(|it| it.address).min().unwrap_or(0);
    if span < BRANCH_RANGE && !program.may_call_outside_code() {
        return Vec::new();
    }
    let branches = code_sections(layout).flat_map_iter(|(id, address)| {
        let section = &program.sections[id];
        let object = program.object_of(section);
        let relocations = section.relocations.iter().filter_map(move |rela| Some(object?.decode(rela)));
        let far = relocations.filter(move |relocation| {
            let place = address.wrapping_add(relocation.offset);
            matches!(relocation.kind, elf::R_AARCH64_CALL26 | elf::R_AARCH64_JUMP26)
                && !program.symbols[relocation.symbol].is_null()
                && !branch_reaches(place, image.callee(relocation.symbol, relocation.addend))
                && !layout
                    .veneers
                    .thunk_for(id, relocation.offset)
                    .is_some_and(|it| branch_reaches(place, it.address(image)))
        });
        far.map(move |relocation| (id, relocation))
    });
    branches.collect()
}

/// Only an `adrp` with a relocation counts, which tells it from data that looks like one.
fn endangered_accesses(image: &Image<'_>) -> Vec<(SectionId, u64)> {
    if !image.program.options.fix_erratum_843419 {
        return Vec::new();
    }
    let accesses = code_sections(image.layout).flat_map_iter(|(id, address)| {
        let section = &image.program.sections[id];
        let offsets = section.relocations.iter().map(|rela| rela.r_offset.get(object::LittleEndian));
        let at_page_ends = offsets.filter(move |&offset| address.wrapping_add(offset) & 0xFFF >= 0xFF8);
        at_page_ends
            .filter_map(move |offset| Some((id, code::endangered_access(section.data, offset as usize)? as u64)))
    });
    accesses.filter(|place| !image.layout.veneers.detours.contains_key(place)).collect()
}

/// The sections that may have an island, by the address at which it would start.
fn hosts(image: &Image<'_>) -> Vec<(u64, SectionId)> {
    let mut hosts = Vec::new();
    for output in image.layout.sections.iter().filter(|section| section.has(elf::SHF_EXECINSTR)) {
        let candidates = output.members.iter().filter_map(|member| {
            let Chunk::Input(id) = member.chunk else { return None };
            let section = &image.program.sections[id];
            let is_plain = section.kind != elf::SHT_NOBITS && section.pieces.is_none();
            (is_plain && section.has(elf::SHF_EXECINSTR)).then(|| (output.address + member.offset + section.size, id))
        });
        let mut candidates = candidates.peekable();
        let mut covered = output.address;
        while let Some((end, id)) = candidates.next() {
            if candidates.peek().is_none_or(|&(next, _)| next - covered > HOST_SPACING) {
                hosts.push((end, id));
                covered = end;
            }
        }
    }
    hosts.sort_unstable();
    hosts
}

/// A compiler leaves the mark off a function that is only ever called directly. PLT entries have theirs.
fn needs_landing_pad(image: &Image<'_>, symbol: SymbolId, addend: i64) -> bool {
    let program = image.program;
    let is_through_plt = program.symbols[symbol].preemptible || program.symbols[symbol].is_local_ifunc();
    let first_instruction = || {
        let (section, _) = program.target(symbol, 0)?;
        read_instruction(
            program.sections[section].data,
            program.symbols[symbol].value.wrapping_add_signed(addend) as usize,
        )
    };
    guards_branches(image.plt.style)
        && !is_through_plt
        && first_instruction().is_some_and(|it| !code::is_landing_pad(it))
}

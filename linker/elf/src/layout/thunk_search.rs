//! Finds the thunks that a layout lacks. On AArch64 they are range-extension thunks for branches beyond 128 MiB, landing
//! pads for their indirect jumps under BTI, and patches for Cortex-A53 erratum 843419. On Arm they extend branches too,
//! and carry jumps between Arm and Thumb code.
//!
//! Thunks stand in islands. An island lengthens one input section, its host, so the rest of layout need not know about
//! it. Hosts are some three quarters of a branch's range apart, which leaves the remainder for the islands to grow in.
//!
//! Adding a thunk moves the code after it, which can put other branches out of range. The layout is therefore repeated
//! until a search changes nothing, and by then every branch that has a host in range reaches its target or a thunk. The
//! repetition ends because a thunk is never removed, and an island holds at most one of each kind for each target.

use super::Layout;
use super::image::Image;
use super::thunks::{Slot, Thunk, Thunks};
use crate::arch::aarch64::{code, guards_branches};
use crate::arch::{Arch, Field, Formula};
use crate::program::Relocation;
use crate::sections::Chunk;
use ingot_linker_common::Machine;
use ingot_linker_common::aarch64::{BRANCH_RANGE, Immediate, read_instruction};
use ingot_linker_common::ids::{SectionId, SymbolId};
use object::elf;
use rayon::prelude::*;

/// The branch with which an erratum patch or a landing pad is entered and left.
const PLAIN_BRANCH: Field = Field::Instruction(Immediate::Branch);

/// The thunks for another attempt, if this layout lacks any.
pub fn extend<A: Arch>(image: &Image<'_>) -> Option<Thunks> {
    let old = &image.layout.thunks;
    let far = far_branches::<A>(image);
    let sites = erratum_sites(image);
    if far.is_empty() && sites.is_empty() {
        return None;
    }
    let hosts = hosts(image);
    let reaches =
        |field: Field, from: u64, to: u64| !A::needs_thunk(&image.program.abi, field, from, to | field.mode());
    let host_near = |field: Field, address: u64| {
        let next = hosts.partition_point(|&(start, _)| start <= address);
        let island_end = |host| image.thunk_address(Slot { host, index: old.island(host).len() as u32 });
        let candidates = hosts.get(next).into_iter().chain(hosts[..next].last());
        candidates
            .map(|&(_, host)| host)
            .find(|&host| reaches(field, address, island_end(host)) && reaches(field, island_end(host), address))
    };
    let mut new = old.clone();
    let address_of = |section, offset: u64| image.layout.placements[section].address.wrapping_add(offset);
    // A branch with no host in reach is reported when it is written.
    for (section, relocation, field) in far {
        let Relocation { offset, symbol, .. } = relocation;
        let Some(host) = host_near(field, address_of(section, offset)) else { continue };
        let destination = image.branch_destination::<A>(section, &relocation, field);
        let addend = destination.wrapping_sub(image.callee(symbol, 0)) as i64;
        let mut landing_pad = None;
        if needs_landing_pad(image, symbol, addend)
            && let Some(pad_host) = host_near(PLAIN_BRANCH, destination)
        {
            landing_pad = Some(new.place(pad_host, Thunk::LandingPad { symbol, addend }));
        }
        let slot = new.place(host, Thunk::Range { symbol, addend, landing_pad, mode: field.mode() });
        new.branches.insert((section, offset), slot);
    }
    for (section, offset) in sites {
        let Some(host) = host_near(PLAIN_BRANCH, address_of(section, offset)) else { continue };
        let slot = new.place(host, Thunk::ErratumPatch(section, offset));
        new.patches.insert((section, offset), slot);
    }
    (new.slots.len() > old.slots.len() || new.branches != old.branches).then_some(new)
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
fn far_branches<A: Arch>(image: &Image<'_>) -> Vec<(SectionId, Relocation, Field)> {
    let program = image.program;
    let layout = image.layout;
    let code = || layout.sections.iter().filter(|section| section.has(elf::SHF_EXECINSTR));
    let span = code().map(|it| it.end()).max().unwrap_or(0) - code().map(|it| it.address).min().unwrap_or(0);
    if A::MACHINE == Machine::AArch64 && span < BRANCH_RANGE && !program.may_call_outside_code() {
        return Vec::new();
    }
    let branches = code_sections(layout).flat_map_iter(|(id, address)| {
        let section = &program.sections[id];
        let object = program.object_of(section);
        let relocations = section.relocations.iter().filter_map(move |rela| Some(object?.decode(rela)));
        relocations.filter_map(move |relocation| {
            let (Formula::Call, field) = A::describe(relocation.kind)? else { return None };
            let place = address.wrapping_add(relocation.offset);
            let is_beyond = |destination: u64| A::needs_thunk(&program.abi, field, place, destination);
            let thunk = || layout.thunks.thunk_for(id, relocation.offset);
            let is_far = !program.symbols[relocation.symbol].is_null()
                && is_beyond(image.branch_destination::<A>(id, &relocation, field))
                && thunk().is_none_or(|it| is_beyond(image.thunk_address(it) | field.mode()));
            is_far.then_some((id, relocation, field))
        })
    });
    branches.collect()
}

/// Only an `adrp` with a relocation counts, which tells it from data that looks like one.
fn erratum_sites(image: &Image<'_>) -> Vec<(SectionId, u64)> {
    if !image.program.options.fix_erratum_843419 || image.program.machine != Machine::AArch64 {
        return Vec::new();
    }
    let accesses = code_sections(image.layout).flat_map_iter(|(id, address)| {
        let section = &image.program.sections[id];
        let offsets = section.relocations.iter().map(|rela| rela.r_offset.get(object::LittleEndian));
        let at_page_ends = offsets.filter(move |&offset| address.wrapping_add(offset) & 0xFFF >= 0xFF8);
        at_page_ends
            .filter_map(move |offset| Some((id, code::erratum_843419_site(section.data, offset as usize)? as u64)))
    });
    accesses.filter(|place| !image.layout.thunks.patches.contains_key(place)).collect()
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
            if candidates.peek().is_none_or(|&(next, _)| next - covered > image.layout.thunks.shape.spacing) {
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

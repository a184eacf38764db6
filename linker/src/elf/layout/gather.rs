//! Sorts the input sections into output sections, and orders them within each.

use super::{Chunk, OutputSection, Rank, SHF_LARGE};
use crate::elf::Kept;
use crate::elf::program::{Program, Section};
use crate::ids::SectionId;
use object::elf;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// A section named one of these, alone or followed by a dot and more, goes to the output section of that name.
const FAMILIES: [&str; 18] = [
    ".text",
    ".rodata",
    ".data.rel.ro",
    ".data",
    ".bss.rel.ro",
    ".bss",
    ".gcc_except_table",
    ".tdata",
    ".tbss",
    ".init_array",
    ".fini_array",
    ".preinit_array",
    ".ctors",
    ".dtors",
    ".ltext",
    ".lrodata",
    ".ldata",
    ".lbss",
];

const OUTPUT_FLAGS: u32 = elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR | elf::SHF_TLS | SHF_LARGE;
const MERGE_FLAGS: u32 = elf::SHF_MERGE | elf::SHF_STRINGS;

pub fn output_name<'a>(section: &Section<'a>) -> &'a [u8] {
    match section.kind {
        elf::SHT_INIT_ARRAY => b".init_array",
        elf::SHT_FINI_ARRAY => b".fini_array",
        elf::SHT_PREINIT_ARRAY => b".preinit_array",
        _ => FAMILIES.iter().find(|family| section.is_named(family)).map_or(section.name, |family| family.as_bytes()),
    }
}

/// How often code runs, as the compiler tells by its section's name. Code of one kind shares pages and cache lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Temperature {
    Hot,
    Ordinary,
    Once,
    Cold,
}

pub fn temperature(section: &Section<'_>) -> Temperature {
    let word = section.name.strip_prefix(b".text.").and_then(|rest| rest.split(|&byte| byte == b'.').next());
    match word {
        Some(b"hot") => Temperature::Hot,
        Some(b"startup" | b"exit") => Temperature::Once,
        Some(b"unlikely" | b"split") => Temperature::Cold,
        _ => Temperature::Ordinary,
    }
}

/// The output sections that inputs make up, in order of first appearance, with their members at their offsets.
pub fn gather<'a>(program: &Program<'a>, kept: &Kept) -> Vec<OutputSection<'a>> {
    let mut groups: Vec<(&[u8], Vec<SectionId>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for (id, section) in program.sections.entries().filter(|&(id, _)| kept.is_emitted(id)) {
        let name = output_name(section);
        let position =
            *positions.entry((name, section.flags & (elf::SHF_TLS | elf::SHF_ALLOC))).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), || (name, Vec::new()));
        groups[position].1.push(id);
    }
    groups.into_par_iter().map(|(name, members)| assemble(program, kept, name, members)).collect()
}

fn assemble<'a>(program: &Program<'a>, kept: &Kept, name: &'a [u8], mut members: Vec<SectionId>) -> OutputSection<'a> {
    order(program, name, &mut members);
    let first = &program.sections[members[0]];
    let mut output = OutputSection {
        name,
        kind: first.kind,
        flags: first.flags & MERGE_FLAGS,
        entry_size: first.entry_size.into(),
        alignment: 1,
        ..OutputSection::default()
    };
    for id in members {
        let section = &program.sections[id];
        output.flags |= section.flags & OUTPUT_FLAGS;
        if output.entry_size != u64::from(section.entry_size)
            || section.flags & MERGE_FLAGS != output.flags & MERGE_FLAGS
        {
            (output.flags, output.entry_size) = (output.flags & !MERGE_FLAGS, 0);
        }
        if output.kind != section.kind {
            output.kind = elf::SHT_PROGBITS;
        }
        match section.pieces.as_ref().map(|_| kept.merged.size_of(id)) {
            Some(0) => {}
            size => output.append(Chunk::Input(id), size.unwrap_or(section.size), section.alignment()),
        }
    }
    output.kind = match name {
        b".init_array" => elf::SHT_INIT_ARRAY,
        b".fini_array" => elf::SHT_FINI_ARRAY,
        b".preinit_array" => elf::SHT_PREINIT_ARRAY,
        // The loader supplies zeros only where it may write.
        _ if output.kind == elf::SHT_NOBITS && output.has(elf::SHF_ALLOC) && !output.has(elf::SHF_WRITE) => {
            elf::SHT_PROGBITS
        }
        _ => output.kind,
    };
    output.rank = rank(&output);
    output
}

fn order(program: &Program<'_>, name: &[u8], members: &mut [SectionId]) {
    let sections = &program.sections;
    match name {
        b".text" => members.sort_by_cached_key(|&id| temperature(&sections[id])),
        b".init_array" | b".fini_array" => members.sort_by_cached_key(|&id| priority(&sections[id])),
        // No program may depend on the order of constants, and this one leaves the least padding.
        b".rodata" | b".data.rel.ro" => members.sort_by_key(|&id| Reverse(sections[id].alignment_log2)),
        _ if members.iter().any(|&id| sections[id].has(elf::SHF_LINK_ORDER)) => members.sort_by_cached_key(|&id| {
            let described = program.object_of(&sections[id]).and_then(|object| object.described_by(id));
            described.map(|described| (temperature(&sections[described]), described))
        }),
        _ => {}
    }
}

/// Lower numbers run first, and constructors without one run last.
fn priority(section: &Section<'_>) -> u32 {
    let suffix = section.name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    match str::from_utf8(suffix).ok().and_then(|digits| digits.parse::<u32>().ok()) {
        Some(number) if section.is_named(".ctors") || section.is_named(".dtors") => 65535_u32.saturating_sub(number),
        Some(number) => number,
        None => u32::MAX,
    }
}

fn rank(section: &OutputSection<'_>) -> Rank {
    let is_relro = matches!(section.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY)
        || matches!(section.name, b".data.rel.ro" | b".bss.rel.ro" | b".ctors" | b".dtors" | b".jcr" | b".got");
    let (data, zeros) = match () {
        () if !section.has(elf::SHF_ALLOC) => return Rank::Unloaded,
        () if section.has(elf::SHF_TLS) => (Rank::TlsData, Rank::TlsZeros),
        () if section.has(elf::SHF_EXECINSTR) => return Rank::Code,
        () if section.has(elf::SHF_WRITE) && is_relro => (Rank::Relro, Rank::RelroZeros),
        () if section.has(elf::SHF_WRITE) && section.has(SHF_LARGE) => (Rank::LargeData, Rank::LargeZeros),
        () if section.has(elf::SHF_WRITE) => (Rank::Data, Rank::Zeros),
        () if section.kind == elf::SHT_NOTE => return Rank::Note,
        () if section.name == b".interp" => return Rank::Interpreter,
        () if section.has(SHF_LARGE) => return Rank::LargeReadOnly,
        () => return Rank::ReadOnly,
    };
    if section.kind == elf::SHT_NOBITS { zeros } else { data }
}

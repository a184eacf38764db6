//! Builds version 7 of `.gdb_index`: the compile units, the addresses of each, and a hash table from names to units.
//!
//! A unit's names come from `.debug_gnu_pubnames` and `.debug_gnu_pubtypes` if its compiler wrote those, which for split
//! DWARF is the only source. Otherwise its entries are read, since gdb cannot find what an index leaves out.

use super::unit_names::{Name, UnitNames};
use super::{Reader, put_u32};
use crate::arch::Arch;
use crate::input::decompress;
use crate::layout::Image;
use crate::program::{LoadedObject, Section};
use crate::write::blocks::contents;
use gimli::{Dwarf, DwarfSections, Reader as _, UnitHeader, UnitType};
use ingot_diagnostics::{Diagnostic, Error, Result};
use object::elf;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const VERSION: usize = 7;
const HEADER_SIZE: usize = 24;
/// A name's entry has this many bits for its unit, and its attributes above them.
const UNIT_BITS: u32 = 24;

const SECTIONS_READ: [&str; 9] = [
    ".debug_line",
    ".debug_info",
    ".debug_abbrev",
    ".debug_str",
    ".debug_str_offsets",
    ".debug_line_str",
    ".debug_addr",
    ".debug_ranges",
    ".debug_rnglists",
];

struct Unit {
    offset: usize,
    size: usize,
    ranges: Vec<gimli::Range>,
    names: UnitNames,
}

pub fn build<A: Arch>(image: &Image<'_>) -> Result<Vec<u8>> {
    let sections = DwarfSections::load(|id| match image.layout.named(id.name().as_bytes()) {
        Some((_, section)) if SECTIONS_READ.contains(&id.name()) => contents::<A>(image, section),
        _ => Ok(Vec::new()),
    })?;
    let dwarf = sections.borrow(|bytes| Reader::new(bytes, gimli::LittleEndian));
    let mut headers = Vec::new();
    let mut remaining = dwarf.units();
    while let Some(header) = remaining.next().map_err(unreadable)? {
        if !matches!(header.type_(), UnitType::Type { .. } | UnitType::SplitType { .. }) {
            headers.push(header);
        }
    }
    let sets: Vec<_> = image.program.objects.par_iter().flat_map_iter(|object| listed_names(image, object)).collect();
    let mut listed = FxHashMap::<usize, Vec<Name>>::default();
    for (unit, names) in sets {
        listed.entry(unit).or_default().extend(names);
    }
    let units = headers.into_par_iter().map(|header| read_unit(&dwarf, header, &listed));
    let units: Vec<Unit> = units.collect::<gimli::Result<_>>().map_err(unreadable)?;

    let declared: FxHashMap<usize, &Name> = units.iter().flat_map(|unit| unit.names.declarations()).collect();
    let names = units.par_iter().enumerate().flat_map_iter(|(number, unit)| {
        let names = unit.names.definitions(&declared).chain(listed.get(&unit.offset).into_iter().flatten());
        names.map(move |name| (&name.text[..], u32::from(name.attributes) << UNIT_BITS | number as u32))
    });
    let mut names: Vec<(&[u8], u32)> = names.collect();
    names.par_sort_unstable();
    names.dedup();
    let index = encode(&units, &names);
    if units.len() >> UNIT_BITS != 0 || u32::try_from(index.len()).is_err() {
        return Err(Diagnostic::new("the debug information is too large for .gdb_index")
            .remedy("pass --no-gdb-index")
            .into());
    }
    Ok(index)
}

fn unreadable(error: gimli::Error) -> Error {
    Diagnostic::new(format!("cannot index the debug information: {error}")).remedy("pass --no-gdb-index").into()
}

fn read_unit(
    dwarf: &Dwarf<Reader<'_>>,
    header: UnitHeader<Reader<'_>>,
    listed: &FxHashMap<usize, Vec<Name>>,
) -> gimli::Result<Unit> {
    let offset = header.offset().0;
    let size = header.length_including_self();
    let unit = dwarf.unit(header)?;
    let mut ranges = Vec::new();
    let mut remaining = dwarf.unit_ranges(&unit)?;
    while let Some(range) = remaining.next()? {
        // Removed code has a tombstone of 0 or 1.
        if range.begin > 1 && range.begin < range.end {
            ranges.push(range);
        }
    }
    let names = if listed.contains_key(&offset) { UnitNames::default() } else { UnitNames::read(dwarf, &unit)? };
    Ok(Unit { offset, size, ranges, names })
}

/// The names that an object's compiler has listed, by the offset of their unit in the output.
fn listed_names(image: &Image<'_>, object: &LoadedObject<'_>) -> Vec<(usize, Vec<Name>)> {
    let mut sets = Vec::new();
    for section in object.sections().map(|id| &image.program.sections[id]) {
        if matches!(section.name, b".debug_gnu_pubnames" | b".debug_gnu_pubtypes") {
            // A unit whose list is damaged is read instead.
            sets.extend(read_sets(image, object, section).unwrap_or_default());
        }
    }
    sets
}

fn read_sets(image: &Image<'_>, object: &LoadedObject<'_>, section: &Section<'_>) -> Option<Vec<(usize, Vec<Name>)>> {
    let unpacked = if section.has(elf::SHF_COMPRESSED) { Some(decompress(section.data).ok()?.0) } else { None };
    let data = unpacked.as_deref().unwrap_or(section.data);
    let relocations = section.relocations.iter().map(|rela| object.decode(rela));
    let units: FxHashMap<u64, u64> = relocations.map(|it| (it.offset, image.target(it.symbol, it.addend))).collect();
    let mut sets = Vec::new();
    let mut rest = Reader::new(data, gimli::LittleEndian);
    while !rest.is_empty() {
        // The length and the version come before the unit's offset, and the unit's size after it.
        let unit = units.get(&((data.len() - rest.len()) as u64 + 6));
        let length = rest.read_u32().ok()?;
        let mut set = rest.split(length as usize).ok()?;
        set.skip(10).ok()?;
        let mut names = Vec::new();
        while set.read_u32().ok()? != 0 {
            let attributes = set.read_u8().ok()?;
            names.push(Name { text: set.read_null_terminated_slice().ok()?.to_vec(), attributes });
        }
        if let Some(&unit) = unit {
            sets.push((unit as usize, names));
        }
    }
    Some(sets)
}

/// `names` are sorted, each with one of its entries.
fn encode(units: &[Unit], names: &[(&[u8], u32)]) -> Vec<u8> {
    let mut unit_list = Vec::new();
    let mut addresses = Vec::new();
    for (number, unit) in units.iter().enumerate() {
        unit_list.extend((unit.offset as u64).to_le_bytes());
        unit_list.extend((unit.size as u64).to_le_bytes());
        for range in &unit.ranges {
            addresses.extend(range.begin.to_le_bytes());
            addresses.extend(range.end.to_le_bytes());
            put_u32(&mut addresses, number);
        }
    }
    let symbols: Vec<&[(&[u8], u32)]> = names.chunk_by(|a, b| a.0 == b.0).collect();
    let hashes: Vec<u32> = symbols.par_iter().map(|entries| hash(entries[0].0)).collect();
    let mut slots = vec![[0; 2]; (symbols.len() * 4 / 3 + 1).next_power_of_two()];
    let mask = slots.len() - 1;
    // The lists of units come first in the pool, so no name has offset zero, which marks a free slot.
    let lists_size = 4 * (symbols.len() + names.len());
    let mut lists = Vec::with_capacity(lists_size);
    let mut strings: Vec<u8> = Vec::new();
    for (entries, hash) in symbols.into_iter().zip(hashes) {
        let step = hash.wrapping_mul(17) as usize & mask | 1;
        let mut slot = hash as usize & mask;
        while slots[slot][0] != 0 {
            slot = (slot + step) & mask;
        }
        slots[slot] = [lists_size + strings.len(), lists.len()];
        strings.extend(entries[0].0.iter().chain(&[0]));
        put_u32(&mut lists, entries.len());
        lists.extend(entries.iter().flat_map(|(_, entry)| entry.to_le_bytes()));
    }

    let addresses_at = HEADER_SIZE + unit_list.len();
    let slots_at = addresses_at + addresses.len();
    let mut index = Vec::new();
    for word in [VERSION, HEADER_SIZE, addresses_at, addresses_at, slots_at, slots_at + 8 * slots.len()] {
        put_u32(&mut index, word);
    }
    index.extend(unit_list);
    index.extend(addresses);
    for &word in slots.as_flattened() {
        put_u32(&mut index, word);
    }
    index.extend(lists);
    index.extend(strings);
    index
}

fn hash(name: &[u8]) -> u32 {
    let add = |hash: u32, byte: &u8| hash.wrapping_mul(67).wrapping_add(byte.to_ascii_lowercase().into());
    name.iter().fold(0, |hash, byte| add(hash, byte).wrapping_sub(113))
}

//! Writes `.symtab`, `.strtab` and `.dynsym`.

use super::encoding::{put_all, put_symbols};
use super::headers::short_index;
use crate::arch::aarch64::STO_VARIANT_PCS;
use crate::layout::{Image, Placement};
use crate::program::Place;
use crate::tables::SymtabEntry;
use ingot_linker_common::ids::SymbolId;
use object::{LittleEndian as LE, U16, U32, U64, elf};

pub fn symbols(image: &Image<'_>, batch: u32, out: &mut [u8]) {
    let table = &image.tables.symtab;
    let mut name = table.name_offsets[batch as usize] as u32;
    let entries = table.batch(batch).iter().map(|&listed| {
        let placement = placement(image, listed);
        let plain = |kind, name| elf::Sym64 {
            st_name: U32::new(LE, name),
            st_info: kind,
            st_shndx: U16::new(LE, short_index(placement.header).unwrap_or(elf::SHN_XINDEX)),
            st_value: U64::new(LE, placement.address),
            ..Default::default()
        };
        let entry = match listed {
            SymtabEntry::Symbol(id) => entry(image, id, name, placement),
            SymtabEntry::Null => elf::Sym64::default(),
            SymtabEntry::Separator => elf::Sym64 { st_shndx: U16::new(LE, elf::SHN_ABS), ..plain(elf::STT_FILE, 0) },
            SymtabEntry::Section(_) => plain(elf::STT_SECTION, 0),
            SymtabEntry::Signature(_) => plain(elf::STT_NOTYPE, name),
            SymtabEntry::Label(index) => match table.labels[index as usize].size {
                0 => plain(elf::STT_NOTYPE, name),
                size => elf::Sym64 { st_size: U64::new(LE, size), ..plain(elf::STT_FUNC, name) },
            },
        };
        name = name.wrapping_add(table.name(image.program, listed).len() as u32 + 1);
        entry
    });
    put_symbols(image.program.format, out, entries);
}

#[inline]
fn placement(image: &Image<'_>, listed: SymtabEntry) -> Placement {
    match listed {
        SymtabEntry::Symbol(id) => image.definition(id),
        SymtabEntry::Section(id) => {
            let header = image.layout.placements[id].header;
            Placement { address: image.layout.sections[header as usize - 1].address, header }
        }
        SymtabEntry::Signature(group) => Placement { address: 0, header: group + 1 },
        SymtabEntry::Label(index) => {
            let label = &image.tables.symtab.labels[index as usize];
            Placement { address: label.address, header: label.header }
        }
        SymtabEntry::Null | SymtabEntry::Separator => Placement::default(),
    }
}

pub fn extended_indices(image: &Image<'_>, batch: u32, out: &mut [u8]) {
    let headers = image.tables.symtab.batch(batch).iter().map(|&listed| placement(image, listed).header);
    put_all(out, headers.map(|header| U32::new(LE, if short_index(header).is_some() { 0 } else { header })));
}

pub fn names(image: &Image<'_>, batch: u32, out: &mut [u8]) {
    let mut offset = 0;
    for &listed in image.tables.symtab.batch(batch) {
        let name = image.tables.symtab.name(image.program, listed);
        out[offset..][..name.len()].copy_from_slice(name);
        offset += name.len() + 1;
    }
}

pub fn dynamic_symbols(image: &Image<'_>, out: &mut [u8]) {
    let entries = image.tables.dynsym.symbols.iter().map(|&(id, name)| {
        let mut entry = entry(image, id, name, image.placement(id));
        if image.tables.slots.of(id).canonical {
            // Other modules must take the PLT entry for the function. It stays undefined if it is imported, so that
            // the loader still looks elsewhere for the code.
            entry.set_st_info(entry.st_bind(), elf::STT_FUNC);
            entry.st_size.set(LE, 0);
            if image.program.symbols[id].preemptible {
                entry.st_shndx.set(LE, elf::SHN_UNDEF);
            }
        }
        entry
    });
    put_symbols(image.program.format, out, std::iter::once(elf::Sym64::default()).chain(entries));
}

fn entry(image: &Image<'_>, id: SymbolId, name: u32, placement: Placement) -> elf::Sym64<LE> {
    let symbol = &image.program.symbols[id];
    let is_here = placement.header != 0;
    let section = match symbol.place {
        Place::Absolute | Place::Computed { absolute: true } => elf::SHN_ABS,
        Place::Common => elf::SHN_COMMON,
        _ => short_index(placement.header).unwrap_or(elf::SHN_XINDEX),
    };
    let base = if is_here && symbol.kind == elf::STT_TLS { image.layout.tls_start } else { 0 };
    let binding = match image.program.import(symbol) {
        _ if symbol.is_local() => elf::STB_LOCAL,
        Some((_, import)) if image.tables.slots.copies.places.contains_key(&id) => import.elf.st_bind(),
        _ => symbol.binding,
    };
    let convention = if image.program.has_variant_calling_convention(id) { STO_VARIANT_PCS } else { 0 };
    elf::Sym64 {
        st_name: U32::new(LE, name),
        st_info: binding << 4 | symbol.kind,
        st_other: symbol.visibility | convention,
        st_shndx: U16::new(LE, section),
        st_value: U64::new(LE, placement.address.wrapping_sub(base)),
        st_size: U64::new(LE, if is_here || symbol.is_defined() { symbol.size } else { 0 }),
    }
}

//! Makes `--wrap` work after LTO.
//!
//! GNU linkers redirect only references that are undefined in their object, and LTO may have put a function and its
//! callers into one object. So the symbol that the relocations name becomes undefined, and the definition moves to a
//! new symbol at the end of the table. Every reference is then wrapped, as when Ingot is the linker.

use ingot_diagnostics::{Diagnostic, Result};
use ingot_plugin_shim::wire::Text;
use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, Rel, Rela, SectionHeader, Sym};
use object::{Endian, Endianness, FileKind, SectionIndex};
use rustc_hash::FxHashSet;

pub fn expose_references(object: &mut Vec<u8>, wrapped: &[Text]) -> Result<()> {
    let outcome = match FileKind::parse(&**object) {
        _ if wrapped.is_empty() => Ok(()),
        Ok(FileKind::Elf32) => split_symbols::<FileHeader32<Endianness>>(object, wrapped),
        _ => split_symbols::<FileHeader64<Endianness>>(object, wrapped),
    };
    outcome.map_err(|error| Diagnostic::new(format!("cannot apply --wrap to a compiled object: {error}")).into())
}

fn split_symbols<H: FileHeader<Endian = Endianness>>(object: &mut Vec<u8>, wrapped: &[Text]) -> object::Result<()> {
    let header = H::parse(&**object)?;
    let endian = header.endian()?;
    let sections = header.sections(endian, &**object)?;
    let symbols = sections.symbols(endian, &**object, elf::SHT_SYMTAB)?;
    let is_wrapped =
        |symbol: &H::Sym| symbols.symbol_name(endian, symbol).is_ok_and(|name| wrapped.iter().any(|w| w == name));
    let defined = symbols.enumerate().filter(|(_, symbol)| !symbol.is_local() && !symbol.is_undefined(endian));
    let mut referenced = FxHashSet::default();
    for section in sections.iter() {
        let plain = section.rel(endian, &**object)?.map_or(&[][..], |(relocations, _)| relocations);
        let with_addends = section.rela(endian, &**object)?.map_or(&[][..], |(relocations, _)| relocations);
        referenced.extend(plain.iter().map(|relocation| relocation.r_sym(endian) as usize));
        referenced.extend(with_addends.iter().map(|relocation| relocation.r_sym(endian, false) as usize));
    }
    let moved = defined.filter(|(index, symbol)| referenced.contains(&index.0) && is_wrapped(symbol));
    let moved: Vec<usize> = moved.map(|(index, _)| index.0).collect();
    if moved.is_empty() {
        return Ok(());
    }
    // An undefined symbol keeps only its name, which comes first, and is global.
    let info_at = if header.is_class_64() { 4 } else { 12 };
    let mut tables = Vec::new();
    for (index, size, kept) in [(symbols.section(), size_of::<H::Sym>(), 4), (symbols.shndx_section(), 4, 0)] {
        if index == SectionIndex(0) {
            continue;
        }
        let mut table = sections.section(index)?.data(endian, &**object)?.to_vec();
        for start in moved.iter().map(|index| index * size) {
            table.extend_from_within(start..start + size);
            table[start + kept..start + size].fill(0);
            if index == symbols.section() {
                table[start + info_at] = elf::STB_GLOBAL << 4;
            }
        }
        tables.push((header.e_shoff(endian).into() as usize + index.0 * size_of::<H::SectionHeader>(), table));
    }
    let word = size_of::<H::Word>();
    for (section_header, table) in tables {
        object.resize(object.len().next_multiple_of(8), 0);
        // The offset and size follow two 32-bit fields, the flags and the address.
        for (field, value) in [(2, object.len()), (3, table.len())] {
            let bytes = endian.write_u64_bytes(value as u64);
            let bytes = if endian.is_big_endian() { &bytes[8 - word..] } else { &bytes[..word] };
            object[section_header + 8 + field * word..][..word].copy_from_slice(bytes);
        }
        object.extend(table);
    }
    Ok(())
}

//! The symbols of ELF, Mach-O and COFF files.

use super::table::{Family, Symbol, Symbols, cased};
use object::read::elf::{ElfFile, FileHeader, SectionHeader, Sym};
use object::read::macho::{MachHeader, MachOFile, Nlist};
use object::{Endianness, File, FileKind, Object, ObjectSection, ObjectSymbol, Result, SectionKind, SymbolKind};
use object::{SectionIndex, elf, macho};

pub fn symbols(bytes: &[u8], dynamic: bool) -> Result<Option<Symbols<'_>>> {
    let file = match FileKind::parse(bytes) {
        // Two bytes are all that marks COFF, and a file of another kind may start with them.
        Ok(FileKind::Coff | FileKind::CoffBig) => File::parse(bytes).ok(),
        Ok(FileKind::MachO32 | FileKind::MachO64) => Some(File::parse(bytes)?),
        _ if bytes.starts_with(&elf::ELFMAG) => Some(File::parse(bytes)?),
        _ => None,
    };
    let Some(file) = file else { return Ok(None) };
    let (family, list) = match &file {
        File::Elf32(file) => (Family::Other, of_elf(file, dynamic)?),
        File::Elf64(file) => (Family::Other, of_elf(file, dynamic)?),
        File::MachO32(file) => (Family::MachO, of_macho(file)?),
        File::MachO64(file) => (Family::MachO, of_macho(file)?),
        _ => (Family::Other, of_coff(&file)?),
    };
    Ok(Some(Symbols { family, is_64_bit: file.is_64(), list }))
}

fn of_elf<'a, H: FileHeader<Endian = Endianness>>(file: &ElfFile<'a, H>, dynamic: bool) -> Result<Vec<Symbol<'a>>> {
    let endian = file.endian();
    let sections = file.elf_section_table();
    let table = if dynamic { file.elf_dynamic_symbol_table() } else { file.elf_symbol_table() };
    let versions = if dynamic { sections.versions(endian, file.data())? } else { None };
    let machine = file.elf_header().e_machine(endian);
    let symbols = table.enumerate().skip(1).map(|(index, symbol)| {
        let kind = symbol.st_type();
        let binding = symbol.st_bind();
        let defined = !symbol.is_undefined(endian);
        let global = !symbol.is_local();
        let weak = symbol.is_weak();
        let (section, letter) = match table.symbol_section(endian, symbol, index)? {
            Some(section) => {
                let header = sections.section(section)?;
                let name = sections.section_name(endian, header)?;
                (name, section_letter(name, header.sh_type(endian), header.sh_flags(endian).into()))
            }
            None if !defined => (&b"*UND*"[..], b'U'),
            None if symbol.is_common(endian) => (&b"*COM*"[..], b'C'),
            None => (&b"*ABS*"[..], b'a'),
        };
        let name = if kind == elf::STT_SECTION { section } else { table.symbol_name(endian, symbol)? };
        let mut version = Vec::new();
        if let Some(versions) = &versions
            && let number = versions.version_index(endian, index)
            && let Some(named) = versions.version(number)?
        {
            let is_default = defined && !number.is_hidden() && named.file().is_none();
            version = [if is_default { &b"@@"[..] } else { b"@" }, named.name()].concat();
        }
        let size = symbol.st_size(endian).into();
        Ok(Symbol {
            letter: match kind {
                elf::STT_GNU_IFUNC if defined => b'i',
                elf::STT_OBJECT if weak => cased(b'v', defined),
                _ if weak => cased(b'w', defined),
                _ if binding == elf::STB_GNU_UNIQUE => b'u',
                _ => cased(letter, global),
            },
            value: if symbol.is_common(endian) { size } else { symbol.st_value(endian).into() },
            special: matches!(kind, elf::STT_FILE | elf::STT_SECTION) || !global && is_mapping_symbol(name, machine),
            type_name: type_name(kind),
            name: name.into(),
            version,
            size,
            defined,
            global,
            weak,
            section,
        })
    });
    symbols.collect()
}

fn section_letter(name: &[u8], kind: u32, flags: u64) -> u8 {
    let has = |flag: u32| flags & u64::from(flag) != 0;
    match (has(elf::SHF_ALLOC), has(elf::SHF_WRITE)) {
        _ if has(elf::SHF_EXECINSTR) => b't',
        _ if kind == elf::SHT_NOBITS => b'b',
        (true, true) => b'd',
        (true, false) => b'r',
        _ if name.starts_with(b".debug") => b'N',
        (false, false) => b'n',
        (false, true) => b'?',
    }
}

/// Some processors mark where code and data begin, and RISC-V keeps nameless labels for its relocations.
fn is_mapping_symbol(name: &[u8], machine: u16) -> bool {
    matches!(machine, elf::EM_ARM | elf::EM_AARCH64 | elf::EM_RISCV)
        && matches!(name, [b'$', b'a' | b'd' | b't' | b'x', ..] | b".L0 " | b"")
}

fn type_name(kind: u8) -> &'static str {
    let names = ["NOTYPE", "OBJECT", "FUNC", "SECTION", "FILE", "COMMON", "TLS"];
    names.get(usize::from(kind)).copied().unwrap_or(if kind == elf::STT_GNU_IFUNC { "IFUNC" } else { "" })
}

fn of_macho<'a, H: MachHeader<Endian = Endianness>>(file: &MachOFile<'a, H>) -> Result<Vec<Symbol<'a>>> {
    let endian = file.endian();
    let table = file.macho_symbol_table();
    let symbols = table.iter().filter(|symbol| !symbol.is_stab()).map(|symbol| {
        let global = symbol.n_type() & macho::N_EXT != 0;
        let value = symbol.n_value(endian).into();
        let letter = match symbol.n_type() & macho::N_TYPE {
            macho::N_UNDF if value == 0 => b'U',
            macho::N_UNDF => b'C',
            macho::N_ABS => b'a',
            macho::N_INDR => b'i',
            macho::N_SECT => {
                let section = file.section_by_index(SectionIndex(symbol.n_sect().into()))?;
                match (section.segment_name_bytes()?, section.name_bytes()?) {
                    (Some(b"__TEXT"), b"__text") => b't',
                    (Some(b"__DATA"), b"__data") => b'd',
                    (Some(b"__DATA"), b"__bss") => b'b',
                    _ => b's',
                }
            }
            _ => b'?',
        };
        Ok(Symbol {
            name: symbol.name(endian, table.strings())?.into(),
            letter: cased(letter, global),
            defined: letter != b'U',
            weak: symbol.n_desc(endian) & (macho::N_WEAK_DEF | macho::N_WEAK_REF) != 0,
            value,
            global,
            ..Symbol::default()
        })
    });
    symbols.collect()
}

fn of_coff<'a>(file: &File<'a>) -> Result<Vec<Symbol<'a>>> {
    let symbols = file.symbols().map(|symbol| {
        let section = symbol.section_index().map(|index| file.section_by_index(index)).transpose()?;
        let letter = match section.map(|section| section.kind()) {
            _ if symbol.is_common() => b'C',
            _ if symbol.is_weak() => b'W',
            _ if symbol.is_undefined() => b'U',
            Some(SectionKind::Text) => b't',
            Some(SectionKind::Data) => b'd',
            Some(SectionKind::UninitializedData) => b'b',
            Some(_) => b'r',
            None => b'a',
        };
        Ok(Symbol {
            name: symbol.name_bytes()?.into(),
            letter: cased(letter, symbol.is_global()),
            value: symbol.address(),
            defined: letter != b'U',
            global: symbol.is_global(),
            weak: symbol.is_weak(),
            special: matches!(symbol.kind(), SymbolKind::File | SymbolKind::Section),
            ..Symbol::default()
        })
    });
    symbols.collect()
}

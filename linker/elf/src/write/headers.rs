//! The file header, the program headers and the section headers.

use super::encoding::append;
use crate::arch::Arch;
use crate::layout::{Image, Segment};
use crate::program::Symbol;
use crate::sections::{OutputSection, Synthetic};
use object::{LittleEndian as LE, U16, U32, U64, elf};

pub fn file_and_program_headers<A: Arch>(image: &Image<'_>) -> Vec<u8> {
    let layout = image.layout;
    let is_gnu_extension = |symbol: &Symbol<'_>| {
        symbol.exported && (symbol.kind == elf::STT_GNU_IFUNC || symbol.binding == elf::STB_GNU_UNIQUE)
    };
    let needs_gnu = image.tables.dynsym.symbols.iter().any(|&(id, _)| is_gnu_extension(&image.program.symbols[id]));
    let options = image.program.options;
    // GNU tools honour these extensions in an object only if its header announces them.
    let needs_gnu = needs_gnu
        || options.relocatable
            && image
                .program
                .objects
                .iter()
                .any(|object| object.elf.bytes[std::mem::offset_of!(elf::Ident, os_abi)] == elf::ELFOSABI_GNU);
    let kind = if options.relocatable {
        elf::ET_REL
    } else if options.is_position_independent() {
        elf::ET_DYN
    } else {
        elf::ET_EXEC
    };
    let header = elf::FileHeader64 {
        e_ident: elf::Ident {
            magic: elf::ELFMAG,
            class: if A::FORMAT.is_wide() { elf::ELFCLASS64 } else { elf::ELFCLASS32 },
            data: elf::ELFDATA2LSB,
            version: elf::EV_CURRENT,
            os_abi: if needs_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            abi_version: 0,
            padding: [0; 7],
        },
        e_type: U16::new(LE, kind),
        e_machine: U16::new(LE, A::MACHINE.elf_number()),
        e_version: U32::new(LE, elf::EV_CURRENT.into()),
        e_entry: U64::new(LE, image.entry().unwrap_or(0)),
        e_phoff: U64::new(LE, if layout.segments.is_empty() { 0 } else { A::FORMAT.file_header_size() }),
        e_shoff: U64::new(LE, layout.section_headers_offset),
        e_flags: U32::new(LE, image.program.abi.flags),
        e_ehsize: U16::new(LE, A::FORMAT.file_header_size() as u16),
        e_phentsize: U16::new(LE, if layout.segments.is_empty() { 0 } else { A::FORMAT.program_header_size() as u16 }),
        e_phnum: U16::new(LE, layout.segments.len() as u16),
        e_shentsize: U16::new(LE, A::FORMAT.section_header_size() as u16),
        e_shnum: U16::new(LE, short_index(layout.sections.len() as u32 + 1).unwrap_or(0)),
        e_shstrndx: U16::new(LE, short_index(layout.header_of(Synthetic::SectionNames)).unwrap_or(elf::SHN_XINDEX)),
    };
    let mut bytes = Vec::new();
    append(A::FORMAT, &mut bytes, &header);
    for segment in &layout.segments {
        append(A::FORMAT, &mut bytes, &program_header(segment));
    }
    bytes
}

/// A section index or count, if it fits the 16-bit fields.
pub fn short_index(index: u32) -> Option<u16> {
    u16::try_from(index).ok().filter(|&index| index < elf::SHN_LORESERVE)
}

fn program_header(segment: &Segment) -> elf::ProgramHeader64<LE> {
    elf::ProgramHeader64 {
        p_type: U32::new(LE, segment.kind),
        p_flags: U32::new(LE, segment.flags),
        p_offset: U64::new(LE, segment.offset),
        p_vaddr: U64::new(LE, segment.address),
        p_paddr: U64::new(LE, segment.load_address),
        p_filesz: U64::new(LE, segment.file_size),
        p_memsz: U64::new(LE, segment.memory_size),
        p_align: U64::new(LE, segment.alignment),
    }
}

pub fn section_headers(image: &Image<'_>) -> Vec<u8> {
    let layout = image.layout;
    // The null header takes the numbers that are too large for the file header.
    let overflow = |number: u32| if short_index(number).is_some() { 0 } else { number };
    let null = OutputSection { size: overflow(layout.sections.len() as u32 + 1).into(), ..OutputSection::default() };
    let mut bytes = Vec::new();
    append(layout.format, &mut bytes, &section_header(&null, overflow(layout.header_of(Synthetic::SectionNames))));
    for section in &layout.sections {
        append(layout.format, &mut bytes, &section_header(section, section.link));
    }
    bytes
}

fn section_header(section: &OutputSection<'_>, link: u32) -> elf::SectionHeader64<LE> {
    elf::SectionHeader64 {
        sh_name: U32::new(LE, section.name_offset),
        sh_type: U32::new(LE, section.kind),
        sh_flags: U64::new(LE, section.flags.into()),
        sh_addr: U64::new(LE, section.address),
        sh_offset: U64::new(LE, section.offset),
        sh_size: U64::new(LE, section.size),
        sh_link: U32::new(LE, link),
        sh_info: U32::new(LE, section.info),
        sh_addralign: U64::new(LE, section.alignment),
        sh_entsize: U64::new(LE, section.entry_size),
    }
}

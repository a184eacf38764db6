//! Rewrites a 32-bit ELF file as a 64-bit one with RELA relocations, which is the one form that the linker reads.
//!
//! Sections keep their indices. Tables are converted, and other contents are copied. Compressed sections are unpacked on
//! the way, since the addends of REL relocations lie inside them.

use super::object_file::{Header, Rela, SectionHeader, Sym, unpack};
use crate::arch::arm;
use ingot_files::Storage;
use ingot_linker_common::{ParseError, ParseResult};
use object::read::elf::{FileHeader as _, SectionHeader as _};
use object::{I64, LittleEndian as LE, U16, U32, U64, elf, pod};
use std::borrow::Cow;

type NarrowSection = elf::SectionHeader32<LE>;

/// A 64-bit file comes back as it is.
pub fn widen<'data>(bytes: &'data [u8], storage: &'data Storage) -> ParseResult<&'data [u8]> {
    if bytes.get(std::mem::offset_of!(elf::Ident, class)) != Some(&elf::ELFCLASS32) {
        return Ok(bytes);
    }
    let header = elf::FileHeader32::<LE>::parse(bytes)?;
    header.endian()?;
    let is_object = header.e_type.get(LE) == elf::ET_REL;
    let narrow = header.section_headers(LE, bytes)?;
    let mut sections: Vec<SectionHeader> = narrow.iter().map(section_header).collect();
    let mut contents = Vec::with_capacity(narrow.len());
    let mut total = 0;
    for (section, wide) in narrow.iter().zip(&mut sections) {
        // Of a linked file, only the tables are read.
        let is_read = match section.sh_type(LE) {
            elf::SHT_NULL | elf::SHT_NOBITS => false,
            elf::SHT_PROGBITS | elf::SHT_REL | elf::SHT_RELA => is_object,
            _ => true,
        };
        total += if is_read { u64::from(section.sh_size(LE)) } else { 0 };
        if total > bytes.len() as u64 {
            return Err("its sections overlap or run past its end".into());
        }
        contents.push(if is_read { Some(unpacked(section, wide, bytes)?) } else { None });
    }

    let mut file = vec![0; size_of::<Header>()];
    file.reserve(2 * bytes.len());
    for (wide, data) in sections.iter_mut().zip(&contents) {
        let Some(data) = data else { continue };
        let start = file.len();
        match wide.sh_type(LE) {
            elf::SHT_SYMTAB | elf::SHT_DYNSYM => convert(&mut file, data, symbol)?,
            elf::SHT_DYNAMIC => convert(&mut file, data, |word: &U32<LE>| wide_word(*word))?,
            elf::SHT_RELA => convert(&mut file, data, |it: &elf::Rela32<LE>| {
                relocation(it.r_offset, it.r_info, it.r_addend.get(LE).into())
            })?,
            elf::SHT_REL if header.e_machine.get(LE) == elf::EM_ARM => {
                let target = contents.get(wide.sh_info(LE) as usize).and_then(Option::as_deref).unwrap_or_default();
                convert(&mut file, data, |it: &elf::Rel32<LE>| {
                    let addend = arm::implicit_addend(it.r_type(LE), target, it.r_offset.get(LE) as usize);
                    relocation(it.r_offset, it.r_info, addend)
                })?;
                wide.sh_type.set(LE, elf::SHT_RELA);
            }
            _ => file.extend_from_slice(data),
        }
        wide.sh_offset.set(LE, start as u64);
        wide.sh_size.set(LE, (file.len() - start) as u64);
    }
    let segments_at = file.len();
    let segments = header.program_headers(LE, bytes)?;
    convert(&mut file, pod::bytes_of_slice(segments), program_header)?;
    let sections_at = file.len();
    file.extend_from_slice(pod::bytes_of_slice(&sections));

    let offset_if = |is_present: bool, offset: usize| U64::new(LE, if is_present { offset as u64 } else { 0 });
    let wide_header = Header {
        e_ident: elf::Ident { class: elf::ELFCLASS64, ..header.e_ident },
        e_type: header.e_type,
        e_machine: header.e_machine,
        e_version: header.e_version,
        e_entry: wide_word(header.e_entry),
        e_phoff: offset_if(!segments.is_empty(), segments_at),
        e_shoff: offset_if(!sections.is_empty(), sections_at),
        e_flags: header.e_flags,
        e_ehsize: U16::new(LE, size_of::<Header>() as u16),
        e_phentsize: U16::new(LE, size_of::<elf::ProgramHeader64<LE>>() as u16),
        e_phnum: header.e_phnum,
        e_shentsize: U16::new(LE, size_of::<SectionHeader>() as u16),
        e_shnum: header.e_shnum,
        e_shstrndx: header.e_shstrndx,
    };
    file[..size_of::<Header>()].copy_from_slice(pod::bytes_of(&wide_header));
    Ok(storage.keep(file))
}

fn unpacked<'data>(
    section: &NarrowSection,
    wide: &mut SectionHeader,
    bytes: &'data [u8],
) -> ParseResult<Cow<'data, [u8]>> {
    let data = section.data(LE, bytes)?;
    if section.sh_flags(LE) & elf::SHF_COMPRESSED == 0 {
        return Ok(data.into());
    }
    let (header, packed) =
        pod::from_bytes::<elf::CompressionHeader32<LE>>(data).map_err(|()| "a compressed section has no header")?;
    wide.sh_flags.set(LE, (section.sh_flags(LE) & !elf::SHF_COMPRESSED).into());
    wide.sh_addralign = wide_word(header.ch_addralign);
    Ok(unpack(header.ch_type.get(LE), packed, header.ch_size.get(LE).into())?.into())
}

fn convert<Narrow: object::Pod, Wide: object::Pod>(
    file: &mut Vec<u8>,
    table: &[u8],
    widen_entry: impl Fn(&Narrow) -> Wide,
) -> ParseResult<()> {
    let entries: &[Narrow] = pod::slice_from_all_bytes(table).map_err(|()| ParseError::from("a table is cut short"))?;
    for entry in entries {
        file.extend_from_slice(pod::bytes_of(&widen_entry(entry)));
    }
    Ok(())
}

fn wide_word(word: U32<LE>) -> U64<LE> {
    U64::new(LE, word.get(LE).into())
}

fn relocation(offset: U32<LE>, info: U32<LE>, addend: i64) -> Rela {
    let info = u64::from(info.get(LE));
    Rela {
        r_offset: wide_word(offset),
        r_info: U64::new(LE, info >> 8 << 32 | info & 0xFF),
        r_addend: I64::new(LE, addend),
    }
}

fn symbol(symbol: &elf::Sym32<LE>) -> Sym {
    Sym {
        st_name: symbol.st_name,
        st_info: symbol.st_info,
        st_other: symbol.st_other,
        st_shndx: symbol.st_shndx,
        st_value: wide_word(symbol.st_value),
        st_size: wide_word(symbol.st_size),
    }
}

fn section_header(section: &NarrowSection) -> SectionHeader {
    SectionHeader {
        sh_name: section.sh_name,
        sh_type: section.sh_type,
        sh_flags: wide_word(section.sh_flags),
        sh_addr: wide_word(section.sh_addr),
        sh_offset: U64::new(LE, 0),
        sh_size: wide_word(section.sh_size),
        sh_link: section.sh_link,
        sh_info: section.sh_info,
        sh_addralign: wide_word(section.sh_addralign),
        sh_entsize: wide_word(section.sh_entsize),
    }
}

fn program_header(segment: &elf::ProgramHeader32<LE>) -> elf::ProgramHeader64<LE> {
    elf::ProgramHeader64 {
        p_type: segment.p_type,
        p_flags: segment.p_flags,
        p_offset: wide_word(segment.p_offset),
        p_vaddr: wide_word(segment.p_vaddr),
        p_paddr: wide_word(segment.p_paddr),
        p_filesz: wide_word(segment.p_filesz),
        p_memsz: wide_word(segment.p_memsz),
        p_align: wide_word(segment.p_align),
    }
}

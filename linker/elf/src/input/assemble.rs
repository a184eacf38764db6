//! Puts together the small ELF files that the linker makes for itself to read.

use super::object_file::{Header, SectionHeader};
use ingot_linker_common::Machine;
use object::{LittleEndian as LE, elf, pod};

#[derive(Default)]
pub struct Section<'a> {
    pub name: &'a str,
    pub kind: u32,
    pub flags: u32,
    pub alignment: u64,
    pub link: usize,
    pub info: usize,
    pub bytes: &'a [u8],
}

/// The sections are numbered from 1.
pub fn assemble(
    kind: u16,
    machine: Machine,
    sections: &[Section<'_>],
    segments: &[elf::ProgramHeader64<LE>],
) -> Vec<u8> {
    let mut names = "\0".to_owned();
    for section in sections {
        names += section.name;
        names.push('\0');
    }
    // The table of names has an empty name itself.
    names.push('\0');
    let name_table = Section { kind: elf::SHT_STRTAB, bytes: names.as_bytes(), ..Section::default() };
    let table_offset = size_of::<Header>() + size_of_val(segments);
    let mut file = vec![0; table_offset + (sections.len() + 2) * size_of::<SectionHeader>()];
    file[size_of::<Header>()..table_offset].copy_from_slice(pod::bytes_of_slice(segments));
    let mut name_offset = 1;
    for (index, section) in (1..).zip(sections.iter().chain([&name_table])) {
        let offset = file.len() as u64;
        file.extend(section.bytes);
        if let Ok((header, _)) =
            pod::from_bytes_mut::<SectionHeader>(&mut file[table_offset + index * size_of::<SectionHeader>()..])
        {
            header.sh_name.set(LE, name_offset);
            header.sh_type.set(LE, section.kind);
            header.sh_flags.set(LE, section.flags.into());
            header.sh_offset.set(LE, offset);
            header.sh_size.set(LE, section.bytes.len() as u64);
            header.sh_addralign.set(LE, section.alignment);
            header.sh_link.set(LE, section.link as u32);
            header.sh_info.set(LE, section.info as u32);
        }
        name_offset += section.name.len() as u32 + 1;
    }
    if let Ok((header, _)) = pod::from_bytes_mut::<Header>(&mut file) {
        let ident = &mut header.e_ident;
        ident.magic = elf::ELFMAG;
        ident.class = elf::ELFCLASS64;
        ident.data = elf::ELFDATA2LSB;
        ident.version = elf::EV_CURRENT;
        header.e_type.set(LE, kind);
        header.e_machine.set(LE, machine.elf_number());
        header.e_phoff.set(LE, if segments.is_empty() { 0 } else { size_of::<Header>() as u64 });
        header.e_phentsize.set(LE, size_of::<elf::ProgramHeader64<LE>>() as u16);
        header.e_phnum.set(LE, segments.len() as u16);
        header.e_shoff.set(LE, table_offset as u64);
        header.e_shentsize.set(LE, size_of::<SectionHeader>() as u16);
        header.e_shnum.set(LE, sections.len() as u16 + 2);
        header.e_shstrndx.set(LE, sections.len() as u16 + 1);
    }
    file
}

/// Without this section, GNU ld gives a program that holds the object an executable stack.
pub fn stack_note() -> Section<'static> {
    Section { name: ".note.GNU-stack", kind: elf::SHT_PROGBITS, alignment: 1, ..Section::default() }
}

/// An object with one section that is not loaded.
pub fn wrap_in_section(name: &str, contents: &[u8], machine: Machine) -> Vec<u8> {
    let section = Section { name, kind: elf::SHT_PROGBITS, alignment: 1, bytes: contents, ..Section::default() };
    assemble(elf::ET_REL, machine, &[section, stack_note()], &[])
}

//! The bytes of a code object: its headers, round the finished sections.

use super::input::Object;
use super::layout::{HEADER_SIZE, Layout, OutputSection, PROGRAM_HEADER_SIZE, Segment};
use super::put;
use object::elf;

const SECTION_HEADER_SIZE: u64 = 64;

struct ProgramHeader {
    kind: u32,
    flags: u32,
    offset: u64,
    address: u64,
    file_size: u64,
    memory_size: u64,
    align: u64,
}

pub fn file(object: &Object<'_>, layout: &Layout) -> Vec<u8> {
    let mut sections: Vec<&OutputSection> = layout.sections.iter().collect();
    sections.sort_by_key(|section| section.index);
    let program_headers = program_headers(&sections, layout.page_size);

    let mut out = Vec::new();
    let mut names = b"\0.shstrtab\0".to_vec();
    let mut section_headers = vec![0; SECTION_HEADER_SIZE as usize];
    for section in &sections {
        out.resize(section.offset as usize, 0);
        out.extend(&section.bytes);
        let link = section.link.map_or(0, |link| layout.sections[link].index);
        put_section_header(&mut section_headers, names.len(), section, link);
        names.extend(&section.name);
        names.push(0);
    }
    let name_table = OutputSection {
        kind: elf::SHT_STRTAB,
        offset: out.len() as u64,
        size: names.len() as u64,
        align: 1,
        ..OutputSection::default()
    };
    put_section_header(&mut section_headers, 1, &name_table, 0);
    out.extend(names);
    out.resize(out.len().next_multiple_of(8), 0);
    let section_headers_offset = out.len() as u64;
    // The runtime takes the end of these for the end of the file.
    out.extend(section_headers);

    let section_count = sections.len() as u64 + 2;
    let mut start = object.identity.to_vec();
    put(&mut start, &[(2, elf::ET_DYN.into()), (2, elf::EM_AMDGPU.into()), (4, elf::EV_CURRENT.into()), (8, 0)]);
    put(&mut start, &[(8, HEADER_SIZE), (8, section_headers_offset), (4, object.flags.into()), (2, HEADER_SIZE)]);
    put(&mut start, &[(2, PROGRAM_HEADER_SIZE), (2, program_headers.len() as u64)]);
    put(&mut start, &[(2, SECTION_HEADER_SIZE), (2, section_count), (2, section_count - 1)]);
    for ProgramHeader { kind, flags, offset, address, file_size, memory_size, align } in program_headers {
        put(&mut start, &[(4, kind.into()), (4, flags.into()), (8, offset), (8, address), (8, address)]);
        put(&mut start, &[(8, file_size), (8, memory_size), (8, align)]);
    }
    out[..start.len()].copy_from_slice(&start);
    out
}

fn put_section_header(out: &mut Vec<u8>, name: usize, section: &OutputSection, link: u16) {
    put(out, &[(4, name as u64), (4, section.kind.into()), (8, section.flags), (8, section.address)]);
    put(out, &[(8, section.offset), (8, section.size), (4, link.into()), (4, section.info.into())]);
    put(out, &[(8, section.align), (8, section.entry_size)]);
}

/// `sections` are in the order of the file.
fn program_headers(sections: &[&OutputSection], page_size: u64) -> Vec<ProgramHeader> {
    let spanning = |kind, flags, align, is_member: &dyn Fn(&OutputSection) -> bool| {
        let first = sections.iter().find(|section| is_member(section))?;
        let last = sections.iter().rfind(|section| is_member(section))?;
        // The first segment also holds the headers.
        let is_first = kind == elf::PT_LOAD && first.segment() == Segment::ReadOnly;
        let (offset, address) = if is_first { (0, 0) } else { (first.offset, first.address) };
        let file_size = last.offset + last.bytes.len() as u64 - offset;
        Some(ProgramHeader {
            kind,
            flags,
            offset,
            address,
            file_size,
            memory_size: last.address + last.size - address,
            align,
        })
    };
    let load = |flags, segment| spanning(elf::PT_LOAD, flags, page_size, &|section| section.segment() == segment);
    let others = [
        load(elf::PF_R, Segment::ReadOnly),
        load(elf::PF_R | elf::PF_X, Segment::Code),
        load(elf::PF_R | elf::PF_W, Segment::Writable),
        spanning(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, 8, &|section| section.kind == elf::SHT_DYNAMIC),
        spanning(elf::PT_NOTE, elf::PF_R, 4, &|it| it.kind == elf::SHT_NOTE && it.segment() == Segment::ReadOnly),
    ];
    let size = (1 + others.iter().flatten().count() as u64) * PROGRAM_HEADER_SIZE;
    let own = ProgramHeader {
        kind: elf::PT_PHDR,
        flags: elf::PF_R,
        offset: HEADER_SIZE,
        address: HEADER_SIZE,
        file_size: size,
        memory_size: size,
        align: 8,
    };
    std::iter::once(own).chain(others.into_iter().flatten()).collect()
}

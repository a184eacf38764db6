//! The section of relocations that `-r` and `--emit-relocs` add for each other section.

use crate::program::Program;
use crate::sections::{Chunk, OutputSection, Synthetic};
use crate::tables::Tables;
use object::elf;

pub fn add_relocation_sections<'a>(program: &Program<'a>, tables: &Tables<'_>, sections: &mut Vec<OutputSection<'a>>) {
    let format = program.format;
    let prefix: &[u8] = if format.has_addends { b".rela" } else { b".rel" };
    for index in 0..sections.len() {
        let target = &sections[index];
        let mut table = OutputSection {
            name: program.resolved.loader.storage.keep([prefix, target.name].concat()),
            kind: format.relocation_section_type(),
            flags: elf::SHF_INFO_LINK | target.flags & elf::SHF_GROUP,
            entry_size: format.relocation_size(),
            info: index as u32 + 1,
            ..OutputSection::default()
        };
        for member in &target.members {
            let (chunk, count) = match member.chunk {
                Chunk::Input(id) => (Chunk::Relocations(id), program.sections[id].relocations.len()),
                Chunk::Synthetic(Synthetic::EhFrame, part) => {
                    let records = tables.frames.parts[part as usize].records();
                    (Chunk::FrameRelocations(part), records.map(|(_, record)| record.relocations.len()).sum())
                }
                _ => continue,
            };
            if count > 0 {
                table.append(chunk, count as u64 * format.relocation_size(), format.word);
            }
        }
        if table.size > 0 {
            sections.push(table);
            sections[index].relocations = sections.len() as u32;
        }
    }
}

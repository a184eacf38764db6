//! The section of relocations that `-r` and `--emit-relocs` add for each other section.

use crate::program::Program;
use crate::sections::{Chunk, OutputSection, Synthetic};
use crate::tables::{ENTRY_SIZE, Tables};
use object::elf;

pub fn add_relocation_sections<'a>(program: &Program<'a>, tables: &Tables<'_>, sections: &mut Vec<OutputSection<'a>>) {
    for index in 0..sections.len() {
        let target = &sections[index];
        let mut table = OutputSection {
            name: program.resolved.loader.storage.keep([b".rela", target.name].concat()),
            kind: elf::SHT_RELA,
            flags: elf::SHF_INFO_LINK | target.flags & elf::SHF_GROUP,
            entry_size: ENTRY_SIZE,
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
                table.append(chunk, count as u64 * ENTRY_SIZE, 8);
            }
        }
        if table.size > 0 {
            sections.push(table);
            sections[index].relocations = sections.len() as u32;
        }
    }
}

//! What `-r` changes about output sections: which inputs may share one, and the section groups that it keeps.

use super::output::{Chunk, OutputSection};
use crate::program::Program;
use crate::prune::Kept;
use ingot_linker_common::Machine;
use ingot_linker_common::ids::{ObjectId, SectionId};
use object::{LittleEndian as LE, elf};

/// Sections of one name are joined in an object only if they agree in this.
pub fn kind_of(program: &Program<'_>, id: SectionId) -> [u32; 5] {
    let section = &program.sections[id];
    let alignment = if section.has(elf::SHF_MERGE) { section.alignment_log2 } else { 0 };
    // The request for an executable stack is a flag that any one input may set.
    let flags = if section.name == b".note.GNU-stack" { 0 } else { section.flags };
    // Linkers expect one index for unwinding for each section of code, so indexes are joined wherever their code is.
    if program.machine == Machine::Arm
        && section.kind == elf::SHT_ARM_EXIDX
        && let Some(code) = program.object_of(section).and_then(|object| object.described_by(id))
        && !program.is_tied(code)
        && !program.is_unique(&program.sections[code])
    {
        return [section.kind, flags, program.sections[code].flags, program.rule_of(code), 0];
    }
    [section.kind, flags, section.entry_size, alignment.into(), if program.is_tied(id) { id.0 + 1 } else { 0 }]
}

impl Program<'_> {
    /// The sections of a group that are in the output.
    pub fn group_members(&self, kept: &Kept, object: ObjectId, group: u32) -> impl Iterator<Item = SectionId> {
        let object = &self.objects[object];
        let members = object.elf.groups[group as usize].members.iter().map(|it| object.section(it.get(LE) as usize));
        members.filter(|&id| kept.is_emitted(id) && self.sections[id].has(elf::SHF_GROUP))
    }
}

/// They must come before their members.
pub fn groups<'a>(program: &Program<'a>, kept: &Kept) -> Vec<OutputSection<'a>> {
    let all =
        program.objects.entries().flat_map(|(id, object)| (0..object.elf.groups.len() as u32).map(move |it| (id, it)));
    let sections = all.filter_map(|(object, group)| {
        let headers = |id: SectionId| if program.sections[id].relocations.is_empty() { 1 } else { 2 };
        let count: u64 = program.group_members(kept, object, group).map(headers).sum();
        let mut section =
            OutputSection { name: b".group", kind: elf::SHT_GROUP, entry_size: 4, ..OutputSection::default() };
        section.append(Chunk::Group(object, group), 4 * (1 + count), 4);
        (count > 0).then_some(section)
    });
    sections.collect()
}

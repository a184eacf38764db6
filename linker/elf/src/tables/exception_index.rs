//! Plans `.ARM.exidx`, the table in which Arm's unwinder searches for the function that holds an address.
//!
//! An entry covers all code up to the next one. So code without an entry of its own needs one that says that it cannot be
//! unwound, and an entry that only repeats the one before it can go. Within an output section the order of code is known
//! before layout, and each output section starts afresh, so the table's size depends on no address.

use crate::program::{Program, Relocation};
use crate::prune::Kept;
use crate::sections::{Chunk, OutputSection};
use ingot_diagnostics::Result;
use ingot_linker_common::ids::SectionId;
use ingot_linker_common::{Machine, ParseError};
use object::elf;

pub const ENTRY_SIZE: u64 = 8;
const CANNOT_UNWIND: u32 = 1;

#[derive(Clone, Copy)]
pub struct IndexEntry {
    /// Where the code that it covers starts.
    pub code: SectionId,
    pub offset: u64,
    pub unwinding: Unwinding,
}

impl IndexEntry {
    pub fn cannot_unwind(&self) -> bool {
        matches!(self.unwinding, Unwinding::Inline(CANNOT_UNWIND))
    }
}

#[derive(Clone, Copy)]
pub enum Unwinding {
    /// The instructions fit the entry itself.
    Inline(u32),
    /// They are in `.ARM.extab`.
    Table(Relocation),
}

pub fn plan(program: &Program<'_>, kept: &Kept, sections: &[OutputSection<'_>]) -> Result<Vec<IndexEntry>> {
    let has_inputs =
        || program.sections.entries().any(|(id, it)| program.is_exception_index(it) && kept.is_emitted(id));
    if program.machine != Machine::Arm || !has_inputs() {
        return Ok(Vec::new());
    }
    let mut table = Vec::new();
    for output in sections.iter().filter(|it| it.has(elf::SHF_EXECINSTR) && it.has(elf::SHF_ALLOC)) {
        let mut entries = Vec::new();
        let mut end = None;
        for member in &output.members {
            let Chunk::Input(code) = member.chunk else { continue };
            let section = &program.sections[code];
            if !section.has(elf::SHF_EXECINSTR) || section.size == 0 {
                continue;
            }
            let own = program.exception_index_of(code).map(|index| read(program, code, index)).transpose()?;
            let own = own.unwrap_or_default();
            if own.first().is_none_or(|first| first.offset != 0) {
                entries.push(IndexEntry { code, offset: 0, unwinding: Unwinding::Inline(CANNOT_UNWIND) });
            }
            entries.extend(own);
            end = Some(IndexEntry { code, offset: section.size, unwinding: Unwinding::Inline(CANNOT_UNWIND) });
        }
        entries.extend(end);
        entries.dedup_by(
            |a, b| matches!((a.unwinding, b.unwinding), (Unwinding::Inline(a), Unwinding::Inline(b)) if a == b),
        );
        table.extend(entries);
    }
    Ok(table)
}

fn read(program: &Program<'_>, code: SectionId, index: SectionId) -> Result<Vec<IndexEntry>> {
    let section = &program.sections[index];
    let Some(object) = program.object_of(section) else { return Ok(Vec::new()) };
    let damaged = || ParseError::from("an entry describes no code").in_file(&program.describe_section(index));
    let relocations = section.relocations.iter().map(|rela| object.decode(rela));
    let mut relocations = relocations.filter(|it| it.kind == elf::R_ARM_PREL31).peekable();
    let mut entries = Vec::new();
    for (start, &[.., a, b, c, d]) in (0..).step_by(8).zip(section.data.as_chunks::<8>().0) {
        let function = relocations.next_if(|it| it.offset == start).ok_or_else(damaged)?;
        let offset = program.symbols[function.symbol].value.wrapping_add_signed(function.addend) & !1;
        let unwinding = match relocations.next_if(|it| it.offset == start + 4) {
            Some(table) => Unwinding::Table(table),
            None => Unwinding::Inline(u32::from_le_bytes([a, b, c, d])),
        };
        entries.push(IndexEntry { code, offset, unwinding });
    }
    Ok(entries)
}

//! Has gimli encode the DWARF, and adds its sections and their relocations to the object.

use super::Result;
use crate::elf::{Relocation, SymbolId};
use crate::unit::Unit;
use gimli::write::{self, Dwarf, EndianVec, RelocateWriter, RelocationTarget, Sections};
use gimli::{DW_OP_const8u, LittleEndian, SectionId};
use ingot_codegen::Obstacle;
use object::elf;
use rustc_hash::FxHashMap;

#[derive(Clone)]
struct Contents {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<write::Relocation>,
}

impl RelocateWriter for Contents {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: write::Relocation) {
        self.relocations.push(relocation);
    }
}

pub fn write(dwarf: &mut Dwarf, unit: &mut Unit<'_>) -> Result<()> {
    let mut sections = Sections::new(Contents { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    dwarf.write(&mut sections).map_err(|_| Obstacle::DebugInfo)?;
    let object = &mut unit.object;
    let mut added = FxHashMap::default();
    sections.for_each(|id, contents| {
        let name = id.name().as_bytes();
        // The driver expects a line table's section even where there is none.
        if !contents.bytes.slice().is_empty() || id == SectionId::DebugLine {
            let section = match id {
                SectionId::DebugStr | SectionId::DebugLineStr => object.entry_section(name, elf::SHF_STRINGS, 1),
                _ => object.add_section(name.to_vec(), elf::SHT_PROGBITS, 0, None),
            };
            added.insert(id, section);
        }
        Ok::<(), Obstacle>(())
    })?;
    let kinds = &unit.target.relocations;
    sections.for_each_mut(|id, contents| {
        let Some(&section) = added.get(&id) else { return Ok(()) };
        object[section].bytes = contents.bytes.take();
        contents.relocations.sort_by_key(|relocation| relocation.offset);
        for &write::Relocation { offset, size, target, addend, .. } in &contents.relocations {
            let symbol = match target {
                RelocationTarget::Symbol(symbol) => SymbolId(symbol as u32),
                RelocationTarget::Section(id) => object[*added.get(&id).ok_or(Obstacle::DebugInfo)?].symbol,
            };
            if target == RelocationTarget::Section(SectionId::DebugAbbrev) {
                // The driver finds each unit's table without applying relocations.
                object[section].bytes[offset..][..4].copy_from_slice(&(addend as u32).to_le_bytes());
            }
            let mut kind = if size == 4 { kinds.absolute_32 } else { kinds.absolute_64 };
            if object[symbol].kind == elf::STT_TLS {
                // gimli can relocate only the operand of `DW_OP_addr`, and this is an offset rather than an address.
                object[section].bytes[offset - 1] = DW_OP_const8u.0;
                kind = kinds.thread_offset.ok_or(Obstacle::DebugInfo)?;
            }
            object[section].relocations.push(Relocation { offset: offset as u64, kind, symbol, addend });
        }
        Ok(())
    })
}

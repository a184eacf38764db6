//! A native object that is part of the link, and its relocations.

use super::frames::Frames;
use crate::input::{ObjectFile, Rela};
use ingot_linker_common::ids::{FileId, Id, SectionId, SymbolId};
use object::read::elf::SectionHeader as _;
use object::{LittleEndian as LE, elf};
use std::sync::OnceLock;

pub struct LoadedObject<'a> {
    pub file: FileId,
    pub elf: &'a ObjectFile<'a>,
    pub frames: Frames<'a>,
    /// Sorted pairs in which the second section stays whenever the first does.
    pub dependents: Vec<(SectionId, SectionId)>,
    pub(super) first_section: usize,
    /// The id of each entry of its symbol table.
    pub(super) symbols: Vec<SymbolId>,
    /// What a symbol index beyond the table stands for.
    pub(super) invalid_symbol: SymbolId,
    /// For one of LTO's, the input that each section came from.
    pub(super) origins: OnceLock<Vec<Option<FileId>>>,
}

/// A relocation with its symbol resolved.
#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u64,
    pub kind: u32,
    pub symbol: SymbolId,
    pub addend: i64,
}

impl LoadedObject<'_> {
    pub fn section(&self, index: usize) -> SectionId {
        SectionId::at(self.first_section + index)
    }

    pub fn sections(&self) -> impl Iterator<Item = SectionId> + use<> {
        (self.first_section..self.first_section + self.elf.sections.len()).map(SectionId::at)
    }

    /// The ids of its symbol table's entries, in order.
    pub fn symbols(&self) -> &[SymbolId] {
        &self.symbols
    }

    #[inline]
    pub fn decode(&self, rela: &Rela) -> Relocation {
        let info = rela.r_info.get(LE);
        let symbol = self.symbols.get((info >> 32) as usize).copied().unwrap_or(self.invalid_symbol);
        Relocation { offset: rela.r_offset.get(LE), kind: info as u32, symbol, addend: rela.r_addend.get(LE) }
    }

    /// The section that an `SHF_LINK_ORDER` section describes.
    pub fn described_by(&self, section: SectionId) -> Option<SectionId> {
        let header = self.elf.sections.get(section.0 as usize - self.first_section)?;
        let link = header.sh_link(LE) as usize;
        (header.sh_flags(LE) as u32 & elf::SHF_LINK_ORDER != 0 && link != 0).then(|| self.section(link))
    }

    pub fn dependents_of(&self, section: SectionId) -> impl Iterator<Item = SectionId> {
        let first = self.dependents.partition_point(|&(owner, _)| owner < section);
        self.dependents[first..].iter().take_while(move |&&(owner, _)| owner == section).map(|&(_, other)| other)
    }
}

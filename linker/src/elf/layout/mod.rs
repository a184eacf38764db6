//! The shape of the output: which sections it has, what is in each, and where they lie in the file and in memory.

mod gather;
mod place;
mod segments;
mod synthetic;

pub use gather::{gather, output_name, temperature};
pub use place::place;
pub use segments::Segment;
pub use synthetic::Synthetic;

use super::veneers::Veneers;
use crate::ids::{SectionId, Table};
use object::elf;

/// Marks data that the code reaches without a 32-bit distance, and which may therefore lie far away.
pub const SHF_LARGE: u32 = 0x1000_0000;

pub const FILE_HEADER_SIZE: u64 = size_of::<elf::FileHeader64<object::LittleEndian>>() as u64;
pub const PROGRAM_HEADER_SIZE: u64 = size_of::<elf::ProgramHeader64<object::LittleEndian>>() as u64;
pub const SECTION_HEADER_SIZE: u64 = size_of::<elf::SectionHeader64<object::LittleEndian>>() as u64;

pub struct Layout<'a> {
    /// In file order. The section header of the first has index 1.
    pub sections: Vec<OutputSection<'a>>,
    pub segments: Vec<Segment>,
    pub placements: Table<SectionId, Placement>,
    /// The address of the file header.
    pub base: u64,
    pub tls_start: u64,
    pub thread_pointer: u64,
    pub section_names: Vec<u8>,
    pub section_headers_offset: u64,
    pub veneers: Veneers,
    synthetics: [Option<u32>; Synthetic::COUNT],
}

/// Where an input section went. For a section that is not loaded, the address counts from its output section.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub address: u64,
    /// The index of its output section's header; zero if it is not in the output.
    pub header: u32,
}

#[derive(Clone, Default)]
pub struct OutputSection<'a> {
    pub name: &'a [u8],
    pub kind: u32,
    pub flags: u32,
    pub alignment: u64,
    pub entry_size: u64,
    pub size: u64,
    pub members: Vec<Member>,
    pub synthetic: Option<Synthetic>,
    pub rank: Rank,
    pub address: u64,
    pub offset: u64,
    pub name_offset: u32,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub chunk: Chunk,
    /// From the start of the output section.
    pub offset: u64,
    pub size: u64,
}

/// A unit of writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chunk {
    Input(SectionId),
    /// One part of a section that the linker makes. Large ones have many, which are written in parallel.
    Synthetic(Synthetic, u32),
}

/// The order of output sections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Interpreter,
    Note,
    LoaderTable,
    LargeReadOnly,
    ReadOnly,
    Code,
    TlsData,
    TlsZeros,
    Relro,
    RelroZeros,
    Data,
    Zeros,
    LargeData,
    LargeZeros,
    #[default]
    Unloaded,
}

impl Rank {
    fn is_relro(self) -> bool {
        (Self::TlsData..=Self::RelroZeros).contains(&self)
    }
}

impl OutputSection<'_> {
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub fn end(&self) -> u64 {
        self.address + self.size
    }

    pub fn file_size(&self) -> u64 {
        if self.kind == elf::SHT_NOBITS { 0 } else { self.size }
    }

    fn append(&mut self, chunk: Chunk, size: u64, alignment: u64) {
        // Saturation keeps absurd inputs from wrapping; `place` then rejects the size.
        let offset = self.size.min(1 << 62).next_multiple_of(alignment);
        self.members.push(Member { chunk, offset, size });
        self.size = offset + size;
        self.alignment = self.alignment.max(alignment);
    }
}

impl<'a> Layout<'a> {
    /// The index of a synthetic section's header; zero if the output has none.
    pub fn header_of(&self, synthetic: Synthetic) -> u32 {
        self.synthetics[synthetic as usize].map_or(0, |index| index + 1)
    }

    pub fn synthetic(&self, synthetic: Synthetic) -> Option<&OutputSection<'a>> {
        self.synthetics[synthetic as usize].map(|index| &self.sections[index as usize])
    }

    pub fn address_of(&self, synthetic: Synthetic) -> u64 {
        self.synthetic(synthetic).map_or(0, |section| section.address)
    }

    pub fn chunk_address(&self, chunk: Chunk) -> u64 {
        match chunk {
            Chunk::Input(section) => self.placements[section].address,
            Chunk::Synthetic(synthetic, part) => {
                self.synthetic(synthetic).map_or(0, |section| section.address + section.members[part as usize].offset)
            }
        }
    }

    /// The output section of this name, with the index of its header.
    pub fn named(&self, name: &[u8]) -> Option<(u32, &OutputSection<'a>)> {
        (1..).zip(&self.sections).find(|(_, section)| section.name == name)
    }

    pub fn file_size(&self) -> u64 {
        self.section_headers_offset + SECTION_HEADER_SIZE * (self.sections.len() as u64 + 1)
    }
}

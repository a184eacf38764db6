//! The shape of the output: which sections it has, what is in each, and where they lie in the file and in memory.

mod finish;
mod gather;
mod locate;
mod order;
mod place;
mod relocatable;
mod scripted;
mod segments;
mod synthetic;

pub use gather::gather;
pub use order::temperature;
pub use place::place;
pub use segments::Segment;
pub use synthetic::Synthetic;

use super::program::NO_RULE;
use super::veneers::Veneers;
use ingot_linker_common::ids::{ObjectId, SectionId, SymbolId, Table};
use object::elf;
use rustc_hash::FxHashMap;
use scripted::RegionUse;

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
    /// The file holds only the bytes to be loaded, without any headers.
    pub is_flat: bool,
    /// The contents of the compressed sections.
    pub packed: Vec<Vec<u8>>,
    pub regions: Vec<RegionUse<'a>>,
    /// The file offset from which the sections that are not loaded lie.
    unloaded_offset: u64,
    markers: Vec<Placement>,
    computed: FxHashMap<SymbolId, Placement>,
    synthetics: [Option<Extent>; Synthetic::COUNT],
}

/// Where a synthetic section went. A script may make it part of a larger output section.
#[derive(Clone, Copy)]
pub struct Extent {
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    header: u32,
    first_member: usize,
}

/// Where an input section went. For a section that is not loaded, the address counts from its output section.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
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
    /// What to add to its address to get the one that it is loaded at.
    pub load_offset: u64,
    pub name_offset: u32,
    pub link: u32,
    pub info: u32,
    /// The index of its symbol and of the header of its relocations, if the output keeps relocations.
    pub symbol: u32,
    pub relocations: u32,
    /// An index into the script's outputs.
    pub description: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub chunk: Chunk,
    /// From the start of the output section.
    pub offset: u64,
    pub size: u64,
    /// The rule of the script that put it here.
    pub rule: u32,
    pub alignment_log2: u8,
}

/// A unit of writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chunk {
    Input(SectionId),
    /// One part of a section that the linker makes. Large ones have many, which are written in parallel.
    Synthetic(Synthetic, u32),
    /// These bytes, repeated or cut short: a script's data or filling.
    Pattern([u8; 8]),
    /// The relocations of an input section, and of a part of `.eh_frame`, for an output that keeps them.
    Relocations(SectionId),
    FrameRelocations(u32),
    /// One of an object's section groups.
    Group(ObjectId, u32),
    /// An index into [`Layout::packed`].
    Packed(u32),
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
        self.address.wrapping_add(self.size)
    }

    pub fn load_address(&self) -> u64 {
        self.address.wrapping_add(self.load_offset)
    }

    /// Whether it takes up memory in the image.
    fn occupies_memory(&self) -> bool {
        self.size > 0 && !matches!(self.rank, Rank::Unloaded | Rank::TlsZeros)
    }

    fn holds(&self, synthetic: Synthetic) -> bool {
        self.synthetic == Some(synthetic)
            || self.description.is_some() && self.members.iter().any(|it| it.chunk == Chunk::Synthetic(synthetic, 0))
    }

    pub fn file_size(&self) -> u64 {
        if self.kind == elf::SHT_NOBITS { 0 } else { self.size }
    }

    fn append(&mut self, chunk: Chunk, size: u64, alignment: u64) {
        // Saturation keeps absurd inputs from wrapping; `place` then rejects the size.
        let offset = self.size.min(1 << 62).next_multiple_of(alignment);
        self.members.push(Member { chunk, offset, size, rule: NO_RULE, alignment_log2: alignment.ilog2() as u8 });
        self.size = offset + size;
        self.alignment = self.alignment.max(alignment);
    }
}

impl<'a> Layout<'a> {
    /// The index of a synthetic section's header; zero if the output has none.
    pub fn header_of(&self, synthetic: Synthetic) -> u32 {
        self.synthetics[synthetic as usize].map_or(0, |extent| extent.header)
    }

    pub fn synthetic(&self, synthetic: Synthetic) -> Option<Extent> {
        self.synthetics[synthetic as usize]
    }

    pub fn address_of(&self, synthetic: Synthetic) -> u64 {
        self.synthetic(synthetic).map_or(0, |section| section.address)
    }

    pub fn chunk_address(&self, chunk: Chunk) -> u64 {
        match chunk {
            Chunk::Input(section) => self.placements[section].address,
            Chunk::Synthetic(synthetic, part) => self.synthetic(synthetic).map_or(0, |extent| {
                let section = &self.sections[extent.header as usize - 1];
                section.address + section.members[extent.first_member + part as usize].offset
            }),
            _ => 0,
        }
    }

    /// The output section of this name, with the index of its header.
    pub fn named(&self, name: &[u8]) -> Option<(u32, &OutputSection<'a>)> {
        (1..).zip(&self.sections).find(|(_, section)| section.name == name)
    }

    pub fn file_size(&self) -> u64 {
        let headers = if self.is_flat { 0 } else { self.sections.len() as u64 + 1 };
        self.section_headers_offset + SECTION_HEADER_SIZE * headers
    }
}

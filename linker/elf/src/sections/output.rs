//! An output section, and the chunks that it is made of.

use super::rank::Rank;
use super::synthetic::{Header, Synthetic};
use crate::format::Format;
use crate::program::NO_RULE;
use ingot_linker_common::ids::{ObjectId, SectionId};
use object::elf;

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
    /// An index into the contents that were made after layout: indexes and compressed sections.
    Prepared(u32),
}

impl OutputSection<'_> {
    /// A synthetic section, made of parts of these sizes with nothing between them. Without parts there is none.
    pub fn of_synthetic(synthetic: Synthetic, format: Format, parts: &[u64]) -> Option<Self> {
        if parts.is_empty() {
            return None;
        }
        let Header { name, kind, flags, alignment, entry_size, rank } = synthetic.header(format);
        let mut section =
            Self { name, kind, flags, alignment, entry_size, rank, synthetic: Some(synthetic), ..Self::default() };
        for (part, &size) in (0..).zip(parts) {
            section.append(Chunk::Synthetic(synthetic, part), size, 1);
        }
        Some(section)
    }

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
    pub fn occupies_memory(&self) -> bool {
        self.size > 0 && !matches!(self.rank, Rank::Unloaded | Rank::TlsZeros)
    }

    pub fn holds(&self, synthetic: Synthetic) -> bool {
        self.synthetic == Some(synthetic)
            || self.description.is_some() && self.members.iter().any(|it| it.chunk == Chunk::Synthetic(synthetic, 0))
    }

    pub fn file_size(&self) -> u64 {
        if self.kind == elf::SHT_NOBITS { 0 } else { self.size }
    }

    pub fn append(&mut self, chunk: Chunk, size: u64, alignment: u64) {
        // Saturation keeps absurd inputs from wrapping; `place` then rejects the size.
        let offset = self.size.min(1 << 62).next_multiple_of(alignment);
        self.members.push(Member { chunk, offset, size, rule: NO_RULE, alignment_log2: alignment.ilog2() as u8 });
        self.size = offset + size;
        self.alignment = self.alignment.max(alignment);
    }
}

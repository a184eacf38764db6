//! Where the output sections lie in the file and in memory, and the segments that load them.

mod checks;
mod converge;
mod finish;
mod image;
mod inputs;
mod labels;
mod locate;
mod place;
mod reach;
mod relocation_sections;
mod scripted;
mod segments;
mod thunk_search;
mod thunks;

pub use checks::check;
pub use converge::lay_out;
pub use image::Image;
pub use reach::far_symbols;
pub use segments::Segment;
pub use thunks::{Slot, Thunk};

use crate::format::Format;
use crate::sections::{Chunk, OutputSection, Synthetic};
use ingot_diagnostics::Diagnostic;
use ingot_linker_common::ids::{SectionId, SymbolId, Table};
use rustc_hash::FxHashMap;
use thunks::Thunks;

pub struct Layout<'a> {
    pub format: Format,
    /// What is wrong with it. That counts only if it is the last.
    pub errors: Vec<Diagnostic>,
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
    pub thunks: Thunks,
    /// The file holds only the bytes to be loaded, without any headers.
    pub is_flat: bool,
    /// The contents of the sections that were made or replaced after layout.
    pub prepared: Vec<Vec<u8>>,
    pub regions: Vec<RegionUse<'a>>,
    /// The file offset from which the sections that are not loaded lie.
    unloaded_offset: u64,
    linker_symbols: Vec<Placement>,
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
        self.section_headers_offset + self.format.section_header_size() * headers
    }
}

/// A region of `MEMORY`.
pub struct RegionUse<'a> {
    pub name: &'a [u8],
    pub origin: u64,
    pub length: u64,
    /// The end of what is in it.
    pub next: u64,
}

//! The address of every section and atom, and its place in the file.

mod assign;
mod order;
mod thunks;
mod unwind;

use crate::graph::{AtomId, Graph, Location, Place, Target};
use ingot_linker_common::ids::{SectionId, Table};

pub const READ: u32 = 1;
pub const WRITE: u32 = 2;
pub const EXECUTE: u32 = 4;

pub struct Layout {
    /// `__TEXT` is the first. `__PAGEZERO` and `__LINKEDIT` hold no sections, and are not among them.
    pub segments: Vec<Segment>,
    pub addresses: Table<AtomId, u64>,
    /// The address of the Mach-O header.
    pub base: u64,
    /// The room for the header and the load commands.
    header_size: u64,
    /// The address and the file offset of `__LINKEDIT`.
    pub end: (u64, u64),
}

#[derive(Default)]
pub struct Segment {
    pub name: Vec<u8>,
    pub sections: Vec<OutputSection>,
    pub address: u64,
    pub size: u64,
    pub offset: u64,
    pub file_size: u64,
    pub max_protection: u32,
    pub protection: u32,
}

#[derive(Default)]
pub struct OutputSection {
    pub id: SectionId,
    pub atoms: Vec<AtomId>,
    pub align: u8,
    pub address: u64,
    pub size: u64,
    /// Zero if it takes no room in the file.
    pub offset: u64,
}

impl Layout {
    pub fn sections(&self) -> impl Iterator<Item = &OutputSection> {
        self.segments.iter().flat_map(|segment| &segment.sections)
    }

    pub fn address(&self, location: Location) -> u64 {
        self.addresses[location.atom].wrapping_add(location.offset)
    }

    /// Zero for what is in another image.
    pub fn target_address(&self, graph: &Graph<'_>, target: Target) -> u64 {
        match graph.place(target) {
            Place::At(location) => self.address(location),
            Place::Absolute(value) => value,
            Place::Outside | Place::Undefined => 0,
        }
    }

    /// The segment that holds an address, and its number among all the file's segments.
    pub fn segment_at(&self, address: u64) -> (usize, &Segment) {
        let index = self.segments.partition_point(|segment| segment.address <= address).saturating_sub(1);
        (index + usize::from(self.base != 0), &self.segments[index])
    }

    pub fn file_offset(&self, address: u64) -> usize {
        let (_, segment) = self.segment_at(address);
        (address - segment.address + segment.offset) as usize
    }
}

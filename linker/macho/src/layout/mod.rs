//! Gives every section and atom its address and its place in the file.

mod islands;
mod order;
mod unwind;

use crate::graph::{AtomId, Graph, Location, Marker, Place, State, Target};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::ids::{SectionId, Table};

pub const READ: u32 = 1;
pub const WRITE: u32 = 2;
pub const EXECUTE: u32 = 4;

/// A symbol names its section in one byte.
const MAX_SECTIONS: usize = 255;
/// An opcode names its segment in four bits, and `__PAGEZERO` counts.
const MAX_SEGMENTS: usize = 15;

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
    pub sections: Vec<Placed>,
    pub address: u64,
    pub size: u64,
    pub offset: u64,
    pub file_size: u64,
    pub max_protection: u32,
    pub protection: u32,
}

#[derive(Default)]
pub struct Placed {
    pub id: SectionId,
    pub atoms: Vec<AtomId>,
    pub align: u8,
    pub address: u64,
    pub size: u64,
    /// Zero if it takes no room in the file.
    pub offset: u64,
}

impl Layout {
    /// `header_size` may look at which sections there are, but not at their addresses.
    pub fn new(graph: &mut Graph<'_>, header_size: fn(&Graph<'_>, &Self) -> u64) -> Result<Self> {
        let unwind_info = unwind::reserve(graph);
        let segments = order::segments(graph);
        let base = graph.options.page_zero_size;
        let mut layout = Self { segments, addresses: Table::default(), base, header_size: 0, end: (0, 0) };
        if layout.sections().count() > MAX_SECTIONS {
            return Err(Diagnostic::new(format!("the output would have more than {MAX_SECTIONS} sections")).into());
        }
        if !graph.options.chained_fixups && layout.segments.len() > MAX_SEGMENTS {
            let diagnostic = Diagnostic::new(format!("the output would have more than {MAX_SEGMENTS} segments"));
            return Err(diagnostic.remedy("link with -fixup_chains, or join some with -rename_segment").into());
        }
        layout.header_size = header_size(graph, &layout);
        // Islands and the unwind table depend on addresses, and move what follows them. Both only ever grow.
        let mut islands = islands::Islands::default();
        loop {
            layout.assign(graph)?;
            if !islands.add(graph, &mut layout) && !unwind::update(graph, &layout, unwind_info)? {
                return Ok(layout);
            }
        }
    }

    pub fn sections(&self) -> impl Iterator<Item = &Placed> {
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

    fn assign(&mut self, graph: &Graph<'_>) -> Result<()> {
        let page = graph.options.cpu.page_size();
        self.addresses.resize(graph.atoms.len(), 0);
        let mut address = self.base;
        let mut offset = 0;
        let mut reserved = self.header_size;
        for segment in &mut self.segments {
            segment.address = address;
            segment.offset = offset;
            address += std::mem::take(&mut reserved);
            let mut file_end = address;
            for section in &mut segment.sections {
                address = address.next_multiple_of(1 << section.align);
                section.address = address;
                for &id in &section.atoms {
                    let atom = &graph.atoms[id];
                    self.addresses[id] = address.next_multiple_of(1 << atom.align);
                    address = self.addresses[id] + atom.size;
                }
                section.size = address - section.address;
                if !graph.sections[section.id].is_zero_filled() {
                    section.offset = offset + (section.address - segment.address);
                    file_end = address;
                }
            }
            address = address.next_multiple_of(page);
            segment.size = address - segment.address;
            segment.file_size = file_end.next_multiple_of(page) - segment.address;
            offset += segment.file_size;
        }
        self.end = (address, offset);
        // File offsets have 32 bits, and a chained pointer has 36 for an address.
        if offset >> 32 != 0 || address >> 36 != 0 {
            return Err(Diagnostic::new("the output is too large for Mach-O")
                .remedy("move some of it into dylibs")
                .into());
        }
        for (id, atom) in graph.atoms.entries() {
            if let State::Merged(first) = atom.state {
                self.addresses[id] = self.addresses[first];
            }
        }
        for (atom, marker) in graph.markers.iter().filter(|(atom, _)| graph.is_kept(*atom)) {
            self.addresses[*atom] = self.marker_address(marker)?;
        }
        Ok(())
    }

    fn marker_address(&self, marker: &Marker) -> Result<u64> {
        let end = |address: u64, size: u64, is_end: bool| address + if is_end { size } else { 0 };
        Ok(match marker {
            Marker::Header => self.base,
            &Marker::Section { section, is_end } => {
                self.sections().find(|placed| placed.id == section).map_or(0, |it| end(it.address, it.size, is_end))
            }
            Marker::Segment { name, is_end } => {
                let segment = self.segments.iter().find(|segment| segment.name == *name).ok_or_else(|| {
                    let name = String::from_utf8_lossy(name);
                    Diagnostic::new(format!("the bounds of segment {name} are used, but it has no sections"))
                        .remedy(format!("pass -add_empty_section {name} __data"))
                })?;
                end(segment.address, segment.size, *is_end)
            }
        })
    }
}

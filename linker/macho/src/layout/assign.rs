//! Assigns the addresses.
//!
//! Thunks and `__unwind_info` are built from addresses, and their sizes move what follows them. So addresses are
//! assigned again until neither has grown. Neither ever shrinks, which rules out going back and forth.

use super::{Layout, order, thunks, unwind};
use crate::graph::{Graph, LinkerSymbol, State};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::ids::Table;

/// A symbol names its section in one byte.
const MAX_SECTIONS: usize = 255;
/// An opcode names its segment in four bits, and `__PAGEZERO` counts.
const MAX_SEGMENTS: usize = 15;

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
        // Thunks and the unwind table depend on addresses, and move what follows them. Both only ever grow.
        let mut thunks = thunks::Thunks::default();
        loop {
            layout.assign(graph)?;
            if !thunks.add(graph, &mut layout) && !unwind::update(graph, &layout, unwind_info)? {
                return Ok(layout);
            }
        }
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
        for (atom, linker_symbol) in graph.linker_symbols.iter().filter(|(atom, _)| graph.is_kept(*atom)) {
            self.addresses[*atom] = self.linker_symbol_address(linker_symbol)?;
        }
        Ok(())
    }

    fn linker_symbol_address(&self, linker_symbol: &LinkerSymbol) -> Result<u64> {
        let end = |address: u64, size: u64, is_end: bool| address + if is_end { size } else { 0 };
        Ok(match linker_symbol {
            LinkerSymbol::Header => self.base,
            &LinkerSymbol::Section { section, is_end } => {
                self.sections().find(|placed| placed.id == section).map_or(0, |it| end(it.address, it.size, is_end))
            }
            LinkerSymbol::Segment { name, is_end } => {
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

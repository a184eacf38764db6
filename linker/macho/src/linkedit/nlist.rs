//! A symbol table while it is being written.

use super::fixups::{is_weak_import, ordinal};
use crate::bytes::Append;
use crate::graph::{Graph, Location, Place};
use crate::layout::Layout;
use crate::resolve::header_name;
use ingot_linker_common::ids::{SectionId, SymbolId, Table};
use object::macho;
use rustc_hash::FxHashMap;

pub struct SymbolTable<'a> {
    pub entries: Vec<u8>,
    pub strings: Vec<u8>,
    pub indirect: Vec<u8>,
    /// How many symbols are local, exported and undefined.
    pub counts: [u32; 3],
    pub(super) offsets: FxHashMap<&'a [u8], u32>,
    pub(super) numbers: Table<SectionId, u8>,
}

impl<'a> SymbolTable<'a> {
    pub fn add(&mut self, name: &'a [u8], kind: u8, section: u8, description: u16, value: u64) {
        let offset = *self.offsets.entry(name).or_insert_with(|| {
            self.strings.c_string(name);
            (self.strings.len() - name.len() - 1) as u32
        });
        self.entries.u32(offset);
        self.entries.extend([kind, section]);
        self.entries.u16(description);
        self.entries.u64(value);
    }

    /// The header is in no section, and counts as being in the first.
    pub fn section_number(&self, graph: &Graph<'_>, location: Location) -> u8 {
        self.numbers[graph.atoms[location.atom].section].max(1)
    }

    pub(super) fn len(&self) -> u32 {
        (self.entries.len() / 16) as u32
    }

    pub(super) fn add_global(&mut self, graph: &Graph<'a>, layout: &Layout, symbol: SymbolId) {
        let global = &graph.resolved.globals[symbol];
        let scope = if global.is_exported { macho::N_EXT } else { macho::N_PEXT };
        let mut description = if graph.is_coalesced(symbol) { macho::N_WEAK_DEF } else { 0 };
        match graph.places[symbol] {
            Place::At(location) => {
                // This keeps `strip` from removing it.
                if global.is_exported && global.name == header_name(graph.options.kind) {
                    description |= macho::REFERENCED_DYNAMICALLY;
                }
                let section = self.section_number(graph, location);
                self.add(global.name, macho::N_SECT | scope, section, description, layout.address(location));
            }
            Place::Absolute(value) => self.add(global.name, macho::N_ABS | scope, 0, description, value),
            Place::Outside | Place::Undefined => {
                let library = if graph.options.flat_namespace { 0 } else { ordinal(graph, symbol) as u8 };
                description |=
                    u16::from(library) << 8 | if is_weak_import(graph, symbol) { macho::N_WEAK_REF } else { 0 };
                self.add(global.name, macho::N_UNDF | macho::N_EXT, 0, description, 0);
            }
        }
    }
}

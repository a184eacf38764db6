//! The symbol table, which only tools read, and the table that names the symbol behind each slot and stub.

use super::debug_map;
use super::fixups::{is_weak_import, ordinal};
use crate::bytes::Append;
use crate::graph::{Graph, Location, Place};
use crate::layout::Layout;
use crate::resolve::{Definition, header_name};
use ingot_linker_common::ids::{SectionId, SymbolId, Table};
use object::macho;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub struct SymbolTable<'a> {
    pub entries: Vec<u8>,
    pub strings: Vec<u8>,
    pub indirect: Vec<u8>,
    /// How many symbols are local, exported and undefined.
    pub counts: [u32; 3],
    offsets: FxHashMap<&'a [u8], u32>,
    numbers: Table<SectionId, u8>,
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

    fn len(&self) -> u32 {
        (self.entries.len() / 16) as u32
    }

    fn add_global(&mut self, graph: &Graph<'a>, layout: &Layout, symbol: SymbolId) {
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

pub fn build<'a>(graph: &Graph<'a>, layout: &Layout) -> SymbolTable<'a> {
    let globals = &graph.resolved.globals;
    let options = graph.options;
    let mut table = SymbolTable {
        entries: Vec::new(),
        // Offset zero means no name at all, so the empty name is at one.
        strings: b" \0".to_vec(),
        indirect: Vec::new(),
        counts: [0; 3],
        offsets: FxHashMap::from_iter([(&b""[..], 1)]),
        numbers: vec![0; graph.sections.len()].into(),
    };
    layout.sections().zip(1..=u8::MAX).for_each(|(section, number)| table.numbers[section.id] = number);
    let has_sections = layout.sections().next().is_some();
    let defined = globals.ids().filter(|&symbol| match graph.places[symbol] {
        Place::At(location) => {
            let is_own_business =
                globals[symbol].definition == Definition::Synthetic && graph.atoms[location.atom].size == 0;
            graph.is_kept(location.atom) && has_sections && (globals[symbol].is_exported || !is_own_business)
        }
        place => matches!(place, Place::Absolute(_)),
    });
    let (exported, hidden): (Vec<_>, Vec<_>) = defined.partition(|&symbol| globals[symbol].is_exported);
    if !options.strip_locals {
        let labels = graph.objects.iter().flat_map(|object| &object.labels);
        for label in
            labels.filter(|label| label.global.is_none() && !label.is_temporary() && graph.is_kept(label.location.atom))
        {
            let section = table.section_number(graph, label.location);
            table.add(label.name, macho::N_SECT, section, 0, layout.address(label.location));
        }
        let is_named = |&symbol: &SymbolId| !matches!(globals[symbol].name, [b'l' | b'L', ..]);
        hidden.into_iter().filter(is_named).for_each(|symbol| table.add_global(graph, layout, symbol));
    }
    if !options.strip_debug {
        debug_map::append(&mut table, graph, layout);
    }
    table.counts[0] = table.len();
    let mut indices = FxHashMap::default();
    for (group, mut symbols) in [(1, exported), (2, graph.imports().map(|(symbol, _)| symbol).collect())] {
        symbols.par_sort_unstable_by_key(|&symbol| globals[symbol].name);
        table.counts[group] = symbols.len() as u32;
        for symbol in symbols {
            indices.insert(symbol, table.len());
            table.add_global(graph, layout, symbol);
        }
    }
    let indirect = layout.sections().filter(|section| graph.sections[section.id].is_indirect());
    for atom in indirect.flat_map(|section| &section.atoms) {
        let index = graph.stands_for.get(atom).and_then(|symbol| indices.get(symbol));
        table.indirect.u32(index.copied().unwrap_or(macho::INDIRECT_SYMBOL_LOCAL));
    }
    table
}

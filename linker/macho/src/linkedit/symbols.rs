//! The symbol table, which only tools read, and the table that names the symbol behind each slot and stub.

use super::debug_map;
use super::nlist::SymbolTable;
use crate::bytes::Append;
use crate::graph::{Graph, Place};
use crate::layout::Layout;
use crate::resolve::Definition;
use ingot_linker_common::ids::SymbolId;
use object::macho;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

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
    for (section, number) in layout.sections().zip(1..=u8::MAX) {
        table.numbers[section.id] = number;
    }
    let has_sections = layout.sections().next().is_some();
    let defined = globals.ids().filter(|&symbol| match graph.places[symbol] {
        Place::At(location) => {
            let is_linker_defined =
                globals[symbol].definition == Definition::Synthetic && graph.atoms[location.atom].size == 0;
            graph.is_kept(location.atom) && has_sections && (globals[symbol].is_exported || !is_linker_defined)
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
        for symbol in hidden.into_iter().filter(is_named) {
            table.add_global(graph, layout, symbol);
        }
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
        let index = graph.indirect_symbols.get(atom).and_then(|symbol| indices.get(symbol));
        table.indirect.u32(index.copied().unwrap_or(macho::INDIRECT_SYMBOL_LOCAL));
    }
    table
}

//! The tables of `__LINKEDIT`: what the loader must fix up, what the image exports, and its symbols.

mod chains;
mod debug_map;
mod fixups;
mod nlist;
mod opcodes;
mod symbols;
mod trie;

pub use fixups::is_weak_import;

use crate::bytes::Append;
use crate::graph::{Graph, Location, Place, Target};
use crate::layout::Layout;
use ingot_diagnostics::Result;
use object::macho;

/// In the order in which they lie in the file, which Apple's tools insist on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Chains,
    Rebases,
    Bindings,
    WeakBindings,
    LazyBindings,
    Exports,
    FunctionStarts,
    DataInCode,
    Symbols,
    IndirectSymbols,
    Strings,
}

#[derive(Default)]
pub struct Linkedit {
    parts: [Vec<u8>; Part::Strings as usize + 1],
    /// How many symbols are local, exported and undefined.
    pub symbol_counts: [u32; 3],
    /// The loader must choose among weak definitions for this image.
    pub binds_to_weak: bool,
}

impl Linkedit {
    /// Also writes the fields of the image that belong to the loader: chained pointers, and the helpers' operands.
    pub fn new(graph: &Graph<'_>, layout: &Layout, image: &mut [u8]) -> Result<Self> {
        let (symbols, exports) = rayon::join(|| symbols::build(graph, layout), || exports(graph, layout));
        let fixups = fixups::gather(graph, layout)?;
        let binds_to_weak =
            fixups.iter().any(|fixup| fixup.binding.is_some_and(|(symbol, _)| graph.is_coalesced(symbol)));
        let mut linkedit = Self { symbol_counts: symbols.counts, binds_to_weak, ..Self::default() };
        if graph.options.chained_fixups {
            linkedit.set(Part::Chains, chains::build(graph, layout, &fixups, image)?);
        } else {
            linkedit.set(Part::Rebases, opcodes::rebases(layout, &fixups));
            linkedit.set(Part::Bindings, opcodes::bindings(graph, layout, &fixups));
            linkedit.set(Part::WeakBindings, opcodes::weak_bindings(graph, layout, &fixups));
            linkedit.set(Part::LazyBindings, opcodes::lazy_bindings(graph, layout, image));
        }
        linkedit.set(Part::Exports, exports);
        if !graph.options.no_function_starts {
            linkedit.set(Part::FunctionStarts, function_starts(graph, layout));
        }
        if !graph.options.no_data_in_code {
            linkedit.set(Part::DataInCode, data_in_code(graph, layout));
        }
        linkedit.set(Part::Symbols, symbols.entries);
        linkedit.set(Part::Strings, symbols.strings);
        // Its size is its number of entries, so it cannot be padded.
        linkedit.parts[Part::IndirectSymbols as usize] = symbols.indirect;
        Ok(linkedit)
    }

    fn set(&mut self, part: Part, mut bytes: Vec<u8>) {
        bytes.align(8);
        self.parts[part as usize] = bytes;
    }

    /// The offset from the start of the segment, and the size.
    pub fn range(&self, part: Part) -> (usize, usize) {
        (self.parts[..part as usize].iter().map(Vec::len).sum(), self.parts[part as usize].len())
    }

    pub fn parts(&self) -> &[Vec<u8>] {
        &self.parts
    }
}

fn exports(graph: &Graph<'_>, layout: &Layout) -> Vec<u8> {
    let exported = graph.resolved.globals.entries().filter(|(_, global)| global.is_exported);
    let exports = exported.filter_map(|(symbol, global)| {
        let (kind, value) = match graph.places[symbol] {
            Place::Absolute(value) => (macho::EXPORT_SYMBOL_FLAGS_KIND_ABSOLUTE, value),
            Place::At(location) if graph.is_kept(location.atom) => {
                let is_thread_local = graph.is_thread_local(Target::Global(symbol)) == Some(true);
                let kind = if is_thread_local { macho::EXPORT_SYMBOL_FLAGS_KIND_THREAD_LOCAL } else { 0 };
                (kind, layout.address(location) - layout.base)
            }
            _ => return None,
        };
        let weak = if global.definition.is_weak() { macho::EXPORT_SYMBOL_FLAGS_WEAK_DEFINITION } else { 0 };
        Some(trie::Export { name: global.name, flags: kind | weak, value })
    });
    trie::build(exports.collect())
}

fn function_starts(graph: &Graph<'_>, layout: &Layout) -> Vec<u8> {
    let code = layout.sections().filter(|section| graph.sections[section.id].is_code());
    let atoms = code.flat_map(|section| &section.atoms).filter(|&&atom| graph.atoms[atom].object.is_some());
    let mut out = Vec::new();
    let mut last = layout.base;
    for &atom in atoms {
        let named =
            graph.labels_of(atom).iter().filter(|label| !label.is_temporary()).map(|label| label.location.offset);
        for offset in std::iter::once(0).chain(named).filter(|&offset| offset < graph.atoms[atom].size) {
            let address = layout.address(Location { atom, offset });
            if address > last {
                out.uleb(address - std::mem::replace(&mut last, address));
            }
        }
    }
    out.push(0);
    out
}

fn data_in_code(graph: &Graph<'_>, layout: &Layout) -> Vec<u8> {
    let all = graph.objects.iter().flat_map(|object| &object.data_in_code);
    let kept = all.filter(|(location, _)| graph.is_kept(location.atom));
    let mut entries: Vec<[u32; 2]> =
        kept.map(|&(at, rest)| [(layout.address(at) - layout.base) as u32, rest]).collect();
    entries.sort_unstable();
    entries.into_iter().flatten().flat_map(u32::to_le_bytes).collect()
}

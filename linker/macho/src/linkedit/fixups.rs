//! The pointers that the loader must slide or bind, whichever way they are then encoded.

use crate::graph::{Graph, Kind, Location, Place, Target};
use crate::layout::{Layout, WRITE};
use crate::options::Mode;
use crate::resolve::{Definition, Reference};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::collect::group_by_key;
use ingot_linker_common::ids::SymbolId;
use object::macho;

pub struct Fixup {
    pub address: u64,
    pub source: Location,
    pub target: Target,
    /// The address that it holds, if that is in this image.
    pub own: Option<u64>,
    /// The symbol and the addend, if the loader decides what it holds. A definition that may be replaced has both.
    pub binding: Option<(SymbolId, i64)>,
}

/// In order of address.
pub fn gather(graph: &Graph<'_>, layout: &Layout) -> Result<Vec<Fixup>> {
    let mut fixups = Vec::new();
    let mut refused = Vec::new();
    for segment in &layout.segments {
        for &atom in segment.sections.iter().flat_map(|section| &section.atoms) {
            for pointer in graph.atoms[atom].relocations.iter().filter(|relocation| relocation.kind == Kind::Pointer) {
                let source = Location { atom, offset: pointer.offset.into() };
                let target = pointer.target;
                let own = match graph.place(target) {
                    Place::At(location) => Some(layout.address(location).wrapping_add_signed(pointer.addend)),
                    Place::Outside => None,
                    Place::Absolute(_) | Place::Undefined => continue,
                };
                let binding = graph.dynamic(target).map(|symbol| (symbol, pointer.addend));
                let list = if segment.protection & WRITE == 0 { &mut refused } else { &mut fixups };
                list.push(Fixup { address: layout.address(source), source, target, own, binding });
            }
        }
    }
    let remedy = "move it to __DATA, or store its distance from another symbol";
    refuse(graph, refused.iter(), "is in a read-only segment, where the loader cannot fix it up", remedy)?;
    fixups.sort_by_key(|fixup| fixup.address);
    Ok(fixups)
}

pub fn refuse<'a>(graph: &Graph<'_>, fixups: impl Iterator<Item = &'a Fixup>, why: &str, remedy: &str) -> Result<()> {
    let errors = group_by_key(fixups, |fixup| fixup.target).into_iter().map(|group| {
        let target = group[0].target;
        let uses = group.iter().map(|fixup| fixup.source).collect::<Vec<_>>();
        let headline = format!("a pointer to {} {why}", graph.describe_target(target));
        Diagnostic { places: graph.places_of(target, &uses), ..Diagnostic::new(headline).remedy(remedy) }
    });
    Error::unless_empty(errors.collect())
}

/// Where the loader is to look for a symbol: the number of a dylib, counted from one, or a negative code.
pub fn ordinal(graph: &Graph<'_>, symbol: SymbolId) -> i32 {
    match graph.resolved.globals[symbol].definition {
        Definition::Import(dylib, _) if !graph.options.flat_namespace => {
            let position = graph.dylibs.iter().position(|&loaded| loaded == dylib);
            position.map_or(macho::BIND_SPECIAL_DYLIB_MAIN_EXECUTABLE.into(), |position| position as i32 + 1)
        }
        _ => macho::BIND_SPECIAL_DYLIB_FLAT_LOOKUP.into(),
    }
}

/// Whether the program is to start, with a null pointer, if the symbol is missing.
pub fn is_weak_import(graph: &Graph<'_>, symbol: SymbolId) -> bool {
    let global = &graph.resolved.globals[symbol];
    match global.definition {
        Definition::Import(dylib, export) => {
            global.reference == Reference::Weak
                || export.may_be_missing
                || graph.resolved.inputs.dylibs[dylib].is(Mode::Weak)
        }
        Definition::LookUp => global.reference == Reference::Weak,
        _ => false,
    }
}

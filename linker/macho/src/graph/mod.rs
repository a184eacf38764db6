//! The program as a graph of atoms: runs of bytes that move and die as one, joined by relocations.
//!
//! Objects are cut at their symbols, literals at each value and `__eh_frame` at each record. What the linker adds
//! (pointer slots, stubs, thunks) is made of atoms too, so later steps treat everything alike.

mod atom;
mod atom_map;
mod build;
mod builder;
mod frames;
mod indirect;
mod live;
mod relocations;
mod sections;
mod stubs;
mod synthetic;
mod undefined;

pub use atom::{AtomId, Kind, Location, Place, Relocation, State, Target, Unwind};
pub use frames::MODE_MASK;
pub use sections::Section;

use crate::input::{DylibId, File, ObjectFile};
use crate::options::Options;
use crate::resolve::{Definition, Resolved};
use crate::target::readable;
use atom::Atom;
use ingot_linker_common::ids::{ObjectId, SectionId, SymbolId, Table};
use rustc_hash::FxHashMap;
use sections::Sections;

pub struct Graph<'a> {
    pub options: &'a Options,
    pub resolved: &'a Resolved<'a>,
    pub objects: Table<ObjectId, LoadedObject<'a>>,
    pub atoms: Table<AtomId, Atom<'a>>,
    pub sections: Sections,
    pub places: Table<SymbolId, Place>,
    /// Whether anything that stays refers to each global.
    pub is_used: Table<SymbolId, bool>,
    /// Atoms without contents whose addresses the layout dictates.
    pub linker_symbols: Vec<(AtomId, LinkerSymbol)>,
    /// The global that each pointer slot and stub stands for.
    pub indirect_symbols: FxHashMap<AtomId, SymbolId>,
    pub lazy: Vec<LazyBinding>,
    pub entry: Option<Location>,
    /// The dylibs that the output loads, in the order of their ordinals.
    pub dylibs: Vec<DylibId>,
}

pub struct LoadedObject<'a> {
    pub file: &'a File<'a>,
    pub native: &'a ObjectFile<'a>,
    /// Its local symbols, and the global definitions that the link keeps, in order of location.
    pub labels: Vec<Label<'a>>,
    /// Each has a length and a kind, packed as the output holds them.
    pub data_in_code: Vec<(Location, u32)>,
}

#[derive(Clone, Copy)]
pub struct Label<'a> {
    pub name: &'a [u8],
    pub location: Location,
    pub global: Option<SymbolId>,
}

impl Label<'_> {
    /// Whether it served only the assembler and the linker.
    pub fn is_temporary(&self) -> bool {
        self.global.is_none() && matches!(self.name, [] | [b'l' | b'L', ..])
    }
}

#[derive(Clone)]
pub enum LinkerSymbol {
    Header,
    Section { section: SectionId, is_end: bool },
    Segment { name: Vec<u8>, is_end: bool },
}

impl<'a> Graph<'a> {
    pub fn place(&self, target: Target) -> Place {
        match target {
            Target::Global(symbol) => self.places[symbol],
            Target::Local(location) => Place::At(location),
            Target::Absolute(value) => Place::Absolute(value),
        }
    }

    /// The global, if it is the loader that decides where it lies.
    pub fn dynamic(&self, target: Target) -> Option<SymbolId> {
        let Target::Global(symbol) = target else { return None };
        let is_replaceable = || self.resolved.is_replaceable(&self.resolved.globals[symbol]);
        (self.places[symbol] == Place::Outside || is_replaceable()).then_some(symbol)
    }

    /// Whether the loader should choose among the definitions of all images, as it does for C++'s inline functions.
    pub fn is_coalesced(&self, symbol: SymbolId) -> bool {
        let global = &self.resolved.globals[symbol];
        match global.definition {
            Definition::Import(_, export) => export.is_weak,
            definition => global.is_exported && definition.is_weak(),
        }
    }

    pub fn is_kept(&self, atom: AtomId) -> bool {
        self.atoms[atom].state != State::Dead
    }

    pub fn section_of(&self, atom: AtomId) -> &Section {
        &self.sections[self.atoms[atom].section]
    }

    /// Adds an atom of the linker's own, which is live.
    pub fn add(&mut self, section: SectionId, align: u8, data: &'a [u8], relocations: Vec<Relocation>) -> AtomId {
        let size = data.len() as u64;
        self.atoms.add(Atom { section, data, size, align, relocations, state: State::Live, ..Atom::default() })
    }

    pub fn labels_of(&self, atom: AtomId) -> &[Label<'a>] {
        let labels = self.atoms[atom].object.map_or(&[][..], |object| &self.objects[object].labels);
        let labels = &labels[labels.partition_point(|label| label.location.atom < atom)..];
        &labels[..labels.partition_point(|label| label.location.atom == atom)]
    }

    /// The last symbol of its atom that is not after a location, or else the section.
    pub fn describe(&self, location: Location) -> String {
        match self.labels_of(location.atom).iter().rfind(|label| label.location <= location && !label.is_temporary()) {
            Some(label) => readable(label.name),
            None => self.section_of(location.atom).to_string(),
        }
    }

    pub fn describe_target(&self, target: Target) -> String {
        match target {
            Target::Global(symbol) => readable(self.resolved.globals[symbol].name),
            Target::Local(location) => self.describe(location),
            Target::Absolute(value) => format!("address {value:#x}"),
        }
    }
}

/// A function that is bound at its first call.
pub struct LazyBinding {
    pub symbol: SymbolId,
    pub slot: AtomId,
    /// The helper's field for the place of the binding.
    pub field: Location,
}

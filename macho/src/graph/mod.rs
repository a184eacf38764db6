//! The program as a graph of atoms: runs of bytes that move and die as one, joined by relocations.
//!
//! Objects are cut at their symbols, literals at each value and `__eh_frame` at each record. What the linker adds
//! (pointer slots, stubs, branch islands) is made of atoms too, so later steps treat everything alike.

mod build;
mod cuts;
mod frames;
mod indirect;
mod live;
mod relocations;
mod sections;
mod stubs;
mod synthetic;
mod undefined;

pub use frames::MODE_MASK;
pub use sections::{Section, Sections};
pub use stubs::Lazy;

use crate::input::{DylibId, File, ObjectFile};
use crate::options::Options;
use crate::resolve::{Definition, Resolved};
use crate::target::readable;
use ingot_linker_core::id;
use ingot_linker_core::ids::{ObjectId, SectionId, SymbolId, Table};
use rustc_hash::FxHashMap;

id!(AtomId);

pub struct Graph<'a> {
    pub options: &'a Options,
    pub resolved: &'a Resolved<'a>,
    pub objects: Table<ObjectId, Object<'a>>,
    pub atoms: Table<AtomId, Atom<'a>>,
    pub sections: Sections,
    pub places: Table<SymbolId, Place>,
    /// Whether anything that stays refers to each global.
    pub is_used: Table<SymbolId, bool>,
    /// Atoms without contents whose addresses the layout dictates.
    pub markers: Vec<(AtomId, Marker)>,
    /// The global that each pointer slot and stub stands for.
    pub stands_for: FxHashMap<AtomId, SymbolId>,
    pub lazy: Vec<Lazy>,
    pub entry: Option<Location>,
    /// The dylibs that the output loads, in the order of their ordinals.
    pub dylibs: Vec<DylibId>,
}

pub struct Object<'a> {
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

#[derive(Default)]
pub struct Atom<'a> {
    /// `None` if the linker made it.
    pub object: Option<ObjectId>,
    pub section: SectionId,
    /// Whatever of `size` this leaves is zero.
    pub data: &'a [u8],
    pub size: u64,
    pub align: u8,
    pub relocations: Vec<Relocation>,
    /// How to unwind each function in it, in order.
    pub unwind: Vec<Unwind>,
    pub retention: Retention,
    /// Only its bytes matter, not its identity.
    pub is_literal: bool,
    pub state: State,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Retention {
    /// It stays only if something refers to it: an overridden definition, or unwind data.
    IfReferenced,
    /// The same, under `-dead_strip`.
    #[default]
    Ordinary,
    /// It stays if anything that it refers to does.
    WithTargets,
    Always,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Dead,
    Live,
    /// An equal literal stands for it.
    Merged(AtomId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub atom: AtomId,
    /// It may lie outside the atom, even before it, and then wraps.
    pub offset: u64,
}

impl From<AtomId> for Location {
    fn from(atom: AtomId) -> Self {
        Self { atom, offset: 0 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Undefined,
    At(Location),
    Absolute(u64),
    /// In another image.
    Outside,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Global(SymbolId),
    Local(Location),
    Absolute(u64),
}

impl From<AtomId> for Target {
    fn from(atom: AtomId) -> Self {
        Self::Local(atom.into())
    }
}

#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u32,
    pub kind: Kind,
    pub via: Via,
    pub target: Target,
    pub addend: i64,
}

impl Relocation {
    pub fn new(offset: u32, kind: Kind, target: impl Into<Target>, addend: i64) -> Self {
        Self { offset, kind, via: Via::Direct, target: target.into(), addend }
    }
}

/// What is stored, of the target's address plus the addend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// All of it, which the loader must slide or bind.
    Pointer,
    Absolute32,
    /// Nothing: the difference that follows is from this address.
    Subtrahend,
    Difference32,
    Difference64,
    /// Its distance from the place itself.
    Delta32,
    Delta64,
    /// Its distance from the Mach-O header.
    ImageOffset32,
    /// Its distance from the start of thread-local storage.
    ThreadOffset,
    /// `Delta32` in an x86-64 call or jump.
    Call32,
    /// `Delta32` in an x86-64 `movq` from a slot. Without a slot, it becomes a `leaq`.
    Load32,
    Branch26,
    Page21,
    PageOffset12,
    /// `PageOffset12` in an arm64 `ldr` from a slot. Without a slot, it becomes an `add`.
    LoadOffset12,
}

impl Kind {
    pub fn size(self) -> usize {
        match self {
            Self::Subtrahend => 0,
            Self::Pointer | Self::Difference64 | Self::Delta64 | Self::ThreadOffset => 8,
            _ => 4,
        }
    }
}

/// Whether the code expects a slot that holds the address, rather than the address itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Via {
    Direct,
    Slot,
    ThreadLocalSlot,
}

#[derive(Clone, Copy)]
pub struct Unwind {
    pub offset: u64,
    pub length: u64,
    pub encoding: u32,
    /// After [`Graph::add_indirections`], the slot that points to it.
    pub personality: Option<Target>,
    pub exception_table: Option<Location>,
    /// The record in `__eh_frame`, for what the encoding cannot say.
    pub frame: Option<AtomId>,
}

#[derive(Clone)]
pub enum Marker {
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

//! An atom, and the ways in which it refers to others.

use ingot_linker_common::id;
use ingot_linker_common::ids::{ObjectId, SectionId, SymbolId};

id!(AtomId);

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

impl Atom<'_> {
    /// All that must stay if it does.
    pub fn targets(&self) -> impl Iterator<Item = (u64, Target)> {
        let unwind = self.unwind.iter().flat_map(|unwind| {
            let targets =
                [unwind.personality, unwind.exception_table.map(Target::Local), unwind.frame.map(Target::from)];
            targets.into_iter().flatten().map(|target| (unwind.offset, target))
        });
        self.relocations.iter().map(|relocation| (relocation.offset.into(), relocation.target)).chain(unwind)
    }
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
    /// After [`super::Graph::add_indirections`], the slot that points to it.
    pub personality: Option<Target>,
    pub exception_table: Option<Location>,
    /// The record in `__eh_frame`, for what the encoding cannot say.
    pub frame: Option<AtomId>,
}

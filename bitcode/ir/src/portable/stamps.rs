//! The stamp of each handle, worked out once.

use super::Writer;
use super::handles::Handle;
use crate::ir::{Context, GlobalId, MdId};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use twox_hash::XxHash3_64;

/// A hash that names something by its contents, and is the same in every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stamp(pub u64);

/// What tables hold where there is no stamp yet, and for a metadata node that can have none.
pub(super) const UNKNOWN: Stamp = Stamp(0);
pub(super) const UNSTAMPED: Stamp = Stamp(1);

impl Stamp {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(XxHash3_64::oneshot(bytes).max(UNSTAMPED.0 + 1))
    }

    /// A stamp for one of many things that belong to this one.
    #[must_use]
    pub fn with(self, part: &[u8]) -> Self {
        Self(XxHash3_64::oneshot([self.0, Self::of_bytes(part).0].map(u64::to_le_bytes).as_flattened()).max(2))
    }
}

/// An array that grows without locks. Each piece is twice as long as the one before.
#[derive(Default)]
pub(super) struct Table([OnceLock<Box<[AtomicU64]>>; 23]);

impl Table {
    const FIRST_PIECE: u64 = 1024;

    #[inline]
    fn slot(&self, number: u32) -> &AtomicU64 {
        let position = u64::from(number) + Self::FIRST_PIECE;
        let length = 1 << position.ilog2();
        let piece = &self.0[(position.ilog2() - Self::FIRST_PIECE.ilog2()) as usize];
        &piece.get_or_init(|| (0..length).map(|_| AtomicU64::default()).collect())[(position - length) as usize]
    }

    #[inline]
    pub fn get(&self, number: u32) -> Stamp {
        Stamp(self.slot(number).load(Relaxed))
    }

    pub fn set(&self, number: u32, stamp: Stamp) {
        self.slot(number).store(stamp.0, Relaxed);
    }
}

/// The stamps of one program's handles.
#[derive(Default)]
pub struct Stamps {
    globals: Vec<Stamp>,
    global_ids: FxHashMap<Stamp, GlobalId>,
    names: Table,
    types: Table,
    constants: Table,
    attributes: Table,
    pub(super) metadata: Table,
}

impl Stamps {
    /// A global's stamp says which one it is, not what is in it, so the caller gives those, in order of id.
    pub fn new(mut globals: Vec<Stamp>) -> Self {
        let mut global_ids = FxHashMap::with_capacity_and_hasher(globals.len(), Default::default());
        let mut namesakes = FxHashMap::<Stamp, u64>::default();
        for (index, stamp) in globals.iter_mut().enumerate() {
            if global_ids.contains_key(stamp) {
                *stamp =
                    stamp.with(&namesakes.entry(*stamp).and_modify(|count| *count += 1).or_default().to_le_bytes());
            }
            global_ids.insert(*stamp, GlobalId::new(index));
        }
        Self { globals, global_ids, ..Self::default() }
    }

    #[inline]
    pub fn of_global(&self, id: GlobalId) -> Stamp {
        self.globals[id.index()]
    }

    #[inline]
    pub(super) fn find_global(&self, stamp: Stamp) -> Option<GlobalId> {
        self.global_ids.get(&stamp).copied()
    }

    /// `None` for a node that a pass has made distinct, and for one that leads to such a node.
    pub fn of_metadata(&self, context: &Context, id: MdId) -> Option<Stamp> {
        Some(self.of(context, Handle::Metadata(id))).filter(|&stamp| stamp != UNSTAMPED)
    }

    #[inline]
    pub(super) fn of(&self, context: &Context, handle: Handle) -> Stamp {
        let table = match handle {
            Handle::Name(_) => &self.names,
            Handle::Type(_) => &self.types,
            Handle::Constant(_) => &self.constants,
            Handle::Attributes(_) => &self.attributes,
            Handle::Metadata(_) => &self.metadata,
        };
        if table.get(handle.number()) == UNKNOWN {
            match handle {
                Handle::Metadata(id) => self.stamp_graph(context, id),
                _ => table.set(handle.number(), self.of_definition(context, handle)),
            }
        }
        table.get(handle.number())
    }

    pub(super) fn of_definition(&self, context: &Context, handle: Handle) -> Stamp {
        let mut out = Writer::new(context, Some(self));
        handle.write_definition(&mut out);
        out.stamp()
    }
}

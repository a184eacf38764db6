//! Fingerprints, and the tables that hold that of each handle and global.

use crate::ir::GlobalId;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use twox_hash::XxHash3_64;

/// A hash that names something by its contents, and is the same in every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub u64);

/// What tables hold where there is no fingerprint yet, and for a metadata node that can have none.
pub(super) const UNKNOWN: Fingerprint = Fingerprint(0);
pub(super) const ANONYMOUS: Fingerprint = Fingerprint(1);

impl Fingerprint {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(XxHash3_64::oneshot(bytes).max(ANONYMOUS.0 + 1))
    }

    /// A fingerprint for one of many things that belong to this one.
    #[must_use]
    pub fn with(self, part: &[u8]) -> Self {
        let parts = [self.0.to_le_bytes(), Self::of_bytes(part).0.to_le_bytes()];
        Self::of_bytes(parts.as_flattened())
    }
}

/// An array that grows without locks. Each piece is twice as long as the one before.
#[derive(Default)]
pub(super) struct Table([OnceLock<Box<[AtomicU64]>>; Self::PIECES]);

impl Table {
    const FIRST_PIECE: u64 = 1024;
    /// Enough for every `u32`.
    const PIECES: usize = 23;

    #[inline]
    fn slot(&self, number: u32) -> &AtomicU64 {
        let position = u64::from(number) + Self::FIRST_PIECE;
        let length = 1 << position.ilog2();
        let piece = &self.0[(position.ilog2() - Self::FIRST_PIECE.ilog2()) as usize];
        &piece.get_or_init(|| (0..length).map(|_| AtomicU64::default()).collect())[(position - length) as usize]
    }

    #[inline]
    pub fn get(&self, number: u32) -> Fingerprint {
        Fingerprint(self.slot(number).load(Relaxed))
    }

    pub fn set(&self, number: u32, fingerprint: Fingerprint) {
        self.slot(number).store(fingerprint.0, Relaxed);
    }
}

/// The fingerprints of one program's handles.
#[derive(Default)]
pub struct Fingerprints {
    globals: Vec<Fingerprint>,
    global_ids: FxHashMap<Fingerprint, GlobalId>,
    added: RwLock<Added>,
    pub(super) names: Table,
    pub(super) types: Table,
    pub(super) constants: Table,
    pub(super) attributes: Table,
    pub(super) metadata: Table,
}

/// The globals that came after the first ones.
#[derive(Default)]
struct Added {
    globals: Vec<Fingerprint>,
    ids: FxHashMap<Fingerprint, GlobalId>,
    disambiguator: Disambiguator,
}

/// How many fingerprints have been derived from each identity.
#[derive(Default)]
struct Disambiguator(FxHashMap<Fingerprint, u64>);

impl Disambiguator {
    fn next(&mut self, identity: Fingerprint) -> Fingerprint {
        let count = self.0.entry(identity).or_default();
        *count += 1;
        identity.with(&count.to_le_bytes())
    }
}

impl Fingerprints {
    /// A global's fingerprint says which one it is, not what is in it, so the caller gives those, in order of id.
    pub fn new(mut globals: Vec<Fingerprint>) -> Self {
        let mut global_ids = FxHashMap::with_capacity_and_hasher(globals.len(), Default::default());
        let mut disambiguator = Disambiguator::default();
        for (index, fingerprint) in globals.iter_mut().enumerate() {
            if global_ids.contains_key(fingerprint) {
                *fingerprint = disambiguator.next(*fingerprint);
            }
            global_ids.insert(*fingerprint, GlobalId::new(index));
        }
        let added = RwLock::new(Added { disambiguator, ..Added::default() });
        Self { globals, global_ids, added, ..Self::default() }
    }

    /// Takes in the global with the next id. Those that share an identity are told apart by their order.
    pub fn add_global(&self, id: GlobalId, identity: Fingerprint) {
        let mut added = self.added.write();
        assert_eq!(id.index(), self.globals.len() + added.globals.len(), "globals are added in order of id");
        let fingerprint = added.disambiguator.next(identity);
        added.globals.push(fingerprint);
        added.ids.insert(fingerprint, id);
    }

    #[inline]
    pub fn of_global(&self, id: GlobalId) -> Fingerprint {
        match self.globals.get(id.index()) {
            Some(&fingerprint) => fingerprint,
            None => self.added.read().globals[id.index() - self.globals.len()],
        }
    }

    #[inline]
    pub(super) fn find_global(&self, fingerprint: Fingerprint) -> Option<GlobalId> {
        match self.global_ids.get(&fingerprint) {
            Some(&id) => Some(id),
            None => self.added.read().ids.get(&fingerprint).copied(),
        }
    }
}

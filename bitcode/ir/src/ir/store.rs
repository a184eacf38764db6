//! Append-only storage that many threads fill at once and read without locks.
//!
//! Values live in chunks that are allocated on first use and never move, and each slot is written once. A reference to
//! a value therefore stays good for as long as the store, and reading takes two loads and no lock. Only interning
//! locks: the value's hash picks one of 64 tables, and that lock is held from the search until the value is stored, so
//! two threads cannot give equal values different numbers, and no thread learns a number before its slot is filled.

use hashbrown::HashTable;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;
use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

// With the real sizes, a fuzzer would spend most of its time on making empty stores.
const CHUNK_BITS: u32 = if cfg!(fuzzing) { 8 } else { 13 };
const CHUNK: usize = 1 << CHUNK_BITS;
const CHUNKS: usize = 1 << if cfg!(fuzzing) { 9 } else { 15 };
const SHARDS: usize = 64;

/// What a panic carries when one of a context's tables is full. Nearly every step of every pass can add an entry, and
/// none could go on without it, so the failure is not a result.
#[derive(Debug)]
pub struct Overflow;

impl Overflow {
    /// The most types, constants, names or metadata nodes that one context holds.
    pub const LIMIT: usize = CHUNKS * CHUNK;
}

type Chunk<T> = Box<[OnceLock<T>]>;

/// Entries hold half of the hash beside the number, so that growing a table does not visit the values.
type Shard = Mutex<HashTable<(u32, u32)>>;

/// A sparse array whose slots are each written once.
pub(crate) struct Slots<T>(Box<[OnceLock<Chunk<T>>]>);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(std::iter::repeat_with(OnceLock::new).take(CHUNKS).collect())
    }
}

impl<T> Slots<T> {
    #[inline]
    pub fn slot(&self, index: u32) -> &OnceLock<T> {
        let chunk = &self.0[(index >> CHUNK_BITS) as usize];
        &chunk.get_or_init(|| std::iter::repeat_with(OnceLock::new).take(CHUNK).collect())[index as usize % CHUNK]
    }
}

/// Gives equal values equal numbers. The numbers depend on thread timing, so they must never decide an order.
pub(crate) struct Interner<T> {
    values: Slots<T>,
    count: AtomicU32,
    shards: Box<[Shard]>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        let shards = std::iter::repeat_with(Mutex::default).take(SHARDS).collect();
        Self { values: Slots::default(), count: AtomicU32::new(0), shards }
    }
}

fn spread(half_hash: u32) -> u64 {
    u64::from(half_hash) << 32 | u64::from(half_hash)
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, id: u32) -> &T {
        self.values.slot(id).get().expect("an id is filled before it is read")
    }

    /// A number for a value that equals no other, to be given with [`Self::fill`].
    pub fn reserve(&self) -> u32 {
        let id = self.count.fetch_add(1, Ordering::Relaxed);
        if id as usize >= Overflow::LIMIT {
            std::panic::panic_any(Overflow);
        }
        id
    }

    pub fn fill(&self, id: u32, value: T) {
        assert!(self.values.slot(id).set(value).is_ok(), "an id is filled once");
    }

    pub fn intern(&self, value: T) -> u32
    where
        T: Hash + Eq,
    {
        self.find_or_add(FxBuildHasher.hash_one(&value), value, |known, value| known == value, |value| value)
    }

    /// Copies the value only if it is new.
    pub fn intern_borrowed<'a, Q: Hash + Eq + ?Sized>(&self, value: &'a Q) -> u32
    where
        T: Borrow<Q> + From<&'a Q>,
    {
        self.find_or_add(FxBuildHasher.hash_one(value), value, |known, value| known.borrow() == *value, T::from)
    }

    fn find_or_add<K>(&self, hash: u64, key: K, matches: impl Fn(&T, &K) -> bool, make: impl FnOnce(K) -> T) -> u32 {
        let half = hash as u32;
        let mut shard = self.shards[(hash >> 40) as usize % SHARDS].lock();
        if let Some(&(_, id)) = shard.find(spread(half), |&(known, id)| known == half && matches(self.get(id), &key)) {
            return id;
        }
        let id = self.reserve();
        self.fill(id, make(key));
        shard.insert_unique(spread(half), (half, id), |&(half, _)| spread(half));
        id
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::panic::{AssertUnwindSafe, catch_unwind};

    #[test]
    fn a_full_table_says_so() {
        let table = Interner { count: AtomicU32::new(Overflow::LIMIT as u32 - 1), ..Interner::default() };
        assert_eq!(*table.get(table.intern("last")), "last");
        let failure = catch_unwind(AssertUnwindSafe(|| table.intern("one more"))).unwrap_err();
        assert!(failure.is::<Overflow>());
    }
}

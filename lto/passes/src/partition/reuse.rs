//! Finds a partition's object in the cache without building the partition, and so without any of its bodies.
//!
//! An entry leads from a manifest's key to the key of an object. It also holds the claims to debug info with which that
//! object was built, which must still get the same answers.

use super::debug::Claim;
use super::manifest::Manifest;
use super::plan::Part;
use crate::engine::{Program, QueryCache, QueryStore};
use ingot_bitcode::stable::{Fingerprint, Key};
use ingot_codegen::Prepared;

/// The cache, as the optimizer sees it: the results of queries, and the objects of partitions.
pub trait Store: QueryStore {
    /// Stands for the code generator and its settings.
    fn generator(&self) -> u128;

    /// The key under which a partition's object will be kept.
    fn object_key(&self, partition: &Prepared) -> u128;

    fn read_object(&self, key: u128) -> Option<Vec<u8>>;
}

/// Where the cache says what became of one partition.
pub struct Entry<'a> {
    program: &'a Program<'a>,
    cache: &'a QueryCache,
    pub store: &'a dyn Store,
    module: u32,
    key: Key,
}

/// What an earlier link made of a partition.
pub struct Cached {
    pub claims: Vec<Claim>,
    /// Its key and bytes. `None` if the partition came out empty.
    pub object: Option<(u128, Vec<u8>)>,
}

impl<'a> Entry<'a> {
    /// `None` if the link has no cache.
    pub fn new(program: &'a Program<'a>, store: &'a dyn Store, part: &Part, manifest: &Manifest) -> Option<Self> {
        let cache = program.cache()?;
        let contents: Fingerprint = manifest.key(program.context, cache);
        let key = cache.key(program.context, "partition").put(&store.generator()).put(&contents).fingerprint();
        Some(Self { program, cache, store, module: part.source as u32, key: (0, key) })
    }

    pub fn find(&self) -> Option<Cached> {
        self.cache.find(self.program.context, self.module, self.key, |entry| {
            let claims = entry.get()?;
            let object = match entry.get()? {
                Some(key) => Some((key, self.store.read_object(key)?)),
                None => None,
            };
            Some(Cached { claims, object })
        })
    }

    pub fn add(&self, claims: &[Claim], object: Option<u128>) {
        self.cache.add(self.program.context, self.module, self.key, |entry| {
            entry.list(claims).put(&object);
        });
    }
}

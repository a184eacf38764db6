//! The optimizer's view of the cache: the results of earlier links' queries, and the objects of partitions.

use crate::cache::Cache;
use crate::key::{Key, ObjectKeys};
use crate::link::Link;
use crate::record::Fingerprint;
use ingot_codegen::Prepared;
use ingot_passes::{Entries, QueryStore, Start, Store};
use rayon::prelude::*;

pub struct CacheStore<'a> {
    cache: &'a Cache,
    fingerprint: &'a Fingerprint,
    /// What all its keys start from.
    scope: Key,
    start: Start,
}

impl<'a> CacheStore<'a> {
    pub fn new(link: &Link<'_>, cache: &'a Cache, fingerprint: &'a Fingerprint, start: Start) -> Self {
        let options = (format!("{:?}", link.config.without_observers()), link.request.strip_debug);
        // What is known of a library's functions differs from program to program, so each output has entries of its own.
        // An entry says what it depends on, so a namesake's does no harm.
        let scope = Key::of(("queries", fingerprint.generator.program, options, link.output.file_name()));
        Self { cache, fingerprint, scope, start }
    }

    fn key(&self, name: u128) -> Key {
        Key::of((self.scope, name))
    }

    pub fn keep(&self, entries: Entries) {
        entries.into_par_iter().for_each(|(name, bytes)| self.cache.write(self.key(name), &bytes));
    }
}

impl QueryStore for CacheStore<'_> {
    fn contents(&self, input: usize) -> u128 {
        self.fingerprint.inputs[input].into()
    }

    fn read(&self, name: u128) -> Option<Vec<u8>> {
        match self.start {
            Start::Warm => self.cache.read(self.key(name)).ok(),
            Start::Cold => None,
        }
    }
}

impl Store for CacheStore<'_> {
    fn generator(&self) -> u128 {
        Key::of(self.fingerprint.generator).into()
    }

    fn object_key(&self, partition: &Prepared) -> u128 {
        ObjectKeys::of(partition, self.fingerprint.generator).finished.into()
    }

    fn read_object(&self, key: u128) -> Option<Vec<u8>> {
        self.cache.read(key.into()).ok()
    }
}

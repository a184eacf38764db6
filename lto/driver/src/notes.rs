//! The optimizer's view of the cache: its notes on earlier links, and the objects of partitions.

use crate::cache::Cache;
use crate::key::{Key, ObjectKeys};
use crate::record::Fingerprint;
use ingot_passes::{Notes, PreparedPartition, Store};
use rayon::prelude::*;
use std::path::Path;

pub struct NoteStore<'a> {
    pub cache: &'a Cache,
    pub fingerprint: &'a Fingerprint,
    pub output: &'a Path,
}

impl NoteStore<'_> {
    /// What is known of a library's functions differs from program to program, so each output has notes of its own. A
    /// note says what it depends on, so a namesake's does no harm.
    fn key(&self, name: u128) -> Key {
        Key::of(("notes", self.fingerprint.generator, self.fingerprint.options, self.output.file_name(), name))
    }

    pub fn keep(&self, notes: Notes) {
        notes.into_par_iter().for_each(|(name, bytes)| self.cache.write(self.key(name), &bytes));
    }
}

impl Store for NoteStore<'_> {
    fn contents(&self, input: usize) -> u128 {
        self.fingerprint.inputs[input].into()
    }

    fn read_notes(&self, name: u128) -> Option<Vec<u8>> {
        self.cache.read(self.key(name)).ok()
    }

    fn object_key(&self, partition: &PreparedPartition) -> Option<u128> {
        partition
            .is_self_contained
            .then(|| ObjectKeys::of(&partition.prepared, self.fingerprint.generator).finished.into())
    }

    fn read_object(&self, key: u128) -> Option<Vec<u8>> {
        self.cache.read(key.into()).ok()
    }
}

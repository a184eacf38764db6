//! Entries by key, with the definitions of the fingerprints in them: the unit that a cache stores.
//!
//! Its bytes are a list of records, each a key, a length and that many bytes: first the definitions, then the entries,
//! in order of key. What a run does not use is dropped when the page is next written.

use super::codec::Definitions;
use super::definitions::MAX_DEPTH;
use super::handle::Handle;
use super::plain::{read_fingerprint, read_number, write_number};
use super::{Decoder, Encoder, Fingerprint, Fingerprints};
use crate::ir::{Context, NodeKind};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A group, and what tells the entry from all others. Entries of one group lie together, which makes reading them one
/// after another several times faster.
pub type Key = (u8, Fingerprint);

/// The most that the two counts at the start of a page can take.
const HEADER_ROOM: usize = 20;

#[derive(Default)]
pub struct Page {
    bytes: Vec<u8>,
    definitions: Definitions,
    /// In order of key. The flag says that the entry was used.
    entries: Vec<(Key, Range<usize>, AtomicBool)>,
    added: Mutex<Added>,
}

#[derive(Default)]
struct Added {
    /// Both are lists of records.
    definitions: Vec<u8>,
    entries: Vec<u8>,
    defined: FxHashSet<Handle>,
    count: usize,
}

fn write_record(bytes: &mut Vec<u8>, (group, fingerprint): Key, contents: &[u8]) {
    bytes.push(group);
    bytes.extend_from_slice(&fingerprint.0.to_le_bytes());
    write_number(bytes, contents.len() as u64);
    bytes.extend_from_slice(contents);
}

fn read_record<'a>(bytes: &mut &'a [u8]) -> Option<(Key, &'a [u8])> {
    let key = (*bytes.split_off_first()?, read_fingerprint(bytes)?);
    let length = read_number(bytes)?;
    Some((key, bytes.split_off(..length.try_into().ok()?)?))
}

/// Joins records with the list of records in `added`, in order of key and without repeats.
fn with_added<'a>(mut records: Vec<(Key, &'a [u8])>, mut added: &'a [u8]) -> Vec<(Key, &'a [u8])> {
    while let Some(record) = read_record(&mut added) {
        records.push(record);
    }
    records.sort();
    records.dedup();
    records
}

impl Page {
    /// Reads what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        let mut rest = &bytes[..];
        let definition_count = read_number(&mut rest)? as usize;
        let entry_count = read_number(&mut rest)? as usize;
        let mut next = || {
            let (key, contents) = read_record(&mut rest)?;
            let end = bytes.len() - rest.len();
            Some((key, end - contents.len()..end))
        };
        let mut page = Self::default();
        page.definitions.reserve(definition_count.min(bytes.len()));
        page.entries.reserve(entry_count.min(bytes.len()));
        for _ in 0..definition_count {
            let ((_, fingerprint), range) = next()?;
            page.definitions.insert(fingerprint, (range, OnceLock::new()));
        }
        for _ in 0..entry_count {
            let (key, range) = next()?;
            page.entries.push((key, range, AtomicBool::new(false)));
        }
        if !rest.is_empty() {
            return None;
        }
        Some(Self { bytes, ..page })
    }

    /// The entries that were used or added. `None` if none was added, so that the stored page is as good.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let added = self.added.lock();
        if added.entries.is_empty() {
            return None;
        }
        let definitions = self.definitions.iter().filter(|(_, (_, handle))| handle.get().is_some());
        let definitions =
            definitions.map(|(&fingerprint, (range, _))| ((0, fingerprint), &self.bytes[range.clone()])).collect();
        let entries = self.entries.iter().filter(|(.., is_used)| is_used.load(Relaxed));
        let entries = entries.map(|(key, range, _)| (*key, &self.bytes[range.clone()])).collect();
        let definitions = with_added(definitions, &added.definitions);
        let entries = with_added(entries, &added.entries);
        let mut bytes =
            Vec::with_capacity(HEADER_ROOM + self.bytes.len() + added.definitions.len() + added.entries.len());
        write_number(&mut bytes, definitions.len() as u64);
        write_number(&mut bytes, entries.len() as u64);
        for (key, record) in definitions.into_iter().chain(entries) {
            write_record(&mut bytes, key, record);
        }
        Some(bytes)
    }

    /// How many entries have been used, and how many added.
    pub fn counts(&self) -> (usize, usize) {
        (self.entries.iter().filter(|(.., is_used)| is_used.load(Relaxed)).count(), self.added.lock().count)
    }

    /// The first entry under a key that `read` accepts. Only entries of earlier runs are found.
    pub fn find<T>(
        &self,
        context: &Context,
        fingerprints: &Fingerprints,
        key: Key,
        mut read: impl FnMut(&mut Decoder<'_>) -> Option<T>,
    ) -> Option<T> {
        let first = self.entries.partition_point(|entry| entry.0 < key);
        for (_, range, is_used) in self.entries[first..].iter().take_while(|entry| entry.0 == key) {
            let mut decoder = Decoder {
                context,
                fingerprints,
                definitions: &self.definitions,
                page: &self.bytes,
                bytes: &self.bytes[range.clone()],
                depth: 0,
            };
            if let Some(found) = read(&mut decoder) {
                is_used.store(true, Relaxed);
                return Some(found);
            }
        }
        None
    }

    /// Adds an entry, unless it mentions metadata that no definition could give its identity: anything but plain
    /// tuples.
    pub fn add(&self, context: &Context, fingerprints: &Fingerprints, key: Key, write: impl FnOnce(&mut Encoder<'_>)) {
        let (entry, mentions) = encode(context, fingerprints, write);
        let mut added = self.added.lock();
        added.count += 1;
        if mentions.into_iter().all(|handle| added.define(context, fingerprints, handle, 0)) {
            write_record(&mut added.entries, key, &entry);
        }
    }
}

fn encode(
    context: &Context,
    fingerprints: &Fingerprints,
    write: impl FnOnce(&mut Encoder<'_>),
) -> (Vec<u8>, Vec<Handle>) {
    let mut out = Encoder { mentions: Some(Vec::new()), ..Encoder::new(context, Some(fingerprints)) };
    write(&mut out);
    (out.bytes, out.mentions.unwrap_or_default())
}

impl Added {
    fn define(&mut self, context: &Context, fingerprints: &Fingerprints, handle: Handle, depth: usize) -> bool {
        if self.defined.contains(&handle) {
            return true;
        }
        let node = if let Handle::Metadata(id) = handle { context.node(id) } else { None };
        if depth == MAX_DEPTH || node.is_some_and(|node| node.distinct || node.kind != NodeKind::Tuple) {
            return false;
        }
        let (definition, mentions) = encode(context, fingerprints, |out| handle.write_definition(out));
        let is_definable = mentions.into_iter().all(|part| self.define(context, fingerprints, part, depth + 1));
        if is_definable {
            self.defined.insert(handle);
            write_record(&mut self.definitions, (0, fingerprints.of(context, handle)), &definition);
        }
        is_definable
    }
}

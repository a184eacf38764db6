//! Notes by key, with the definitions of the stamps in them: the unit that a cache stores.
//!
//! Its bytes are a list of records, each a key, a length and that many bytes: first the definitions, then the notes,
//! in order of key. What a run does not use is dropped when the page is next written.

use super::handles::Handle;
use super::plain::{read_number, read_stamp, write_number};
use super::{Reader, Stamp, Stamps, Writer};
use crate::ir::{Context, NodeKind};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A note that needs definitions within definitions deeper than this is not kept.
const MAX_DEPTH: usize = 32;

/// A group, and what tells the note from all others. Notes of one group lie together, which makes reading them one after
/// another several times faster.
pub type Key = (u8, Stamp);

#[derive(Default)]
pub struct Page {
    bytes: Vec<u8>,
    definitions: FxHashMap<Stamp, (Range<usize>, OnceLock<Handle>)>,
    /// In order of key. The flag says that the note was used.
    notes: Vec<(Key, Range<usize>, AtomicBool)>,
    added: Mutex<Added>,
}

#[derive(Default)]
struct Added {
    /// Both are lists of records.
    definitions: Vec<u8>,
    notes: Vec<u8>,
    defined: FxHashSet<Handle>,
    count: usize,
}

fn write_record(bytes: &mut Vec<u8>, (group, stamp): Key, contents: &[u8]) {
    bytes.push(group);
    bytes.extend_from_slice(&stamp.0.to_le_bytes());
    write_number(bytes, contents.len() as u64);
    bytes.extend_from_slice(contents);
}

fn read_record<'a>(bytes: &mut &'a [u8]) -> Option<(Key, &'a [u8])> {
    let key = (*bytes.split_off_first()?, read_stamp(bytes)?);
    let length = read_number(bytes)?;
    Some((key, bytes.split_off(..length.try_into().ok()?)?))
}

impl Page {
    /// Reads what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        let mut rest = &bytes[..];
        let counts = [read_number(&mut rest)?, read_number(&mut rest)?].map(|count| count as usize);
        let mut next = || {
            let (key, contents) = read_record(&mut rest)?;
            let end = bytes.len() - rest.len();
            Some((key, end - contents.len()..end))
        };
        let mut page = Self::default();
        page.definitions.reserve(counts[0].min(bytes.len()));
        page.notes.reserve(counts[1].min(bytes.len()));
        for _ in 0..counts[0] {
            let ((_, stamp), range) = next()?;
            page.definitions.insert(stamp, (range, OnceLock::new()));
        }
        for _ in 0..counts[1] {
            let (key, range) = next()?;
            page.notes.push((key, range, AtomicBool::new(false)));
        }
        rest.is_empty().then_some(())?;
        Some(Self { bytes, ..page })
    }

    /// The notes that were used or added. `None` if none was added, so that the stored page is as good.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let added = Some(self.added.lock()).filter(|added| !added.notes.is_empty())?;
        let definitions = self.definitions.iter().filter(|(_, (_, handle))| handle.get().is_some());
        let definitions = definitions.map(|(&stamp, (range, _))| ((0, stamp), &self.bytes[range.clone()])).collect();
        let notes = self.notes.iter().filter(|(.., is_used)| is_used.load(Relaxed));
        let notes = notes.map(|(key, range, _)| (*key, &self.bytes[range.clone()])).collect();
        let mut bytes = Vec::with_capacity(self.bytes.len() + added.definitions.len() + added.notes.len() + 20);
        let mut lists: [(Vec<_>, &[u8]); 2] = [(definitions, &added.definitions), (notes, &added.notes)];
        for (records, new) in &mut lists {
            records.extend(std::iter::from_fn(|| read_record(new)));
            records.sort();
            records.dedup();
            write_number(&mut bytes, records.len() as u64);
        }
        lists.iter().flat_map(|(records, _)| records).for_each(|&(key, record)| write_record(&mut bytes, key, record));
        Some(bytes)
    }

    /// How many notes have been used, and how many added.
    pub fn counts(&self) -> (usize, usize) {
        (self.notes.iter().filter(|(.., is_used)| is_used.load(Relaxed)).count(), self.added.lock().count)
    }

    /// The first note under a key that `read` accepts. Only notes of earlier runs are found.
    pub fn find<T>(
        &self,
        context: &Context,
        stamps: &Stamps,
        key: Key,
        mut read: impl FnMut(&mut Reader<'_>) -> Option<T>,
    ) -> Option<T> {
        let first = self.notes.partition_point(|note| note.0 < key);
        self.notes[first..].iter().take_while(|note| note.0 == key).find_map(|(_, range, is_used)| {
            let found = read(&mut Reader { context, stamps, page: self, bytes: &self.bytes[range.clone()], depth: 0 })?;
            is_used.store(true, Relaxed);
            Some(found)
        })
    }

    /// Adds a note, unless it mentions metadata that no definition could give its identity: anything but plain tuples.
    pub fn add(&self, context: &Context, stamps: &Stamps, key: Key, write: impl FnOnce(&mut Writer<'_>)) {
        let (note, mentions) = spell(context, stamps, write);
        let mut added = self.added.lock();
        added.count += 1;
        if mentions.into_iter().all(|handle| added.define(context, stamps, handle, 0)) {
            write_record(&mut added.notes, key, &note);
        }
    }

    /// This run's handle for a stamp in a note.
    #[inline]
    pub(super) fn resolve(&self, outer: &Reader<'_>, stamp: Stamp) -> Option<Handle> {
        let (range, resolved) = self.definitions.get(&stamp)?;
        resolved.get().copied().or_else(|| {
            let depth = Some(outer.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
            let handle = Handle::read_definition(&mut Reader { bytes: &self.bytes[range.clone()], depth, ..*outer })?;
            (outer.stamps.of(outer.context, handle) == stamp).then(|| *resolved.get_or_init(|| handle))
        })
    }
}

fn spell(context: &Context, stamps: &Stamps, write: impl FnOnce(&mut Writer<'_>)) -> (Vec<u8>, Vec<Handle>) {
    let mut out = Writer { mentions: Some(Vec::new()), ..Writer::new(context, Some(stamps)) };
    write(&mut out);
    (out.bytes, out.mentions.unwrap_or_default())
}

impl Added {
    fn define(&mut self, context: &Context, stamps: &Stamps, handle: Handle, depth: usize) -> bool {
        if self.defined.contains(&handle) {
            return true;
        }
        let node = if let Handle::Metadata(id) = handle { context.node(id) } else { None };
        if depth == MAX_DEPTH || node.is_some_and(|node| node.distinct || node.kind != NodeKind::Tuple) {
            return false;
        }
        let (definition, mentions) = spell(context, stamps, |out| handle.write_definition(out));
        let is_definable = mentions.into_iter().all(|part| self.define(context, stamps, part, depth + 1));
        if is_definable {
            self.defined.insert(handle);
            write_record(&mut self.definitions, (0, stamps.of(context, handle)), &definition);
        }
        is_definable
    }
}

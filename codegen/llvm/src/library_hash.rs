//! Tells one build of libLLVM, or of one of its programs, from every other.

use ingot_codegen::Key;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// The end of the header of an ELF note that holds a build id.
const BUILD_ID_NOTE: &[u8] = b"\x03\0\0\0GNU\0";

/// Keeps hashes between links. Reading a library without a build id, such as conda's, takes longer than a small relink.
pub trait HashStore {
    /// `version` changes whenever the file is written or replaced.
    fn get(&self, version: Key) -> Option<Key>;
    fn put(&self, version: Key, hash: Key);
}

/// Reads no further than a build id, which is a hash of the rest.
pub fn hash_library(path: &Path, store: Option<&dyn HashStore>) -> io::Result<Key> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    let mut block = Vec::new();
    file.by_ref().take(4096).read_to_end(&mut block)?;
    let mut key = Key::of((metadata.len(), Key::of_bytes(&block)));
    if block.windows(BUILD_ID_NOTE.len()).any(|window| window == BUILD_ID_NOTE) {
        return Ok(key);
    }
    let version = Key::of((key, metadata.dev(), metadata.ino(), metadata.ctime(), metadata.ctime_nsec()));
    if let Some(known) = store.and_then(|store| store.get(version)) {
        return Ok(known);
    }
    while !block.is_empty() {
        block.clear();
        file.by_ref().take(256 << 10).read_to_end(&mut block)?;
        key = Key::of((key, Key::of_bytes(&block)));
    }
    if let Some(store) = store {
        store.put(version, key);
    }
    Ok(key)
}

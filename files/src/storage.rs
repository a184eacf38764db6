//! Owns every byte that a link reads, so that all phases can borrow names and contents without copying.

use memmap2::Mmap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

#[derive(Default)]
pub struct Storage {
    maps: boxcar::Vec<Mmap>,
    buffers: boxcar::Vec<Vec<u8>>,
}

impl Storage {
    /// Maps a file, or reads it if it cannot be mapped, as a pipe cannot.
    pub fn open(&self, path: &Path) -> io::Result<&[u8]> {
        let mut file = File::open(path)?;
        if file.metadata()?.is_file() {
            // SAFETY: the map is read-only, and like every linker this one relies on its inputs staying as they
            // are while it runs. Its own output goes to a new file, even when it replaces an input.
            if let Ok(map) = unsafe { Mmap::map(&file) } {
                return Ok(&self.maps[self.maps.push(map)]);
            }
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(self.keep(bytes))
    }

    pub fn keep(&self, bytes: Vec<u8>) -> &[u8] {
        &self.buffers[self.buffers.push(bytes)]
    }
}

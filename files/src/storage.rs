//! Owns every byte that a link reads, so that all phases can borrow names and contents without copying.

use memmap2::Mmap;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Storage {
    maps: boxcar::Vec<Mmap>,
    buffers: boxcar::Vec<Vec<u8>>,
    /// If present, these take the place of the file system.
    only: Option<HashMap<PathBuf, Vec<u8>>>,
}

impl Storage {
    /// A storage that opens these files, and never a real one.
    pub fn holding_only(files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        Self { only: Some(files.into_iter().collect()), ..Self::default() }
    }

    /// Maps a file, or reads it if it cannot be mapped, as a pipe cannot.
    pub fn open(&self, path: &Path) -> io::Result<&[u8]> {
        if let Some(files) = &self.only {
            return files.get(path).map(Vec::as_slice).ok_or_else(|| io::ErrorKind::NotFound.into());
        }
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

//! Owns every byte that a link reads, so that all phases can borrow names and contents without copying.

use crate::mapping::Mapping;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Storage {
    maps: boxcar::Vec<Mapping>,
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
        let metadata = file.metadata()?;
        if metadata.is_file()
            && let Ok(mapping) = Mapping::new(&file, path, metadata)
        {
            return Ok(self.maps[self.maps.push(mapping)].bytes());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(self.keep(bytes))
    }

    /// Leaves the memory to the end of the process, which releases it faster.
    pub fn leak(self) {
        for (_, mapping) in &self.maps {
            mapping.stop_watching();
        }
        std::mem::forget(self);
    }

    pub fn keep(&self, bytes: Vec<u8>) -> &[u8] {
        &self.buffers[self.buffers.push(bytes)]
    }
}

//! A mapped input, and the check that nobody has written to it since.
//!
//! A mapping shows later writes, so a result made from it could mix two versions. A file that was replaced or removed
//! is no problem: the mapping keeps the old one.

use ingot_diagnostics::crash::BusErrorGuard;
use ingot_diagnostics::{Diagnostic, Error, Result};
use memmap2::Mmap;
use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// For the address of each mapping, its file as it was.
type Watched = BTreeMap<usize, (PathBuf, Metadata)>;

static WATCHED: Mutex<Watched> = Mutex::new(BTreeMap::new());

pub struct Mapping {
    _guard: BusErrorGuard,
    map: Mmap,
}

impl Mapping {
    pub fn new(file: &File, path: &Path, metadata: Metadata) -> io::Result<Self> {
        // SAFETY: the map is read-only. Nothing can stop another process from writing to the file, but the result is
        // then thrown away. Ingot's own output goes to a new file, even when it replaces an input.
        let map = unsafe { Mmap::map(file) }?;
        watched().insert(map.as_ptr().addr(), (path.to_owned(), metadata));
        Ok(Self { _guard: BusErrorGuard::new(&map, &changed(path).into()), map })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    pub fn stop_watching(&self) {
        watched().remove(&self.map.as_ptr().addr());
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.stop_watching();
    }
}

/// Fails if a file that this process has mapped was written to.
pub fn check_inputs() -> Result<()> {
    let identity = |file: &Metadata| (file.dev(), file.ino());
    let version = |file: &Metadata| (file.len(), file.mtime(), file.mtime_nsec());
    let watched = watched();
    let written = watched.values().filter(|(path, then)| {
        fs::metadata(path).is_ok_and(|now| identity(&now) == identity(then) && version(&now) != version(then))
    });
    let mut paths: Vec<&Path> = written.map(|(path, _)| path.as_path()).collect();
    paths.sort();
    paths.dedup();
    Error::unless_empty(paths.into_iter().map(changed).collect())
}

/// A changed input is the true cause of whatever else went wrong.
pub fn unless_input_changed(error: Error) -> Error {
    check_inputs().err().unwrap_or(error)
}

pub fn changed(path: &Path) -> Diagnostic {
    Diagnostic::new(format!("{} changed while Ingot was reading it", path.display()))
        .remedy("try again, and make the build wait for the step that writes this file")
}

fn watched() -> MutexGuard<'static, Watched> {
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner)
}

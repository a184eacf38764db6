//! The cache: a folder of checksummed files, each named by the hash of all that its contents depend on.
//!
//! It takes no locks. An entry appears by a rename, so it is whole or absent; whatever a crash or a disk does to it
//! afterwards, the checksum turns into a miss. No fault of the cache ever fails a link.

mod folder;
mod policy;
pub mod prune;

pub use folder::default_folder;
pub use policy::Policy;

use crate::key::Key;
use crate::settings::Settings;
use folder::{ENTRY_PREFIX, TEMPORARY_PREFIX, TEMPORARY_RANDOM_LENGTH};
use ingot_diagnostics::{Diagnostic, Reporter};
use prune::Usage;
use std::fs::{File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

/// An entry's time of modification is its time of last use, to this precision.
const TOUCH_INTERVAL: Duration = Duration::from_secs(60);

pub struct Cache {
    folder: PathBuf,
    writes: Mutex<Writes>,
}

#[derive(Default)]
struct Writes {
    added: Usage,
    first_failure: Option<io::Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    Absent,
    Damaged,
}

impl Cache {
    fn at(folder: PathBuf) -> Self {
        ingot_files::survive_size_limit();
        Self { folder, writes: Mutex::default() }
    }

    /// The cache that the settings ask for, with its folder made. Only a folder that the user named is worth a warning.
    pub fn open(settings: &Settings, reporter: &Reporter) -> Option<Self> {
        if settings.no_cache {
            return None;
        }
        let Some(folder) = settings.cache_folder.clone().or_else(folder::from_environment) else {
            return match folder::make_private_default() {
                Ok(folder) => Some(Self::at(folder)),
                Err(error) => {
                    reporter.remark(format!("cache: the default folder cannot be used: {error}"));
                    None
                }
            };
        };
        if let Err(error) = folder::make_named(&folder) {
            let warning = Diagnostic::new(format!("cannot use {} as the cache: {error}", folder.display()));
            reporter.warn(&warning.remedy("name another folder with --thinlto-cache-dir, or pass --no-lto-cache"));
            return None;
        }
        Some(Self::at(folder))
    }

    pub fn read(&self, key: Key) -> Result<Vec<u8>, Miss> {
        let mut file = File::open(self.path_of(key)).map_err(|_| Miss::Absent)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|_| Miss::Damaged)?;
        let (contents, stored) = bytes.split_last_chunk().ok_or(Miss::Damaged)?;
        if *stored != checksum(key, contents) {
            return Err(Miss::Damaged);
        }
        bytes.truncate(contents.len());
        let last_use = file.metadata().and_then(|metadata| metadata.modified());
        if last_use.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > TOUCH_INTERVAL)) {
            // A read-only cache is still a cache.
            let _ = file.set_modified(SystemTime::now());
        }
        Ok(bytes)
    }

    pub fn write(&self, key: Key, contents: &[u8]) {
        let written = self.try_write(key, contents);
        let mut writes = self.writes();
        match written {
            Ok(()) => writes.added.add(contents.len() as u64 + size_of::<Key>() as u64),
            Err(error) => {
                writes.first_failure.get_or_insert(error);
            }
        }
    }

    /// Ends a link's use of the cache, pruning it if that is due.
    pub fn close(self, policy: &Policy, reporter: &Reporter) {
        let Writes { added, first_failure } = std::mem::take(&mut *self.writes());
        if let Some(error) = &first_failure {
            reporter.remark(format!("cache: cannot write to {}: {error}", self.folder.display()));
        }
        // Pruning may cure a full disk.
        if prune::account(&self.folder, added, policy) || first_failure.is_some() {
            let _ = reporter.phase("prune cache", || prune::prune(&self.folder, policy));
        }
    }

    fn try_write(&self, key: Key, contents: &[u8]) -> io::Result<()> {
        let mut file = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .rand_bytes(TEMPORARY_RANDOM_LENGTH)
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(&self.folder)?;
        file.as_file_mut().write_all(contents)?;
        file.as_file_mut().write_all(&checksum(key, contents))?;
        file.persist(self.path_of(key))?;
        Ok(())
    }

    fn path_of(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{ENTRY_PREFIX}{key}"))
    }

    fn writes(&self) -> MutexGuard<'_, Writes> {
        self.writes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// It covers the key, so an entry under another's name is damaged too.
fn checksum(key: Key, contents: &[u8]) -> [u8; 16] {
    Key::of((key, Key::of_bytes(contents))).to_bytes()
}

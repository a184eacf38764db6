//! Where the cache is when the command line does not say, how its folder is made, and what its files are called.
//!
//! Whoever can write to the cache can put code into the user's programs, and whoever can read it sees their code.

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{env, io};

/// How the names of the cache's files begin. The key follows, or a random suffix while the file is being written.
pub const ENTRY_PREFIX: &str = "ingot-";
pub const TEMPORARY_PREFIX: &str = "ingot-partial-";
pub const TEMPORARY_RANDOM_LENGTH: usize = 12;

const PRIVATE: u32 = 0o700;
/// Backup programs skip a folder with this file.
const BACKUP_TAG: (&str, &str) = ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");

pub fn default_folder() -> Option<PathBuf> {
    from_environment().or_else(under_user_cache)
}

pub(super) fn from_environment() -> Option<PathBuf> {
    env::var_os("INGOT_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

fn under_user_cache() -> Option<PathBuf> {
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let configured = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let user_cache = match configured {
        Some(folder) => folder,
        None => env::home_dir()?.join(in_home),
    };
    Some(user_cache.join("ingot"))
}

/// A folder that exists stays as it is, since its owner may mean to share it.
pub(super) fn make_named(folder: &Path) -> io::Result<()> {
    // The parents may hold more than the cache, but whoever could write to them could swap the folder.
    if let Some(parent) = folder.parent() {
        DirBuilder::new().recursive(true).mode(0o755).create(parent)?;
    }
    DirBuilder::new().recursive(true).mode(PRIVATE).create(folder)
}

pub(super) fn make_private_default() -> io::Result<PathBuf> {
    let folder = under_user_cache().ok_or_else(|| io::Error::other("there is no home folder"))?;
    if !folder.is_dir() {
        DirBuilder::new().recursive(true).mode(PRIVATE).create(&folder)?;
        fs::write(folder.join(BACKUP_TAG.0), BACKUP_TAG.1)?;
    }
    let metadata = fs::metadata(&folder)?;
    if metadata.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::other(format!("{} belongs to another user", folder.display())));
    }
    if metadata.mode() & 0o077 != 0 {
        fs::set_permissions(&folder, Permissions::from_mode(PRIVATE))?;
    }
    Ok(folder)
}

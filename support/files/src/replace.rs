//! Writes a new version of a file, in its place or beside it, that is never more open than the original.
//!
//! The new file is made in a private folder and gets its final owner, ACL and mode there. Only then is it renamed, so
//! neither the umask nor a folder's default ACL lets anyone open it in between.

use crate::access::Access;
use crate::output::cannot_write;
use crate::scratch::ScratchFolder;
use ingot_diagnostics::{Diagnostic, Error, Result};
use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Has `write` make a file, and moves that to `path`. If that is `original`, the file keeps its owner, mode and extended
/// attributes. `as_read` describes the original when its contents were read.
pub fn write_like(
    path: &Path,
    original: &Path,
    as_read: &Metadata,
    write: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let failed = |error| cannot_write(path, &error);
    if path.exists() && !path.is_file() {
        return write(path);
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(failed)?;
    let folder = ScratchFolder::inside(target.parent().unwrap_or(&target), ".ingot-").map_err(failed)?;
    let new_path = folder.path().join(target.file_name().unwrap_or_default());
    write(&new_path).map_err(|error| rename_in_messages(error, &new_path, path))?;

    let new = File::open(&new_path).map_err(failed)?;
    let access = current_access(original, as_read)?;
    if original.canonicalize().is_ok_and(|original| original == target) {
        access.restore(&new).map_err(|error| {
            Diagnostic::new(format!("cannot replace {}: {error}", path.display()))
                .remedy("run this as root, or write a copy with -o")
        })?;
    } else {
        access.share(&new, fs::metadata(&target).ok().as_ref()).map_err(failed)?;
    }
    new.sync_all().map_err(failed)?;
    fs::rename(&new_path, &target).map_err(failed)
}

/// Read last, so that a `chmod` during the work holds. Another file's privileges must not pass to these contents.
fn current_access(original: &Path, as_read: &Metadata) -> Result<Access> {
    let unreadable = |error| Diagnostic::new(format!("cannot read {}: {error}", original.display()));
    let version = |file: &Metadata| (file.dev(), file.ino(), file.len(), file.mtime(), file.mtime_nsec());
    // A pipe has no second reader.
    if !as_read.is_file() {
        return Ok(Access::private(as_read));
    }
    let file = File::open(original).map_err(unreadable)?;
    if version(&file.metadata().map_err(unreadable)?) != version(as_read) {
        return Err(crate::mapping::changed(original).into());
    }
    Ok(Access::of(&file).map_err(unreadable)?)
}

fn rename_in_messages(mut error: Error, temporary: &Path, path: &Path) -> Error {
    for diagnostic in &mut error.0 {
        diagnostic.headline = diagnostic.headline.replace(&*temporary.to_string_lossy(), &path.to_string_lossy());
    }
    error
}

//! The names of members are bytes, and those of files are paths.

use ingot_diagnostics::Diagnostic;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub fn as_path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}

pub fn as_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

pub fn cannot_read(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {error}", path.display()))
}

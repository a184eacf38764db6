//! What the linker tells the part that links GPU and other device code.

use std::path::PathBuf;

/// clang describes each kernel and device variable to the host in a symbol of this prefix and its name.
pub const ENTRY_PREFIX: &[u8] = b".offloading.entry.";

pub struct DeviceInputs<'a> {
    /// The objects and bitcode files in command-line order, with the archive members that the host does not need.
    pub files: Vec<HostFile<'a>>,
    pub triple: &'a str,
    /// The link's shared libraries and compiler runtimes.
    pub libraries: Vec<&'a str>,
    pub library_paths: &'a [PathBuf],
}

pub struct HostFile<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    pub is_loaded: bool,
    pub is_member: bool,
    /// The device names that the host will look up. A file that is not loaded has none.
    pub entries: Vec<&'a [u8]>,
    /// It is loaded, and expects HIP's device link.
    pub needs_hip: bool,
    /// It is loaded, and expects NVIDIA's device link.
    pub needs_nvlink: bool,
}

//! What the linker tells the part that links GPU and other device code.

use std::path::PathBuf;

/// clang describes each kernel and device variable to the host in a symbol of this prefix and its name.
pub const ENTRY_PREFIX: &[u8] = b".offloading.entry.";
/// With clang's old driver, a HIP object expects the link to define a symbol of each of these prefixes.
pub const HIP_BUNDLE_PREFIX: &[u8] = b"__hip_fatbin";
pub const HIP_HANDLE_PREFIX: &[u8] = b"__hip_gpubin_handle";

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
    /// The undefined names by which it refers to HIP's bundle and that one's handle, if it is loaded.
    pub hip_references: Vec<&'a [u8]>,
    /// It is loaded, and expects NVIDIA's device link.
    pub needs_nvlink: bool,
}

//! Links the device code that clang embeds in host objects, and makes the host object that registers it at start-up.
//!
//! The host's resolution comes first and decides which kernels and variables the program has. Device code is then
//! linked from those as roots, once for each architecture.

mod arch;
mod bundle;
mod bytes;
mod cuda;
mod device_link;
mod fatbin;
mod host;
mod image;
mod module;
mod openmp;
mod ptx;
mod registration;
mod toolkit;

pub use arch::Arch;
pub use bundle::{commands, run};
pub use host::DeviceLinker;
pub use toolkit::Toolkit;

use host::OffloadFile;
use image::Language;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::devices::DeviceInputs;
use rayon::prelude::*;

impl DeviceLinker<'_> {
    /// Returns the native objects to add to the host's link.
    pub fn link(&self, inputs: &DeviceInputs<'_>) -> Result<Vec<Vec<u8>>> {
        let files =
            inputs.files.par_iter().map(|host| Ok(OffloadFile { host, images: image::find(host.name, host.bytes)? }));
        let mut files = Error::gather(files.collect::<Vec<_>>())?;
        Error::unless_empty(files.iter().filter_map(OffloadFile::unsupported).collect())?;
        files.retain(|file| !file.images.is_empty());
        let is_used = |language| files.iter().any(|file| !file.host.entries.is_empty() && file.has(language));
        let mut sources = Vec::new();
        if is_used(Language::Cuda) {
            sources.push(("cuda", cuda::link(self, inputs, &files)?));
        }
        if is_used(Language::OpenMp) {
            if !self.archs.is_empty() {
                return Err(Diagnostic::new("OpenMP's device code cannot be linked for other architectures").into());
            }
            sources.push(("openmp", openmp::link(self, inputs, &files)?));
        }
        let objects =
            sources.iter().map(|(name, source)| registration::compile(self.backend, name, inputs.triple, source));
        Ok(Error::gather(objects)?.concat())
    }
}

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
mod image;
mod module;
mod openmp;
mod registration;
mod toolkit;

pub use arch::Arch;
pub use bundle::{commands, run};
pub use toolkit::Toolkit;

use image::{Image, Language};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_driver::Backend;
use ingot_linker_common::devices::{DeviceInputs, HostFile};
use rayon::prelude::*;
use std::ffi::OsString;

pub struct DeviceLinker<'a> {
    pub backend: &'a Backend<'a>,
    pub toolkit: &'a Toolkit,
    /// If there are any, they replace the GPUs that the objects were compiled for.
    pub archs: &'a [Arch],
    /// Runs an ELF link with these arguments, for a device that is a CPU.
    pub link_elf: &'a (dyn Fn(Vec<OsString>) -> Result<()> + Sync),
}

/// A host file that has device code.
struct Carrier<'a> {
    host: &'a HostFile<'a>,
    images: Vec<Image>,
}

impl DeviceLinker<'_> {
    /// Returns the native objects to add to the host's link.
    pub fn link(&self, request: &DeviceInputs<'_>) -> Result<Vec<Vec<u8>>> {
        let carriers =
            request.files.par_iter().map(|host| Ok(Carrier { host, images: image::find(host.name, host.bytes)? }));
        let mut carriers = Error::gather(carriers.collect::<Vec<_>>())?;
        Error::unless_empty(carriers.iter().filter_map(Carrier::obstacle).collect())?;
        carriers.retain(|carrier| !carrier.images.is_empty());
        let is_used =
            |language| carriers.iter().any(|carrier| !carrier.host.entries.is_empty() && carrier.has(language));
        let mut sources = Vec::new();
        if is_used(Language::Cuda) {
            sources.push(("cuda", cuda::link(self, request, &carriers)?));
        }
        if is_used(Language::OpenMp) {
            if !self.archs.is_empty() {
                return Err(Diagnostic::new("OpenMP's device code cannot be linked for other architectures").into());
            }
            sources.push(("openmp", openmp::link(self, request, &carriers)?));
        }
        let objects =
            sources.iter().map(|(name, source)| registration::compile(self.backend, name, request.triple, source));
        Ok(Error::gather(objects)?.concat())
    }
}

impl Carrier<'_> {
    fn has(&self, language: Language) -> bool {
        self.images.iter().any(|image| image.language == language)
    }

    /// Why the program would lack this file's kernels.
    fn obstacle(&self) -> Option<Diagnostic> {
        let name = self.host.name;
        let has_entries = !self.host.entries.is_empty();
        let (headline, remedy) = if self.host.needs_hip || self.host.is_loaded && self.has(Language::Hip) {
            (
                format!("{name} has HIP device code, which Ingot does not link yet"),
                "link with hipcc, or compile without -fgpu-rdc",
            )
        } else if self.host.needs_nvlink {
            let remedy =
                "compile it with clang, --offload-new-driver and -foffload-lto, or add the object from nvcc -dlink";
            (format!("{name} has relocatable CUDA code in NVIDIA's format, which only nvlink can link"), remedy)
        } else if has_entries && self.has(Language::Other) {
            (format!("{name} has device code of a language that Ingot does not know"), "link with --offload-link")
        } else if has_entries && self.images.is_empty() {
            (
                format!("{name} declares kernels, but its device code is missing"),
                "compile it again, and do not strip it",
            )
        } else {
            return None;
        };
        Some(Diagnostic::new(headline).remedy(remedy))
    }
}

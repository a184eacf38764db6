//! Links the device code that clang embeds in host objects, and makes the host object that registers it at start-up.
//!
//! The host's resolution comes first and decides which kernels and variables the program has. Device code is then
//! linked from those as roots, once for each language and architecture.

mod amdgpu;
mod arch;
mod bundle;
mod bytes;
mod code_object;
mod cuda;
mod device_link;
mod fatbin;
mod hip;
mod host;
mod image;
mod libraries;
mod module;
mod openmp;
mod ptx;
mod registration;
mod resolve;
mod sm;
mod snippet;
mod sources;
mod toolkit;

pub use arch::Arch;
pub use bundle::{commands, run};
pub use host::DeviceLinker;
pub use toolkit::Toolkit;

use device_link::Tools;
use host::OffloadFile;
use image::Language;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::devices::DeviceInputs;
use rayon::prelude::*;

impl DeviceLinker<'_> {
    /// Returns the native objects to add to the host's link.
    pub fn link(&self, inputs: &DeviceInputs<'_>) -> Result<Vec<Vec<u8>>> {
        let files = inputs
            .files
            .par_iter()
            .map(|host| Ok(OffloadFile { host, images: image::find_in_any(self.backend, host.name, host.bytes)? }));
        let mut files = Error::gather(files.collect::<Vec<_>>())?;
        Error::unless_empty(files.iter().filter_map(OffloadFile::unsupported).collect())?;
        files.retain(|file| !file.images.is_empty());
        self.check_archs(&files)?;
        let tools = &Tools { backend: self.backend, toolkit: self.toolkit, library_paths: inputs.library_paths };
        let languages = [Language::Cuda, Language::Hip, Language::OpenMp];
        let used = languages.into_par_iter().filter(|&language| files.iter().any(|file| file.registers(language)));
        let objects = used.map(|language| {
            let (name, source) = match language {
                Language::Cuda => ("cuda", cuda::link(tools, &files, self.archs)?),
                Language::Hip => ("hip", hip::link(tools, &files, self.archs)?),
                _ => ("openmp", openmp::link(self, tools, inputs, &files)?),
            };
            let name = format!("{name}-registration");
            snippet::compile(&self.backend.for_part(&name), &name, inputs.triple, &source)
        });
        Ok(Error::gather(objects.collect::<Vec<_>>())?.concat())
    }

    fn check_archs(&self, files: &[OffloadFile<'_>]) -> Result<()> {
        let images = || files.iter().filter(|file| file.host.is_loaded).flat_map(|file| &file.images);
        match self.archs.iter().find(|arch| !images().any(|image| image.vendor() == Some(arch.vendor()))) {
            Some(arch) => {
                let vendor = arch.vendor();
                Err(Diagnostic::new(format!("cannot link for {arch}: the program has no code for {vendor}'s GPUs"))
                    .into())
            }
            None => Ok(()),
        }
    }
}

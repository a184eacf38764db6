//! What the device links of all languages start from: the settings, and the host files that have device code.

use crate::arch::Arch;
use crate::image::{Image, Language};
use crate::toolkit::Toolkit;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_driver::Backend;
use ingot_linker_common::devices::HostFile;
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
pub struct OffloadFile<'a> {
    pub host: &'a HostFile<'a>,
    pub images: Vec<Image>,
}

impl OffloadFile<'_> {
    pub(crate) fn has(&self, language: Language) -> bool {
        self.images.iter().any(|image| image.language == language)
    }

    /// Why the program would lack this file's kernels.
    pub(crate) fn unsupported(&self) -> Option<Diagnostic> {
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

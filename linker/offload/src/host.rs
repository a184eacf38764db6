//! What the device links of all languages start from: the settings, and the host files that have device code.

use crate::arch::{Arch, Vendor};
use crate::image::{Image, Language};
use crate::toolkit::Toolkit;
use ingot_bitcode::symtab::{State, SymbolTable};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_driver::Backend;
use ingot_linker_common::devices::HostFile;
use rustc_hash::FxHashSet;
use std::ffi::OsString;

pub struct DeviceLinker<'a> {
    pub backend: &'a Backend<'a>,
    pub toolkit: &'a Toolkit,
    /// If there are any, they replace those of their vendor's GPUs that the objects were compiled for.
    pub archs: &'a [Arch],
    /// Runs an ELF link with these arguments, for a device that is a CPU.
    pub link_elf: &'a (dyn Fn(Vec<OsString>) -> Result<()> + Sync),
}

/// A host file that has device code.
pub struct OffloadFile<'a> {
    pub host: &'a HostFile<'a>,
    pub images: Vec<Image>,
}

impl<'a> OffloadFile<'a> {
    fn has(&self, language: Language) -> bool {
        self.images.iter().any(|image| image.language == language)
    }

    pub(crate) fn has_code_for(&self, language: Language, vendor: Vendor) -> bool {
        self.images.iter().any(|image| image.is_for(language, vendor))
    }

    /// Whether the host expects the runtime of this language to know kernels or variables of this file.
    pub(crate) fn registers(&self, language: Language) -> bool {
        language == Language::Hip && !self.host.hip_references.is_empty() || !self.entries(language).is_empty()
    }

    /// `ld -r` can leave several languages in one file. Then an entry is that of the language which defines its name,
    /// and OpenMP, some of whose entries have no symbol, takes the rest.
    pub(crate) fn entries(&self, language: Language) -> Vec<&'a [u8]> {
        if !self.has(language) {
            return Vec::new();
        }
        let mut entries = self.host.entries.clone();
        if entries.is_empty() || self.images.iter().all(|image| image.language == language) {
            return entries;
        }
        let takes_rest = language == Language::OpenMp;
        let deciding = self.images.iter().filter(|image| (image.language == language) != takes_rest);
        let tables: Vec<SymbolTable<'_>> = deciding.filter_map(|image| SymbolTable::read(&image.bytes).ok()).collect();
        let definitions = tables.iter().flat_map(|table| &table.symbols).filter(|it| it.state != State::Undefined);
        let defined: FxHashSet<&[u8]> = definitions.map(|symbol| &*symbol.name).collect();
        entries.retain(|name| defined.contains(name) != takes_rest);
        entries
    }

    /// Why the program would lack this file's kernels.
    pub(crate) fn unsupported(&self) -> Option<Diagnostic> {
        let name = self.host.name;
        let has_entries = !self.host.entries.is_empty();
        let needs_bundle = !self.host.hip_references.is_empty();
        let foreign = self.images.iter().find(|image| match image.language {
            Language::Cuda => image.vendor() != Some(Vendor::Nvidia),
            Language::Hip => image.vendor() != Some(Vendor::Amd),
            Language::OpenMp | Language::Other => false,
        });
        let (headline, remedy) = if let Some(image) = foreign.filter(|_| has_entries || needs_bundle) {
            (
                format!("{name} has device code for '{}', which Ingot does not link", image.triple),
                "link with --offload-link",
            )
        } else if self.host.needs_nvlink {
            let remedy =
                "compile it with clang, --offload-new-driver and -foffload-lto, or add the object from nvcc -dlink";
            (format!("{name} has relocatable CUDA code in NVIDIA's format, which only nvlink can link"), remedy)
        } else if has_entries && self.has(Language::Other) {
            (format!("{name} has device code of a language that Ingot does not know"), "link with --offload-link")
        } else if has_entries && self.images.is_empty() || needs_bundle && !self.has(Language::Hip) {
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

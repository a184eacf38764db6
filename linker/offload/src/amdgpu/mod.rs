//! What a device link does for an AMD GPU: it checks that the files agree, and names ROCm's libraries.

pub mod offload_bundle;
mod target_id;

pub use target_id::TargetId;

use crate::arch::Vendor;
use crate::code_object::{self, Failure};
use crate::module::{Description, Module};
use crate::snippet;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_driver::Backend;
use std::path::{Path, PathBuf};

/// That of LLVM 22 and 23, times 100 as in the module flag.
const DEFAULT_CODE_OBJECT_VERSION: u64 = 600;

/// Only ROCm's libraries define names that start with these.
pub const LIBRARY_PREFIXES: [&[u8]; 4] = [b"__ocml_", b"__ockl_", b"__oclc_", b"__atomic_work_item_fence"];

/// What all functions of a code object must have in common, beyond its target ID.
pub struct Abi {
    wavefront_size: u64,
    code_object_version: u64,
}

impl Abi {
    pub fn of(id: &TargetId, modules: &[Module<'_>]) -> Result<Self> {
        let wavefront_size = agreed(id, modules, "wavefront size", "-mwavefrontsize64", |_, description| {
            let size = description.features.split(',').find_map(|feature| feature.strip_prefix("+wavefrontsize"));
            size?.parse().ok()
        })?;
        let version = agreed(id, modules, "code object version", "-mcode-object-version", |module, description| {
            // A library may leave it to the program.
            let default = module.is_in_host.then_some(DEFAULT_CODE_OBJECT_VERSION);
            Some(description.code_object_version.or(default)? / 100)
        })?;
        Ok(Self {
            wavefront_size: wavefront_size.unwrap_or(id.default_wavefront_size().into()),
            code_object_version: version.map_or(DEFAULT_CODE_OBJECT_VERSION, |version| version * 100),
        })
    }

    /// For the code generator.
    pub fn features(&self, id: &TargetId) -> String {
        let mut features = id.features();
        features.push(format!("+wavefrontsize{}", self.wavefront_size));
        features.join(",")
    }

    /// The libraries in ROCm's folder of bitcode. The small ones each define a constant that the others test. The
    /// link is not told of fast-math flags, so these choose exact results.
    pub fn libraries(&self, id: &TargetId, folder: &Path) -> Vec<PathBuf> {
        let names = [
            "hip",
            "ocml",
            "ockl",
            "oclc_daz_opt_off",
            "oclc_unsafe_math_off",
            "oclc_finite_only_off",
            "oclc_correctly_rounded_sqrt_on",
            if self.wavefront_size == 64 { "oclc_wavefrontsize64_on" } else { "oclc_wavefrontsize64_off" },
            &format!("oclc_isa_version_{}", id.processor.trim_start_matches("gfx")),
            &format!("oclc_abi_version_{}", self.code_object_version),
        ];
        names.iter().map(|name| folder.join(format!("{name}.bc"))).filter(|path| path.is_file()).collect()
    }
}

/// Whether libLLVM lacks this target. It would then compile for a stand-in, and fail in some obscure way.
pub fn is_unknown(backend: &Backend<'_>, id: &TargetId) -> bool {
    let objects = snippet::compile(backend, "probe", Vendor::Amd.triple(), "@probe = addrspace(1) global i8 0");
    let objects = objects.unwrap_or_default();
    objects.first().is_some_and(|object| matches!(code_object::link(object, id), Err(Failure::UnknownTarget)))
}

pub fn unknown(id: &TargetId) -> Diagnostic {
    Diagnostic::new(format!("libLLVM cannot generate code for {id}"))
        .remedy("name a processor that it knows, with only the features that this has")
}

/// The value that all loaded modules give, of those that give one.
fn agreed(
    id: &TargetId,
    modules: &[Module<'_>],
    what: &str,
    flag: &str,
    value: impl Fn(&Module<'_>, &Description) -> Option<u64>,
) -> Result<Option<u64>> {
    let mut values = modules.iter().filter_map(|module| Some((module, value(module, module.description.as_ref()?)?)));
    let Some((first, expected)) = values.next() else { return Ok(None) };
    let Some((other, found)) = values.find(|&(_, value)| value != expected) else { return Ok(Some(expected)) };
    Err(Diagnostic::new(format!("the device code for {id} has more than one {what}"))
        .place(format!("{expected} in {}", first.name))
        .place(format!("{found} in {}", other.name))
        .remedy(format!("compile all files with the same {flag}"))
        .into())
}

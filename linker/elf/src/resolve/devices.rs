//! Notices device code in the link, has it linked, and adds the objects that register it.

use super::Resolved;
use super::names::Definition;
use crate::input::File;
use crate::optimizer::ElfOptimizer;
use ingot_bitcode::symtab::State;
use ingot_diagnostics::{Error, Reporter, Result};
use ingot_linker_common::devices::{DeviceInputs, ENTRY_PREFIX, HIP_BUNDLE_PREFIX, HIP_HANDLE_PREFIX, HostFile};
use ingot_linker_common::ids::FileId;

/// The name of the objects that hold the linked device code.
pub const REGISTRATION: &str = "the registration of device code";
const NVLINK_PREFIX: &[u8] = b"__cudaRegisterLinkedBinary";
/// clang's own device link leaves an object that walks the entries from here, and the bitcode too.
const REGISTRATION_MARKS: [&[u8]; 4] = [
    b"__start_llvm_offload_entries",
    b"__start_hip_offloading_entries",
    b"__start_cuda_offloading_entries",
    b"__start_omp_offloading_entries",
];
const RUNTIMES: [&str; 3] = ["libgcc.a", "libclang_rt.builtins", "libc_nonshared.a"];

impl Resolved<'_> {
    pub fn link_devices(mut self, optimizer: &dyn ElfOptimizer, reporter: &Reporter) -> Result<Self> {
        if self.options.relocatable || !self.has_unlinked_device_code() {
            return Ok(self);
        }
        let objects = reporter.phase("link device code", || optimizer.link_devices(&self.device_inputs()))?;
        let storage = self.loader.storage;
        let files = objects.into_iter().map(|bytes| File::compiled(REGISTRATION.into(), bytes, storage));
        self.add_files(Error::gather(files)?);
        Ok(self)
    }

    fn has_unlinked_device_code(&self) -> bool {
        let mut is_needed = false;
        for global in self.names.globals.iter().filter(|global| matches!(global.name, [b'.', ..] | [b'_', b'_', ..])) {
            match global.definition {
                Definition::Regular { .. } => is_needed |= global.name.starts_with(ENTRY_PREFIX),
                Definition::None if global.referenced && REGISTRATION_MARKS.contains(&global.name) => return false,
                Definition::None if global.wanted => {
                    is_needed |= global.name.starts_with(HIP_BUNDLE_PREFIX) || global.name.starts_with(NVLINK_PREFIX);
                }
                _ => {}
            }
        }
        is_needed
    }

    fn device_inputs(&self) -> DeviceInputs<'_> {
        let is_runtime =
            |path: &&str| path.rsplit('/').next().is_some_and(|name| RUNTIMES.iter().any(|it| name.starts_with(it)));
        let libraries = self.files.entries().filter_map(|(_, file)| match file.shared() {
            Some(_) => Some(file.name()),
            None => file.origin.member_of().map(|(archive, _)| archive).filter(is_runtime),
        });
        let mut libraries: Vec<&str> = libraries.collect();
        libraries.dedup();
        DeviceInputs {
            files: self.files.ids().filter_map(|id| self.host_file(id)).collect(),
            triple: self.loader.machine().triple(),
            libraries,
            library_paths: &self.options.library_paths,
        }
    }

    fn host_file(&self, id: FileId) -> Option<HostFile<'_>> {
        let file = &self.files[id];
        let binding = &self.bindings[id];
        let ids = if binding.loaded { &binding.symbols[..] } else { &[] };
        let symbols = || file.interface.symbols.iter().zip(ids);
        let missing =
            || symbols().filter(|&(_, &id)| self.names[id].definition == Definition::None).map(|(it, _)| it.name.bytes);
        let is_for_hip = |name: &&[u8]| name.starts_with(HIP_BUNDLE_PREFIX) || name.starts_with(HIP_HANDLE_PREFIX);
        let defined = symbols().filter(|(entry, _)| entry.state != State::Undefined);
        Some(HostFile {
            name: file.name(),
            bytes: file.object().map(|object| object.bytes).or(file.bitcode().map(|bitcode| bitcode.bytes))?,
            is_loaded: binding.loaded,
            is_member: file.origin.archive.is_some(),
            entries: defined.filter_map(|(entry, _)| entry.name.bytes.strip_prefix(ENTRY_PREFIX)).collect(),
            hip_references: missing().filter(is_for_hip).collect(),
            needs_nvlink: missing().any(|name| name.starts_with(NVLINK_PREFIX)),
        })
    }
}

//! Gives the ELF linker an optimizer that also links device code and stores bitcode.

use crate::optimizer::Optimizer;
use ingot_diagnostics::Result;
use ingot_elf::snapshot::{File, Role, Section, Snapshot};
use ingot_elf::{ElfOptimizer, Options};
use ingot_linker_common::devices::DeviceInputs;
use ingot_lto_interface::{Object, OutputKind, Request};
use ingot_offload::{Arch, DeviceLinker, Toolkit};
use ingot_retarget::{Container, Header, llvm_options};
use std::sync::OnceLock;

pub struct WholeLink<'a> {
    host: Optimizer<'a>,
    toolkit: Toolkit,
    /// Replaces the GPUs that the objects were compiled for. An empty list means that device code is linked already.
    pub gpu_archs: Option<Vec<Arch>>,
    /// If present, it gets the stored bitcode, and the program only refers to that.
    pub side_file: Option<OnceLock<Container>>,
}

impl<'a> WholeLink<'a> {
    pub fn new(host: Optimizer<'a>, toolkit: Toolkit) -> Self {
        Self { host, toolkit, gpu_archs: None, side_file: None }
    }
}

impl ingot_linker_common::Optimizer for WholeLink<'_> {
    fn compile(&self, request: &Request<'_>, output: OutputKind) -> Result<Vec<Object>> {
        self.host.compile(request, output)
    }
}

impl ElfOptimizer for WholeLink<'_> {
    fn link_devices(&self, request: &DeviceInputs<'_>) -> Result<Vec<Vec<u8>>> {
        if self.gpu_archs.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let backend = &self.host.0;
        let link_elf = |arguments| {
            // A device's objects may repeat the host's entries.
            let mut optimizer = Self::new(Optimizer(backend.for_part("device")), Toolkit::default());
            optimizer.gpu_archs = Some(Vec::new());
            ingot_elf::link(&Options::parse(arguments)?, &optimizer, backend.reporter())
        };
        let archs = self.gpu_archs.as_deref().unwrap_or_default();
        DeviceLinker { backend, toolkit: &self.toolkit, archs, link_elf: &link_elf }.link(request)
    }

    fn store(&self, mut snapshot: Snapshot) -> Result<Vec<Section>> {
        if let Some(at) = snapshot.files.iter().position(|file| file.role == Role::Bitcode) {
            let empty = snapshot.files[at].clone();
            let modules = self.host.0.take_stored_modules().into_iter();
            snapshot.files.splice(at..=at, modules.map(|bytes| File { bytes, ..empty.clone() }));
        }
        let config = self.host.0.config();
        llvm_options::store(&mut snapshot, &self.host.0.llvm_options().arguments);
        let level = format!("{:?}", config.level).trim_start_matches('O').to_owned();
        let container =
            Container::new(Header { level, default_cpu: config.cpu.clone(), ..Header::default() }, &snapshot)?;
        Ok(match &self.side_file {
            Some(side_file) => side_file.get_or_init(|| container).reference().into_sections(),
            None => container.into_sections(),
        })
    }
}

//! Gives the linker an optimizer that also links device code.

use crate::optimizer::Optimizer;
use ingot_diagnostics::Result;
use ingot_linker_core::lto::{self, Object};
use ingot_linker_core::{Options, devices};
use ingot_offload::{DeviceLinker, Toolkit};

pub struct WithDevices<'a> {
    pub host: Optimizer<'a>,
    pub toolkit: Toolkit,
}

impl lto::Optimizer for WithDevices<'_> {
    fn compile(&self, request: &lto::Request<'_>) -> Result<Vec<Object>> {
        self.host.compile(request)
    }

    fn link_devices(&self, request: &devices::Request<'_>) -> Result<Vec<Vec<u8>>> {
        let backend = &self.host.0;
        let link_elf = |arguments| {
            let optimizer = DeviceOnly(Optimizer(backend.for_part("device")));
            ingot_linker_core::link(&Options::parse(arguments)?, &optimizer, backend.reporter())
        };
        DeviceLinker { backend, toolkit: &self.toolkit, link_elf: &link_elf }.link(request)
    }
}

/// For the link of a device's image, whose objects may repeat the host's entries.
struct DeviceOnly<'a>(Optimizer<'a>);

impl lto::Optimizer for DeviceOnly<'_> {
    fn compile(&self, request: &lto::Request<'_>) -> Result<Vec<Object>> {
        self.0.compile(request)
    }

    fn link_devices(&self, _: &devices::Request<'_>) -> Result<Vec<Vec<u8>>> {
        Ok(Vec::new())
    }
}

//! The one door between the linker and link-time optimization.

use ingot_diagnostics::{Diagnostic, Result};
use ingot_lto_interface::{Object, OutputKind, Request};

/// Turns the bitcode files of a link into native objects.
pub trait Optimizer: Sync {
    /// Called at most once per link, and only if it has bitcode.
    fn compile(&self, request: &Request<'_>, output: OutputKind) -> Result<Vec<Object>>;

    /// Called before that, if the link has device code. Returns the native objects that hold and register it.
    fn link_devices(&self, _: &crate::devices::DeviceInputs<'_>) -> Result<Vec<Vec<u8>>> {
        Err(Diagnostic::new("the link has device code, and this optimizer cannot link any").into())
    }

    /// Called last, under `--store-bitcode`. Adds the optimized bitcode, and returns the sections to put in the output.
    fn store(&self, _: crate::snapshot::Snapshot) -> Result<Vec<crate::snapshot::Section>> {
        Err(Diagnostic::new("this optimizer cannot store bitcode").into())
    }
}

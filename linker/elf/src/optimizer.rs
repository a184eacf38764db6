//! What an ELF link needs of its optimizer beyond compiling bitcode.

use crate::snapshot::{Section, Snapshot};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::Optimizer;
use ingot_linker_common::devices::DeviceInputs;

/// An [`Optimizer`] that may also link device code and store bitcode.
pub trait ElfOptimizer: Optimizer {
    /// Called before [`Optimizer::compile`], if the link has device code. Returns the native objects that hold and
    /// register it.
    fn link_devices(&self, _: &DeviceInputs<'_>) -> Result<Vec<Vec<u8>>> {
        Err(Diagnostic::new("the link has device code, and this optimizer cannot link any").into())
    }

    /// Called last, under `--store-bitcode`. Adds the optimized bitcode, and returns the sections to put in the output.
    fn store(&self, _: Snapshot) -> Result<Vec<Section>> {
        Err(Diagnostic::new("this optimizer cannot store bitcode").into())
    }
}

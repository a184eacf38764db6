//! Makes the LTO driver a linker's optimizer. Neither crate depends on the other.

use ingot_diagnostics::Result;
use ingot_driver::Backend;
use ingot_lto_interface::{Object, OutputKind, Request};

pub struct Optimizer<'a>(pub Backend<'a>);

impl ingot_linker_common::Optimizer for Optimizer<'_> {
    fn compile(&self, request: &Request<'_>, output: OutputKind) -> Result<Vec<Object>> {
        self.0.compile(request, output)
    }
}

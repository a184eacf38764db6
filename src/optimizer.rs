//! Hands the linker's request to the back end. Neither knows the other's types.

use ingot_diagnostics::Result;
use ingot_driver::{Backend, Relocation};
use ingot_elf::lto::{self, Object, OutputKind, Request};

pub struct Optimizer<'a>(pub Backend<'a>);

impl lto::Optimizer for Optimizer<'_> {
    fn compile(&self, request: &Request<'_>) -> Result<Vec<Object>> {
        let inputs = request.inputs.iter().map(|input| ingot_driver::Input {
            name: &input.name,
            bytes: input.bytes,
            table: input.table,
            resolutions: &input.resolutions,
            comdats_kept: &input.comdats_kept,
        });
        let program = ingot_driver::Request {
            inputs: inputs.collect(),
            strip_debug: request.strip_debug,
            bounded_sections: &request.bounded_sections,
        };
        let relocation = match request.output {
            OutputKind::Executable => Relocation::Static,
            OutputKind::PositionIndependentExecutable | OutputKind::SharedLibrary => Relocation::Pic,
            OutputKind::Relocatable => Relocation::AsCompiled,
        };
        let objects = self.0.compile(&program, relocation)?;
        Ok(objects.into_iter().map(|object| Object { bytes: object.bytes, inputs: object.inputs }).collect())
    }
}

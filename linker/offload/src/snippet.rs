//! Compiles a small module that Ingot has written as text.

use ingot_bitcode::ir::Context;
use ingot_bitcode::symtab::{Resolution, State, SymbolTable};
use ingot_bitcode::{text, write};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_driver::Backend;
use ingot_lto_interface::{Input, OutputKind, Request};
use std::fmt::Display;

const PIC_FLAG: &str = "!llvm.module.flags = !{!0}\n!0 = !{i32 8, !\"PIC Level\", i32 2}\n";

/// Returns native objects.
pub fn compile(backend: &Backend<'_>, name: &str, triple: &str, source: &str) -> Result<Vec<Vec<u8>>> {
    let broken = |error: &dyn Display| {
        Diagnostic::new(format!("internal error in {name}: {error}")).remedy("please report this")
    };
    let context = Context::default();
    let source = format!("source_filename = \"{name}\"\ntarget triple = \"{triple}\"\n{source}\n{PIC_FLAG}");
    let module =
        text::parse(&context, source.as_bytes(), &text::Defaults::default()).map_err(|error| broken(&error))?;
    let bytes = &write::write_module(&context, &module);
    let table = &SymbolTable::read(bytes).map_err(|error| broken(&error))?;
    let resolutions = table.symbols.iter().map(|symbol| {
        let is_defined = symbol.state != State::Undefined;
        Resolution {
            prevailing: is_defined,
            final_definition: is_defined,
            visible_to_native: is_defined,
            ..Resolution::default()
        }
    });
    let resolutions = &resolutions.collect::<Vec<_>>();
    let inputs = vec![Input { name, bytes, table, resolutions, comdats_kept: &[] }];
    let request = Request { inputs, strip_debug: true, bounded_sections: &[], placements: &[] };
    Ok(backend.compile(&request, OutputKind::SharedLibrary)?.into_iter().map(|object| object.bytes).collect())
}

//! LLVM IR as text, which joins a link as the bitcode that it stands for.

use crate::machine::Machine;
use ingot_bitcode::build::{AARCH64_LINUX, X86_64_LINUX};
use ingot_bitcode::ir::Context;
use ingot_bitcode::text::{self, Defaults};
use ingot_bitcode::write::write_module;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::Storage;
use std::path::Path;

/// The bitcode for a file of IR text; any other file as it is. Text that names no target gets the link's.
pub fn assemble_if_text<'a>(path: &Path, bytes: &'a [u8], machine: Machine, storage: &'a Storage) -> Result<&'a [u8]> {
    let is_named_so = path.extension().is_some_and(|it| it == "ll") && !ingot_bitcode::symtab::is_bitcode(bytes);
    if !is_named_so && !text::looks_like_ir(bytes) {
        return Ok(bytes);
    }
    let (triple, data_layout) = match machine {
        Machine::X86_64 => X86_64_LINUX,
        Machine::AArch64 => AARCH64_LINUX,
    };
    let context = Context::default();
    let defaults = Defaults { source_filename: path.as_os_str().as_encoded_bytes(), triple, data_layout };
    let mut module = text::parse(&context, bytes, &defaults)
        .map_err(|error| Diagnostic::new(format!("{}:{error}", path.display())))?;
    // Older versions of LLVM spelled the layout in ways that today's code generator refuses.
    if Machine::of_triple(&module.header.triple) == Some(machine) {
        module.header.data_layout = data_layout.into();
    }
    Ok(storage.keep(write_module(&context, &module)))
}

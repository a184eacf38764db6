//! LLVM IR as text, which joins a link as the bitcode that it stands for.

use ingot_bitcode::build::{AARCH64_LINUX, X86_64_LINUX};
use ingot_bitcode::ir::Context;
use ingot_bitcode::text::{self, Defaults};
use ingot_bitcode::write::write_module;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::Machine;
use std::path::Path;

pub fn is_ir(path: &Path, source: &[u8]) -> bool {
    path.extension().is_some_and(|extension| extension == "ll") || text::looks_like_ir(source)
}

/// Returns bitcode. Text that names no target gets the link's.
pub fn assemble(path: &Path, source: &[u8], machine: Machine) -> Result<Vec<u8>> {
    let (triple, data_layout) = match machine {
        Machine::X86_64 => X86_64_LINUX,
        Machine::AArch64 => AARCH64_LINUX,
        Machine::Arm => (machine.triple(), "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"),
        Machine::RiscV32 => (machine.triple(), "e-m:e-p:32:32-i64:64-n32-S128"),
        Machine::RiscV64 => (machine.triple(), "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"),
    };
    let context = Context::default();
    let defaults = Defaults { source_filename: path.as_os_str().as_encoded_bytes(), triple, data_layout };
    let mut module = text::parse(&context, source, &defaults)
        .map_err(|error| Diagnostic::new(format!("{}:{error}", path.display())))?;
    // Older versions of LLVM spelled the layout in ways that today's code generator refuses.
    // On the other processors, it also depends on the ABI.
    let has_one_layout = matches!(machine, Machine::X86_64 | Machine::AArch64);
    if has_one_layout && Machine::of_triple(&module.header.triple) == Some(machine) {
        module.header.data_layout = data_layout.into();
    }
    Ok(write_module(&context, &module))
}

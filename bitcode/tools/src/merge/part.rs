//! The modules that are merged.

use ingot_bitcode::ir::Module;
use ingot_diagnostics::Diagnostic;

/// One module of one input.
pub struct Part {
    pub name: String,
    pub module: Module,
}

pub fn unreadable(name: &str, error: &ingot_bitcode::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read {name}: {error}"))
}

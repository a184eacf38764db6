//! Ingot's own back end: from a partition's IR straight to an ELF object, for x86-64 and AArch64.
//!
//! ```text
//! IR ─ translate ─ LIR ─ opt ─ select ─ regalloc ─ emit ─ merge tails ─ assemble ─ ELF, unwind tables, DWARF
//! ```
//!
//! It takes a subset of the IR. [`NativeScreen`] says beforehand whether a definition is in it, so that the optimizer
//! can put the rest into partitions for libLLVM.

mod aarch64;
mod assembly;
mod dwarf;
mod elf;
mod function;
mod generate;
mod lir;
#[cfg(test)]
mod llvm_mc;
mod machine;
mod opt;
mod regalloc;
mod screen;
mod target;
mod traits;
mod translate;
mod unit;
mod x86;

pub use screen::NativeScreen;

use ingot_codegen::{Obstacle, Partition, Settings};

/// Why there is no object.
#[derive(Debug)]
pub enum Failure {
    /// The partition has something that only libLLVM can compile, in this function or outside all.
    Declined { function: Option<Vec<u8>>, obstacle: Obstacle },
    /// A check that [`Settings::verify`] asks for has found a fault of the back end, in this function.
    Fault { function: Vec<u8>, problem: String },
}

impl From<Obstacle> for Failure {
    fn from(obstacle: Obstacle) -> Self {
        Self::Declined { function: None, obstacle }
    }
}

impl Failure {
    fn within(self, name: &[u8]) -> Self {
        match self {
            Self::Declined { obstacle, .. } => Self::Declined { function: Some(name.to_vec()), obstacle },
            fault @ Self::Fault { .. } => fault,
        }
    }
}

/// The object, with all that [`ingot_codegen::Compiled::object`] promises.
pub fn compile(partition: &Partition<'_>, settings: &Settings) -> Result<Vec<u8>, Failure> {
    let mut unit = unit::Unit::new(partition, settings)?;
    let mut debug_info = dwarf::DebugInfo::new(partition, &unit)?;
    for facts in &partition.functions {
        let (id, global) = &partition.globals[facts.position];
        if unit::is_emitted(global) {
            function::compile(&mut unit, debug_info.as_mut(), *id, global, facts)
                .map_err(|failure| failure.within(partition.context.text(global.name)))?;
        }
    }
    elf::add_data(&mut unit, partition)?;
    if let Some(debug_info) = debug_info {
        debug_info.write(&mut unit)?;
    }
    elf::add_notes(&mut unit, &partition.header);
    Ok(unit.object.write(unit.target.machine))
}

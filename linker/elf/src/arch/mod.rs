//! The processors. Each implements [`Arch`] with a table of its relocations, its relaxations and its PLT code.

pub mod aarch64;
pub mod arm;
mod attributes;
mod relocation;
pub mod riscv;
mod target;
mod x86_64;

pub use attributes::{Abi, Declaration};
pub use relocation::{DynamicKind, Field, Formula, Relaxation, Site};
pub use target::{Arch, Plt, PltStyle, ThunkShape};
pub use x86_64::X86_64;

use ingot_linker_common::Machine;

/// [`Arch::describe`], for the few callers that are not generic.
pub fn describe(machine: Machine, relocation: u32) -> Option<(Formula, Field)> {
    match machine {
        Machine::X86_64 => X86_64::describe(relocation),
        Machine::AArch64 => aarch64::AArch64::describe(relocation),
        Machine::Arm => arm::Arm::describe(relocation),
        Machine::RiscV32 => riscv::RiscV::<32>::describe(relocation),
        Machine::RiscV64 => riscv::RiscV::<64>::describe(relocation),
    }
}

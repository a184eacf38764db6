//! AArch64 with the AAPCS64, in the small code model. This file has its tables of registers and conventions.

mod condition;
mod emit;
mod encode;
#[cfg(test)]
mod encoding_tests;
mod forms;
mod frame;
mod op;
mod select;
mod select_floats;
mod select_memory;

use crate::assembly::Assembler;
use crate::lir::{Builder, Ty, Value};
use crate::machine::{Reg, Registers, UnwindState};
use crate::target::{Features, Relocations, Target, feature_list};
use crate::translate::Convention;
use object::elf;

const X: [Reg; 32] = Reg::range(0);
const V: [Reg; 32] = Reg::range(32);
/// Carries a value between two places in memory, and a tail call's target.
const CARRIER: Reg = X[16];
/// For use within one instruction or move.
const SCRATCH: Reg = X[17];
const FLOAT_SCRATCH: Reg = V[30];
const FP: Reg = X[29];
const LR: Reg = X[30];
/// An instruction takes this number for one or the other.
const SP: Reg = X[31];
const ZERO: Reg = X[31];

/// Condition codes. Flipping the lowest bit gives the opposite.
mod cc {
    pub const EQ: u32 = 0;
    pub const NE: u32 = 1;
    pub const HS: u32 = 2;
    pub const LO: u32 = 3;
    pub const MI: u32 = 4;
    pub const VS: u32 = 6;
    pub const VC: u32 = 7;
    pub const HI: u32 = 8;
    pub const LS: u32 = 9;
    pub const GE: u32 = 10;
    pub const LT: u32 = 11;
    pub const GT: u32 = 12;
    pub const LE: u32 = 13;
}

const CONVENTION: Convention = Convention {
    int_arguments: X.split_at(8).0,
    float_arguments: V.split_at(8).0,
    int_results: X.split_at(8).0,
    float_results: V.split_at(8).0,
    result_address: Some(X[8]),
    float_count: None,
    keeps_blocks: true,
    extends_results: true,
};

#[rustfmt::skip]
const REGISTERS: Registers = Registers {
    ints: &[
        X[8], X[9], X[10], X[11], X[12], X[13], X[14], X[15], X[7], X[6], X[5], X[4], X[3], X[2], X[1], X[0],
        X[19], X[20], X[21], X[22], X[23], X[24], X[25], X[26], X[27], X[28],
    ],
    floats: &[
        V[16], V[17], V[18], V[19], V[20], V[21], V[22], V[23], V[24], V[25], V[26], V[27], V[28], V[29],
        V[7], V[6], V[5], V[4], V[3], V[2], V[1], V[0], V[8], V[9], V[10], V[11], V[12], V[13], V[14], V[15],
    ],
    preserved: Reg::set(&Reg::range::<10>(19)) | Reg::set(&Reg::range::<8>(32 + 8)),
    frame_pointer: FP,
    scratch: V[31],
};

pub const TARGET: Target = Target {
    machine: elf::EM_AARCH64,
    convention: &CONVENTION,
    registers: &REGISTERS,
    relocations: Relocations {
        absolute_64: elf::R_AARCH64_ABS64,
        absolute_32: elf::R_AARCH64_ABS32,
        relative_64: elf::R_AARCH64_PREL64,
        relative_32: elf::R_AARCH64_PREL32,
        thread_offset: None,
    },
    branches: encode::BRANCHES,
    at_entry: UnwindState { base: SP, offset: 0, saved: 0, is_signed: false },
    return_address: (30, None),
    dwarf_number: |reg| reg.number() + if reg.is_float() { 64 } else { 0 },
    function_align: (4, 16),
    property: (
        elf::GNU_PROPERTY_AARCH64_FEATURE_1_AND,
        &["branch-target-enforcement", "sign-return-address", "guarded-control-stack"],
    ),
    list_size: 32,
    start_list,
    // Only assembly without instructions is taken.
    assembler: Assembler { register: |_| None, statement: |_, _| None },
    has_vector_op: |op, lane| select_floats::vector_word(op, lane).is_some(),
    features,
    generate: crate::generate::generate::<emit::AArch64>,
};

fn start_list(builder: &mut Builder<'_>, list: Value, stack: Value, saved: Value, [ints, floats]: [i64; 2]) {
    let int_top = builder.offset(saved, 8 * 8);
    let float_top = builder.offset(int_top, 8 * 16);
    let int_offset = builder.constant(Ty::I32, 8 * (ints - 8));
    let float_offset = builder.constant(Ty::I32, 16 * (floats - 8));
    for (offset, value) in [(0, stack), (8, int_top), (16, float_top), (24, int_offset), (28, float_offset)] {
        builder.store(list, offset, value);
    }
}

fn features(_: &[u8], list: &[u8]) -> Option<Features> {
    /// These ask for more than instructions.
    const DEMANDS: [&str; 9] =
        ["reserve-", "call-saved-", "harden-", "tagged-", "tpidr", "strict-align", "execute-only", "fix-", "no-bti"];
    let is_met = |(is_on, name): (bool, &[u8])| match is_on {
        true => name == b"reserve-x18" || !DEMANDS.iter().any(|start| name.starts_with(start.as_bytes())),
        false => name != b"neon" && name != b"fp-armv8",
    };
    let features =
        Features { has_rounding: true, has_fma: true, has_unsigned_conversions: true, ..Features::default() };
    feature_list(list).all(is_met).then_some(features)
}

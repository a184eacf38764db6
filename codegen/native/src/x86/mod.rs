//! x86-64 with the System V ABI, in the small code model. This file has its tables of registers and conventions.

mod address;
mod assembler;
mod condition;
mod emit;
mod emit_conditions;
mod emit_moves;
mod encode;
#[cfg(test)]
mod encoding_tests;
mod forms;
mod frame;
mod op;
mod select;
mod select_floats;

use crate::lir::{Builder, Ty, Value};
use crate::machine::{Reg, Registers, UnwindState};
use crate::target::{Features, Relocations, Target, feature_list};
use crate::translate::Convention;
use object::elf;

const RAX: Reg = Reg(0);
const RCX: Reg = Reg(1);
const RDX: Reg = Reg(2);
const RBX: Reg = Reg(3);
const RSP: Reg = Reg(4);
const RBP: Reg = Reg(5);
const RSI: Reg = Reg(6);
const RDI: Reg = Reg(7);
const R8: Reg = Reg(8);
const R9: Reg = Reg(9);
const R10: Reg = Reg(10);
const R11: Reg = Reg(11);
const R12: Reg = Reg(12);
const R13: Reg = Reg(13);
const R14: Reg = Reg(14);
const R15: Reg = Reg(15);
const XMM: [Reg; 16] = Reg::range(32);
/// For use within one instruction or move.
const TEMPORARY: Reg = XMM[14];

/// Condition codes. Flipping the lowest bit gives the opposite.
mod cc {
    pub const O: u8 = 0;
    pub const B: u8 = 2;
    pub const AE: u8 = 3;
    pub const E: u8 = 4;
    pub const NE: u8 = 5;
    pub const BE: u8 = 6;
    pub const A: u8 = 7;
    pub const S: u8 = 8;
    pub const NS: u8 = 9;
    pub const P: u8 = 10;
    pub const NP: u8 = 11;
    pub const L: u8 = 12;
    pub const GE: u8 = 13;
    pub const LE: u8 = 14;
    pub const G: u8 = 15;
    /// These two take two flags.
    pub const EQUAL_AND_ORDERED: u8 = 16;
    pub const UNEQUAL_OR_UNORDERED: u8 = 17;
}

const CONVENTION: Convention = Convention {
    int_arguments: &[RDI, RSI, RDX, RCX, R8, R9],
    float_arguments: XMM.split_at(8).0,
    int_results: &[RAX, RDX, RCX],
    float_results: XMM.split_at(2).0,
    result_address: None,
    float_count: Some(RAX),
    keeps_blocks: false,
    extends_results: false,
};

/// Those that need no prefix come first.
const REGISTERS: Registers = Registers {
    ints: &[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R14, R15, R12, R13],
    floats: XMM.split_at(14).0,
    preserved: Reg::set(&[RBX, RBP, R12, R13, R14, R15]),
    frame_pointer: RBP,
    scratch: XMM[15],
};

pub const TARGET: Target = Target {
    machine: elf::EM_X86_64,
    convention: &CONVENTION,
    registers: &REGISTERS,
    relocations: Relocations {
        absolute_64: elf::R_X86_64_64,
        absolute_32: elf::R_X86_64_32,
        relative_64: elf::R_X86_64_PC64,
        relative_32: elf::R_X86_64_PC32,
        thread_offset: Some(elf::R_X86_64_DTPOFF64),
    },
    branches: encode::BRANCHES,
    at_entry: UnwindState { base: RSP, offset: 8, saved: 0, is_signed: false },
    return_address: (16, Some(8)),
    dwarf_number,
    function_align: (1, 16),
    property: (elf::GNU_PROPERTY_X86_FEATURE_1_AND, &["cf-protection-branch", "cf-protection-return"]),
    list_size: 24,
    start_list,
    assembler: assembler::ASSEMBLER,
    has_vector_op: |op, lane| select_floats::vector_form(op, lane).is_some(),
    features,
    generate: crate::generate::generate::<emit::X86>,
};

fn dwarf_number(reg: Reg) -> u8 {
    match reg.number() {
        number if reg.is_float() => 17 + number,
        number @ ..8 => [0, 2, 1, 3, 7, 6, 4, 5][usize::from(number)],
        number => number,
    }
}

fn start_list(builder: &mut Builder<'_>, list: Value, stack: Value, saved: Value, [ints, floats]: [i64; 2]) {
    let int_offset = builder.constant(Ty::I32, 8 * ints);
    let float_offset = builder.constant(Ty::I32, 8 * CONVENTION.int_arguments.len() as i64 + 16 * floats);
    for (offset, value) in [(0, int_offset), (4, float_offset), (8, stack), (16, saved)] {
        builder.store(list, offset, value);
    }
}

fn features(cpu: &[u8], list: &[u8]) -> Option<Features> {
    /// These ask for more than instructions.
    const DEMANDS: [&[u8]; 7] = [b"soft-float", b"retpoline", b"lvi-", b"seses", b"harden-", b"tagged-", b"reserve-"];
    const NEEDED: [&[u8]; 4] = [b"sse", b"sse2", b"cmov", b"64bit"];
    let level = [&b"x86-64-v2"[..], b"x86-64-v3", b"x86-64-v4"].iter().position(|&name| name == cpu);
    let mut features = Features {
        has_popcount: level.is_some(),
        has_rounding: level.is_some(),
        has_fma: level.is_some_and(|level| level > 0),
        ..Features::default()
    };
    for (is_on, name) in feature_list(list) {
        match name {
            _ if is_on && DEMANDS.iter().any(|start| name.starts_with(start)) => return None,
            _ if !is_on && NEEDED.contains(&name) => return None,
            b"popcnt" => features.has_popcount = is_on,
            b"sse4.1" => features.has_rounding = is_on,
            b"fma" => features.has_fma = is_on,
            b"sse3" | b"ssse3" if !is_on => (features.has_rounding, features.has_fma) = (false, false),
            b"sse4.2" | b"avx" if !is_on => features.has_fma = false,
            _ => {}
        }
    }
    Some(features)
}

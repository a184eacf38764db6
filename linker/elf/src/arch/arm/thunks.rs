//! The thunks with which a branch gets further than it reaches, or into the other instruction set.
//!
//! A thunk is in its caller's instruction set, changes no register but `ip`, and starts on a word boundary.

use super::Mapping;
use super::abi::Features;
use super::operand::Operand::{Move, ThumbMove};
use crate::arch::relocation::emit;

const MOVW_IP: u32 = 0xE300_C000;
const MOVT_IP: u32 = 0xE340_C000;
/// `ldr ip, [pc, #0]`
pub const LOAD_IP: u32 = 0xE59F_C000;
/// `add ip, pc, ip`
pub const ADD_PC_TO_IP: u32 = 0xE08F_C00C;
const BX_IP: u32 = 0xE12F_FF1C;

const THUMB_MOVW_IP: u32 = 0xF240_0C00;
const THUMB_MOVT_IP: u32 = 0xF2C0_0C00;
pub const THUMB_ADD_PC_TO_IP: u32 = 0x44FC;
const THUMB_BX_IP: u32 = 0x4760;
const THUMB_BX_PC: u32 = 0x4778;
pub const THUMB_NOP: u32 = 0x46C0;

pub fn size(features: Features, is_relative: bool) -> u64 {
    let plain = if features.is_thumb_only || features.has_movw { 12 } else { 16 };
    plain + if is_relative { 4 } else { 0 }
}

/// The lowest bit of `address` and of `target` is set for Thumb code.
pub fn write(code: &mut [u8], features: Features, is_relative: bool, address: u64, target: u64) {
    let start = address as u32 & !1;
    // What to load, if the code then adds a `pc` that reads as this far into the thunk.
    let operand = |pc: u32| (target as u32).wrapping_sub(if is_relative { start.wrapping_add(pc) } else { 0 });
    if address & 1 == 0 {
        return write_arm(code, features, is_relative, operand);
    }
    if features.has_movw {
        let [low, high] = thumb_load_ip(operand(12));
        let jump = if is_relative { pair(THUMB_ADD_PC_TO_IP, THUMB_BX_IP) } else { pair(THUMB_BX_IP, THUMB_NOP) };
        emit(code, &[low, high, jump]);
    } else if !features.is_thumb_only {
        emit(code, &[pair(THUMB_BX_PC, THUMB_NOP)]);
        write_arm(&mut code[4..], features, is_relative, |pc| operand(pc + 4));
    } else if is_relative {
        // push {r0}; ldr r0, [pc, #8]; mov ip, r0; pop {r0}; add ip, pc; bx ip
        emit(code, &[pair(0xB401, 0x4802), pair(0x4684, 0xBC01), pair(THUMB_ADD_PC_TO_IP, THUMB_BX_IP), operand(12)]);
    } else {
        // push {r0, r1}; ldr r0, [pc, #4]; str r0, [sp, #4]; pop {r0, pc}
        emit(code, &[pair(0xB403, 0x4801), pair(0x9001, 0xBD01), operand(0)]);
    }
}

/// Where the processor allows it, there is no literal, so that the code need not be readable.
fn write_arm(code: &mut [u8], features: Features, is_relative: bool, operand: impl Fn(u32) -> u32) {
    let half = |instruction, value: u32| Move(0).encode(instruction, value.into()).unwrap_or(0);
    let low = half(MOVW_IP, operand(16));
    let high = half(MOVT_IP, operand(16) >> 16);
    match (features.has_movw, is_relative) {
        (true, true) => emit(code, &[low, high, ADD_PC_TO_IP, BX_IP]),
        (true, false) => emit(code, &[low, high, BX_IP]),
        (false, true) => emit(code, &[LOAD_IP | 4, ADD_PC_TO_IP, BX_IP, operand(12)]),
        (false, false) => emit(code, &[LOAD_IP, BX_IP, operand(0)]),
    }
}

/// The instruction sets and the literal of what [`write`] writes, by their offsets.
pub fn mappings(features: Features, is_relative: bool, is_thumb: bool) -> Vec<(u64, Mapping)> {
    let mut mappings = vec![(0, if is_thumb { Mapping::Thumb } else { Mapping::Arm })];
    if features.has_movw {
        return mappings;
    }
    let mut literal = if is_relative { 12 } else { 8 };
    if is_thumb && !features.is_thumb_only {
        mappings.push((4, Mapping::Arm));
        literal += 4;
    }
    mappings.push((literal, Mapping::Data));
    mappings
}

/// Two halfwords of Thumb code as one word.
pub fn pair(first: u32, second: u32) -> u32 {
    second << 16 | first
}

/// `movw` and `movt`
pub fn thumb_load_ip(value: u32) -> [u32; 2] {
    let half = |instruction, value: u32| ThumbMove(0).encode(instruction, value.into()).unwrap_or(0).rotate_left(16);
    [half(THUMB_MOVW_IP, value), half(THUMB_MOVT_IP, value >> 16)]
}

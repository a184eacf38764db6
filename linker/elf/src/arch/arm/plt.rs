//! The PLT's code. It is in the Arm instruction set, unless the processor has only Thumb.

use super::Mapping;
use super::thunks::{ADD_PC_TO_IP, LOAD_IP, THUMB_ADD_PC_TO_IP, THUMB_NOP, pair, thumb_load_ip};
use crate::arch::relocation::emit;
use crate::arch::target::{Plt, PltStyle};

pub const HEADER_SIZE: u64 = 32;
pub const ENTRY_SIZE: u64 = 16;

/// The loader expects the caller's `lr` on the stack, its own slot's address in `lr`, and the function's in `ip`.
pub fn write_header(code: &mut [u8], plt: &Plt) {
    let distance = |pc: u64| plt.got_plt.wrapping_sub(plt.address + pc) as u32;
    // push {lr}; ldr lr, [pc, #n]; add lr, pc; ldr pc, [lr, #8]!
    if plt.style.is_thumb {
        emit(code, &[pair(0xB500, 0xF8DF), pair(0xE008, 0x44FE), pair(0xF85E, 0xFF08), distance(10)]);
    } else {
        emit(code, &[0xE52D_E004, 0xE59F_E004, 0xE08F_E00E, 0xE5BE_F008, distance(16)]);
    }
}

/// It ends with `ldr pc, [ip]`.
pub fn write_entry(code: &mut [u8], style: PltStyle, address: u64, slot: u64) {
    let distance = slot.wrapping_sub(address + 12) as u32;
    if style.is_thumb {
        let [low, high] = thumb_load_ip(distance);
        emit(code, &[low, high, pair(THUMB_ADD_PC_TO_IP, 0xF8DC), pair(0xF000, THUMB_NOP)]);
    } else {
        emit(code, &[LOAD_IP | 4, ADD_PC_TO_IP, 0xE59C_F000, distance]);
    }
}

pub fn header_mappings(style: PltStyle) -> &'static [(u64, Mapping)] {
    if style.is_thumb { &[(0, Mapping::Thumb), (12, Mapping::Data)] } else { &[(0, Mapping::Arm), (16, Mapping::Data)] }
}

pub fn entry_mappings(style: PltStyle) -> &'static [(u64, Mapping)] {
    if style.is_thumb { &[(0, Mapping::Thumb)] } else { &[(0, Mapping::Arm), (12, Mapping::Data)] }
}

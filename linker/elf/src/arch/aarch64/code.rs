//! The few AArch64 instructions that the linker writes or has to recognise.

use ingot_linker_common::aarch64::{ADD, Immediate, LDR, read_instruction};

pub const NOP: u32 = 0xD503_201F;
pub const B: u32 = 0x1400_0000;
pub const ADRP: u32 = 0x9000_0000;
pub const MOVZ_HIGH: u32 = 0xD2A0_0000;
pub const MOVK: u32 = 0xF280_0000;
pub const BR_X16: u32 = 0xD61F_0200;
pub const BR_X17: u32 = 0xD61F_0220;
pub const AUTIA1716: u32 = 0xD503_219F;
/// `stp x16, x30, [sp, #-16]!`
pub const SAVE_X16_AND_X30: u32 = 0xA9BF_7BF0;
/// `ldr x16, .+8`
const LOAD_X16_FROM_LITERAL: u32 = 0x5800_0050;
const BTI_C: u32 = 0xD503_245F;
/// `bti c`, `bti j`, `bti jc`, `paciasp` and `pacibsp`, which all accept a `br x16`.
const LANDING_PADS: [u32; 5] = [BTI_C, 0xD503_249F, 0xD503_24DF, 0xD503_233F, 0xD503_237F];

pub fn is_adrp(instruction: u32) -> bool {
    instruction & 0x9F00_0000 == ADRP
}

pub fn is_landing_pad(instruction: u32) -> bool {
    LANDING_PADS.contains(&instruction)
}

/// Cortex-A53 erratum 843419: after an `adrp` in the last two words of a page and any load or store, one of the next
/// two instructions may access the wrong address if it is based on the `adrp`. Returns the offset of that one.
/// Some harmless sequences match too.
pub fn erratum_843419_site(code: &[u8], adrp: usize) -> Option<usize> {
    let first = read_instruction(code, adrp)?;
    let second = read_instruction(code, adrp + 4)?;
    let is_load_or_store = second & 0x0A00_0000 == 0x0800_0000;
    if !is_adrp(first) || !is_load_or_store {
        return None;
    }
    let register = first & 31;
    let is_based_on_it =
        |instruction: u32| instruction & 0x3B00_0000 == 0x3900_0000 && instruction >> 5 & 31 == register;
    [adrp + 8, adrp + 12].into_iter().find(|&offset| read_instruction(code, offset).is_some_and(is_based_on_it))
}

pub struct Assembler<'a> {
    code: &'a mut [u8],
    address: u64,
}

impl<'a> Assembler<'a> {
    pub fn new(code: &'a mut [u8], address: u64) -> Self {
        Self { code, address }
    }

    pub fn emit(&mut self, instruction: u32) -> &mut Self {
        self.code.split_off_mut(..4).unwrap_or_default().copy_from_slice(&instruction.to_le_bytes());
        self.address = self.address.wrapping_add(4);
        self
    }

    pub fn landing_pad_if(&mut self, is_needed: bool) -> &mut Self {
        if is_needed { self.emit(BTI_C) } else { self }
    }

    pub fn branch(&mut self, target: u64) -> &mut Self {
        self.towards(B, Immediate::Branch, target)
    }

    /// Leaves the page of the slot in x16.
    pub fn load_x17(&mut self, slot: u64) -> &mut Self {
        self.towards(ADRP | 16, Immediate::Page, slot).towards(LDR | 16 << 5 | 17, Immediate::InPage(3), slot)
    }

    /// Turns the page in x16 into the whole address.
    pub fn complete_x16(&mut self, target: u64) -> &mut Self {
        self.towards(ADD | 16 << 5 | 16, Immediate::InPage(0), target)
    }

    /// Returns false if the target is beyond 4 GiB, and so had to be given by its absolute address.
    pub fn jump_far(&mut self, target: u64) -> bool {
        let is_near = Immediate::Page.encode(ADRP, target.wrapping_sub(self.address), self.address).is_ok();
        if is_near {
            self.towards(ADRP | 16, Immediate::Page, target).complete_x16(target).emit(BR_X16);
        } else {
            self.emit(LOAD_X16_FROM_LITERAL).emit(BR_X16).emit(target as u32).emit((target >> 32) as u32);
        }
        is_near
    }

    /// Layout has made sure that the target is within reach; an instruction that traps stands in if it is not.
    fn towards(&mut self, instruction: u32, immediate: Immediate, target: u64) -> &mut Self {
        self.emit(immediate.encode(instruction, target.wrapping_sub(self.address), self.address).unwrap_or(0))
    }
}

//! The operands of Arm and Thumb instructions that relocations fill in, and from which they take their addends.
//!
//! A 32-bit Thumb instruction is two halfwords, of which the first has the opcode. Here it is one number with the first
//! halfword on top, as the manuals print it.

use crate::arch::relocation::{bits, check_signed, load};
use ingot_linker_common::RelocationError;

const BL: u32 = 0xEB00_0000;
const BLX: u32 = 0xFA00_0000;
/// Set in Thumb's `bl`, and clear in its `blx`.
const STAYS_IN_THUMB: u32 = 1 << 12;
/// Set in a load that adds its offset, and clear in one that subtracts it.
const ADDS: u32 = 1 << 23;
/// Makes Thumb's `adr.w` subtract.
const THUMB_SUBTRACTS: u32 = 0x00A0_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A distance of 31 bits, in the tables for unwinding.
    Prel31,
    /// `bl` or `blx`, whichever the lowest bit of the value calls for.
    Call,
    Jump,
    /// Of `movw` and `movt`: the half of the value that starts at this bit.
    Move(u8),
    /// Of `ldr` from a literal, and of `adr`.
    Literal,
    Address,
    ThumbCall,
    ThumbJump,
    ThumbConditionalJump,
    /// A 16-bit branch, with a distance of this many halfword bits.
    ThumbShortJump(u8),
    ThumbMove(u8),
    /// Of `movs` and `adds`: the byte of the value that starts at this bit.
    ThumbByte(u8),
    ThumbShortLiteral,
    ThumbLiteral,
    ThumbAddress,
}

use Operand::*;

impl Operand {
    pub fn is_thumb(self) -> bool {
        !matches!(self, Prel31 | Call | Jump | Move(_) | Literal | Address)
    }

    pub fn branch_size(self) -> Option<u64> {
        matches!(self, Call | Jump | ThumbCall | ThumbJump | ThumbConditionalJump | ThumbShortJump(_))
            .then_some(self.size() as u64)
    }

    pub fn pipeline_offset(self) -> u64 {
        if self.is_thumb() { 4 } else { 8 }
    }

    /// Whether the branch, as it stands, changes between Arm and Thumb code.
    pub fn exchanges(self, code: &[u8]) -> bool {
        self.read(code, 0).is_ok_and(|instruction| match self {
            Call => instruction >> 28 == 0xF,
            ThumbCall => instruction & STAYS_IN_THUMB == 0,
            _ => false,
        })
    }

    /// `address` is that of the instruction.
    pub fn write(self, bytes: &mut [u8], offset: usize, value: u64, address: u64) -> Result<(), RelocationError> {
        let old = self.read(bytes, offset)?;
        let value = i64::from(value as i32);
        let is_to_thumb = value & 1 != 0;
        // These count from the instruction's address rounded down to a word.
        let from_word = value + (address & 2) as i64;
        let new = match self {
            Call if is_to_thumb => self.encode(BLX, value - 1)?,
            Call if old >> 28 == 0xF => self.encode(BL, value)?,
            ThumbCall if is_to_thumb => self.encode(old | STAYS_IN_THUMB, value - 1)?,
            ThumbCall => self.encode(old & !STAYS_IN_THUMB, check_signed(from_word, 32, 4)? as i32 as i64)?,
            ThumbJump | ThumbConditionalJump | ThumbShortJump(_) if !is_to_thumb => {
                return Err(RelocationError::UnexpectedCode);
            }
            ThumbJump | ThumbConditionalJump | ThumbShortJump(_) => self.encode(old, value - 1)?,
            Move(shift) | ThumbMove(shift) | ThumbByte(shift) => self.encode(old, value >> shift)?,
            ThumbShortLiteral if !(0..1024).contains(&from_word) => {
                return Err(RelocationError::Overflow { value: from_word, min: 0, max: 1023 });
            }
            ThumbShortLiteral => self.encode(old, from_word & !1)?,
            ThumbLiteral | ThumbAddress => self.encode(old, from_word)?,
            Prel31 | Call | Jump | Literal | Address => self.encode(old, value)?,
        };
        self.store(bytes, offset, new);
        Ok(())
    }

    pub fn write_addend(self, bytes: &mut [u8], offset: usize, addend: i64) -> Result<(), RelocationError> {
        match self {
            Move(_) | ThumbMove(_) => check_signed(addend, 16, 1)?,
            ThumbByte(_) => check_signed(addend - 128, 8, 1)?,
            _ => 0,
        };
        self.store(bytes, offset, self.encode(self.read(bytes, offset)?, addend)?);
        Ok(())
    }

    pub fn read_addend(self, bytes: &[u8], offset: usize) -> Result<i64, RelocationError> {
        let it = self.read(bytes, offset)?;
        let signed = |value: u32, width: u32| i64::from((value << (32 - width)) as i32 >> (32 - width));
        let negated_if = |is_negative: bool, value: u32| if is_negative { -i64::from(value) } else { value.into() };
        let thumb_twelve = bits(it, 26, 1, 11) | bits(it, 12, 3, 8) | it & 0xFF;
        Ok(match self {
            Prel31 => signed(it, 31),
            Call | Jump => signed(it << 2 | if it >> 28 == 0xF { bits(it, 24, 1, 1) } else { 0 }, 26),
            Move(_) => signed(bits(it, 16, 4, 12) | it & 0xFFF, 16),
            Literal | ThumbLiteral => negated_if(it & ADDS == 0, it & 0xFFF),
            Address => negated_if(it & ADDS == 0, (it & 0xFF).rotate_right(bits(it, 8, 4, 1))),
            ThumbCall | ThumbJump => {
                let unless_negative = if it & 1 << 26 == 0 { 3 << 22 } else { 0 };
                let high = (bits(it, 13, 1, 23) | bits(it, 11, 1, 22)) ^ unless_negative;
                signed(bits(it, 26, 1, 24) | high | bits(it, 16, 10, 12) | bits(it, 0, 11, 1), 25)
            }
            ThumbConditionalJump => {
                let high = bits(it, 26, 1, 20) | bits(it, 11, 1, 19) | bits(it, 13, 1, 18);
                signed(high | bits(it, 16, 6, 12) | bits(it, 0, 11, 1), 21)
            }
            ThumbShortJump(width) => signed(it << 1, u32::from(width) + 1),
            ThumbMove(_) => signed(bits(it, 16, 4, 12) | thumb_twelve, 16),
            ThumbByte(_) => (it & 0xFF).into(),
            // The field has no sign, and its largest value stands for -4.
            ThumbShortLiteral => i64::from((bits(it, 0, 8, 2) + 4) & 0x3FF) - 4,
            ThumbAddress => negated_if(it & THUMB_SUBTRACTS != 0, thumb_twelve),
        })
    }

    /// The instruction with exactly this number as its operand.
    pub(super) fn encode(self, old: u32, value: i64) -> Result<u32, RelocationError> {
        let low = value as u32;
        let thumb_twelve = |it: u32| bits(it, 11, 1, 26) | bits(it, 8, 3, 12) | it & 0xFF;
        let magnitude = || match value.unsigned_abs() {
            magnitude @ ..4096 => Ok(magnitude as u32),
            _ => Err(RelocationError::Overflow { value, min: -4095, max: 4095 }),
        };
        Ok(match self {
            Prel31 => old & 1 << 31 | bits(check_signed(value, 31, 1)?, 0, 31, 0),
            Call | Jump if old >> 28 == 0xF => BLX | bits(check_signed(value, 26, 2)?, 2, 24, 0) | bits(low, 1, 1, 24),
            Call | Jump => old & 0xFF00_0000 | bits(check_signed(value, 26, 4)?, 2, 24, 0),
            Move(_) => old & 0xFFF0_F000 | bits(low, 12, 4, 16) | low & 0xFFF,
            Literal | ThumbLiteral => old & !(ADDS | 0xFFF) | if value < 0 { 0 } else { ADDS } | magnitude()?,
            Address => {
                let size = value.unsigned_abs() as u32;
                let rotation = (0..16).find(|rotation| size.rotate_left(2 * rotation) <= 0xFF);
                let rotation = rotation.ok_or(RelocationError::Overflow { value, min: -255, max: 255 })?;
                let operation = if value < 0 { ADDS >> 1 } else { ADDS };
                old & 0xFF3F_F000 | operation | rotation << 8 | size.rotate_left(2 * rotation)
            }
            ThumbCall | ThumbJump => {
                let high = check_signed(value, 25, 2)? ^ if value < 0 { 0 } else { 3 << 22 };
                let high = bits(high, 24, 1, 26) | bits(high, 23, 1, 13) | bits(high, 22, 1, 11);
                old & 0xF800_D000 | high | bits(low, 12, 10, 16) | bits(low, 1, 11, 0)
            }
            ThumbConditionalJump => {
                let high = bits(check_signed(value, 21, 2)?, 20, 1, 26) | bits(low, 19, 1, 11) | bits(low, 18, 1, 13);
                old & 0xFBC0_D000 | high | bits(low, 12, 6, 16) | bits(low, 1, 11, 0)
            }
            ThumbShortJump(width) => {
                let width = u32::from(width);
                old >> width << width | bits(check_signed(value, width + 1, 2)?, 1, width, 0)
            }
            ThumbMove(_) => old & 0xFBF0_8F00 | bits(low, 12, 4, 16) | thumb_twelve(low),
            ThumbByte(_) => old & 0xFF00 | low & 0xFF,
            ThumbShortLiteral => old & 0xFF00 | bits(check_signed(value, 11, 4)?, 2, 8, 0),
            ThumbAddress => {
                old & 0xFB0F_8F00 | if value < 0 { THUMB_SUBTRACTS } else { 0 } | thumb_twelve(magnitude()?)
            }
        })
    }

    fn size(self) -> usize {
        if matches!(self, ThumbShortJump(_) | ThumbByte(_) | ThumbShortLiteral) { 2 } else { 4 }
    }

    fn read(self, bytes: &[u8], offset: usize) -> Result<u32, RelocationError> {
        Ok(self.swap_halves(load(bytes, offset, self.size())? as u32))
    }

    fn store(self, bytes: &mut [u8], offset: usize, instruction: u32) {
        bytes[offset..][..self.size()].copy_from_slice(&self.swap_halves(instruction).to_le_bytes()[..self.size()]);
    }

    fn swap_halves(self, instruction: u32) -> u32 {
        if self.is_thumb() && self.size() == 4 { instruction.rotate_left(16) } else { instruction }
    }
}

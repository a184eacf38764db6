//! The immediate operands of AArch64 instructions that relocations fill in, for ELF and Mach-O alike.

use crate::relocation_error::RelocationError;

/// How far `b` and `bl` reach, either way.
pub const BRANCH_RANGE: u64 = 128 << 20;

/// The bits of [`ADD`] and [`LDR`] that are not operands.
pub const OPERATION: u32 = 0xFFC0_0000;
pub const ADD: u32 = 0x9100_0000;
pub const LDR: u32 = 0xF940_0000;

/// The number in a variant is the log2 of an access's size, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    /// Of `b` and `bl`.
    Branch,
    /// A distance in instructions, of this many bits.
    Words(u8),
    /// Of `adr`.
    Bytes,
    /// Of `adrp`: given a distance, the distance between the pages of its ends.
    Page,
    AnyPage,
    /// Given a distance, the offset of its far end within its page.
    InPage(u8),
    /// A whole number that fits the twelve bits of an addition, load or store.
    Offset(u8),
    Low12(u8),
    High12,
    /// This group of sixteen bits, which must be the highest that the value has.
    Move(u8),
    /// The same, choosing `movz` or `movn` by the sign.
    MoveSigned(u8),
    MoveKeep(u8),
}

impl Immediate {
    #[inline]
    pub fn write(self, bytes: &mut [u8], offset: usize, value: u64, address: u64) -> Result<(), RelocationError> {
        let instruction = read_instruction(bytes, offset).ok_or(RelocationError::OutsideSection)?;
        bytes[offset..][..4].copy_from_slice(&self.encode(instruction, value, address)?.to_le_bytes());
        Ok(())
    }

    /// The instruction at `address`, with `value` as this operand.
    #[inline]
    pub fn encode(self, instruction: u32, value: u64, address: u64) -> Result<u32, RelocationError> {
        let pages = || (address.wrapping_add(value) & !0xFFF).wrapping_sub(address & !0xFFF);
        let split = |number: u64| insert(insert(instruction, 29, 2, number), 5, 19, number >> 2);
        let twelve = |number, scale| Ok(insert(instruction, 10, 12, scaled(number, scale)?));
        Ok(match self {
            Self::Branch => insert(instruction, 0, 26, scaled(signed(value, 28)?, 2)?),
            Self::Words(bits) => insert(instruction, 5, bits, scaled(signed(value, bits + 2)?, 2)?),
            Self::Bytes => split(signed(value, 21)?),
            Self::Page => split(signed(pages(), 33)? >> 12),
            Self::AnyPage => split(pages() >> 12),
            Self::InPage(scale) => twelve(address.wrapping_add(value) & 0xFFF, scale)?,
            Self::Offset(scale) => twelve(unsigned(value, 12 + scale)?, scale)?,
            Self::Low12(scale) => twelve(value & 0xFFF, scale)?,
            Self::High12 => twelve(unsigned(value, 24)? >> 12, 0)?,
            Self::Move(group) => insert(instruction, 5, 16, unsigned(value, 16 * group + 16)? >> (16 * group)),
            Self::MoveKeep(group) => insert(instruction, 5, 16, value >> (16 * group)),
            Self::MoveSigned(group) => {
                let value = if group < 3 { signed(value, 16 * group + 17)? } else { value };
                let is_keep = instruction & 1 << 29 != 0;
                let is_inverted = !is_keep && (value as i64) < 0;
                let instruction = insert(instruction, 30, 1, (!is_inverted).into());
                insert(instruction, 5, 16, if is_inverted { !value } else { value } >> (16 * group))
            }
        })
    }
}

/// The log2 of the unit of an instruction's 12-bit offset: the size of what it loads or stores, or one for an `add`.
pub fn access_size_log2(instruction: u32) -> u8 {
    let is_load_or_store = instruction & 0x3B00_0000 == 0x3900_0000;
    let is_vector_128 = instruction & 0xC480_0000 == 0x0480_0000;
    if !is_load_or_store {
        0
    } else if is_vector_128 {
        4
    } else {
        (instruction >> 30) as u8
    }
}

/// Turns a 64-bit load from the GOT into an `add` of the same registers, whose immediate is zero.
pub fn load_to_add(instruction: u32) -> Result<u32, RelocationError> {
    if instruction & OPERATION != LDR {
        return Err(RelocationError::UnexpectedCode);
    }
    Ok(ADD | instruction & 0x3FF)
}

/// Whether a `b` or `bl` at one address can have the other as its target.
#[inline]
pub fn branch_reaches(from: u64, to: u64) -> bool {
    to.wrapping_sub(from).wrapping_add(BRANCH_RANGE) < 2 * BRANCH_RANGE
}

#[inline]
fn insert(instruction: u32, position: u8, width: u8, value: u64) -> u32 {
    let mask = ((1 << width) - 1) << position;
    instruction & !mask | (value as u32) << position & mask
}

#[inline]
fn scaled(value: u64, scale: u8) -> Result<u64, RelocationError> {
    let alignment = 1 << scale;
    if value.is_multiple_of(alignment) { Ok(value >> scale) } else { Err(RelocationError::Misaligned { alignment }) }
}

#[inline]
fn signed(value: u64, bits: u8) -> Result<u64, RelocationError> {
    within(value, -1 << (bits - 1), (1 << (bits - 1)) - 1)
}

#[inline]
fn unsigned(value: u64, bits: u8) -> Result<u64, RelocationError> {
    within(value, 0, (1 << bits) - 1)
}

#[inline]
fn within(value: u64, min: i64, max: i64) -> Result<u64, RelocationError> {
    if (min..=max).contains(&(value as i64)) {
        Ok(value)
    } else {
        Err(RelocationError::Overflow { value: value as i64, min, max })
    }
}

#[inline]
pub fn read_instruction(code: &[u8], offset: usize) -> Option<u32> {
    code.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
}

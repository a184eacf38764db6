//! The operands of AArch64 instructions that relocations fill in.

use super::code;
use crate::elf::arch::Misfit;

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
    pub fn write(self, bytes: &mut [u8], offset: usize, value: u64, address: u64) -> Result<(), Misfit> {
        let instruction = code::read(bytes, offset).ok_or(Misfit::OutsideSection)?;
        bytes[offset..][..4].copy_from_slice(&self.encode(instruction, value, address)?.to_le_bytes());
        Ok(())
    }

    #[inline]
    pub fn encode(self, instruction: u32, value: u64, address: u64) -> Result<u32, Misfit> {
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

fn insert(instruction: u32, position: u8, width: u8, value: u64) -> u32 {
    let mask = ((1 << width) - 1) << position;
    instruction & !mask | (value as u32) << position & mask
}

fn scaled(value: u64, scale: u8) -> Result<u64, Misfit> {
    let alignment = 1 << scale;
    if value.is_multiple_of(alignment) { Ok(value >> scale) } else { Err(Misfit::Misaligned { alignment }) }
}

fn signed(value: u64, bits: u8) -> Result<u64, Misfit> {
    within(value, -1 << (bits - 1), (1 << (bits - 1)) - 1)
}

fn unsigned(value: u64, bits: u8) -> Result<u64, Misfit> {
    within(value, 0, (1 << bits) - 1)
}

fn within(value: u64, min: i64, max: i64) -> Result<u64, Misfit> {
    if (min..=max).contains(&(value as i64)) {
        Ok(value)
    } else {
        Err(Misfit::Overflow { value: value as i64, min, max })
    }
}

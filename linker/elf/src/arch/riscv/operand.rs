//! The fields that RISC-V's relocations fill in: operands of instructions, and the terms of distances in data.

use crate::arch::relocation::{bits, check_signed, load};
use ingot_linker_common::RelocationError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Branch,
    Jump,
    /// Of `auipc` and the `jalr` after it.
    Call {
        wraps: bool,
    },
    /// Of `lui` and `auipc`, rounded so that a signed low part completes it. With 32-bit registers, any value fits.
    Upper {
        wraps: bool,
    },
    /// The low part, in a load or an addition, and in a store.
    Low,
    LowOfStore,
    ShortBranch,
    ShortJump,
    ShortUpper,
    /// These change this many of the low bits that are there.
    Set(u8),
    Add(u8),
    Subtract(u8),
    /// These change a ULEB128 number without changing its length.
    SetUleb128,
    SubtractUleb128,
}

use Operand::*;

impl Operand {
    pub fn write(self, bytes: &mut [u8], offset: usize, value: u64) -> Result<(), RelocationError> {
        let size = match self {
            SetUleb128 => return change_uleb128(bytes, offset, |_| value),
            SubtractUleb128 => return change_uleb128(bytes, offset, |old| old.wrapping_sub(value)),
            Set(width) | Add(width) | Subtract(width) => usize::from(width.div_ceil(8)),
            ShortBranch | ShortJump | ShortUpper => 2,
            Call { .. } => 8,
            Branch | Jump | Upper { .. } | Low | LowOfStore => 4,
        };
        let old = load(bytes, offset, size)?;
        let low_bits = |width: u8, new: u64| old ^ (old ^ new) & u64::MAX >> (64 - width);
        let new = match self {
            Set(width) => low_bits(width, value),
            Add(width) => low_bits(width, old.wrapping_add(value)),
            Subtract(width) => low_bits(width, old.wrapping_sub(value)),
            Call { wraps } => {
                let first = Upper { wraps }.encode(old as u32, value as i64)?;
                u64::from(Low.encode((old >> 32) as u32, value as i64)?) << 32 | u64::from(first)
            }
            _ => self.encode(old as u32, value as i64)?.into(),
        };
        bytes[offset..][..size].copy_from_slice(&new.to_le_bytes()[..size]);
        Ok(())
    }

    /// The instruction with this value as its operand.
    pub fn encode(self, old: u32, value: i64) -> Result<u32, RelocationError> {
        let it = value as u32;
        let rounded = value.wrapping_add(0x800);
        let scattered =
            |parts: &[(u32, u32, u32)]| parts.iter().fold(0, |all, &(from, width, to)| all | bits(it, from, width, to));
        Ok(match self {
            Branch => {
                check_signed(value, 13, 2)?;
                old & 0x01FF_F07F | scattered(&[(12, 1, 31), (5, 6, 25), (1, 4, 8), (11, 1, 7)])
            }
            Jump => {
                check_signed(value, 21, 2)?;
                old & 0xFFF | scattered(&[(20, 1, 31), (1, 10, 21), (11, 1, 20), (12, 8, 12)])
            }
            Upper { wraps: true } => old & 0xFFF | rounded as u32 & !0xFFF,
            Upper { wraps: false } => old & 0xFFF | check_signed(rounded, 32, 1)? & !0xFFF,
            Low => old & 0x000F_FFFF | it << 20,
            LowOfStore => old & 0x01FF_F07F | scattered(&[(5, 7, 25), (0, 5, 7)]),
            ShortBranch => {
                check_signed(value, 9, 2)?;
                old & 0xE383 | scattered(&[(8, 1, 12), (3, 2, 10), (6, 2, 5), (1, 2, 3), (5, 1, 2)])
            }
            ShortJump => {
                check_signed(value, 12, 2)?;
                let parts =
                    [(11, 1, 12), (4, 1, 11), (8, 2, 9), (10, 1, 8), (6, 1, 7), (7, 1, 6), (1, 3, 3), (5, 1, 2)];
                old & 0xE003 | scattered(&parts)
            }
            ShortUpper => match check_signed(rounded, 18, 1)? >> 12 {
                // `c.lui` cannot load zero, which `c.li` does.
                0 => old & 0x0F83 | 0x4000,
                upper => old & 0xEF83 | bits(upper, 5, 1, 12) | bits(upper, 0, 5, 2),
            },
            Call { .. } | Set(_) | Add(_) | Subtract(_) | SetUleb128 | SubtractUleb128 => {
                return Err(RelocationError::UnexpectedCode);
            }
        })
    }
}

/// The number holds only the low bits of an address, but those are enough to get the distance right.
fn change_uleb128(bytes: &mut [u8], offset: usize, change: impl Fn(u64) -> u64) -> Result<(), RelocationError> {
    let rest = bytes.get_mut(offset..).unwrap_or_default();
    let last = rest.iter().position(|byte| byte & 0x80 == 0).ok_or(RelocationError::OutsideSection)?;
    let number = &mut rest[..=last];
    let mut value = change(number.iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7F)));
    for byte in number {
        *byte = *byte & 0x80 | value as u8 & 0x7F;
        value >>= 7;
    }
    Ok(())
}

//! Relocations in terms that hold for every processor: what one computes, where the result goes, and how its code may
//! be relaxed.

use super::{arm, riscv};
use ingot_linker_common::RelocationError;
use ingot_linker_common::aarch64::Immediate;

/// What a relocation computes, from the symbol S, the addend A and the place P.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    None,
    /// S + A
    Absolute,
    /// S + A - P
    PcRelative,
    /// S + A - P, through the PLT if need be.
    Call,
    /// S + A - GOT
    FromGotBase,
    /// S + A - GOT, through the PLT if need be.
    CallFromGotBase,
    /// GOT + A - P
    GotBase,
    /// The GOT word that holds S, + A - P
    GotEntry,
    /// The GOT word that holds S, + A - GOT
    GotEntryFromGotBase,
    /// The same, from the start of the GOT's page.
    GotEntryFromGotPage,
    Size,
    /// S + A, as one term of a distance between two labels, which is the same wherever the output is loaded.
    Label,
    /// The value of the relocation at S, of which this one takes the low bits.
    LowPart,
    /// S + A - `__global_pointer$`
    FromGlobalPointer,
    /// S + A, from the start of the segment that holds S. Arm's `-frwpi` keeps that start in `r9`.
    FromStaticBase,
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
    /// S + A within its module's TLS block.
    ModuleOffset,
    Descriptor,
    DescriptorCall,
}

impl Formula {
    pub fn is_thread_local(self) -> bool {
        use Formula::*;
        matches!(
            self,
            GeneralDynamic | LocalDynamic | InitialExec | LocalExec | ModuleOffset | Descriptor | DescriptorCall
        )
    }
}

/// Where the result goes, with its width in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// Eight bytes.
    Word,
    /// The low bytes of any value. Four of them hold an address of a 32-bit processor.
    Wrapping(u8),
    Signed(u8),
    Unsigned(u8),
    /// Read as signed by some and as unsigned by others.
    Either(u8),
    /// Of AArch64.
    Instruction(Immediate),
    Arm(arm::Operand),
    RiscV(riscv::Operand),
}

impl Field {
    /// `address` is that of the field.
    #[inline(always)]
    pub fn write(self, bytes: &mut [u8], offset: usize, value: u64, address: u64) -> Result<(), RelocationError> {
        let (width, min, max) = match self {
            Self::Instruction(immediate) => return immediate.write(bytes, offset, value, address),
            Self::Arm(operand) => return operand.write(bytes, offset, value, address),
            Self::RiscV(operand) => return operand.write(bytes, offset, value),
            Self::Word => (8, i64::MIN, i64::MAX),
            Self::Wrapping(width) => (width, i64::MIN, i64::MAX),
            Self::Signed(width) => (width, -1 << (8 * width - 1), (1 << (8 * width - 1)) - 1),
            Self::Unsigned(width) => (width, 0, (1 << (8 * width)) - 1),
            Self::Either(width) => (width, -1 << (8 * width - 1), (1 << (8 * width)) - 1),
        };
        let place = bytes.get_mut(offset..).and_then(|rest| rest.get_mut(..width.into()));
        let place = place.ok_or(RelocationError::OutsideSection)?;
        if !(min..=max).contains(&(value as i64)) {
            return Err(RelocationError::Overflow { value: value as i64, min, max });
        }
        // The common widths get copies of a fixed size, which need no call.
        match width {
            4 => place.copy_from_slice(&(value as u32).to_le_bytes()),
            8 => place.copy_from_slice(&value.to_le_bytes()),
            _ => place.copy_from_slice(&value.to_le_bytes()[..width.into()]),
        }
        Ok(())
    }

    /// Stores the addend of a REL relocation in the place that it applies to.
    pub fn write_addend(self, bytes: &mut [u8], offset: usize, addend: i64) -> Result<(), RelocationError> {
        match self {
            Self::Arm(operand) => operand.write_addend(bytes, offset, addend),
            _ => self.write(bytes, offset, addend as u64, 0),
        }
    }

    /// The lowest bit of a branch's destination if it stays in the branch's own instruction set.
    pub fn mode(self) -> u64 {
        matches!(self, Self::Arm(operand) if operand.is_thumb()).into()
    }

    /// The size of the instruction, if it is a branch of a processor that has thunks.
    #[inline]
    pub fn branch_size(self) -> Option<u64> {
        match self {
            Self::Instruction(_) => Some(4),
            Self::Arm(operand) => operand.branch_size(),
            _ => None,
        }
    }

    /// How far beyond a branch the address lies that its operand counts from.
    pub fn pipeline_offset(self) -> u64 {
        match self {
            Self::Arm(operand) => operand.pipeline_offset(),
            _ => 0,
        }
    }
}

/// The `width` bits of a value from bit `from` on, moved to bit `to`.
#[inline]
pub(super) fn bits(value: u32, from: u32, width: u32, to: u32) -> u32 {
    (value >> from & ((1 << width) - 1)) << to
}

/// Fails unless a value fits a signed field of this many bits, and is a multiple of the alignment.
#[inline]
pub(super) fn check_signed(value: i64, width: u32, alignment: u64) -> Result<u32, RelocationError> {
    let min = -1 << (width - 1);
    let max = (1 << (width - 1)) - 1;
    if !(min..=max).contains(&value) {
        return Err(RelocationError::Overflow { value, min, max });
    }
    if !(value as u64).is_multiple_of(alignment) {
        return Err(RelocationError::Misaligned { alignment });
    }
    Ok(value as u32)
}

/// The little-endian number of `size` bytes at an offset.
#[inline]
pub(super) fn load(bytes: &[u8], offset: usize, size: usize) -> Result<u64, RelocationError> {
    let place = bytes.get(offset..).and_then(|rest| rest.get(..size)).ok_or(RelocationError::OutsideSection)?;
    Ok(place.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// Fills the start of some code with 32-bit words.
pub(super) fn emit(code: &mut [u8], words: &[u32]) {
    for (place, word) in code.chunks_exact_mut(4).zip(words) {
        place.copy_from_slice(&word.to_le_bytes());
    }
}

/// A cheaper code sequence that the link makes possible. Each is told one target, given here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relaxation {
    /// The symbol's address.
    BypassGot,
    /// The symbol's offset from the thread pointer.
    InitialToLocalExec,
    GeneralToLocalExec,
    DescriptorToLocalExec,
    /// The address of the GOT word that holds that offset.
    GeneralToInitialExec,
    DescriptorToInitialExec,
    /// Nothing.
    ModuleToLocalExec,
    DropDescriptorCall,
}

/// Work for the dynamic loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DynamicKind {
    Relative,
    Absolute,
    GotEntry,
    Copy,
    Module,
    ModuleOffset,
    ThreadPointerOffset,
    Descriptor,
    JumpSlot,
    Ifunc,
}

/// A relocation in the output.
pub struct Site<'a> {
    /// The whole section.
    pub code: &'a mut [u8],
    pub offset: usize,
    pub address: u64,
    pub addend: i64,
    pub relocation: u32,
    pub next_relocation: Option<u32>,
}

/// Implements `Arch::describe` and `Arch::relocation_name` from one table.
macro_rules! relocations {
    ($($name:ident => $formula:ident, $field:expr;)*) => {
        #[inline]
        fn describe(relocation: u32) -> Option<(super::relocation::Formula, super::relocation::Field)> {
            use super::relocation::{Field::*, Formula};
            match relocation {
                $($name => Some((Formula::$formula, $field)),)*
                _ => None,
            }
        }

        fn relocation_name(relocation: u32) -> String {
            match relocation {
                $($name => stringify!($name).to_owned(),)*
                _ => format!("type {relocation}"),
            }
        }
    };
}

pub(super) use relocations;

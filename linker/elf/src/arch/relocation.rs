//! Relocations in terms that hold for every processor: what one computes, where the result goes, and how its code may
//! be relaxed.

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
    /// As wide as an address.
    Word,
    Signed(u8),
    Unsigned(u8),
    /// Read as signed by some and as unsigned by others.
    Either(u8),
    Instruction(Immediate),
}

impl Field {
    /// `address` is that of the field.
    #[inline]
    pub fn write(self, bytes: &mut [u8], offset: usize, value: u64, address: u64) -> Result<(), RelocationError> {
        let (width, min, max) = match self {
            Self::Instruction(immediate) => return immediate.write(bytes, offset, value, address),
            Self::Word => (8, i64::MIN, i64::MAX),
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
